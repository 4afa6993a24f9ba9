"""Whether open plans were built, by the files that they name.

Squashed merges and work without GSD's executor leave code and no summary. Later phases change shared files too, so it
takes most of the files that the plans name, and one of them must be new since the plans were written. That closes no
task and no phase.

The other way round, some planners tick a plan in the roadmap when they have written it. Offering finished work again
is the worse mistake, so a tick stands unless two things speak against it and nothing for it.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.plan_files import listed_files
from gsd_tui.layouts.gsd.plan_head import plan_head
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.ids import order
from gsd_tui.model.moments import CHECKOUT_SECONDS
from gsd_tui.model.paths import is_planning, is_under, normalised
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Position, Project
from gsd_tui.model.task import Task
from gsd_tui.store.files import ProjectFiles

_MOST = 2 / 3
# Each phase costs a process or two after every commit, and each path a place on a command line.
_MAX_PHASES, _MAX_PATHS = 12, 100


def with_unrecorded_work(files: ProjectFiles, project: Project) -> Project:
    unfinished = [phase for phase in project.current_phases if phase.open_tasks]
    behind = [phase for phase in unfinished if project.has_gone_past(phase)][-_MAX_PHASES:]
    # With no summary at all, STATE may never have been kept either. One phase alone may be under way.
    is_unkept = project.frontier is None and not behind and len(unfinished) > 1
    built = _with_files_written(files, unfinished[:_MAX_PHASES] if is_unkept else behind)
    if len(built) <= is_unkept:
        return project
    position = project.position
    if position.milestone_complete:
        # Its owner builds without summaries, so STATE's word is all the record that there will be.
        unsummarised = (phase for phase in behind if not (phase.has_results or project.has_results_beyond(phase)))
        built |= {phase.key for phase in unsummarised if position.phase and order(phase.id) <= order(position.phase)}
    phases = (replace(phase, looks_built=True) if phase.key in built else phase for phase in project.phases)
    return replace(project, phases=tuple(phases))


def without_early_ticks(files: ProjectFiles, project: Project) -> Project:
    """A tick that only says that the plan was written is no claim that it was built."""
    ahead = [phase for phase in project.current_phases if not (project.has_gone_past(phase) or phase.is_verified)]
    ticked = (task for phase in ahead[:_MAX_PHASES] for task in phase.open_tasks if task.ticked)
    named = {task: paths for task in ticked if not task.summary_path and (paths := _paths_of(files, [task]))}
    if not named:
        return project
    asked = {task.path: paths for task, paths in named.items()}
    changed = from_history(files, "changed since planned", asked, lambda: _any_changed(files.root, asked)) or {}
    early = {t for t, paths in named.items() if _is_unbuilt(files, project.position, t, paths, changed.get(t.path))}

    def unticked(phase: Phase) -> Phase:
        tasks = tuple(replace(task, ticked=False) if task in early else task for task in phase.tasks)
        return phase if early.isdisjoint(phase.open_tasks) else replace(phase, tasks=tasks)

    return replace(project, phases=tuple(map(unticked, project.phases))) if early else project


def _is_unbuilt(files: ProjectFiles, position: Position, task: Task, paths: list[str], committed: bool | None) -> bool:
    """`committed` says whether a commit has changed one of its files since it was planned, if git holds the plan."""
    times = [os.path.getmtime(files.root / path) for path in paths if os.path.exists(files.root / path)]
    if committed or max(times, default=0) > (files.modified_at(task.path) or 0) + CHECKOUT_SECONDS:
        return False
    if position.stopped_task and position.stopped_phase == task.phase:
        is_to_come = order(position.stopped_task) < order(task.id)
    else:
        is_to_come = position.phase == task.phase and position.awaits_execution
    are_missing = len(times) <= len(paths) / 2
    return sum((committed is False, is_to_come, are_missing)) >= 2


def _any_changed(root: Path, paths_by_plan: dict[str, list[str]]) -> dict[str, bool]:
    from gsd_tui.runners.git_log import additions, log

    planned_in = additions(root, "--", *paths_by_plan)
    return {
        plan: bool(log(root, "--max-count=1", "HEAD", "--not", f"{commit.hash}^@", "--", *paths_by_plan[plan]))
        for plan, commit in planned_in.items()
    }


def _with_files_written(files: ProjectFiles, phases: Sequence[Phase]) -> set[str]:
    """The keys of those whose open plans look built."""
    # A summary that stopped short speaks for itself, and a fix changes files that its phase has changed already.
    silent = (phase for phase in phases if not any(task.summary_path or task.closes_gaps for task in phase.open_tasks))
    asked = {phase.open_tasks[0].path: paths for phase in silent if (paths := _paths_of(files, phase.open_tasks))}
    built = from_history(files, "written files", asked, lambda: _built(files.root, asked)) if asked else None
    return {phase.key for phase in phases if any(task.path in (built or ()) for task in phase.open_tasks)}


def _paths_of(files: ProjectFiles, tasks: Sequence[Task]) -> list[str]:
    heads = filter(None, (Reading(files).parsed(task.path, plan_head) for task in tasks))
    paths = filter(None, (normalised(name) for head in heads for name in listed_files(head.file_keys)))
    return [path for path in dict.fromkeys(paths) if not is_planning(path)][:_MAX_PATHS]


def _built(root: Path, paths_by_plan: dict[str, list[str]]) -> list[str]:
    from gsd_tui.runners.git_log import additions

    planned_in = additions(root, "--", *paths_by_plan)
    return [plan for plan, commit in planned_in.items() if _were_written(root, paths_by_plan[plan], commit.hash)]


def _were_written(root: Path, paths: Sequence[str], since: str) -> bool:
    """In that commit or later. A repository's first commit shows nothing, as it adds all that there was."""
    from gsd_tui.runners.git_log import additions, last_changes

    commits = (f"{since}^..HEAD", "--", *paths)
    changed = last_changes(root, *commits)
    written = sum(any(is_under(name, path) for name in changed) for path in paths)
    return written >= _MOST * len(paths) and bool(additions(root, *commits))
