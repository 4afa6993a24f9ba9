"""Answers from git's history, kept in our state folder for as long as HEAD stays. Checking that starts no process."""

import json
from collections.abc import Callable
from contextlib import suppress

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.state import state_folder, write_atomically


def from_history(files: ProjectFiles, name: str, question: str, ask: Callable[[], list[str]]) -> list[str]:
    """Empty outside a repository. One answer is kept for each `name`, and `question` is all else that it depends on."""
    repository = git_folder(files.root)
    if repository is None:
        return []
    key, cache = f"{repository.head_stamp} {question}", state_folder(files.root) / f"{name}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        return [str(text) for text in json.loads(cache.read_bytes())[key]]
    answer = ask()
    with suppress(GsdError):
        write_atomically(cache, json.dumps({key: answer}).encode())
    return answer
