"""An open project: what every use case reads from and writes through."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gsd_tui.layouts.detect import holds, open_layout
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import NewProject
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.project import Project
from gsd_tui.model.run_summary import RunState
from gsd_tui.model.states import settled
from gsd_tui.services.run_index import RunIndex, read_run_index

if TYPE_CHECKING:
    from gsd_tui.store.change import Change
    from gsd_tui.store.guard import Guard

T = TypeVar("T")


class Workspace:
    def __init__(self, start: Path, layout: str | None = None, workstream: str | None = None) -> None:
        self.start, self._wanted_layout, self._wanted_workstream = start, layout, workstream
        self.layout = open_layout(start, layout, workstream)
        self.files = self.layout.files
        self.root = self.files.root

    def reopened(self, *, layout: str | None = None, workstream: str | None = None) -> "Workspace":
        """The same folder looked at afresh, for when a project has appeared or the user picks another part of it."""
        return Workspace(self.start, layout or self._wanted_layout, workstream or self._wanted_workstream)

    @property
    def options(self) -> list[str]:
        """The options that another command needs to open the same project."""
        given = {"--layout": self._wanted_layout, "--workstream": self._wanted_workstream}
        return [word for option, value in given.items() if value for word in (option, value)]

    @property
    def exists(self) -> bool:
        return holds(self.root, self.layout.name)

    def require_project(self) -> None:
        if not self.exists:
            if (self.root / self.layout.folder).is_symlink():
                raise SpecGap("missing Dalton project structure", f"{self.layout.folder} is a link that leads nowhere.")
            hint = f"Neither .planning/ nor planning/ is in {self.root} or above it."
            raise SpecGap("missing Dalton project structure", hint, Remedy("start a project", NewProject(), "n"))

    def project(
        self, *, archived: bool = False, changed: Collection[str] | None = None, runs: RunIndex | None = None
    ) -> Project:
        self.files.forget(changed or ())
        runs = runs or read_run_index(self.root)
        project = self.layout.read(archived=archived, changed=changed)
        return settled(project, runs.started, runs.runs, self._unserved(runs))

    def _unserved(self, runs: RunIndex) -> set[str]:
        queued = {key for key, run in runs.runs.items() if run.state is RunState.QUEUED}
        if not queued:
            return queued
        from gsd_tui.services.batch_index import read_batches

        ended = (batch for batch in read_batches(self.root) if not batch.is_running)
        return queued.intersection(task.key for batch in ended for task in batch.tasks)

    def commit(
        self,
        label: str,
        build: "Callable[[Change], T]",
        *,
        guard: "Guard | None" = None,
        expected: "Change | None" = None,
        group: str = "",
    ) -> T:
        """One undoable write. `label` names it to the user, as in "undo: complete 08-02".

        Writes of one `group` leave the undo history together.
        """
        from gsd_tui.store.transaction import commit

        files = self.files.guarded(guard) if guard else self.files
        return commit(files, label, build, gsd_root=self.layout.root_to_lock(), expected=expected, group=group)
