"""Git as evidence: an open plan that has commits is under way."""

from collections.abc import Sequence
from contextlib import suppress

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.model.commits import Commit
from gsd_tui.model.errors import GsdError
from gsd_tui.model.task import Task
from gsd_tui.store.files import ProjectFiles


def plan_commits(files: ProjectFiles, root: str, tasks: Sequence[Task]) -> dict[str, list[Commit]]:
    """By task key, oldest first. A task without commits is left out."""
    if not tasks:
        return {}
    sub_repos: tuple[str, ...] = ()
    with suppress(GsdError):
        sub_repos = read_config(files, root).sub_repos

    def ask() -> dict[str, list[Commit]]:
        from gsd_tui.layouts.plan_history import commits_of

        return commits_of(files, tasks, sub_repos)

    found = from_history(files, "plan commits", [task.key for task in tasks], ask, sub_repos) or {}
    return {key: [Commit(*fields) for fields in commits] for key, commits in found.items()}
