"""The pause note beside a handoff, and what STATE.md says of a pause."""

import re
from collections.abc import Mapping
from datetime import datetime

from gsd_tui.layouts.gsd.edits import state
from gsd_tui.layouts.gsd.edits.state_fields import POSITION, SESSION, with_existing_field
from gsd_tui.layouts.gsd.pause import Pause
from gsd_tui.markdown.blocks import text_lines, with_block
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter, quoted, scalar, with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.markdown.tags import tags
from gsd_tui.model.project import Project

NOTE_NAME = ".continue-here.md"


def with_pause(text: str, pause: Pause) -> str:
    """Sets what a pause knows. All else in an earlier note stays, its anti-patterns above all."""
    document = Document(text or "---\n---\n")
    keys = {"phase": pause.phase_dir.rpartition("/")[2] if pause.phase_dir else pause.phase, "status": "paused"}
    for key, value in keys.items():
        document = with_key(document, key, scalar(value)) if value else document
    document = with_key(document, "last_updated", quoted(pause.timestamp or ""))
    where = f"Paused in phase {pause.phase}: {pause.phase_name}" if pause.phase else "Paused between phases"
    blocks: Mapping[str, list[str]] = {
        "current_state": [as_text(where)],
        "completed_work": [f"- {as_text(task)}" for task in pause.completed] or ["None yet."],
        "remaining_work": [f"- {as_text(task)}" for task in pause.remaining] or ["None."],
        "next_action": text_lines(pause.action),
        **({"pause_note": [f"At {pause.timestamp}:", *text_lines(pause.notes)]} if pause.notes else {}),
    }
    for name, lines in blocks.items():
        document = _with_tag(document, name, lines)
    return document.text


def _with_tag(document: Document, name: str, lines: list[str]) -> Document:
    text = document.text
    # A block that holds a table or a heading may hold an anti-pattern, and is left to stand above the new one.
    old = [tag for tag in tags(text, name) if tag.closed and not re.search(r"^ *[#|]", tag.body, re.MULTILINE)]
    if not old:
        return with_block(document, len(document.lines), [f"<{name}>", *lines, f"</{name}>"])
    line_end = "\r\n" if "\r\n" in text else "\n"
    body_end = old[0].inner + len(old[0].body)
    return Document(text[: old[0].inner] + line_end.join(["", *lines, ""]) + text[body_end:])


def resumed(text: str, project: Project, stopped_at: str, now: datetime) -> str:
    document = with_key(Document(text), "paused_at", None)
    for section in (SESSION, POSITION):
        document = with_existing_field(document, section, "paused at", lambda _: None)
    if frontmatter(document).text("status").lower() == "paused" and project.current_phases:
        document, phase = state.moved_on(document, project)
        document = state.at_phase(document, phase) if phase else document
    return state.with_session(document, stopped_at, now).text
