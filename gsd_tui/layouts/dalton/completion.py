"""Recording a task as completed. The evidence goes below the table or the item, so that both keep their usual shape."""

import re
from datetime import date

from gsd_tui.layouts.dalton.details import Label, detail_at
from gsd_tui.layouts.dalton.names import file_name
from gsd_tui.layouts.dalton.phase_file import COMPLETED, Part, PhaseFile
from gsd_tui.layouts.dalton.spellings import is_blank, noted, status_note
from gsd_tui.layouts.dalton.task_edits import (
    anchored,
    new_row,
    unfinished_task,
    with_column,
    with_new_task,
    with_strays_apart,
    with_table,
    with_value,
)
from gsd_tui.layouts.dalton.task_entry import TaskEntry
from gsd_tui.layouts.dalton.task_table import TaskTable
from gsd_tui.markdown.blocks import blank_below, with_section
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.inline import as_text, plain
from gsd_tui.markdown.lists import items, with_tick
from gsd_tui.markdown.tables import Row
from gsd_tui.model.proof import Setup
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import one_line
from gsd_tui.model.work import Evidence, TaskResult

_EVIDENCE = set(Label) - {Label.ACCEPTANCE, Label.MANIFEST, Label.STATUS, Label.PRIORITY, Label.NOTES}


def with_completion(text: str, path: str, task_id: str, evidence: Evidence, day: date) -> str:
    file = anchored(PhaseFile(text))
    entry = unfinished_task(file, path, task_id)
    if entry.row is None or entry.table is None:
        return _with_item_ticked(file.document, entry, _record(evidence), day).text
    closed = next((table for table in file.tables if table.closed), None)
    if closed is None:
        return with_completion(_with_completed_table(file, entry).text, path, task_id, evidence, day)
    if closed.date is None:
        return with_completion(with_column(file.document, closed, "Completed").text, path, task_id, evidence, day)
    cells = _moved_cells(entry.row, entry.table, closed) | {closed.status: "completed", closed.date: day.isoformat()}
    record = _left_behind(entry, entry.row, entry.table, closed) + _record(evidence)
    splices = [Splice(entry.line, entry.line + 1, []), *new_row(closed, cells)]
    if record:
        holding = (found for found in file.document.sections(COMPLETED) if found.line < closed.table.end <= found.end)
        at = max([closed.table.end, *map(file.document.content_end, holding)])
        splices.append(Splice(at, at, ["", f"Record of {entry.id}:", *record, *blank_below(file.document, at)]))
    return with_strays_apart(file.document.edited(splices))


def reopened(text: str, path: str, task_id: str) -> str:
    """The task is open again, without the evidence for work that has been taken back."""
    file = anchored(PhaseFile(text))
    entry = file.task(task_id, file_name(path))
    if entry.state is not TaskState.COMPLETED:
        return text
    gone = {at for detail in entry.details if detail.label in _EVIDENCE for at in range(detail.line, detail.end)}
    document = file.document
    if not (entry.row and entry.closed):
        document = document.with_line(entry.line, with_tick(document.lines[entry.line], False))
        document = with_value(document, entry, entry.status_span, "Status", TaskState.PENDING)
        return document.edited(Splice(at, at + 1, []) for at in gone).text
    return _with_row_moved_back(file, entry, gone)


def _with_row_moved_back(file: PhaseFile, entry: TaskEntry, gone: set[int]) -> str:
    """The row gets back what the Completed table and the record below it have kept. The lines `gone` are dropped."""
    assert entry.row and entry.table
    document, closed = file.document, entry.table
    columns = {title.lower() for table in file.tables if not table.closed for title in _titles(table)}
    cells = {title.lower(): entry.row.cell(at) for at, title in enumerate(_titles(closed)) if at != closed.date}
    moved = [detail for detail in entry.details if detail.label in (Label.ACCEPTANCE, Label.MANIFEST, Label.PRIORITY)]
    notes = [detail for detail in entry.details if detail.label is Label.NOTES]
    for note in notes:
        column, _, value = "".join(note.values[:1]).partition(": ")
        if len(note.values) == 1 and value and column.lower() in columns.difference(cells, ["priority", "status"]):
            cells[column.lower()] = value
            moved.append(note)
    gone = gone | {entry.line, *(at for detail in moved for at in range(detail.line, detail.end))}
    for at, line in enumerate(document.lines):
        if line == f"Record of {entry.id}:" and all(note in moved for note in notes):
            gone |= {at, *([at - 1] if not document.lines[at - 1] else [])}
    manifest = [f"{Label.MANIFEST}: {', '.join(map(_code, entry.manifest))}"] if entry.manifest else []
    without = document.edited(Splice(at, at + 1, []) for at in gone).text
    text = with_new_task(without, entry.id, entry.title, "\n".join([*entry.acceptance, *manifest]), entry.priority)
    after = PhaseFile(text)
    new = next(other for other in after.entries if other.id == entry.id)
    if not (new.row and new.table):
        return text
    row, active = new.row, new.table
    values = {at: cells.get(title.lower(), "") for at, title in enumerate(_titles(active))}
    values[active.title] = entry.row.cell(closed.title)
    if active.priority is not None and entry.priority_span:
        values[active.priority] = entry.priority_span.text
    for at, value in values.items():
        if value and at not in (active.status, active.acceptance, active.manifest):
            row = row.with_cell(at, value.replace("|", "\\|"))
    return after.document.with_line(new.line, row.source).text


