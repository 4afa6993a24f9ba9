"""Files in a project that are outputs (caches, logs, backups, drafts): guarded, but neither locked nor undone."""

import os
import stat
import threading
from collections.abc import Sequence
from typing import BinaryIO

from gsd_tui.model.errors import IoViolation
from gsd_tui.store.disk import PLAIN_FILE, create_file, mode_of, remove_file, replace_file, temporary_for
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.state import writing

# The threads of a process share the name of a temporary file.
_one_at_a_time = threading.Lock()


def write_output(files: ProjectFiles, path: str, data: bytes) -> None:
    target = files.writable(path)
    with _one_at_a_time, writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, temporary_for(target), data, mode_of(target))
    files.forget([path])


def remove_output(files: ProjectFiles, path: str) -> None:
    with writing(path):
        remove_file(files.writable(path))
    files.forget([path])


def open_log(files: ProjectFiles, path: str, *, append: bool) -> BinaryIO:
    target = files.writable(path)
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not _is_plain_file(target.lstat()):
            raise IoViolation([path], "A log must be a regular file that has no other name.")
        flags = os.O_WRONLY | os.O_CREAT | PLAIN_FILE | (os.O_APPEND if append else os.O_TRUNC)
        return open(os.open(target, flags, 0o666), "ab" if append else "wb")


def make_ignored_folder(files: ProjectFiles, folder: str, patterns: Sequence[str] = ("*",)) -> None:
    """A folder that exists is the user's, and so is the choice of what git sees in it.

    The guard is not asked: it lists files, and applies to those that are then written into the folder.
    """
    target = ProjectFiles(files.root).writable(folder)
    with writing(folder):
        try:
            target.mkdir(parents=True)
        except FileExistsError:
            if target.is_dir():
                return
            raise
        try:
            create_file(target / ".gitignore", "".join(f"{pattern}\n" for pattern in patterns).encode())
        except OSError:
            # Left in place, the folder would pass for the user's and never be ignored.
            target.rmdir()
            raise


def _is_plain_file(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1
