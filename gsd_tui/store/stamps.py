"""Telling from a file's status, without reading it, that it has not changed."""

import os
import stat
import sys

# It vouches for nothing: no file has it.
NO_STAMP = 0
_SECOND = 1_000_000_000


def stamp_of(status: os.stat_result) -> int:
    """It differs after any write to the file, even one that puts the time of modification back (not on Windows).

    Python hashes numbers alike in every process, so a stamp can be stored.
    """
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode))


def has_stamp(path: str, stamp: int) -> bool:
    try:
        return stamp_of(os.lstat(path)) == stamp
    except OSError:
        return False


def is_settled(status: os.stat_result, now_ns: int) -> bool:
    """Whether the stamp can be relied on. A second write within one tick of the disk's clock would leave the same."""
    tick = _SECOND // 50 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return max(status.st_ctime_ns, status.st_mtime_ns) < now_ns - tick


def is_executable(mode: int) -> bool:
    """Windows has no such bit, and makes one up from a name that ends in `.bat` or `.exe`."""
    return sys.platform != "win32" and bool(mode & stat.S_IXUSR)
