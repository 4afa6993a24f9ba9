"""Ticks and traceability rows in REQUIREMENTS.md."""

import re
from collections.abc import Collection, Mapping

from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap_spans import item_end
from gsd_tui.layouts.gsd.requirements import ID_COLUMN, PHASE_COLUMN, Requirements, is_trace_table
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN, says_done
from gsd_tui.markdown import lists
from gsd_tui.markdown.blocks import new_row, with_block, with_section
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.inline import as_text
from gsd_tui.markdown.lists import with_tick
from gsd_tui.markdown.tables import tables
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.store.change import Change

PENDING, COMPLETE, GAPS_FOUND = "Pending", "Complete", "Gaps Found"
_OPEN = re.compile(r"\W*(?:pending|in progress|not started|planned|mapped|to ?do|open|gaps found)?\W*", re.IGNORECASE)


def says_gaps_found(status: str) -> bool:
    return status.lower() == GAPS_FOUND.lower()


def tick_for_plan(change: Change, root: str, phase: Phase, task: Task) -> None:
    """Once no open plan of the phase names them. After gaps were found, only a new verification can say so."""
    if phase.shipped or phase.has_gaps:
        return
    owed = {name for other in phase.open_tasks for name in other.requirements}
    found = Requirements(change.read(f"{root}/REQUIREMENTS.md") or "")
    owed |= {row.id for row in found.rows if says_gaps_found(row.status)}
    tick(change, root, phase, set(task.requirements) - owed)


def tick(change: Change, root: str, phase: Phase, ids: Collection[str]) -> None:
    """Not one that another phase has yet to deliver: naming a requirement is not meeting it."""
    if not ids:
        return
    project = project_after(change, root)
    done = [other for other in project.phases if other.id == phase.id or other.claimed or other.is_done]

    def ticked(text: str) -> str:
        return with_status(text, set(ids) - of_other_phases(Requirements(text), project, done), COMPLETE)

    rewrite(change, f"{root}/REQUIREMENTS.md", ticked)


def of_other_phases(found: Requirements, project: Project, apart_from: Collection[Phase]) -> set[str]:
    """The ids that some other unshipped phase has: by their traceability rows or, without any, by the roadmap."""
    others = {phase.id for phase in project.current_phases} - {phase.id for phase in apart_from}
    traced = {row.id for row in found.rows if row.phases}
    named = {name for phase in project.current_phases if phase.id in others for name in phase.requirements}
    named &= {requirement.id for requirement in found.all}
    return (named - traced) | {row.id for row in found.rows if others.intersection(row.phases)}


def with_status(text: str, ids: Collection[str], status: str) -> str:
    """Sets the rows, and ticks the boxes for COMPLETE or unticks them. A row in its owner's own words stops both."""
    found, is_met = Requirements(text), status == COMPLETE
    wanted = set(ids) - {row.id for row in found.rows if not (_OPEN.fullmatch(row.status) or says_done(row.status))}
    lines = {
        requirement.line: with_tick(found.document.lines[requirement.line], is_met)
        for requirement in found.current
        if requirement.id in wanted and requirement.ticked != is_met
    }
    for trace in found.rows:
        says_so = says_done(trace.status) if is_met else trace.status.lower() == status.lower()
        if trace.id in wanted and trace.status_column is not None and not says_so:
            lines[trace.line] = trace.row.with_cell(trace.status_column, status).source
    return found.document.edited(Splice(at, at + 1, [line]) for at, line in lines.items()).text


def without(text: str, ids: Collection[str]) -> str:
    """The file without these requirements, their rows, and the sections that held nothing else."""
    found = Requirements(text)
    items = {item.line: item for item in lists.items(found.document)}
    leaving = [items[requirement.line] for requirement in found.all if requirement.id in ids]
    gone = {at for item in leaving for at in range(item.line, item_end(found.document, item))}
    gone |= {row.line for row in found.rows if row.id in ids}
    for heading in reversed(found.document.headings):
        body = {at for at in range(heading.line + 1, heading.end) if found.document.lines[at].strip()}
        if body and body <= gone:
            gone.update(range(heading.line, heading.end))
    return found.document.edited(Splice(at, at + 1, []) for at in gone).text


def with_requirements(text: str, version: str, texts: Mapping[str, str]) -> str:
    """A section for the milestone with these requirements by id, and a row for each that names no phase yet."""
    document = Document(text)
    bullets = [f"- [ ] **{identifier}**: {as_text(words)}" for identifier, words in texts.items()]
    if own := document.section(f"{re.escape(version)} requirements"):
        document = with_block(document, document.content_end(own), bullets) if bullets else document
    else:
        following = document.section("out of scope|traceability")
        block = [f"## {version} Requirements", "", *(bullets or ["None yet."])]
        document = with_block(document, following.line if following else len(document.lines), block)
    return _with_rows(document, dict.fromkeys(texts, "Unmapped")).text


def with_phase(text: str, ids: Collection[str], phase: str) -> str:
    """Maps the requirements to the phase, beside any that they are mapped to already."""
    found = Requirements(text)
    splices = []
    for trace in found.rows:
        if trace.id in ids and trace.phase_column is not None and phase not in trace.phases:
            known = trace.row.cell(trace.phase_column).replace("|", "\\|") + ", " if trace.phases else ""
            row = trace.row.with_cell(trace.phase_column, f"{known}Phase {phase}")
            splices.append(Splice(row.line, row.line + 1, [row.source]))
    listed = {trace.id for trace in found.rows}
    missing = {identifier: f"Phase {phase}" for identifier in ids if identifier not in listed}
    return _with_rows(found.document.edited(splices), missing).text


def _with_rows(document: Document, phases: Mapping[str, str]) -> Document:
    if not any(map(is_trace_table, tables(document))):
        document = with_section(document, "Traceability", ["| Requirement | Phase | Status |", "|---|---|---|"])
    table = [table for table in tables(document) if is_trace_table(table)][-1]
    rows = [
        new_row(table, {ID_COLUMN: identifier, PHASE_COLUMN: phase, STATUS_COLUMN: PENDING})
        for identifier, phase in phases.items()
    ]
    return document.inserted(table.end, rows)
