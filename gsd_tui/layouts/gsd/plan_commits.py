"""Git as evidence: an open plan that has commits is under way.

Reading a long history costs more than all the rest of `status`, so the answer is kept in our state folder for as long
as HEAD and the open plans stay the same. Checking that starts no process.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.model.commits import Commit
from gsd_tui.model.errors import GsdError
from gsd_tui.model.task import Task
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.state import state_folder, write_atomically


def plan_commits(files: ProjectFiles, root: str, tasks: Sequence[Task]) -> dict[str, list[Commit]]:
    """By task key, oldest first. A task without commits is left out."""
    if not tasks:
        return {}
    sub_repos: tuple[str, ...] = ()
    with suppress(GsdError):
        sub_repos = read_config(files, root).sub_repos
    stamps = [found.head_stamp for folder in ("", *sub_repos) if (found := git_folder(files.root / folder))]
    if not stamps:
        return {}
    question = hashlib.sha256(json.dumps([stamps, [task.key for task in tasks]]).encode()).hexdigest()
    cache = state_folder(files.root) / "plan-commits.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(cache.read_bytes())[question]
        return {key: [Commit(*fields) for fields in kept[key]] for key in kept}

    from gsd_tui.layouts.plan_history import commits_of

    answer = commits_of(files, tasks, sub_repos)
    with suppress(GsdError):
        write_atomically(cache, json.dumps({question: answer}).encode())
    return answer
