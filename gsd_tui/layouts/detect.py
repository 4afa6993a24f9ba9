"""Finding the project that a folder belongs to, and its layout."""

import os
from pathlib import Path

from gsd_tui.layouts.layout import Layout
from gsd_tui.model.errors import UsageError
from gsd_tui.store.files import ProjectFiles

LAYOUTS = ("gsd", "dalton")


def holds(root: Path, layout: str) -> bool:
    if layout == "gsd":
        return os.path.isdir(root / ".planning")
    # Many a code base has a package named `planning`, so the name alone says nothing.
    try:
        names = {name.lower() for name in os.listdir(root / "planning")}
    except OSError:
        return False
    return bool(names & {"roadmap.md", "phases", ".drafts"})


def open_layout(start: Path, wanted: str | None, workstream: str | None) -> Layout:
    """Where no folder up the tree holds a project, the one that would be created in `start`."""
    if not os.path.isdir(start):
        raise UsageError(f"{start} is not a folder")
    start = start.resolve()
    names = (wanted,) if wanted else LAYOUTS
    found = ((root, name) for root in (start, *start.parents) for name in names if holds(root, name))
    root, name = next(found, (start, names[0]))
    if name == "gsd":
        from gsd_tui.layouts.gsd.layout import GsdLayout

        return GsdLayout(ProjectFiles(root), workstream)
    if workstream:
        raise UsageError("Dalton's layout has no workstreams")
    from gsd_tui.layouts.dalton.layout import DaltonLayout

    return DaltonLayout(ProjectFiles(root))
