"""What git knows of a task's work."""

from typing import Literal

from gsd_tui.layouts.plan_history import commits_of
from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.commits import Commit
from gsd_tui.model.errors import Cancelled, Waiting
from gsd_tui.model.paths import is_under
from gsd_tui.model.task import Task
from gsd_tui.model.text import counted
from gsd_tui.runners import git, git_log
from gsd_tui.services.dialog import Dialog, Option, Question
from gsd_tui.services.workspace import Workspace


def plan_commits(workspace: Workspace, task: Task) -> list[Commit]:
    """Those that are named for the task and came after it was planned, oldest first."""
    sub_repos = workspace.layout.tasks.settings(workspace.files).sub_repos
    return commits_of(workspace.files, [task], sub_repos).get(task.key, [])


def start_commit(workspace: Workspace, task: Task) -> str:
    """The project before the task's first commit. Empty if it has none."""
    first = next((commit for commit in plan_commits(workspace, task) if not commit.repository), None)
    return git.answer(workspace.root, "rev-parse", "--quiet", "--verify", f"{first.hash}^") if first else ""


def work_in_commits(workspace: Workspace, task: Task) -> list[str]:
    """The files outside the planning folder that the task's commits changed."""
    paths = {
        f"{commit.repository}/{path}".lstrip("/")
        for commit in plan_commits(workspace, task)
        for path in git_log.changed_paths(workspace.root / commit.repository, [commit])[commit]
    }
    return sorted(path for path in paths if not is_under(path, workspace.layout.folder))


def ask_about_commits(workspace: Workspace, dialog: Dialog, task: Task) -> Literal["go_on", "test"]:
    """For a task that has commits and no record: someone began it, and may have finished."""
    commits = plan_commits(workspace, task)
    title = f"{task.id} has {counted(len(commits), 'commit')} and no summary"
    body = "\n".join(f"{commit.short} {commit.subject}" for commit in commits)
    if not dialog.attended:
        go_on = Remedy("go on from them", Retry(go_on=True))
        raise Waiting(title, body, go_on, Remedy("test and record them", Retry(prior_work=True)))
    options = (Option("o", "Go on from them"), Option("t", "Test and record them"), Option("n", "Leave it"))
    answer = dialog.choose(Question(title, body, options))
    if answer not in ("o", "t"):
        raise Cancelled(f"{task.id} was left as it is")
    return "go_on" if answer == "o" else "test"
