"""Every project: those in a folder and the recent ones. Finding them is quick, and each is read by itself."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gsd_tui.layouts.detect import LAYOUTS, holds
from gsd_tui.model.errors import GsdError
from gsd_tui.model.inbox_item import InboxKind
from gsd_tui.model.next_step import StepKind
from gsd_tui.model.run_summary import RunSummary
from gsd_tui.services.status import Next, Status, read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_home, write_atomically

MAX_RECENT = 30
# Enough for `code/<owner>/<repository>`.
SEARCH_DEPTH = 2
MAX_FOLDERS_SEARCHED = 5000
# These hold up work that is under way.
_STOPS_WORK = (InboxKind.UNREADABLE, InboxKind.RUN, InboxKind.JOB, InboxKind.CHECKPOINT)


class ProjectRow(NamedTuple):
    """`progress` counts the done phases and all phases of the current work. With an `error`, it could not be read."""

    root: Path
    name: str
    layout: str = ""
    milestone: str | None = None
    progress: tuple[int, int] = (0, 0)
    next: Next | None = None
    idle_reason: str = ""
    # Those that have not landed.
    runs: tuple[RunSummary, ...] = ()
    inbox: int = 0
    # How many of the inbox's items stop work, and how many cannot wait.
    stopping: int = 0
    pressing: int = 0
    error: str = ""

    @property
    def urgency(self) -> tuple[int, bool, int, bool, int, str]:
        """A key that sorts the most urgent first."""
        is_at_work = any(run.has_agent_at_work for run in self.runs)
        has_shipped = self.next is not None and self.next.step.kind is StepKind.NEW_MILESTONE
        is_idle = has_shipped or bool(self.error)
        return -self.stopping, not is_at_work, -self.pressing, is_idle, -self.inbox, self.name.casefold()


def find_projects(folder: Path, *, with_recent: bool = True) -> list[Path]:
    """The roots of the recent projects that are still there, then of those at or below the folder."""
    recent = [root for root in _recent() if _is_project(root)] if with_recent else []
    return list(dict.fromkeys([*recent, *(root.resolve() for root in _projects_below(folder))]))


def summarise(root: Path, *, skim: bool = False) -> ProjectRow:
    """A skim is quick, but asks git nothing, so its step and its count may differ from those of `status`."""
    try:
        workspace = Workspace(root)
        workspace.layout.skims = skim
        return _row(root, read_status(workspace))
    except GsdError as error:
        return ProjectRow(root, root.name, error=error.message)


def remember(root: Path) -> None:
    """Puts it first among the recent ones. The list is a convenience, so a failure to write it stops nothing."""
    roots = list(dict.fromkeys([root.resolve(), *_recent()]))[:MAX_RECENT]
    with suppress(GsdError):
        write_atomically(_recent_file(), json.dumps({"format": 1, "roots": [str(each) for each in roots]}).encode())


def _row(root: Path, status: Status) -> ProjectRow:
    project, phases = status.project, status.project.current_phases
    pressing = [item for item in status.inbox if not item.can_wait]
    return ProjectRow(
        root=root,
        name=project.name,
        layout=project.layout,
        milestone=project.milestone,
        progress=(sum(phase.is_done for phase in phases), len(phases)),
        next=status.next,
        idle_reason=status.idle_reason,
        runs=tuple(run for run in status.runs if not run.is_over),
        inbox=len(status.inbox),
        stopping=sum(item.kind in _STOPS_WORK for item in pressing),
        pressing=len(pressing),
    )


def _is_project(folder: Path) -> bool:
    return any(holds(folder, layout) for layout in LAYOUTS)


def _projects_below(folder: Path) -> Iterator[Path]:
    """Level by level, so that the limit cuts off the deepest folders. A project is not searched for others."""
    level, searched = [folder], 0
    for depth in range(SEARCH_DEPTH + 1):
        level = level[: MAX_FOLDERS_SEARCHED - searched]
        searched += len(level)
        found = set(filter(_is_project, level))
        yield from sorted(found)
        parents = [each for each in level if depth < SEARCH_DEPTH and (each is folder or each not in found)]
        level = [inner for parent in parents for inner in _subfolders(parent)]


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            named = (entry for entry in entries if not entry.name.startswith(".") and entry.name != "node_modules")
            return sorted(Path(entry.path) for entry in named if entry.is_dir())
    except OSError:
        return []


def _recent_file() -> Path:
    return state_home() / "recent.json"


def _recent() -> list[Path]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return [Path(root) for root in json.loads(_recent_file().read_bytes())["roots"]]
    return []
