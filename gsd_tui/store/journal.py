"""The record of the write that is under way, and the history of those that landed."""

import os
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field

from gsd_tui.store.disk import remove_file, sync_folder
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
    """`pid` names the temporaries. `old_folders` go if they end up empty. `undoes` is a number in the history."""

    label: str
    at: datetime
    pid: int = Field(default_factory=os.getpid)
    gsd_root: str | None
    steps: list[Step]
    new_folders: list[str]
    old_folders: list[str]
    undoes: int | None = None

    @property
    def paths(self) -> list[str]:
        return [step.path for step in self.steps]


class Journal:
    """Change it only under our own lock."""

    def __init__(self, root: Path) -> None:
        folder = state_folder(root)
        self._open = folder / "journal.json"
        self._history = folder / "history"

    def begin(self, write: Write) -> None:
        save(self._open, write)

    def unfinished(self) -> Write | None:
        return load(self._open, Write)

    def finish(self, write: Write) -> None:
        """One rename or unlink decides that the write stands; `is_finished` tells whether that happened."""
        if write.undoes is None:
            make_private_folder(self._history)
            self._open.replace(self._entry(max(self._numbers(), default=0) + 1))
        else:
            remove_file(self._entry(write.undoes))
        sync_folder(self._history)

    def is_finished(self, write: Write) -> bool:
        return not (self._open if write.undoes is None else self._entry(write.undoes)).exists()

    def close(self) -> None:
        """Drops the open record, its leftovers, and history past the limits. The newest write always stays."""
        for path in [self._open, *self._open.parent.glob(f"{self._open.name}.tmp.*")]:
            remove_file(path)
        size = 0
        for newer, number in enumerate(sorted(self._numbers(), reverse=True)):
            size += self._entry(number).stat().st_size
            if newer and (newer >= MAX_HISTORY_WRITES or size > MAX_HISTORY_BYTES):
                remove_file(self._entry(number))

    def last(self) -> tuple[int, Write] | None:
        number = max(self._numbers(), default=0)
        write = load(self._entry(number), Write)
        return (number, write) if write else None

    def _numbers(self) -> list[int]:
        return [int(path.stem) for path in self._history.glob("*.json") if path.stem.isdecimal()]

    def _entry(self, number: int) -> Path:
        return self._history / f"{number}.json"
