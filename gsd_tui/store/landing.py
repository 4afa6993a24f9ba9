"""Putting a journaled write on disk, or taking it off again. The caller holds the locks."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from gsd_tui.model.errors import GsdError, IoViolation, SpecGap, UnreadableFile
from gsd_tui.store.disk import create_file, mode_of, remove_file, sync_folder, temporary_for
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.journal import Journal, Step, Version, Write
from gsd_tui.store.state import writing


class ChangedMeanwhile(SpecGap):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed by another program during the write", "Nothing was written. Try again.")


def folders_above(paths: Iterable[str]) -> list[str]:
    return sorted({str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]})


def holds(files: ProjectFiles, path: str, version: Version | None) -> bool:
    """Whether the file has just these bytes, and no link has taken its place."""
    try:
        files.writable(path)
        return files.read_bytes(path) == (version.data if version else None)
    except (IoViolation, UnreadableFile):
        return False


def prune(files: ProjectFiles, folders: Iterable[str]) -> None:
    """Removes those that are empty, the deepest first."""
    for folder in sorted(folders, reverse=True):
        with suppress(IoViolation, OSError):
            files.writable(folder).rmdir()


class Landing:
    """`files` has no guard. `pid` is that of the process that began the write, and names its temporaries."""

    def __init__(self, files: ProjectFiles, write: Write, pid: int) -> None:
        self._files = files
        self._write = write
        self._pid = pid
        self._journal = Journal(files.root)

    def land(self) -> None:
        """All of the write or none. If even the rollback fails, the journal stays open for recovery."""
        self._journal.begin(self._write)
        reached: list[Step] = []
        try:
            # A full disk shows here, before any file has changed.
            for step in self._write.steps:
                self._stage(step)
            for step in self._write.steps:
                if not holds(self._files, step.path, step.before):
                    raise ChangedMeanwhile(step.path)
                reached.append(step)
                self._swap(step)
            self._finish()
        except BaseException as error:
            if not self._journal.is_finished(self._write) and (changed := self._abandon(reached)):
                raise SpecGap(self.report(changed), "Check these files, then try again.") from error
            raise
        # The write stands. If its record cannot be closed now, recovery closes it.
        with suppress(OSError):
            self._journal.close()

    def settle(self) -> list[str] | None:
        """Keeps an interrupted write if its last step had landed. Else rolls back, and gives what others changed."""
        steps = self._write.steps
        if self._journal.is_finished(self._write) or (self._has_landed(steps[-1]) and not any(map(self._waits, steps))):
            self._finish()
            return None
        return self._roll_back(steps)

    def report(self, changed: list[str]) -> str:
        kept = f", except for what another program has changed since: {', '.join(changed)}" if changed else ""
        return f'"{self._write.label}" was interrupted and has been rolled back{kept}'

    def _has_landed(self, step: Step) -> bool:
        return self._is_at(step, step.after)

    def _waits(self, step: Step) -> bool:
        return self._is_at(step, step.before)

    def _is_at(self, step: Step, version: Version | None) -> bool:
        only_mode = step.before and step.after and step.before.data == step.after.data
        if only_mode and version and mode_of(self._files.root / step.path) != version.mode:
            return False
        return holds(self._files, step.path, version)

    def _stage(self, step: Step) -> None:
        if step.after is None:
            return
        temporary = temporary_for(self._files.writable(step.path), self._pid)
        with writing(step.path):
            temporary.parent.mkdir(parents=True, exist_ok=True)
            remove_file(temporary)
            create_file(temporary, step.after.data, step.after.mode)
            if step.after.modified_ns is not None:
                os.utime(temporary, ns=(step.after.modified_ns, step.after.modified_ns))

    def _swap(self, step: Step) -> None:
        target = self._files.root / step.path
        with writing(step.path):
            if step.after is None:
                remove_file(target)
            else:
                os.replace(temporary_for(target, self._pid), target)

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
            hint = f'"{self._write.label}" is half written. Once this is fixed, the next write rolls it back.'
            raise GsdError(error.message, hint) from error
        return changed

    def _roll_back(self, steps: list[Step]) -> list[str]:
        # Temporaries go first, which frees the space that the old versions need.
        for step in self._write.steps:
            with suppress(IoViolation), writing(step.path):
                remove_file(temporary_for(self._files.writable(step.path), self._pid))
        changed = []
        for step in reversed(steps):
            if self._has_landed(step):
                self._stage(step.inverse())
                self._swap(step.inverse())
            elif not self._waits(step):
                changed.append(step.path)
        prune(self._files, self._write.new_folders)
        self._sync()
        return sorted(changed)

    def _sync(self) -> None:
        for folder in [".", *folders_above(self._write.paths)]:
            sync_folder(self._files.root / folder)
