"""The system calls that every kind of write shares."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# No translation of line ends, no following a link, no waiting for the other end of a named pipe.
PLAIN_FILE = getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_PAUSES_FOR_READERS = [0.002] * 50 + [0.05] * 38 if sys.platform == "win32" else []


def once_unread(change: Callable[[], object]) -> None:
    """Windows refuses to replace or remove a file while anyone has it open, as the app and virus scanners do."""
    for pause in _PAUSES_FOR_READERS:
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def temporary_for(path: Path, pid: int | None = None) -> Path:
    """GSD's name for a temporary file, which its watchers ignore."""
    return path.with_name(f"{path.name}.tmp.{pid or os.getpid()}")


def mode_of(path: Path) -> int | None:
    try:
        return stat.S_IMODE(path.stat().st_mode)
    except OSError:
        return None


def create_file(path: Path, data: bytes, mode: int | None = None, *, durable: bool = True) -> None:
    """Fails if anything has the name already. With no mode, the umask decides."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | PLAIN_FILE, 0o666 if mode is None else 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if mode is not None:
                # Some file systems, such as FAT, have no modes and refuse to set one.
                with suppress(PermissionError):
                    os.chmod(path, mode)
            if durable:
                os.fsync(descriptor)
    except BaseException:
        remove_file(path)
        raise


def replace_file(path: Path, temporary: Path, data: bytes, mode: int | None = None) -> None:
    remove_file(temporary)
    try:
        create_file(temporary, data, mode)
        once_unread(lambda: os.replace(temporary, path))
    finally:
        remove_file(temporary)


def remove_file(path: Path) -> None:
    # A read-only file system refuses to unlink even a name that is not there.
    if os.path.lexists(path):
        once_unread(lambda: path.unlink(missing_ok=True))


def sync_folder(folder: Path) -> None:
    """Makes renames durable where that is possible: Windows and some network file systems cannot sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
