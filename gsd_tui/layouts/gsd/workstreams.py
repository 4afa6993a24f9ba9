"""Which planning root to open."""

import os
import re
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.errors import UsageError
from gsd_tui.model.moments import CHECKOUT_SECONDS, is_newer
from gsd_tui.model.project import TOP_LEVEL

if TYPE_CHECKING:
    from gsd_tui.layouts.gsd.handoff_file import HandoffFile

_POINTER = f"{FOLDER}/active-workstream"
_FINISHED = ("complete", "completed", "shipped", "archived")


def workstreams(reading: Reading) -> list[str]:
    found = reading.entries(f"{FOLDER}/workstreams")
    return [entry.name for entry in found if entry.is_folder and not entry.name.startswith(".")]


def planning_root(workstream: str | None) -> str:
    return f"{FOLDER}/workstreams/{workstream}" if workstream else FOLDER


def root_of_pause(reading: Reading, handoff: "HandoffFile") -> str | None:
    """GSD leaves every HANDOFF.json at the top, so only its words tell where work was paused. None if they do not."""
    folder = handoff.phase_dir.replace("\\", "/").rstrip("/")
    inside = re.search(r"workstreams/([^/]+)/", folder)
    if (name := inside[1] if inside else handoff.workstream) in workstreams(reading):
        return planning_root(name)
    return FOLDER if any(entry.path == folder for entry in reading.entries(f"{FOLDER}/phases")) else None


def chosen_workstream(reading: Reading, wanted: str | None) -> str | None:
    names = workstreams(reading)
    if wanted == TOP_LEVEL:
        return None
    if wanted is not None and wanted not in names:
        raise UsageError(
            f"there is no workstream named {wanted}", f"The workstreams are: {', '.join(names) or 'none'}."
        )
    if not names:
        return None
    if named := next((name for name in (wanted, os.environ.get("GSD_WORKSTREAM")) if name in names), None):
        return named
    pointer = (reading.parsed(_POINTER, str) or "").removeprefix("\ufeff").strip()
    has_top = reading.files.exists(f"{FOLDER}/ROADMAP.md")
    choices: list[str | None] = [*names, None] if has_top else [*names]
    first = pointer if pointer in names else None
    if first is None and not has_top:
        return max(names, key=lambda name: _Age.of(reading, name).rank)
    newest = max(choices, key=lambda name: _Age.of(reading, name).rank)
    return newest if _was_left_for(reading, first, newest) else first


class _Age(NamedTuple):
    """When a planning root's STATE says that it was written, when it was, and whether its work is over."""

    updated_at: datetime | None
    modified_at: float
    is_finished: bool

    @staticmethod
    def of(reading: Reading, workstream: str | None) -> "_Age":
        from gsd_tui.layouts.gsd.state import State

        path = f"{planning_root(workstream)}/STATE.md"
        state = reading.parsed(path, State) or State("")
        is_finished = state.position.milestone_complete or state.frontmatter.text("status") in _FINISHED
        return _Age(state.position.updated_at, reading.files.modified_at(path) or 0, is_finished)

    @property
    def rank(self) -> tuple[float, float]:
        return self.updated_at.timestamp() if self.updated_at else 0, self.modified_at


def _was_left_for(reading: Reading, first: str | None, newest: str | None) -> bool:
    """Nothing clears the pointer when its workstream ends, or when its owner goes back to the top."""
    ours, theirs = _Age.of(reading, first), _Age.of(reading, newest)
    was_just_chosen = first and (reading.files.modified_at(_POINTER) or 0) > theirs.modified_at + CHECKOUT_SECONDS
    has_ended = ours.is_finished or (first is not None and newest is None)
    return has_ended and not was_just_chosen and is_newer(theirs.updated_at, ours.updated_at)
