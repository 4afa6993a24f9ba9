"""What others tell a run. Each reply is a file, which the run's owner takes up and removes."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.run import Reply
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.runs.tagged import tagged, untagged
from gsd_tui.store.state import write_atomically

_FOLDER = "replies"


def post(root: Path, key: str, reply: Reply) -> None:
    path = run_folder(root, key) / _FOLDER / f"{time.time_ns()}-{os.getpid()}.json"
    write_atomically(path, json.dumps(tagged(reply)).encode())


def posted(folder: Path) -> dict[Path, Reply]:
    """By file, the oldest first."""
    replies = {}
    for path in sorted((folder / _FOLDER).glob("*.json")):
        with suppress(OSError, LookupError, ValueError):
            replies[path] = untagged(json.loads(path.read_bytes()), Reply)
    return replies
