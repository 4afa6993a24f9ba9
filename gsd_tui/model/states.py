"""From what the files record to the state of every task and phase. The first state that fits is taken."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task, TaskState


def settled(project: Project, started: Collection[str] = ()) -> Project:
    """`started` holds the keys of the tasks that have a run under way here."""
    named_by_jobs = {job.plan_id for job in project.jobs}
    unfinished = {
        task.id for phase in project.live_phases if phase.counts and not phase.claimed for task in phase.open_tasks
    }
    phases = []
    for phase in project.phases:
        if phase.open_tasks:
            holding = _holding_up(phase)
            jobs = () if phase.archived else named_by_jobs
            # Plans named `01-PLAN.md` have the same ids in every phase.
            others = {other for task in phase.tasks for other in task.depends_on} - {task.id for task in phase.tasks}
            holding |= {other: other for other in others & unfinished}
            tasks = tuple(_settled_task(task, holding, jobs, started) for task in phase.tasks)
            phase = replace(phase, tasks=tasks)
        phases.append(replace(phase, state=phase_state(phase)))
    return replace(project, phases=tuple(phases))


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
    return replace(task, state=TaskState.IN_PROGRESS, reason="") if task.key in started else task


def phase_state(phase: Phase) -> PhaseState:
    verdict = phase.verification.verdict
    if phase.backlog:
        return PhaseState.BACKLOG
    if phase.dropped:
        return PhaseState.SKIPPED
    if phase.claimed:
        if conflict_in(phase):
            return PhaseState.CONFLICT
        verified = phase.signed_off or phase.verification.written is Verdict.PASSED
        return PhaseState.COMPLETE if verified else PhaseState.DONE_UNVERIFIED
    if phase.open_tasks:
        begun = (TaskState.COMPLETED, TaskState.IN_PROGRESS, TaskState.WAITING)
        has_begun = any(task.state in begun or task.summary_path for task in phase.tasks)
        return PhaseState.IN_PROGRESS if has_begun else PhaseState.PLANNED
    if phase.has_gaps:
        return PhaseState.GAPS
    if verdict is Verdict.HUMAN_NEEDED or phase.has_open_uat:
        return PhaseState.NEEDS_REVIEW
    if verdict is Verdict.PASSED:
        return PhaseState.COMPLETE
    return PhaseState.EXECUTED if phase.tasks else PhaseState.NOT_STARTED


def conflict_in(phase: Phase) -> str:
    """The evidence against a claim that the phase is done, or nothing."""
    if phase.shipped or phase.signed_off or not phase.claimed:
        return ""
    if phase.verification.written is Verdict.GAPS_FOUND:
        return "verification found gaps"
    if phase.has_gaps:
        return "a UAT issue is unresolved"
    uncovered = [task.id for task in phase.open_tasks if not task.ticked]
    if uncovered and phase.verification.written is not Verdict.PASSED:
        return f"{', '.join(uncovered)} {'is' if len(uncovered) == 1 else 'are'} still open"
    return ""
