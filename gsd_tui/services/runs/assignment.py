"""What a run is to do, and which files each of its steps may reach."""

from dataclasses import replace
from typing import NamedTuple

from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskContext, TaskSpec
from gsd_tui.services.own_files import CACHE_FOLDER, LOG_FOLDER
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard


class Assignment(NamedTuple):
    """A quick task has no phase."""

    phase: Phase | None
    task: Task
    spec: TaskSpec
    context: TaskContext


def step_guard(workspace: Workspace, step: Step, phase: Phase | None, task_files: tuple[str, ...] = ()) -> Guard:
    """The layout's part of a step's list, with the loop's own."""
    guard = workspace.layout.tasks.guard(step, phase)
    cache, logs = (f"{CACHE_FOLDER}/**",), (f"{LOG_FOLDER}/**",)
    reads, writes = {
        Step.PREPARER: ((), cache),
        Step.IMPLEMENT: (cache, logs + task_files),
        Step.TEST: (cache, logs),
        Step.COMPLETE: (cache, ()),
    }.get(step, ((), ()))
    return replace(guard, reads=guard.reads + reads, writes=guard.writes + writes)


def step_files(workspace: Workspace, step: Step, phase: Phase | None = None) -> ProjectFiles:
    return workspace.files.guarded(step_guard(workspace, step, phase))


def kept_paths(workspace: Workspace, context: TaskContext) -> list[str]:
    """What a run's start holds although git may ignore it."""
    return [*context.files, workspace.layout.folder, *workspace.layout.tasks.settings(workspace.files).sub_repos]
