"""When tasks were finished, and what came of each."""

from collections.abc import Iterable
from datetime import datetime, time
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.commits import Commit
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import TaskResult
from gsd_tui.runners import git_log
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.services.record.completions import pending_completions
from gsd_tui.services.record.history import plan_commits
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import FileEdit, unified_diff

MAX_DIFF_CHARACTERS = 1_000_000
_MAX_NAMED_COMMITS = 50


class TaskOutcome(NamedTuple):
    result: TaskResult
    commits: list[Commit]
    is_uncommitted: bool
    diff: str


def finish_times(workspace: Workspace, phases: Iterable[Phase]) -> dict[str, float]:
    """By task key, for their completed tasks. One that nothing dates is left out."""
    found = git_folder(workspace.root)
    added = _additions(workspace.root, workspace.layout.folder, found.head_stamp) if found else {}
    tasks = (task for phase in phases for task in phase.completed_tasks)
    return {task.key: at for task in tasks if (at := _finish_time(workspace, task, added)) is not None}


def task_outcome(workspace: Workspace, task: Task) -> TaskOutcome:
    result = workspace.layout.tasks.result(workspace.files, task)
    commits = plan_commits(workspace, task) or _named_commits(workspace, result)
    note = next((note for other, note in pending_completions(workspace) if other.key == task.key), None)
    diffs = [
        git_log.patch(workspace.root / folder, list(group), leaving_out=workspace.layout.folder)
        for folder, group in groupby(commits, key=lambda commit: commit.repository)
    ]
    diffs += [unified_diff(FileEdit(edit.path, edit.before, edit.after)) for edit in (note.work if note else ())]
    diff = "".join(text.rstrip("\n") + "\n" for text in diffs if text)
    return TaskOutcome(result, commits, note is not None, diff[:MAX_DIFF_CHARACTERS])


def _finish_time(workspace: Workspace, task: Task, added: dict[str, Commit]) -> float | None:
    """The record's own date counts where git or the disk saw it only later, as after an import or a copy."""
    path = task.summary_path
    seen = None if path is None else added[path].at if path in added else workspace.files.modified_at(path)
    day = workspace.layout.tasks.completed_on(workspace.files, task)
    if day is None or (seen is not None and (datetime.fromtimestamp(seen).date() - day).days <= 0):
        return seen
    return datetime.combine(day, time(12)).timestamp() if day.year > 1970 else seen


@lru_cache(maxsize=2)
def _additions(root: Path, folder: str, head_stamp: str) -> dict[str, Commit]:
    return git_log.additions(root, "--", folder)


def _named_commits(workspace: Workspace, result: TaskResult) -> list[Commit]:
    """For a task whose plan has moved to an archive, or whose commits are named otherwise."""
    hashes = result.commits[:_MAX_NAMED_COMMITS]
    return git_log.log(workspace.root, "--no-walk", "--reverse", "--ignore-missing", *hashes, "--") if hashes else []
