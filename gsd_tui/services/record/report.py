"""Reading the report that an implementer leaves at $GSD_REPORT."""

import os
import stat
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from gsd_tui.layouts.report_text import parsed_report
from gsd_tui.model.work import ImplementerReport
from gsd_tui.store.disk import PLAIN_FILE
from gsd_tui.store.files import decode

MAX_REPORT_BYTES = 256 * 1024


def read_report(path: Path, last_message: str = "") -> ImplementerReport | None:
    """With no report, the implementer's last message stands in. None if there is neither."""
    if (text := _text(path)).strip():
        return parsed_report(text)
    if last_message.strip():
        return replace(parsed_report(last_message[-MAX_REPORT_BYTES:]), one_liner="", is_last_message=True)
    return None


def merged_reports(earlier: ImplementerReport | None, later: ImplementerReport | None) -> ImplementerReport | None:
    """A turn that repairs or goes on reports only on itself, so lists add up. Only the last turn can be blocked."""
    if earlier is None or later is None:
        return later or (earlier and replace(earlier, blocked=""))
    lead, other = (earlier, later) if later.is_last_message and not earlier.is_last_message else (later, earlier)
    merged = {}
    for field in fields(ImplementerReport):
        old, new = getattr(earlier, field.name), getattr(later, field.name)
        if isinstance(old, tuple):
            merged[field.name] = tuple(dict.fromkeys((*old, *new)))
    merged["coverage"] = tuple({entry.description: entry for entry in merged["coverage"]}.values())
    return replace(
        lead,
        **merged,  # type: ignore[arg-type]
        blocked=later.blocked,
        one_liner=earlier.one_liner or later.one_liner,
        subsystem=lead.subsystem or other.subsystem,
    )


def _text(path: Path) -> str:
    """The implementer made this file, so it may be a link to anything, or a pipe."""
    with suppress(OSError), open(os.open(path, os.O_RDONLY | PLAIN_FILE), "rb") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return decode(file.read(MAX_REPORT_BYTES))
    return ""
