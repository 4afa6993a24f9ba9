"""Copying a project's files, and noting in the same pass what each held."""

import hashlib
import os
import secrets
import shutil
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.paths import folders_of as folders_of
from gsd_tui.runners import contents
from gsd_tui.runners.contents import FileState
from gsd_tui.store.disk import PLAIN_FILE
from gsd_tui.store.files import MAX_FILE_BYTES
from gsd_tui.store.links import followed_target
from gsd_tui.store.stamps import stamp_of

_REMOVED = ".removed-scratch-"
_MOST_REMOVED_AT_ONCE = 500
_BY_DESCRIPTOR = os.utime in os.supports_fd
_CHUNK_BYTES = 1 << 20
_SETTLED_NANOSECONDS = 3_000_000_000


class Copied(NamedTuple):
    """The two differ only in their stamps."""

    original: FileState
    copy: FileState


def names_in(folder: Path) -> list[str]:
    """Empty if it is no folder, or cannot be listed."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def is_below_link(root: Path, path: str) -> bool:
    """A planning folder that is followed counts as a real one."""
    above = ("", *folders_of([path]))
    return any(os.path.islink(root / folder) and not followed_target(root, folder) for folder in above)


def copy_files(source: Path, target: Path, paths: list[str]) -> dict[str, Copied]:
    """What is gone, unreadable or special is passed over."""
    source_prefix, target_prefix = os.path.join(source, ""), os.path.join(target, "")
    for folder in sorted(folders_of(paths)):
        with suppress(FileExistsError):
            os.mkdir(target_prefix + folder)
    # No copy is dated later than this, so a write to one changes its stamp however soon it comes.
    latest = time.time_ns() - _SETTLED_NANOSECONDS
    return {path: copied for path in paths if (copied := _copy(source_prefix + path, target_prefix + path, latest))}


def _copy(source: str, target: str, latest: int) -> Copied | None:
    if not hasattr(os, "O_NOFOLLOW") and os.path.islink(source):
        return _copy_link(source, target)
    try:
        reader = os.open(source, os.O_RDONLY | PLAIN_FILE)
    except OSError:
        return _copy_link(source, target) if os.path.islink(source) else None
    try:
        status = os.fstat(reader)
        return _copy_bytes(reader, status, target, latest) if stat.S_ISREG(status.st_mode) else None
    finally:
        os.close(reader)


def _copy_link(source: str, target: str) -> Copied:
    destination = os.readlink(source)
    os.symlink(destination, target)
    state = FileState("link:" + destination, executable=False)
    return Copied(state, state)


def _copy_bytes(reader: int, status: os.stat_result, target: str, latest: int) -> Copied:
    digest = hashlib.sha256()
    writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL | PLAIN_FILE, status.st_mode & 0o777 | 0o600)
    try:
        left = status.st_size
        while left > 0 and (data := os.read(reader, min(left, _CHUNK_BYTES))):
            digest.update(data)
            left -= len(data)
            while data:
                data = data[os.write(writer, data) :]
        # By descriptor, where the system allows it, which spares two look-ups of the path.
        handle = writer if _BY_DESCRIPTOR else target
        os.utime(handle, ns=(status.st_atime_ns, min(status.st_mtime_ns, latest)))
        written = os.stat(handle)
    finally:
        os.close(writer)
    held = (digest.hexdigest(), bool(status.st_mode & stat.S_IXUSR))
    stamp = stamp_of(status) if max(status.st_mtime_ns, status.st_ctime_ns) < latest else ""
    return Copied(FileState(*held, stamp), FileState(*held, stamp_of(written)))


def state_of(path: str, known: FileState | None = None) -> FileState | None:
    """None if there is no file or link. `known` is the answer while its stamp holds."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return FileState("unreadable", executable=False)
    if known and known.stamp == stamp_of(status):
        return known
    if stat.S_ISDIR(status.st_mode):
        return None
    regular = stat.S_ISREG(status.st_mode)
    digest = contents.digest_of(path, status) if regular or stat.S_ISLNK(status.st_mode) else "special"
    return FileState(digest, regular and bool(status.st_mode & stat.S_IXUSR)) if digest else None


def everything_in(root: Path, path: str, skipped: frozenset[str] = frozenset()) -> Iterator[tuple[str, os.stat_result]]:
    """The path, or all below it but folders, without following a link or entering one of the `skipped` names."""
    prefix = os.path.join(root, "")
    pending = [path]
    while pending:
        path = pending.pop()
        try:
            status = os.lstat(prefix + path)
            if stat.S_ISDIR(status.st_mode):
                folder = path and path + "/"
                pending += [folder + name for name in os.listdir(prefix + path) if name not in skipped]
            else:
                yield path, status
        except OSError:
            continue


def copy_file(source: Path, target: Path, adapt: Callable[[bytes], bytes]) -> None:
    if source.stat().st_size > MAX_FILE_BYTES:
        shutil.copy2(source, target)
    else:
        target.write_bytes(adapt(source.read_bytes()))
        shutil.copystat(source, target)


def make_link(place: Path, destination: str) -> bool:
    """False where links may not be made, as on Windows without Developer Mode."""
    try:
        place.symlink_to(destination, target_is_directory=(place.parent / destination).is_dir())
    except OSError:
        if os.name != "nt":
            raise
        return False
    return True


def remove_tree(path: Path) -> None:
    """Removes a file, a link or a folder, even one that a tool left read-only."""
    if path.is_symlink() or not path.is_dir():
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for folder, folders, files in os.walk(path):
            for name in folders + files:
                if not os.path.islink(inner := os.path.join(folder, name)):
                    os.chmod(inner, 0o700)
        shutil.rmtree(path)


def remove_holder(folder: Path) -> None:
    """Removes a folder in which a removal may still be going on, whose files would vanish under `remove_tree`."""
    (remove_in_background if any(folder.glob(_REMOVED + "*")) else remove_tree)(folder)


def remove_in_background(folder: Path, beside: Path | None = None) -> None:
    """Frees the name at once. The removal outlives us, and takes along what an earlier one did not finish."""
    if sys.platform == "win32" or next(islice(everything_in(folder, ""), _MOST_REMOVED_AT_ONCE, None), None) is None:
        remove_tree(folder)
        return
    holder = beside or folder.parent
    folder.rename(holder / f"{_REMOVED}{secrets.token_hex(8)}")
    script = 'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }'
    process = subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", *holder.glob(_REMOVED + "*")],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
