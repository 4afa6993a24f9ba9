"""What surrounds every write: recovery before it, GSD's locks during it, and a note of both in case of a crash."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress

from gsd_tui.model.errors import GsdError, SpecGap
from gsd_tui.store.disk import remove_file
from gsd_tui.store.files import PLANNING_LOCK, ProjectFiles
from gsd_tui.store.journal import Journal, Write, Writer
from gsd_tui.store.landing import Landing, prune, sorted_folders_of
from gsd_tui.store.locks import gsd_locks, remove_locks_of
from gsd_tui.store.pending import writer_file
from gsd_tui.store.records import load, save
from gsd_tui.store.state import writing

MANY_STEPS = 100


class Session:
    """Use it under our own lock. It is not bound by the guard on `files`."""

    def __init__(self, files: ProjectFiles) -> None:
        self.files = ProjectFiles(files.root)
        self.journal = Journal(files.root)
        self._forget = files.forget
        self._note = writer_file(files.root)
        self._held = ExitStack()

    @contextmanager
    def locked(self, label: str, gsd_root: str | None, spare_folders: Sequence[str] = ()) -> Iterator[Writer]:
        needed = sorted_folders_of([f"{gsd_root}/{PLANNING_LOCK}"]) if gsd_root else []
        spare = [folder for folder in needed if folder in spare_folders or not self.files.exists(folder)]
        writer = Writer(label=label, pid=os.getpid(), gsd_root=gsd_root, spare_folders=spare)
        locks = self._gsd_locks(writer)
        save(self._note, writer)
        try:
            with self._held:
                self._held.enter_context(locks)
                self._writer = writer
                yield writer
        finally:
            # What cannot be tidied now keeps the note in place, and is left to recovery.
            with suppress(GsdError):
                if self.journal.unfinished() is None:
                    self._tidy(writer)

    def land(self, write: Write) -> None:
        try:
            Landing(self.files, write).land(self._unlocked() if len(write.steps) > MANY_STEPS else nullcontext())
        finally:
            self._forget(write.paths)

    @contextmanager
    def _unlocked(self) -> Iterator[None]:
        """GSD's tool gives up after 10 s, so it gets its turn. If it edits one of our files, the write starts over."""
        self._held.close()
        yield
        self._held.enter_context(self._gsd_locks(self._writer))

    def recover(self, *, before_write: bool = False) -> str | None:
        """What was done, if there was anything to do. A write does not go on over a rollback that was not whole."""
        writer = load(self._note, Writer)
        if writer is None:
            return None
        write = self.journal.unfinished()
        if write is None:
            self._tidy(writer)
            return f'"{writer.label}" was interrupted, but left no file half written'
        self._remove_locks(writer)
        # The locks that a crash leaves from here on are ours.
        writer.pid = os.getpid()
        save(self._note, writer)
        with self._gsd_locks(writer):
            outcome = Landing(self.files, write).settle()
        self._forget(write.paths)
        self._tidy(writer)
        if before_write and outcome.changed and not outcome.kept:
            raise SpecGap(outcome.report, "Nothing else was written. Check these files, then try again.")
        return outcome.report

    def _gsd_locks(self, writer: Writer) -> AbstractContextManager[None]:
        return gsd_locks(self.files.writable(writer.gsd_root)) if writer.gsd_root else nullcontext()

    def _remove_locks(self, writer: Writer) -> None:
        if writer.gsd_root:
            with writing(writer.gsd_root):
                remove_locks_of(writer.pid, self.files.writable(writer.gsd_root))

    def _tidy(self, writer: Writer) -> None:
        with writing(self._note.parent):
            self.journal.close()
            self._remove_locks(writer)
            prune(self.files, writer.spare_folders)
            for path in [*self._note.parent.glob(f"{self._note.name}.tmp.*"), self._note]:
                remove_file(path)
