"""Which planning root to open."""

import os

from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.errors import UsageError

# What the app calls the roadmap at the top of `.planning/`, where there are workstreams too. No folder has this name.
TOP_LEVEL = "."


def workstreams(reading: Reading) -> list[str]:
    found = reading.entries(f"{FOLDER}/workstreams")
    return [entry.name for entry in found if entry.is_folder and not entry.name.startswith(".")]


def planning_root(workstream: str | None) -> str:
    return f"{FOLDER}/workstreams/{workstream}" if workstream else FOLDER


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
    pointer = (reading.parsed(f"{FOLDER}/active-workstream", str) or "").removeprefix("\ufeff").strip()
    if named := next((name for name in (wanted, os.environ.get("GSD_WORKSTREAM"), pointer) if name in names), None):
        return named
    if reading.files.exists(f"{FOLDER}/ROADMAP.md"):
        return None
    return max(names, key=lambda name: _updated(reading, f"{planning_root(name)}/STATE.md"))


def _updated(reading: Reading, path: str) -> tuple[str, float]:
    from gsd_tui.layouts.gsd.state import State

    state = reading.parsed(path, State)
    return state.frontmatter.text("last_updated") if state else "", reading.files.modified_at(path) or 0
