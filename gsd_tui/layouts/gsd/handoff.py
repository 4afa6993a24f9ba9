"""HANDOFF.json, the point at which work was paused. No code of GSD's validates it, so every field may be absent."""

from pydantic import BaseModel

from gsd_tui.layouts.json_text import validated
from gsd_tui.model.project import Handoff


class _Handoff(BaseModel):
    phase: str | int | float | None = None
    next_action: str | list[str] | None = None


def handoff(text: str, path: str) -> Handoff:
    found = validated(_Handoff, text, path)
    action = " ".join(found.next_action) if isinstance(found.next_action, list) else found.next_action
    return Handoff(path, None if found.phase is None else str(found.phase), action or "")
