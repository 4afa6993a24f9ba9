"""The files that gsd-tui itself puts in a project, outside the planning folder."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from gsd_tui.model.errors import GsdError
from gsd_tui.model.paths import is_under, matches
from gsd_tui.runners import git
from gsd_tui.runners.git_ignore import exclude_locally
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.outputs import make_ignored_folder, open_log
from gsd_tui.store.state import make_private_folder, state_folder, writing

CACHE_FOLDER = ".opencode/cache"
LOG_FOLDER = "logs"
AUDIT_LOG = f"{LOG_FOLDER}/run.log"
_LOG_PATTERNS = ("/.gitignore", "*.log")


def cache_path(task_id: str, suffix: str = ".json") -> str:
    name = re.sub(r"[^\w.-]", "_", task_id)
    return f"{CACHE_FOLDER}/task-context/{name}{suffix}"


def is_cache(path: str) -> bool:
    return is_under(path, CACHE_FOLDER)


def is_log(path: str) -> bool:
    return matches(path, f"{LOG_FOLDER}/*.log") or path == f"{LOG_FOLDER}/.gitignore"


def is_written_during_a_run(path: str) -> bool:
    return path == AUDIT_LOG or (is_cache(path) and path.endswith(".lock"))


def opened_log(files: ProjectFiles, path: str, *, append: bool = False) -> BinaryIO:
    """Where the project has a file of its own at that path, the log goes to our state folder."""
    make_ignored_folder(files, LOG_FOLDER, _LOG_PATTERNS)
    # A link is refused, whoever made it.
    files.writable(path)
    spare = _spare_log(files, path)
    with writing(spare):
        make_private_folder(spare.parent)
        if not _is_ours(files, path):
            return spare.open("ab" if append else "wb")
        log = open_log(files, path, append=append)
        _claim(files, path).touch()
    exclude_locally(files.root, path)
    return log


def log_place(files: ProjectFiles, path: str) -> str:
    """Where a person finds that log."""
    return path if _is_ours(files, path) else str(_spare_log(files, path))


def _is_ours(files: ProjectFiles, path: str) -> bool:
    """It is if we made it. An older gsd-tui leaves no claim, and is known by the folder's `.gitignore` of `*`."""
    if not os.path.lexists(files.root / path):
        return not git.tracked_below(files.root, path)
    is_claimed = _claim(files, path).exists() or _in_released_folder(files)
    return is_claimed and not git.tracked_below(files.root, path)


def _in_released_folder(files: ProjectFiles) -> bool:
    with suppress(GsdError):
        is_ignored = ProjectFiles(files.root).read_bytes(f"{LOG_FOLDER}/.gitignore") == b"*\n"
        return is_ignored and not git.tracked_below(files.root, LOG_FOLDER)
    return False


def _spare_log(files: ProjectFiles, path: str) -> Path:
    return state_folder(files.root) / path


def _claim(files: ProjectFiles, path: str) -> Path:
    return _spare_log(files, path).with_suffix(".ours")
