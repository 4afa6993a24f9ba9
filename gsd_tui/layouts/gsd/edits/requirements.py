"""Ticks and traceability rows in REQUIREMENTS.md."""

from collections.abc import Collection

from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.lists import with_tick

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
