"""Answers from git's history, kept in our state folder for as long as HEAD stays.

Reading a long history costs more than all the rest of `status`. Checking a kept answer starts no process.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar, cast

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.state import state_folder, write_atomically

T = TypeVar("T")


def from_history(
    files: ProjectFiles, topic: str, question: object, ask: Callable[[], T], sub_repos: Sequence[str] = ()
) -> T | None:
    """None outside a repository. One answer is kept for each `topic`, and `question` is all else that it depends on.

    Both go through JSON, so a tuple in the answer may come back as a list.
    """
    stamps = [found.head_stamp for folder in ("", *sub_repos) if (found := git_folder(files.root / folder))]
    if not stamps:
        return None
    key, cache = _digest([stamps, question]), state_folder(files.root) / "history" / f"{_digest(topic)}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        return cast(T, json.loads(cache.read_bytes())[key])
    answer = ask()
    with suppress(GsdError):
        write_atomically(cache, json.dumps({key: answer}).encode())
    return answer


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
