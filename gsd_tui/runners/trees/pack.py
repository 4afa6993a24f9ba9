"""The contents of a project's files, kept one after another in a single file, which is far quicker than a copy."""

import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gsd_tui.runners.contents import digest_of
from gsd_tui.runners.trees.work import Version
from gsd_tui.store.disk import PLAIN_FILE
from gsd_tui.store.files import MAX_FILE_BYTES
from gsd_tui.store.stamps import NO_STAMP, is_executable, is_settled, stamp_of

_BUFFER_BYTES = 1 << 20
# Windows opens a link's target whatever it is asked.
_OPEN_FOLLOWS_LINKS = not hasattr(os, "O_NOFOLLOW")


class Kept(NamedTuple):
    """One file. A link, a secret or a huge file has a `digest` and is not in the pack.

    `stamp` is the real file's. With no `modified_ns`, the file is dated when it is written out, which makes build
    tools take it for changed.
    """

    offset: int
    size: int
    mode: int
    modified_ns: int
    stamp: int = NO_STAMP
    digest: str = ""


def version_at(path: str, *, secret: bool = False) -> Version | None:
    """What lies at a full path now. None if it is nothing, or a folder."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Version("unreadable")
    if stat.S_ISDIR(status.st_mode):
        return None
    is_file = stat.S_ISREG(status.st_mode)
    executable = is_file and is_executable(status.st_mode)
    if not secret and (read := _read(path)):
        return Version.of(read[0], executable)
    digest = digest_of(path, status) if is_file or stat.S_ISLNK(status.st_mode) else "special"
    return Version(digest, executable) if digest else None


def _read(path: str) -> tuple[bytes, os.stat_result] | None:
    """None unless it is a regular file within the size limit, and can be read."""
    if _OPEN_FOLLOWS_LINKS and os.path.islink(path):
        return None
    try:
        descriptor = os.open(path, os.O_RDONLY | PLAIN_FILE)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
                return None
            data = os.read(descriptor, status.st_size)
            while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
                data += more
            return data, status
        finally:
            os.close(descriptor)
    except OSError:
        return None


class Pack:
    """It only grows, so every start of a run can refer to it."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def keep(self, root: Path, paths: Iterable[str], secrets: set[str]) -> dict[str, Kept]:
        """What is gone or special is passed over."""
        prefix, now = os.path.join(root, ""), time.time_ns()
        kept = {}
        with open(self.file, "ab", buffering=_BUFFER_BYTES) as pack:
            offset = pack.tell()
            for path in paths:
                if path not in secrets and (read := _read(prefix + path)):
                    data, status = read
                    stamp = stamp_of(status) if is_settled(status, now) else NO_STAMP
                    kept[path] = Kept(offset, len(data), status.st_mode, status.st_mtime_ns, stamp)
                    offset += pack.write(data)
                elif described := _described(prefix + path, now):
                    kept[path] = described
        return kept

    def add(self, version: Version) -> Kept:
        mode = 0o755 if version.executable else 0o644
        if version.data is None:
            return Kept(0, 0, mode, 0, digest=version.digest)
        with open(self.file, "ab") as pack:
            return Kept(pack.tell(), pack.write(version.data), mode, 0)

    def version(self, kept: Kept) -> Version:
        if kept.digest:
            return Version(kept.digest, is_executable(kept.mode))
        with open(self.file, "rb", buffering=0) as pack:
            pack.seek(kept.offset)
            return Version.of(pack.read(kept.size), is_executable(kept.mode))


def _described(path: str, now_ns: int) -> Kept | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    is_file = stat.S_ISREG(status.st_mode)
    if not (is_file or stat.S_ISLNK(status.st_mode)) or (digest := digest_of(path, status)) is None:
        return None
    stamp = stamp_of(status) if is_settled(status, now_ns) else NO_STAMP
    return Kept(0, status.st_size, status.st_mode if is_file else 0, status.st_mtime_ns, stamp, digest)
