"""Changing a task's status or priority in its phase file, and adding a task, in the file's own style."""

import re

from gsd_tui.layouts.dalton.names import file_name
from gsd_tui.layouts.dalton.phase_file import Part, PhaseFile
from gsd_tui.layouts.dalton.spellings import noted, priority_note, priority_spelling, says_nothing, status_spelling
from gsd_tui.layouts.dalton.task_entry import Span, TaskEntry
from gsd_tui.layouts.dalton.task_table import TaskTable
from gsd_tui.markdown.blocks import blank_above, file_text, with_block
from gsd_tui.markdown.document import Document, Heading, Splice
from gsd_tui.markdown.inline import as_cell, as_text
from gsd_tui.markdown.lists import with_tick
from gsd_tui.markdown.tables import row_line
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.task import Priority, TaskState

ACTIVE_COLUMNS = ["ID", "Task", "Priority", "Status", "Notes / Acceptance Criteria"]
COMPLETED_COLUMNS = ["ID", "Task", "Completed"]
_USUAL = {Part.TASKS: ("Active Tasks", ACTIVE_COLUMNS), Part.COMPLETED: ("Completed ✓", COMPLETED_COLUMNS)}


def table_head(columns: list[str]) -> list[str]:
    return [row_line(columns), row_line(["---"] * len(columns))]


def empty_phase(phase: str, title: str) -> str:
    lines = [f"# Phase {phase} – {as_text(title)}", "", "## Scope", "", "## Active Tasks", ""]
    lines += [*table_head(ACTIVE_COLUMNS), "", "## Completed ✓", "", *table_head(COMPLETED_COLUMNS)]
    return file_text(lines)


def unfinished_task(file: PhaseFile, path: str, task_id: str) -> TaskEntry:
    entry = file.task(task_id, file_name(path))
    if entry.state is TaskState.COMPLETED:
        raise SpecGap(f"task {entry.id} already completed", "Add a new task for further work.")
    return entry


def with_status(text: str, path: str, task_id: str, state: TaskState) -> str:
    file = PhaseFile(text)
    entry = unfinished_task(file, path, task_id)
    if entry.state is state:
        return text
    if entry.struck or (entry.closed and entry.row):
        where = "is struck through" if entry.struck else "stands under Completed"
        raise SpecGap(f"task {entry.id} {where}", f"Change line {entry.line + 1} of {path} by hand.")
    document = file.document
    if entry.item and entry.item.mark not in (" ", ""):
        document = document.with_line(entry.line, with_tick(document.lines[entry.line], False))
        if state is TaskState.PENDING and entry.status_span is None:
            return document.text
    word = status_spelling(state, (other.status_text for other in file.entries))
    return with_value(document, entry, entry.status_span, "Status", noted(word, entry.status_text)).text


def with_priority(text: str, path: str, task_id: str, priority: Priority) -> str:
    file = PhaseFile(text)
    entry = unfinished_task(file, path, task_id)
    if entry.priority is priority:
        return text
    word = _priority_word(file, priority) if entry.row else priority.value
    if note := priority_note(entry.priority_span.text if entry.priority_span else ""):
        word = f"{word or '-'} {note}"
    return with_value(file.document, entry, entry.priority_span, "Priority", word).text


def with_value(document: Document, entry: TaskEntry, span: Span | None, column: str, word: str) -> Document:
    """Where the task has no place for the value, a table gains the column and a checklist item a tag."""
    if entry.row and entry.table and (span is None or span.line == entry.line):
        at = entry.table.status if column == "Status" else entry.table.priority
        if at is None:
            document, at = with_column(document, entry.table, column), entry.table.width
        return document.with_line(entry.line, entry.row.with_cell(at, word.replace("|", "\\|")).source)
    if span is None:
        return document.with_line(entry.line, f"{document.lines[entry.line].rstrip()} ({word})")
    line = document.lines[span.line]
    before, after = line[: span.start], line[span.end :]
    if not word and span in entry.tags:
        before, after = _without_tag(before, after)
    return document.with_line(span.line, before + word + after)


def _without_tag(before: str, after: str) -> tuple[str, str]:
    """What stands around a tag, less the comma or the brackets that it alone needed."""
    lead = max(map(before.rfind, "([,;"))
    if before[lead] in ",;":
        return before[:lead], after
    return (before[:lead].rstrip(), after[1:]) if after[0] in ")]" else (before[: lead + 1], after[1:].lstrip())


def with_column(document: Document, tasks: TaskTable, title: str) -> Document:
    header, rule = tasks.table.header, tasks.table.header.line + 1
    splices = [
        Splice(header.line, rule, [header.with_cell(tasks.width, title).source]),
        Splice(rule, rule + 1, [document.lines[rule].rstrip().removesuffix("|") + "| --- |"]),
    ]
    rows = (tasks.fitted(row) for row in tasks.table.rows)
    splices += [Splice(row.line, row.line + 1, [row.with_cell(tasks.width, "").source]) for row in rows]
    return document.edited(splices)


