"""Where a run's work is, and what it is measured against."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.errors import SpecGap
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.placing import place_changes
from gsd_tui.runners.trees.start import Start, remove_trees, version_in
from gsd_tui.runners.trees.work import Work, same
from gsd_tui.services.runs.folder import WORK_IN_PROJECT, aside_folder
from gsd_tui.store import records
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import make_private_folder, writing

_RESET = "reset.json"


class _Reset(BaseModel):
    start: int
    work: Work


class RunTrees:
    """With a `copy` the work is there, and else it is in the project. `group` names the run in the undo history."""

    def __init__(self, root: Path, folder: Path, group: str) -> None:
        self.root = root
        self.folder = folder
        self.group = group
        # It was kept a moment ago, so there is no need to look for what differs from it.
        self.start_is_new = False

    @cached_property
    def copy(self) -> WorkingCopy | None:
        return WorkingCopy.open(self.root, self.folder)

    @cached_property
    def start(self) -> Start:
        if start := self.copy.start if self.copy else Start.open(self.root, self.folder):
            return start
        raise SpecGap("the start of this run is lost", "Abandon the run, and begin a new one.")

    def changes(self) -> Work:
        """All that differs from the start. In the project, not all of that is the task's."""
        if self.copy:
            return self.copy.work()
        reset = records.load(self.folder / _RESET, _Reset)
        return reset.work if reset else self.start.work_in_project(self.group)

    def diff(self, paths: Sequence[str]) -> str:
        """Of all the changes, unless some of `paths` are among them."""
        changes = self.changes()
        return (changes.only(paths) or changes).diff()

    def make_copy(self, begun: Work, start: Start) -> WorkingCopy:
        """`begun` is what has been done in the project already. The implementer goes on from there."""
        begun.save(self.folder / WORK_IN_PROJECT)
        self.start, self.copy, self.start_is_new = start, WorkingCopy.create(start, begun), False
        return self.copy

    def already_in_project(self) -> Work:
        """That part of a copy's work with which the implementer began, as far as the project still holds it."""
        begun = Work.load(self.folder / WORK_IN_PROJECT) or Work()
        return begun.only(change.path for change in begun if same(change.after, version_in(self.root, change.path)))

    def from_project(self, work: Work) -> Work:
        """What must be written for the project to hold a copy's work."""
        begun = self.already_in_project()
        changes = {change.path: change.reversed() for change in begun}
        for change in work:
            undone = changes.get(change.path)
            changes[change.path] = replace(change, before=undone.before) if undone else change
        return replace(work, changes=tuple(each for each in changes.values() if not same(each.before, each.after)))

    def reset(self, start: Start, work: Work) -> None:
        """A kill in the middle leaves no copy, so what it is to hold is saved first."""
        if self.copy:
            records.save(self.folder / _RESET, _Reset(start=start.number, work=work))
            self.copy.reset(start, work)
            remove_file(self.folder / _RESET)
        self.start = start

    def recover(self) -> None:
        """For the run's owner: finishes a reset that was cut short."""
        reset = records.load(self.folder / _RESET, _Reset)
        if reset and (start := Start.open(self.root, self.folder, reset.start)):
            self.start, self.copy = start, WorkingCopy.create(start, reset.work)
            remove_file(self.folder / _RESET)

    def drop(self, paths: Iterable[str]) -> None:
        if self.copy:
            self.copy.drop(paths)

    def hand_on_packages(self) -> None:
        """For work that has come into the project: later tasks need what it installed."""
        if self.copy:
            self.copy.hand_on_packages()

    def remove_copy(self, newest: Start) -> None:
        if self.copy:
            self.copy.remove()
        self.start, self.copy = newest, None

    def remove(self) -> None:
        remove_trees(self.folder)
        self.copy = None

    def set_aside(self, work: Work, task: str) -> str:
        """Keeps the work's diff, and its files as the implementer left them, those that could never land included.

        Gives the end of a sentence that says where, and that names the folders of output, which are not kept.
        """
        place = aside_folder(self.root, task)
        made = [change for change in work if change.after]
        folders = [path for path in work.left_behind if path.endswith("/")]
        with writing(place):
            make_private_folder(place)
            if self.copy:
                self.copy.export({*(change.path for change in made), *work.left_behind}.difference(folders), place)
            else:
                place_changes(self.root, place, made)
            (place / f"{place.name}.diff").write_bytes(work.diff().encode(errors="replace"))
        return f"kept in {place}." + f" Its build output is not: {', '.join(folders)}" * bool(folders)

    def set_some_aside(self, paths: Iterable[str], task: str) -> str:
        """As `set_aside`, for some of the copy's changes. Empty if they only delete, so that nothing would be lost."""
        work = Work(self.changes().only(paths).changes)
        return self.set_aside(work, task) if any(change.after for change in work) else ""
