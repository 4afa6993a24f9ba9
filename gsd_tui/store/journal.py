"""The record of the write that is under way, and the history of those that landed."""

import hashlib
import os
import time
from collections import Counter
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel, Field

from gsd_tui.store.disk import once_unread, remove_file, sync_folder
from gsd_tui.store.records import Blob, load, save
from gsd_tui.store.state import make_private_folder, state_folder

MAX_HISTORY_WRITES = 100
MAX_HISTORY_BYTES = 64 * 1024 * 1024


class Writer(BaseModel):
    """Who is writing, and where their locks are. `spare_folders` go once the locks are gone, if they are empty."""

    label: str
    pid: int
    gsd_root: str | None
    spare_folders: list[str]


class Version(BaseModel):
    """With no mode, the umask decides. Only a file that moves keeps its time of modification."""

    data: Blob
    mode: int | None = None
    modified_ns: int | None = None


class Step(BaseModel):
    """None stands for a file that does not exist."""

    path: str
    before: Version | None
    after: Version | None

    def inverse(self) -> "Step":
        return Step(path=self.path, before=self.after, after=self.before)


class Write(BaseModel):
    """`pid` names the temporaries. `old_folders` go if they end up empty. `undoes` is a number in the history.

    The writes of one `group`, such as a task's work and its record, leave the history together.
    """

    label: str
    at: datetime
    pid: int = Field(default_factory=os.getpid)
    gsd_root: str | None
    steps: list[Step]
    new_folders: list[str]
    old_folders: list[str]
    undoes: int | None = None
    group: str = ""

    @property
    def paths(self) -> list[str]:
        return [step.path for step in self.steps]

    @cached_property
    def differing_in_case(self) -> set[str]:
        counts = Counter(path.casefold() for path in self.paths)
        return {path for path in self.paths if counts[path.casefold()] > 1}


class Journal:
    """Change it only under our own lock.

    The history holds a file for each write, named `<number>.json`, or `<number>.<group>.json`. A write that was undone
    moves to a folder beside it, under the time of its undoing.
    """

    def __init__(self, root: Path) -> None:
        folder = state_folder(root)
        self._open = folder / "journal.json"
        self._history = folder / "history"
        self._undone = folder / "undone"

    def begin(self, write: Write) -> None:
        save(self._open, write)

    def unfinished(self) -> Write | None:
        return load(self._open, Write)

    def finish(self, write: Write) -> None:
        """One rename decides that the write stands; `is_finished` tells whether that happened."""
        entries = _numbered(self._history)
        if write.undoes is None:
            make_private_folder(self._history)
            group = write.group and "." + hashlib.sha256(os.fsencode(write.group)).hexdigest()[:12]
            once_unread(partial(self._open.replace, self._history / f"{max(entries, default=0) + 1}{group}.json"))
        elif write.undoes in entries:
            make_private_folder(self._undone)
            once_unread(partial(entries[write.undoes].replace, self._undone / f"{time.time_ns()}.json"))
        sync_folder(self._history)

    def is_finished(self, write: Write) -> bool:
        return not self._open.exists() if write.undoes is None else write.undoes not in _numbered(self._history)

    def close(self) -> None:
        """Drops the open record, its leftovers, and history past the limits."""
        leftovers = self._open.parent.glob(f"{self._open.name}.tmp.*")
        for path in [self._open, *leftovers, *_past_the_limits(self._history), *_past_the_limits(self._undone)]:
            remove_file(path)

    def last(self) -> tuple[int, Write] | None:
        entries = _numbered(self._history)
        write = load(entries[max(entries)], Write) if entries else None
        return (max(entries), write) if write else None

    def since(self, since_ns: int) -> list[Write]:
        """The writes and undos from then on, oldest first, as far as the history reaches."""
        since = datetime.fromtimestamp(since_ns / 1e9, UTC)
        # A file's time is coarser than the clock.
        recent = (path for path in _numbered(self._history).values() if path.stat().st_mtime_ns > since_ns - 3e9)
        writes = [write for path in recent if (write := load(path, Write))]
        for undone_ns, path in _numbered(self._undone).items():
            if undone_ns >= since_ns and (write := load(path, Write)):
                undo = {"at": datetime.fromtimestamp(undone_ns / 1e9, UTC), "steps": [s.inverse() for s in write.steps]}
                writes += [write, write.model_copy(update=undo)]
        return sorted((write for write in writes if write.at >= since), key=lambda write: write.at)


def _numbered(folder: Path) -> dict[int, Path]:
    named = ((path.name.partition(".")[0], path) for path in folder.glob("*.json"))
    return {int(number): path for number, path in named if number.isdecimal()}


def _past_the_limits(folder: Path) -> list[Path]:
    """The writes of a group go together, and the newest always stays."""
    newest_first = [path for _, path in sorted(_numbered(folder).items(), reverse=True)]
    groups = [path.stem.rpartition(".")[2] for path in newest_first]
    sizes = accumulate(path.stat().st_size for path in newest_first)
    past = {groups[at] for at, size in enumerate(sizes) if at >= MAX_HISTORY_WRITES or size > MAX_HISTORY_BYTES}
    return [path for path, group in zip(newest_first, groups, strict=True) if group in past and group != groups[0]]
