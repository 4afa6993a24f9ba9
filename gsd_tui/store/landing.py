"""Putting a journaled write on disk, or taking it off again. The caller holds the locks."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError, IoViolation, SpecGap, UnreadableFile
from gsd_tui.model.paths import folders_of
from gsd_tui.store.disk import create_file, mode_of, once_unread, remove_file, sync_folder, temporary_for
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.journal import Journal, Step, Version, Write
from gsd_tui.store.spelling import Spelling
from gsd_tui.store.state import DiskFull, writing


class ChangedMeanwhile(SpecGap):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed by another program during the write", "Nothing was written. Try again.")


class Outcome(NamedTuple):
    """What became of an interrupted write. `changed` are its files that hold bytes which the journal does not know."""

    label: str
    kept: bool
    changed: list[str]

    @property
    def report(self) -> str:
        left = f"; changed by another program and left alone: {', '.join(self.changed)}" if self.changed else ""
        return f'"{self.label}" was interrupted and has been {"finished" if self.kept else "rolled back"}{left}'


def sorted_folders_of(paths: Iterable[str]) -> list[str]:
    return sorted(folders_of(paths))


def holds(files: ProjectFiles, write: Write, path: str, version: Version | None) -> bool:
    """Whether the file has just these bytes, and no link has taken its place."""
    try:
        files.writable(path)
        data = files.read_bytes(path)
        # Where case is ignored, a file that the write renames to another case opens under both of its names.
        if data is not None and path in write.differing_in_case and Spelling(files.root).of(path) != path:
            data = None
        return data == (version.data if version else None)
    except (IoViolation, UnreadableFile):
        return False


def prune(files: ProjectFiles, folders: Iterable[str]) -> None:
    """Removes those that are empty, the deepest first."""
    for folder in sorted(folders, reverse=True):
        with suppress(IoViolation, OSError):
            files.writable(folder).rmdir()


def _identity(version: Version) -> tuple[bytes, int | None, int | None]:
    return version.data, version.mode, version.modified_ns


class Landing:
    """`files` has no guard."""

    def __init__(self, files: ProjectFiles, write: Write) -> None:
        self._files = files
        self._write = write
        self._journal = Journal(files.root)
        # A version with a time of modification is that of a file which moves.
        leaving = ((step.before, step.path) for step in write.steps if step.before and step.after is None)
        self._moving = {_identity(old): path for old, path in leaving if old.modified_ns is not None}

    def land(self, preparing: AbstractContextManager[None]) -> None:
        """All of the write or none. If even the rollback fails, the journal stays open for recovery.

        `preparing` surrounds the slow part, in which no file of the project changes yet.
        """
        reached: list[Step] = []
        try:
            with preparing:
                self._journal.begin(self._write)
                # A full disk shows here.
                for step in self._write.steps:
                    self._stage(step)
            for step in self._write.steps:
                with writing(step.path):
                    once_unread(partial(self._swap_unless_changed, step, reached))
            self._finish()
        except BaseException as error:
            if not self._journal.is_finished(self._write) and (changed := self._abandon(reached)):
                raise SpecGap(
                    Outcome(self._write.label, False, changed).report, "Check these files, then try again."
                ) from error
            raise
        # The write stands. If its record cannot be closed now, recovery closes it.
        with suppress(OSError):
            self._journal.close()

    def settle(self) -> Outcome:
        """Keeps an interrupted write if all of it had landed, and else rolls it back."""
        steps = self._write.steps
        if not (self._journal.is_finished(self._write) or self._reached_its_end()):
            return Outcome(self._write.label, False, self._roll_back(steps))
        self._finish()
        return Outcome(self._write.label, True, [step.path for step in steps if not self._has_landed(step)])

    def _reached_its_end(self) -> bool:
        steps, last = self._write.steps, self._write.steps[-1]
        if any(map(self._waits, steps)):
            return False
        # The last file may have been edited since. Then its temporary is gone only if the rename took place.
        renamed = last.after is not None and not os.path.lexists(
            temporary_for(self._files.root / last.path, self._write.pid)
        )
        return self._has_landed(last) or (renamed and any(map(self._has_landed, steps)))

    def _has_landed(self, step: Step) -> bool:
        return self._is_at(step, step.after)

    def _waits(self, step: Step) -> bool:
        return self._is_at(step, step.before)

    def _is_at(self, step: Step, version: Version | None) -> bool:
        only_mode = step.before and step.after and step.before.data == step.after.data
        if only_mode and version and mode_of(self._files.root / step.path) != version.mode:
            return False
        return holds(self._files, self._write, step.path, version)

    def _stage(self, step: Step) -> None:
        if step.after is None:
            return
        temporary = temporary_for(self._files.writable(step.path), self._write.pid)
        with writing(step.path):
            if not os.path.isdir(temporary.parent):
                temporary.parent.mkdir(parents=True, exist_ok=True)
            remove_file(temporary)
            if self._linked(step.after, temporary):
                return
            create_file(temporary, step.after.data, step.after.mode)
            if step.after.modified_ns is not None:
                os.utime(temporary, ns=(step.after.modified_ns, step.after.modified_ns))

    def _linked(self, version: Version, temporary: Path) -> bool:
        """A file that moves is on disk already. To write and sync thousands anew takes many seconds."""
        source = self._moving.pop(_identity(version), None)
        if source is None or self._files.read_bytes(source) != version.data:
            return False
        try:
            os.link(self._files.root / source, temporary)
        except OSError:
            return False
        return True

    def _swap_unless_changed(self, step: Step, reached: list[Step]) -> None:
        """Each try compares anew, since whoever held the file open may have been writing it."""
        if not holds(self._files, self._write, step.path, step.before):
            raise ChangedMeanwhile(step.path)
        reached.append(step)
        try:
            self._swap(step)
        except PermissionError:
            reached.pop()
            raise

    def _swap(self, step: Step) -> None:
        target = self._files.root / step.path
        if step.after is None:
            target.unlink(missing_ok=True)
        else:
            os.replace(temporary_for(target, self._write.pid), target)

    def _finish(self) -> None:
        prune(self._files, self._write.old_folders)
        self._sync()
        with writing("the undo history"):
            self._journal.finish(self._write)

    def _abandon(self, reached: list[Step]) -> list[str]:
        try:
            changed = self._roll_back(reached)
            with writing("the journal"):
                self._journal.close()
        except GsdError as error:
            hint = f'"{self._write.label}" may be half written. Once this is fixed, the next write recovers it.'
            raise (DiskFull if isinstance(error, DiskFull) else GsdError)(error.message, hint) from error
        return changed

    def _roll_back(self, steps: list[Step]) -> list[str]:
        # Temporaries go first, to free space for the old versions. The last one is evidence for `_reached_its_end`.
        self._remove_temporaries(self._write.steps[:-1])
        changed = []
        for step in reversed(steps):
            if self._has_landed(step):
                self._stage(step.inverse())
                with writing(step.path):
                    once_unread(partial(self._swap, step.inverse()))
            elif not self._waits(step):
                changed.append(step.path)
        self._remove_temporaries(self._write.steps[-1:])
        prune(self._files, self._write.new_folders)
        self._sync()
        return sorted(changed)

    def _remove_temporaries(self, steps: list[Step]) -> None:
        for step in steps:
            with suppress(IoViolation), writing(step.path):
                remove_file(temporary_for(self._files.writable(step.path), self._write.pid))

    def _sync(self) -> None:
        for folder in [".", *sorted_folders_of(self._write.paths)]:
            sync_folder(self._files.root / folder)
