"""The work that a phase's UAT tries out."""

from gsd_tui.layouts.uat_format import Work
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase
from gsd_tui.services.workspace import Workspace


def work_under_test(workspace: Workspace, phase: Phase) -> Work:
    """Closing a phase rewrites the roadmap and STATE, so of the planning folder only the summaries count."""
    files, tasks = workspace.files, workspace.layout.tasks
    paths = [task.summary_path for task in phase.tasks if task.summary_path]
    for task in phase.completed_tasks:
        named = tasks.context(files, task, tasks.spec(files, phase, task), "none", save=False).files
        paths += [path for path in named if not is_under(path, workspace.layout.folder)]
    return workspace.layout.uat.work(paths)