def anchored(file: PhaseFile) -> PhaseFile:
    """Details that belong to a row only by following it are given its id, before rows come or go."""
    splices = [
        Splice(at, at, [*blank_above(file.document, at), f"**Task {entry.id}**", ""])
        for at, entry in file.unanchored.items()
    ]
    return PhaseFile(file.document.edited(splices).text) if splices else file


def with_strays_apart(document: Document) -> str:
    """After a row is added to an `anchored` file, details that follow it were there first, and are no task's."""
    splices = []
    for at in PhaseFile(document.text).unanchored:
        level = above.level if (above := document.heading_above(at)) else 2
        heading = f"{'#' * min(level + 1, 6)} For the whole phase"
        splices.append(Splice(at, at, [*blank_above(document, at), heading, ""]))
    return document.edited(splices).text


def new_row(tasks: TaskTable, cells: dict[int | None, str]) -> list[Splice]:
    """The row goes last, and takes the place of one that only says that there is nothing yet."""
    line = row_line([cells.get(column, "") for column in range(tasks.width)])
    empty = [row.line for row in tasks.table.rows if tasks.is_placeholder(row)]
    return [*(Splice(at, at + 1, []) for at in empty), Splice(tasks.table.end, tasks.table.end, [line])]


def with_table(file: PhaseFile, part: Part, at: int) -> Document:
    """The part's section opens with its usual table, in place of a `None yet`. A missing section is made at `at`."""
    title, columns = _USUAL[part]
    document, heading = file.document, file.heading_of(part)
    if heading is None:
        return with_table(PhaseFile(with_block(document, at, [f"## {title}"]).text), part, at)
    start = end = heading.line + 1
    while end < heading.end and says_nothing(document.lines[end]):
        end += 1
    return document.replaced(start, end, ["", *table_head(columns), *([""] if end < len(document.lines) else [])])


def next_task_id(text: str, phase: str) -> str:
    """No id is used again, not even that of a task which is only mentioned still."""
    used = re.findall(rf"\b(p0*{phase}-)(\d{{1,6}})\b", text, re.IGNORECASE)
    prefix, last = max(used, key=lambda found: int(found[1]), default=(f"p{phase}-", "0"))
    return f"{prefix}{int(last) + 1:0{len(last)}}"


def with_new_task(text: str, task_id: str, title: str, acceptance: str, priority: Priority) -> str:
    file = anchored(PhaseFile(text))
    tasks = next((table for table in reversed(file.tables) if not table.closed), None)
    listed = [entry for entry in file.entries if entry.item and not entry.closed]
    if listed and (tasks is None or tasks.table.end < listed[-1].line):
        return _with_new_item(file, listed[-1], task_id, title, acceptance, priority)
    if tasks is None:
        completed = file.heading_of(Part.COMPLETED)
        document = with_table(file, Part.TASKS, completed.line if completed else len(file.document.lines))
        return with_new_task(document.text, task_id, title, acceptance, priority)
    lacking = (
        ACTIVE_COLUMNS[-1] if tasks.acceptance is None else "Priority" if priority and tasks.priority is None else ""
    )
    if lacking:
        return with_new_task(with_column(file.document, tasks, lacking).text, task_id, title, acceptance, priority)
    cells = {
        tasks.id: task_id,
        tasks.title: as_cell(title),
        tasks.priority: _priority_word(file, priority),
        tasks.status: status_spelling(TaskState.PENDING, (entry.status_text for entry in file.entries)),
        tasks.acceptance: "<br>".join(as_cell(line) for line in acceptance.splitlines() if line.strip()),
    }
    return with_strays_apart(file.document.edited(new_row(tasks, cells)))


def _with_new_item(
    file: PhaseFile, last: TaskEntry, task_id: str, title: str, acceptance: str, priority: Priority
) -> str:
    document = file.document
    following = (heading for heading in document.headings if heading.line > last.line and heading.level == 2)
    end = next((heading.line for heading in following), len(document.lines))
    end = next((at for at in range(last.line, end) if file.part_at(at) in (Part.COMPLETED, Part.NO_TASKS)), end)
    at = document.content_end(Heading(2, "", last.line, end))
    criteria = [f"- {as_text(line)}" for line in acceptance.splitlines() if line.strip()]
    item = f'- [ ] {task_id} "{as_text(title)}"' + (f" ({priority})" if priority else "")
    return document.inserted(at, ["", item, "", "Acceptance:", *criteria]).text


def _priority_word(file: PhaseFile, priority: Priority) -> str:
    spans = (entry.priority_span for entry in file.entries if entry.row)
    return priority_spelling(priority, (span.text.partition(" ")[0] for span in spans if span))
