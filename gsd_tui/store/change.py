"""Edits to several files, collected before any of them lands."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.paths import normalised
from gsd_tui.store.files import MAX_FILE_BYTES, ProjectFiles, decode, encode


@dataclass(frozen=True)
class FileEdit:
    """None stands for a file that does not exist. With `executable` None the mode stays as it is."""

    path: str
    before: bytes | None
    after: bytes | None
    executable: bool | None = None


class Change:
    """Reads see earlier writes. Edits land in the order of their last write, so write what means "done" last."""

    def __init__(self, files: ProjectFiles) -> None:
        self.files = files
        self._seen: dict[str, bytes | None] = {}
        self._edits: dict[str, FileEdit] = {}
        self.moves: dict[str, str] = {}

    def read_bytes(self, path: str) -> bytes | None:
        path = _plain(path)
        return self._edits[path].after if path in self._edits else self.original(path)

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data)

    def write_bytes(self, path: str, data: bytes | None, executable: bool | None = None) -> None:
        path = _plain(path)
        self.files.writable(path)
        if data and len(data) > MAX_FILE_BYTES:
            raise SpecGap(f"{path} would be over the size limit of {MAX_FILE_BYTES >> 20} MB", "Nothing was written.")
        self._edits.pop(path, None)
        self._edits[path] = FileEdit(path, self.original(path), data, executable)

    def write(self, path: str, text: str) -> None:
        self.write_bytes(path, encode(text))

    def assume(self, edits: Iterable[FileEdit]) -> None:
        """Reads see these edits as if they had landed. For a dry run."""
        self._seen |= {edit.path: edit.after for edit in edits}

    def create(self, path: str, text: str) -> None:
        if self.read_bytes(path) is not None:
            raise SpecGap(f"{path} already exists", "It was left as it is.")
        self.write(path, text)

    def delete(self, path: str) -> None:
        self.write_bytes(path, None)

    def move(self, source: str, target: str) -> None:
        data = self.read_bytes(source)
        if data is None or self.read_bytes(target) is not None:
            raise SpecGap(f"cannot move {source} to {target}", "The source is missing or the target exists.")
        self.write_bytes(target, data)
        self.delete(source)
        self.moves[_plain(source)] = _plain(target)

    def original(self, path: str) -> bytes | None:
        """The bytes on disk when this change first looked."""
        if path not in self._seen:
            self._seen[path] = self.files.read_bytes(path)
        return self._seen[path]

    @property
    def edits(self) -> list[FileEdit]:
        return [edit for edit in self._edits.values() if edit.before != edit.after or edit.executable is not None]

    def diff(self) -> str:
        """A move is one line. Whatever else happens at either end of it is shown like any edit."""
        edits = {edit.path: edit for edit in self.edits}
        renames = []
        for source, target in self.moves.items():
            if source in edits and target in edits:
                renames.append(f"rename {source} -> {target}\n")
                edits[target] = replace(edits[target], before=edits[source].before)
                edits[source] = replace(edits[source], before=None)
        return "".join([*map(unified_diff, edits.values()), *renames])


def _plain(path: str) -> str:
    """Two spellings of a path must not become two edits. A path that leads outside is left for `files` to refuse."""
    return normalised(path) or path


def unified_diff(edit: FileEdit) -> str:
    if edit.before == edit.after:
        return "" if edit.executable is None else f"mode {edit.path} {'+x' if edit.executable else '-x'}\n"
    if b"\0" in (edit.before or b"") + (edit.after or b""):
        return f"binary file {edit.path} differs\n"
    lines = difflib.unified_diff(
        decode(edit.before or b"").splitlines(),
        decode(edit.after or b"").splitlines(),
        "/dev/null" if edit.before is None else edit.path,
        "/dev/null" if edit.after is None else edit.path,
        lineterm="",
    )
    # An empty file, or a change of line ends alone, has no line to show. It must not pass unseen.
    return "".join(line + "\n" for line in lines) or f"file {edit.path} differs\n"
