"""What an implementer changed, with the bytes of both sides."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.store import records
from gsd_tui.store.change import FileEdit, unified_diff
from gsd_tui.store.files import decode
from gsd_tui.store.records import Blob


@dataclass(frozen=True)
class Version:
    """`digest` is the SHA-256 in hex, or `link:` and a link's target. A link, a secret or a huge file has no `data`."""

    digest: str
    executable: bool = False
    data: Blob | None = None

    @classmethod
    def of(cls, data: bytes, executable: bool = False) -> "Version":
        return cls(hashlib.sha256(data).hexdigest(), executable, data)

    @property
    def text(self) -> str:
        return decode(self.data or b"")


def same(one: Version | None, other: Version | None) -> bool:
    return _identity(one) == _identity(other)


def _identity(version: Version | None) -> tuple[str, bool] | None:
    return (version.digest, version.executable) if version else None


@dataclass(frozen=True)
class FileChange:
    """None stands for a file that does not exist.

    An `ignored` file is one that git ignores and that the work may need: it lands, and is never committed. `refusal`
    says why the change can never land, in words that follow the path.
    """

    path: str
    before: Version | None
    after: Version | None
    ignored: bool = False
    refusal: str = ""

    def reversed(self) -> "FileChange":
        return replace(self, before=self.after, after=self.before)

    @property
    def lacks_contents(self) -> bool:
        """Whether a side is a link, a secret or a huge file."""
        return any(version and version.data is None for version in (self.before, self.after))

    @property
    def edit(self) -> FileEdit:
        was, becomes = (bool(version and version.executable) for version in (self.before, self.after))
        before, after = (version.data if version else None for version in (self.before, self.after))
        return FileEdit(self.path, before, after, becomes if self.after and was != becomes else None)

    def diff(self) -> str:
        """The contents of a refused path are never shown."""
        if self.refusal:
            return f"{self.path} {self.refusal}\n"
        if self.lacks_contents:
            return f"file {self.path} differs\n"
        edit = self.edit
        mode = unified_diff(replace(edit, before=edit.after))
        return mode + unified_diff(replace(edit, executable=None))


@dataclass(frozen=True)
class Work:
    """`left_behind` names the build output, and `installed` the packages, that were made and that do not land."""

    changes: tuple[FileChange, ...] = ()
    left_behind: tuple[str, ...] = ()
    installed: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[FileChange]:
        return iter(self.changes)

    def __len__(self) -> int:
        return len(self.changes)

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @cached_property
    def _by_path(self) -> dict[str, FileChange]:
        return {change.path: change for change in self.changes}

    def get(self, path: str) -> FileChange | None:
        return self._by_path.get(path)

    def only(self, paths: Iterable[str]) -> "Work":
        wanted = set(paths)
        return replace(self, changes=tuple(change for change in self.changes if change.path in wanted))

    def without(self, paths: Iterable[str]) -> "Work":
        return self.only(set(self.paths).difference(paths))

    def reversed(self) -> "Work":
        return Work(tuple(change.reversed() for change in self.changes))

    def diff(self) -> str:
        return "".join(change.diff() for change in self.changes)

    @property
    def digest(self) -> str:
        """Equal for two works that leave the same files behind."""
        results = [(change.path, _identity(change.after)) for change in self.changes]
        return hashlib.sha256(json.dumps(results).encode()).hexdigest()

    def save(self, file: Path) -> None:
        records.save(file, _Record(work=self))

    @classmethod
    def load(cls, file: Path) -> "Work | None":
        record = records.load(file, _Record)
        return record.work if record else None


class _Record(BaseModel):
    work: Work
