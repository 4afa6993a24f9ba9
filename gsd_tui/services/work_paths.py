"""The files that hold a phase's work, on any layout."""

from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase
from gsd_tui.services.workspace import Workspace


def work_paths(workspace: Workspace, phase: Phase) -> list[str]:
    """Closing a phase rewrites the roadmap and STATE, so of the planning folder only the summaries count."""
    files, tasks = workspace.files, workspace.layout.tasks
    paths = [task.summary_path for task in phase.tasks if task.summary_path]
    for task in phase.completed_tasks:
        named = tasks.context(files, task, tasks.spec(files, phase, task), "none", save=False).files
        paths += [path for path in named if not is_under(path, workspace.layout.folder)]
    return list(dict.fromkeys(paths))
