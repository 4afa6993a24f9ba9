"""The files that gsd-tui itself puts in a project, outside the planning folder."""

import re
from typing import BinaryIO

from gsd_tui.model.paths import is_under, matches
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.outputs import make_ignored_folder, open_log

CACHE_FOLDER = ".opencode/cache"
LOG_FOLDER = "logs"
TEST_LOG = f"{LOG_FOLDER}/test-impl.log"
AUDIT_LOG = f"{LOG_FOLDER}/run.log"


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
    make_ignored_folder(files, LOG_FOLDER)
    return open_log(files, path, append=append)
