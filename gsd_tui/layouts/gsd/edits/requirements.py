"""Ticks and traceability rows in REQUIREMENTS.md."""

from collections.abc import Collection, Mapping

from gsd_tui.layouts.gsd.requirements import ID_COLUMN, PHASE_COLUMN, Requirements, is_trace_table
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN
from gsd_tui.markdown.blocks import new_row, with_block, with_section
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.inline import as_text
from gsd_tui.markdown.lists import with_tick
from gsd_tui.markdown.tables import tables

PENDING, COMPLETE, GAPS_FOUND = "Pending", "Complete", "Gaps Found"
_KNOWN = ("pending", "in progress", "complete", "gaps found", "")


def with_status(text: str, ids: Collection[str], status: str) -> str:
    """Sets the rows, and ticks the boxes for COMPLETE or unticks them. A row in its owner's own words stops both."""
    found = Requirements(text)
    wanted = set(ids) - {row.id for row in found.rows if row.status.lower() not in _KNOWN}
    lines = {
        requirement.line: with_tick(found.document.lines[requirement.line], status == COMPLETE)
        for requirement in found.current
        if requirement.id in wanted and requirement.ticked != (status == COMPLETE)
    }
    for trace in found.rows:
        if trace.id in wanted and trace.status_column is not None and trace.status.lower() != status.lower():
            lines[trace.line] = trace.row.with_cell(trace.status_column, status).source
    return found.document.edited(Splice(at, at + 1, [line]) for at, line in lines.items()).text


def with_requirements(text: str, version: str, texts: Mapping[str, str]) -> str:
    """A section for the milestone with these requirements by id, and a row for each that names no phase yet."""
    document = Document(text)
    bullets = [f"- [ ] **{identifier}**: {as_text(words)}" for identifier, words in texts.items()]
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