def result_of(entry: TaskEntry) -> TaskResult:
    written = entry.row.cell(entry.table.date) if entry.row and entry.table else ""
    day = re.search(r"\d{4}-\d\d-\d\d", written or entry.status_text)
    try:
        completed = date.fromisoformat(day[0]) if day else None
    except ValueError:
        completed = None
    verdict, _, reason = plain(next(iter(entry.values(Label.VERDICT)), "")).partition(": ")
    outcome = plain(next(iter(entry.values(Label.OUTCOME)), ""))
    return TaskResult(outcome, verdict.lower(), (reason,) if reason else (), completed)


def with_closing_note(text: str, attestation: str, day: date) -> str:
    """Says that the phase was closed on the user's word."""
    return with_section(Document(text), "Phase Review", [f"Closed on {day}, attested: {as_text(attestation)}"]).text


def _record(evidence: Evidence) -> list[str]:
    proof, report = evidence.proof, evidence.report
    said = {
        Label.OUTCOME: evidence.note or (report.one_liner if report else ""),
        Label.VERDICT: proof and proof.headline,
    }
    lines = [f"- {label}: {as_text(text)}" for label, text in said.items() if text]
    runs = [(check.command, check.result, check.command in evidence.private_commands) for check in evidence.checks]
    if proof and proof.experiments:
        runs = [(run.command, run.result, run.private) for run in proof.experiments if run.setup is Setup.WORK]
    for command, result, is_private in runs:
        shown = "a command that the owner typed" if is_private else _code(command)
        lines.append(f"- {Label.CHECKED}: {shown}: {as_text(result)}")
    if evidence.attestation:
        lines.append(f"- {Label.ATTESTED}: {as_text(evidence.attestation)}")
    paths = {
        Label.CHANGED: sorted(evidence.created + evidence.modified),
        Label.DELETED: evidence.deleted,
        Label.CHANGED_TESTS: evidence.changed_tests,
        Label.BY_HAND: evidence.by_hand,
    }
    lines += [f"- {label}: {', '.join(map(_code, found))}" for label, found in paths.items() if found]
    deviations = dict.fromkeys((*evidence.deviations, *(report.deviations if report else ())))
    return lines + [f"- {Label.DEVIATION}: {as_text(deviation)}" for deviation in deviations]


def _code(text: str) -> str:
    text = one_line(text)
    if "`" not in text:
        return f"`{text}`"
    fence = "``"
    while fence in text:
        fence += "`"
    return f"{fence} {text} {fence}"


def _with_item_ticked(document: Document, entry: TaskEntry, record: list[str], day: date) -> Document:
    document = with_value(document, entry, entry.status_span, "Status", noted(f"completed {day}", entry.status_text))
    document = document.with_line(entry.line, with_tick(document.lines[entry.line], True))
    at = entry.line + 1
    while at < len(document.lines) and _wraps(document, at):
        at += 1
    line = document.lines[entry.line]
    indent = " " * line.index("[")
    return document.inserted(at, [indent + text for text in record])


def _wraps(document: Document, at: int) -> bool:
    line = document.prose[at]
    return line[:1].isspace() and bool(line.strip()) and not (items(document, at, at + 1) or detail_at([line], 0, 1))


def _with_completed_table(file: PhaseFile, entry: TaskEntry) -> Document:
    following = (found.line for found in file.document.headings if found.line > entry.line and found.level == 2)
    at = next(following, len(file.document.lines))
    return with_table(file, Part.COMPLETED, at)


def _titles(tasks: TaskTable) -> list[str]:
    return [plain(title) for title in tasks.table.header.cells]


def _moved_cells(row: Row, source: TaskTable, target: TaskTable) -> dict[int | None, str]:
    columns = {title.lower(): at for at, title in enumerate(_titles(source))}
    origins = {at: columns.get(title.lower()) for at, title in enumerate(_titles(target))}
    origins |= {target.id: source.id, target.title: source.title}
    return {at: row.cell(origin).replace("|", "\\|") for at, origin in origins.items()}


def _left_behind(entry: TaskEntry, row: Row, source: TaskTable, target: TaskTable) -> list[str]:
    """What the row said that the Completed table has no column for."""
    acceptance, manifest = entry.in_cells
    lines = [f"- {Label.ACCEPTANCE}: {text}" for text in acceptance]
    if manifest:
        lines.append(f"- {Label.MANIFEST}: {', '.join(map(_code, manifest))}")
    if note := status_note(entry.status_text):
        lines.append(f"- {Label.NOTES}: {note}")
    if target.priority is None and not is_blank(priority := row.cell(source.priority)):
        lines.append(f"- {Label.PRIORITY}: {priority}")
    known = {source.id, source.title, source.priority, source.status, source.acceptance, source.manifest}
    kept = {title.lower() for title in _titles(target)}
    for at, title in enumerate(_titles(source)):
        if at not in known and title.lower() not in kept and row.cell(at):
            lines.append(f"- {Label.NOTES}: {title}: {row.cell(at)}")
    return lines
