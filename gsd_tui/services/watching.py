"""A Status that keeps up with the files."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gsd_tui.model.errors import UsageError
from gsd_tui.model.paths import PLANNING_FOLDERS
from gsd_tui.services.following import RunBoard, Runs, change_signal
from gsd_tui.services.status import Status, read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.links import followed_target
from gsd_tui.store.state import make_private_folder

if TYPE_CHECKING:
    from gsd_tui.services.recent import Recent
    from gsd_tui.store.file_watcher import FileWatcher
    from gsd_tui.store.watcher import Watcher


class View(NamedTuple):
    """`status` is None where the folder holds no project."""

    workspace: Workspace
    status: Status | None
    board: RunBoard
    # It is read after the rest, and until then is that of the view before.
    recent: "Recent | None" = None


class LiveProject:
    """Loads must come one at a time. Changes may be reported from any thread."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._wanted_workstream: str | None = None
        self._changed: set[str] = set()
        self._lock = threading.Lock()
        self._watching = threading.Lock()
        self._is_closed = False
        self._links: list[Path | None] = []
        self._board = RunBoard()
        self._watcher: Watcher | None = None
        self._git_watcher: FileWatcher | None = None
        self._run_watcher: FileWatcher | None = None

    @property
    def is_behind(self) -> bool:
        """Whether something has changed since the last load began."""
        return bool(self._changed)

    def glance(self, status: Status | None = None) -> View:
        """For the first frames: without the archived phases' tasks."""
        workspace = self._workspace
        if status is None and workspace.exists:
            status = read_status(workspace, changed=set())
        tasks = (task for phase in status.project.live_phases for task in phase.tasks) if status else ()
        self._board.runs = Runs({task.key: task.run for task in tasks if task.run}, [])
        return View(workspace, status, self._board)

    def load(self) -> View:
        """Reads again only what has changed since the last load."""
        with self._lock:
            changed, self._changed = self._changed, set()
            workstream, self._wanted_workstream = self._wanted_workstream, None
        workspace = self._workspace
        try:
            workspace = self._workspace = self._current(changed, workstream)
            if not workspace.exists:
                return View(workspace, None, self._board)
            status = read_status(workspace, archived=True, changed=changed)
            view = View(workspace, status, self._board)
            changed = set()
            return view
        finally:
            # What a failed load was told is still news to the next.
            self.note(changed)

    def note(self, changed: set[str] | None) -> None:
        """None says that anything may have changed."""
        with self._lock:
            self._changed.update(PLANNING_FOLDERS if changed is None else changed)

    def switch(self, workstream: str) -> None:
        """Takes effect with the next load."""
        with self._lock:
            self._wanted_workstream = workstream

    def watch(self, on_change: Callable[[], object], on_runs: Callable[[], object]) -> None:
        """Before each load. `on_change` is for the planning files and git, and both are called from other threads."""
        with self._watching:
            if not self._is_closed:
                self._watch(on_change, on_runs)

    def _watch(self, on_change: Callable[[], object], on_runs: Callable[[], object]) -> None:
        from gsd_tui.services.activity.git_watch import git_paths
        from gsd_tui.store.file_watcher import FileWatcher
        from gsd_tui.store.watcher import Watcher

        def report(changed: set[str] | None) -> None:
            self.note(changed)
            on_change()

        # The user may have agreed since to follow a planning folder that is a link.
        links = [followed_target(self._workspace.root, folder) for folder in PLANNING_FOLDERS]
        if self._watcher is None or links != self._links:
            if self._watcher:
                self._watcher.stop()
            self._links = links
            self._watcher = Watcher(self._workspace.root, PLANNING_FOLDERS, report)
            self._watcher.start()
            # Nobody was watching between the first load and now.
            self.note(None)
        if self._workspace.exists:
            root = self._workspace.root
            self._git_watcher = self._git_watcher or FileWatcher(on_change)
            # Another branch has another file.
            self._git_watcher.watch(git_paths(self._workspace))
            self._run_watcher = self._run_watcher or FileWatcher(on_runs)
            with suppress(OSError):
                make_private_folder(change_signal(root).parent)
            self._run_watcher.watch([change_signal(root)])

    def close(self) -> None:
        with self._watching:
            self._is_closed = True
            for watcher in (self._watcher, self._git_watcher, self._run_watcher):
                if watcher:
                    watcher.stop()

    def _current(self, changed: set[str], workstream: str | None) -> Workspace:
        """A project that appears may have either layout, and a checkout may bring other workstreams."""
        workspace = self._workspace
        if workstream:
            return workspace.reopened(workstream=workstream)
        if (
            workspace.exists
            and workspace.files.is_folder(workspace.layout.root)
            and changed.isdisjoint(PLANNING_FOLDERS)
        ):
            return workspace
        try:
            fresh = workspace.reopened()
        except UsageError:
            # The chosen workstream is gone, perhaps only for the length of a checkout.
            return workspace
        is_same_place = (fresh.layout.name, fresh.layout.root) == (workspace.layout.name, workspace.layout.root)
        # While our folder is away, a project further up the tree is no stand-in for it.
        return workspace if is_same_place or fresh.root != workspace.root or not fresh.exists else fresh
