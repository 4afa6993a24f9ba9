"""Which commits hold a plan's work.

A commit counts when it is named for the plan, as in `feat(03-02): …`, changes something outside the planning folder,
has not been reverted, and came after the plan was written. The last condition matters because each milestone may
number its plans afresh. For a plan that git holds, "after" follows the history; for any other, the clock.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from gsd_tui.model.commits import Commit, scope_key
from gsd_tui.model.paths import is_under
from gsd_tui.model.task import Task
from gsd_tui.runners import git, git_log
from gsd_tui.store.files import ProjectFiles

_REVERT = re.compile(r'Revert "(.*)"')


def commits_of(files: ProjectFiles, tasks: Sequence[Task], sub_repos: Iterable[str] = ()) -> dict[str, list[Commit]]:
    """By task key, oldest first. A task without commits is left out."""
    is_there = git_log.holds(
        files.root, [(revision, task.path) for task in tasks for revision in ("HEAD", git.LONG_AGO)]
    )
    tracked = [task for task, is_tracked in zip(tasks, is_there[::2], strict=True) if is_tracked]
    untracked = [task for task, is_tracked in zip(tasks, is_there[::2], strict=True) if not is_tracked]
    # Plans are seldom open for long, and then most of the history need not be read.
    reach = () if any(is_there[1::2]) else git.recent_history()
    by_folder = {"": _since_added(files.root, _named(files.root, tracked, *reach)) | _by_clock(files, "", untracked)}
    by_folder |= {folder: _by_clock(files, folder, tasks) for folder in sub_repos if files.exists(f"{folder}/.git")}
    found: dict[str, list[Commit]] = {}
    for folder, since in by_folder.items():
        for task, commits in since.items():
            if work := _holding_work(files.root / folder, task, _unreverted(commits)):
                found.setdefault(task.key, []).extend(commit._replace(repository=folder) for commit in work)
    return found


def _scope_regex(tasks: Sequence[Task]) -> str:
    """A pattern with which git drops most commits: the scope's first number must be that of a task or its phase."""
    numbers = {
        int(found[0]) for task in tasks for name in (task.id, task.phase) if (found := re.search(r"\d{1,9}", name))
    }
    if not all(re.search(r"\d", task.id) for task in tasks):
        return r"\("
    return rf'^(Revert ")?[A-Za-z]+\([^0-9)]*0*({"|".join(map(str, sorted(numbers)))})[^0-9]'


def _named(repository: Path, tasks: Sequence[Task], *reach: str) -> dict[Task, list[Commit]]:
    """Each task's commits and what reverts them, oldest first. A revert of its whole phase is among them."""
    if not tasks:
        return {}
    history = git_log.log(repository, "--no-merges", "--extended-regexp", f"--grep={_scope_regex(tasks)}", *reach, "--")
    by_scope: dict[str, list[Task]] = {}
    for task in tasks:
        for key in {scope_key(task.id), scope_key(f"{task.phase}-{task.number}")}:
            by_scope.setdefault(key, []).append(task)
    named: dict[Task, list[Commit]] = {}
    for commit in reversed(history):
        scope = commit._replace(subject=commit.subject.removeprefix('Revert "')).scope
        concerned = by_scope.get(scope_key(scope), [])
        if commit.kind == "revert" and not concerned:
            concerned = [task for task in named if task.phase == scope_key(scope)]
        for task in concerned:
            named.setdefault(task, []).append(commit)
    return named


def _since_added(root: Path, named: dict[Task, list[Commit]]) -> dict[Task, list[Commit]]:
    was_there = git_log.holds(root, [(commits[-1].hash, task.path) for task, commits in named.items()])
    candidates = (task for task, is_candidate in zip(named, was_there, strict=True) if is_candidate)
    return {task: _after_addition(root, task, named[task]) for task in candidates}


def _after_addition(root: Path, task: Task, commits: list[Commit]) -> list[Commit]:
    """An earlier milestone may have had a plan at the very same path."""
    added = git_log.log(root, "--max-count=1", "--diff-filter=A", "--no-renames", "--", task.path)
    if not added:
        return commits
    later = set(git_log.log(root, "HEAD", "--not", f"{added[0].hash}^@"))
    return [commit for commit in commits if commit in later]


def _by_clock(files: ProjectFiles, folder: str, tasks: Sequence[Task]) -> dict[Task, list[Commit]]:
    times = {task: _written_at(files, task) for task in tasks}
    named = _named(files.root / folder, tasks, f"--max-age={min(times.values(), default=0)}")
    return {task: [commit for commit in commits if commit.at >= times[task]] for task, commits in named.items()}


def _written_at(files: ProjectFiles, task: Task) -> int:
    """The plan may have been edited since, so the oldest file beside it gives the time."""
    times = (files.modified_at(entry.path) for entry in files.entries(task.path.rpartition("/")[0]))
    return int(min((time for time in times if time is not None), default=2**40))


def _unreverted(commits: Sequence[Commit]) -> list[Commit]:
    """GSD's undo takes a whole plan back with one `revert(03-02)`, and git's takes back the commit that it quotes."""
    kept: list[Commit] = []
    for commit in commits:
        if quoted := _REVERT.fullmatch(commit.subject):
            kept = [other for other in kept if other.subject != quoted[1]]
        elif commit.kind == "revert":
            kept = []
        else:
            kept.append(commit)
    return kept


def _holding_work(repository: Path, task: Task, commits: Sequence[Commit]) -> list[Commit]:
    """Another workstream may have a plan of the same number. The commit of its summary ends what was its work."""
    planning, folder = task.path.partition("/")[0], task.path.rpartition("/")[0]
    changed = git_log.changed_paths(repository, commits)
    recorded: list[Commit] = []
    unrecorded: list[Commit] = []
    for commit in commits:
        if not all(is_under(path, planning) for path in changed[commit]):
            unrecorded.append(commit)
        if summaries := [path for path in changed[commit] if is_under(path, planning) and "SUMMARY" in path]:
            recorded += unrecorded if any(is_under(path, folder) for path in summaries) else []
            unrecorded = []
    return recorded + unrecorded
