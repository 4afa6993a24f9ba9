"""The states that a task owes to what surrounds it: its dependencies, a job that names it, a run under way."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.run_summary import RunState, RunSummary
from gsd_tui.model.task import Task, TaskState


def settled(
    project: Project,
    started: Collection[str] = (),
    runs: Mapping[str, RunSummary] | None = None,
    unserved: Collection[str] = (),
) -> Project:
    """`runs` holds each task's latest run by its key, and `started` the keys of those whose work has begun.

    `unserved` are the keys of those that are queued while no process is there to take them.
    """
    named_by_jobs = {job.plan_id for job in project.jobs}
    unfinished = {
        task.id for phase in project.live_phases if phase.counts and not phase.claimed for task in phase.open_tasks
    }
    phases = []
    for phase in project.phases:
        if runs and any(task.key in runs for task in phase.tasks):
            phase = replace(phase, tasks=tuple(_with_run(task, runs.get(task.key)) for task in phase.tasks))
        if phase.open_tasks:
            holding = _holding_up(phase)
            jobs = () if phase.archived else named_by_jobs
            # Plans named `01-PLAN.md` have the same ids in every phase.
            others = {other for task in phase.tasks for other in task.depends_on} - {task.id for task in phase.tasks}
            holding |= {other: other for other in others & unfinished}
            tasks = tuple(_settled_task(task, holding, jobs, started) for task in phase.tasks)
            tasks = tuple(_left_in_the_queue(task) if task.key in unserved else task for task in tasks)
            phase = replace(phase, tasks=tuple(_with_doubt(phase, task) for task in tasks))
        phases.append(phase)
    return replace(project, phases=tuple(phases))


def _left_in_the_queue(task: Task) -> Task:
    """One that waits for a dependency goes on when that lands. One that is ready is in nobody's hands."""
    return replace(task, run=None) if task.is_ready else task


def _with_doubt(phase: Phase, task: Task) -> Task:
    is_doubted = task.is_open and not task.summary_path and not task.run and (phase.shipped or phase.doubt_about(task))
    return replace(task, unrecorded=True) if is_doubted else task


def _with_run(task: Task, run: RunSummary | None) -> Task:
    """A landed run says nothing of a task that was opened again, nor an unlanded one of a task that is closed."""
    fits = run is not None and not run.discarded and task.is_open != (run.state is RunState.LANDED)
    return replace(task, run=run) if fits or (run and run.state.is_active) else task


def _holding_up(phase: Phase) -> dict[str, str]:
    """For each task that its dependents must wait for, the task to name. A halt reaches through finished tasks."""
    holding = {task.id: task.id for task in phase.open_tasks}
    halted = {task.id: task.id for task in phase.tasks if task.halted}
    for task in sorted(phase.tasks, key=lambda task: task.wave):
        if cause := next((halted[other] for other in task.depends_on if other in halted), None):
            halted[task.id] = cause
    return halted | holding


def _settled_task(
    task: Task,
    holding: Mapping[str, str],
    named_by_jobs: Collection[str | None],
    started: Collection[str],
) -> Task:
    if not task.is_open or task.halted:
        return task
    if task.id in named_by_jobs:
        return replace(task, state=TaskState.WAITING, reason="an async job holds it", retryable=False)
    if task.state is TaskState.BLOCKED and not task.retryable:
        return task
    awaited = [holding[other] for other in task.depends_on if other in holding]
    if awaited:
        awaits = tuple(dict.fromkeys(awaited))
        return replace(
            task, state=TaskState.BLOCKED, awaits=awaits, reason=f"waits for {', '.join(awaits)}", retryable=False
        )
    is_begun = task.key in started or (bool(task.commits) and task.state is TaskState.PENDING)
    return replace(task, state=TaskState.IN_PROGRESS, reason="") if is_begun else task
