"""Reading a project that is not trusted: no path leads outside it, and no file can hang or flood a reader."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gsd_tui.model.errors import IoViolation, UnreadableFile
from gsd_tui.model.paths import is_denied, normalised
from gsd_tui.store.guard import Guard
from gsd_tui.store.links import followed_target, is_link
from gsd_tui.store.stamps import stamp_of

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_FOLDER_ENTRIES = 20_000
MAX_FOLDER_DEPTH = 32
PLANNING_LOCK, STATE_LOCK = ".lock", "STATE.md.lock"

T = TypeVar("T")


class Entry(NamedTuple):
    name: str
    path: str
    is_folder: bool


def decode(data: bytes) -> str:
    """Lossless, so that an edit keeps the BOM, the line ends and any byte that is not UTF-8."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _usable(path: str) -> str | None:
    """JSON can spell a lone surrogate, which no file name holds."""
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        return None
    return normalised(path)


class ProjectFiles:
    """The files under one root, by project-relative path."""

    def __init__(self, root: Path, guard: Guard | None = None) -> None:
        self.root = root.resolve()
        self.guard = guard
        self._prefix = os.path.join(self.root, "")
        self._parsed: dict[str, dict[object, tuple[object, Any]]] = {}

    def guarded(self, guard: Guard) -> "ProjectFiles":
        view = ProjectFiles(self.root, guard)
        view._parsed = self._parsed
        return view

    def locate(self, path: str) -> Path:
        """Where the path really is, after links."""
        return Path(self._real(path))

    def _real(self, path: str) -> str:
        plain = _usable(path)
        if plain is None:
            raise UnreadableFile(path, "leads outside the project")
        if _holds_link(self._prefix[:-1], plain.split("/")):
            return self._followed(path, plain)
        return self._prefix + plain.replace("/", os.sep)

    def _followed(self, path: str, plain: str) -> str:
        real = os.path.realpath(self._prefix + plain)
        prefix = os.path.join(followed_target(self.root, plain.partition("/")[0]) or self.root, "")
        if not os.path.join(real, "").startswith(prefix):
            prefix = self._prefix
        if not os.path.join(real, "").startswith(prefix):
            raise UnreadableFile(path, "is a link that leads outside the project")
        if is_denied(os.path.join(real, "").removeprefix(prefix).replace(os.sep, "/")):
            raise UnreadableFile(path, "is a link to a denied path")
        return real

    def exists(self, path: str) -> bool:
        return normalised(path) is not None and os.path.lexists(self._prefix + path)

    def is_folder(self, path: str) -> bool:
        try:
            return os.path.isdir(self._real(path))
        except UnreadableFile:
            return False

    def modified_at(self, path: str) -> float | None:
        try:
            return os.stat(self._real(path)).st_mtime
        except (OSError, UnreadableFile):
            return None

    def read_bytes(self, path: str) -> bytes | None:
        """None if there is no such file."""
        if self.guard:
            self.guard.check_read(path)
        try:
            # Without O_NONBLOCK, opening a named pipe waits for a writer.
            flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
            with open(self._real(path), "rb", buffering=0, opener=lambda name, _: os.open(name, flags)) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode):
                    raise UnreadableFile(path, "is not a regular file")
                if status.st_size > MAX_FILE_BYTES:
                    raise UnreadableFile(path, f"is over the size limit of {MAX_FILE_BYTES >> 20} MB")
                return file.readall()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise UnreadableFile(path, f"cannot be read: {error.strerror}") from error

    def read_text(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data)

    def parsed(self, path: str, parse: Callable[[str], T]) -> T | None:
        """`parse(text)`, remembered until the file changes. `parse` is the key, so it must not be a lambda."""
        if self.guard:
            self.guard.check_read(path)
        try:
            stamp: object = stamp_of(os.stat(self._prefix + path))
        except (OSError, ValueError):
            stamp = object()
        # Threads share the cache without a lock. A result goes into the slot that was there before the file was read,
        # so one that `forget` overtakes is dropped with that slot, and never passes for the file's new contents.
        slot = self._parsed.setdefault(path, {})
        known = slot.get(parse)
        if known is None or known[0] != stamp:
            text = self.read_text(path)
            if text is None:
                self._parsed.pop(path, None)
                return None
            known = slot[parse] = (stamp, parse(text))
        result: T = known[1]
        return result

    def forget(self, paths: Iterable[str]) -> None:
        """Two writes within one clock tick can leave the same stamp, so whoever knows of a change says so."""
        for path in paths:
            self._parsed.pop(path, None)

    def entries(self, folder: str) -> list[Entry]:
        """Sorted by name; empty if there is no such folder."""
        if self.guard:
            self.guard.check_list(folder)
        prefix = "" if folder == "." else folder + "/"
        found: list[Entry] = []
        try:
            with os.scandir(self._real(folder)) as scan:
                for entry in scan:
                    is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
                    found.append(Entry(entry.name, prefix + entry.name, is_folder))
                    if len(found) > MAX_FOLDER_ENTRIES:
                        raise UnreadableFile(folder, f"holds over {MAX_FOLDER_ENTRIES:,} entries")
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise UnreadableFile(folder, f"cannot be listed: {error.strerror}") from error
        return sorted(found)

    def walk(self, folder: str, depth: int = MAX_FOLDER_DEPTH) -> Iterator[str]:
        """The files below a folder in path order, without denied paths, locks, and linked or unlistable folders."""
        try:
            entries = self.entries(folder)
        except UnreadableFile:
            return
        for entry in entries:
            if is_denied(entry.name) or entry.name in (PLANNING_LOCK, STATE_LOCK):
                continue
            if not entry.is_folder:
                yield entry.path
            elif depth > 1 and not os.path.islink(self._prefix + entry.path):
                yield from self.walk(entry.path, depth - 1)

    def writable(self, path: str) -> Path:
        """Where a write to the path goes. The only link that it may go through is a followed planning folder."""
        if self.guard:
            self.guard.check_write(path)
        plain = _usable(path)
        if plain is None:
            raise IoViolation([path], "The path leads outside the project.")
        if ".git" in plain.lower().split("/"):
            raise IoViolation([path], "Nothing is written into git's own folder.")
        folder, names = self._prefix[:-1], plain.split("/")
        if followed := followed_target(self.root, names[0]):
            folder, names = str(followed), names[1:]
        target = Path(folder, *names)
        # Windows has other kinds of link as well, and short names.
        if _holds_link(folder, names) or (sys.platform == "win32" and Path(os.path.realpath(target)) != target):
            raise IoViolation([path], "The path goes through a symbolic link, and nothing is written through one.")
        return target


def _holds_link(folder: str, names: list[str]) -> bool:
    """Only the part of a path below a real folder can hold a link, and looking at that is far cheaper than realpath."""
    for name in names:
        folder += os.sep + name
        if is_link(folder):
            return True
    return False
