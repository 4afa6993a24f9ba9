"""How the project wants a task to be committed."""

from gsd_tui.model.commits import CommitPolicy
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.runners.git_ignore import ignored_paths
from gsd_tui.services.workspace import Workspace


def policy_for(workspace: Workspace, task: Task | None, project: Project | None = None) -> CommitPolicy:
    """Without a task, it is for a planning write."""
    project = project or workspace.project()
    phases = (phase for phase in project.phases for other in phase.tasks if task and other.key == task.key)
    return workspace.layout.tasks.commit_policy(workspace.files, project, next(phases, None), task)


def commits_planning(workspace: Workspace, policy: CommitPolicy) -> bool:
    """An ignored planning folder is private, even where git still tracks some of it."""
    is_ignored = bool(ignored_paths(workspace.root, [f"{workspace.layout.folder}/"]))
    is_linked = (workspace.root / workspace.layout.folder).is_symlink()
    return policy.commits_planning and not is_ignored and not is_linked and git_folder(workspace.root) is not None
