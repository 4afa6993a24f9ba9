"""What the owner would do next. Sending them back to finished work is the worst mistake that this can make.

`phase_step` is the rule for one phase, `Focus` says which phase, and `route` puts what interrupts ahead of both.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.focus import Focus
from gsd_tui.model.ids import order
from gsd_tui.model.jobs import JobStatus
from gsd_tui.model.pauses import handoff_is_live
from gsd_tui.model.phase import Phase, PhaseState, Problem, Verdict
from gsd_tui.model.project import Feature, Project
from gsd_tui.model.run_summary import OWNER
from gsd_tui.model.selection import first_task, open_jobs, ready_tasks
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import counted
from gsd_tui.model.words import NOT_PASSED


class StepKind(StrEnum):
    FOLLOW_LINK = "follow-link"
    RESUME = "resume"
    RECONCILE = "reconcile"
    REVIEW = "review"
    RUN = "run"
    RECORD = "record"
    VERIFY = "verify"
    UAT = "uat"
    FIX_GAPS = "fix-gaps"
    COMPLETE_PHASE = "complete-phase"
    DISCUSS = "discuss"
    PLAN = "plan"
    COMPLETE_MILESTONE = "complete-milestone"
    NEW_MILESTONE = "new-milestone"


class NextStep(NamedTuple):
    kind: StepKind
    reason: str
    phase: str | None = None
    task: str | None = None
    # The task to run has no acceptance, and a run of ours needs one.
    is_unprovable: bool = False


class Route(NamedTuple):
    """With no `step`, `idle_reason` says why. `passed_over` are unfinished phases that the step lies beyond."""

    step: NextStep | None
    passed_over: tuple[Phase, ...] = ()
    idle_reason: str = ""
    # Another reading of the files that is nearly as likely.
    second: NextStep | None = None

    @property
    def would_ship(self) -> bool:
        return self.step is not None and self.step.kind is StepKind.COMPLETE_MILESTONE


def route(project: Project) -> Route:
    if project.lacks_roadmap:
        return Route(NextStep(StepKind.NEW_MILESTONE, f"{project.roadmap_path} is missing."))
    found = _through_the_phases(project)
    if project.unreadable:
        return Route(None, found.passed_over, _repair_reason(project.unreadable[0]))
    if first := _resume_step(project, found.step) or _job_step(project):
        return Route(first, found.passed_over, second=found.step if first.kind is StepKind.RESUME else None)
    return found


def next_task(project: Project) -> Task | None:
    """What a run takes when the user names no task."""
    if project.has(Feature.ACTIVE_PHASE):
        active = project.find_phase(project.position.phase)
        return next(iter(ready_tasks([active] if active else [])), None)
    return _task_of(project, with_record=False) or first_task(project)


def task_meant(project: Project, found: Sequence[tuple[Phase, Task]]) -> tuple[Phase, Task] | None:
    """Of the tasks that have one id. Plans named `01-PLAN.md` have the same id in every phase."""
    chosen = (_task_of(project, with_record=True) or next_task(project)) if len(found) > 1 else None
    return min(found, key=lambda pair: (pair[1] is not chosen, pair[0].shipped, not pair[1].is_open), default=None)


def _task_of(project: Project, *, with_record: bool) -> Task | None:
    step = _through_the_phases(project).step
    if step is None or (step.kind is StepKind.RECORD and not with_record):
        return None
    phase = project.find_phase(step.phase)
    return phase.find_task(step.task) if phase else None


def current_phase(project: Project) -> Phase | None:
    """What a command is about when the user names no phase."""
    step = None if project.has(Feature.ACTIVE_PHASE) else route(project).step
    return project.find_phase(step.phase if step else None) or project.find_phase(project.position.phase)


def phase_to_plan(project: Project) -> Phase | None:
    """What planning is about when the user names no phase."""
    unfinished = [phase for phase in project.current_phases if not (phase.claimed or phase.is_done)]
    return min(
        unfinished,
        key=lambda phase: (bool(phase.tasks) or not project.may_work_in(phase.id), phase.id != project.position.phase),
        default=None,
    )


def phase_step(project: Project, phase: Phase) -> NextStep | None:
    """What the user would do next if this were the only phase. None if it is finished, or nothing in it can start."""
    name, verdict = f"Phase {phase.id}", phase.verification.verdict
    if phase.shipped or phase.second_folder or phase.unreadable or not phase.counts:
        return None
    if step := _task_step(project, phase):
        return step
    if phase.state in (PhaseState.IN_PROGRESS, PhaseState.PLANNED):
        return None
    if phase.has_uat_gaps and phase.uat_fixes_landed:
        return NextStep(StepKind.UAT, f"{name} has had fixes since its UAT found issues.", phase.id)
    if phase.has_gaps and phase.verification.fixes_landed and not phase.has_uat_gaps:
        return NextStep(StepKind.VERIFY, f"{name} has had work since its verification found gaps.", phase.id)
    if phase.has_gaps:
        return NextStep(StepKind.FIX_GAPS, f"{name} has gaps to close.", phase.id)
    if phase.awaits_a_person:
        waiting = sum(test.is_open for test in phase.uat_tests)
        need = f"has {counted(waiting, 'open UAT test')}" if waiting else "needs a person to finish its verification"
        return NextStep(StepKind.UAT, f"{name} {need}.", phase.id)
    if phase.open_tasks or phase.signed_off:
        return None
    if phase.is_built and project.has(Feature.VERIFICATION) and verdict is not Verdict.PASSED:
        return NextStep(StepKind.VERIFY, f"{name} {NOT_PASSED[verdict]}.", phase.id)
    if phase.claimed:
        return None
    if verdict is Verdict.PASSED:
        return NextStep(StepKind.COMPLETE_PHASE, f"{name} passed verification and is not closed yet.", phase.id)
    if phase.is_built:
        return NextStep(StepKind.COMPLETE_PHASE, f"Every task of phase {phase.id} is closed.", phase.id)
    if phase.discussed:
        return NextStep(StepKind.PLAN, f"{name} has no tasks yet.", phase.id)
    return NextStep(StepKind.DISCUSS, f"{name} has no decisions or plans yet.", phase.id)


def _task_step(project: Project, phase: Phase) -> NextStep | None:
    """A run that waits for its owner comes before new work, and a task that an agent has is not offered again."""
    for task in phase.open_tasks:
        if task.run and task.run.needs_owner and task.run.implementer != OWNER:
            why = task.run.reasons[0] if task.run.reasons else task.title
            return NextStep(StepKind.REVIEW, f"{task.id} is {task.run.state}: {why}", phase.id, task.id)
    free = [task for task in ready_tasks([phase]) if not task.is_with_agent]
    position = project.position
    if stopped := next((t for t in free if position.at_checkpoint and t.id == position.stopped_task), None):
        return _run_step(stopped, f"Work stopped at a checkpoint of {stopped.id}.")
    if not free:
        return _record_step(phase)
    task = min(free, key=lambda task: (task.state is not TaskState.IN_PROGRESS, task.path != position.resume_file))
    stage = "is under way" if task.state is TaskState.IN_PROGRESS else "is ready"
    stage += ", but does not say when it is done" if task.lacks_acceptance else ""
    return _run_step(task, f"{task.id} {stage}: {task.short_title}")


def _record_step(phase: Phase) -> NextStep | None:
    """A plan that is only said to be done holds up those that depend on it, until it has its summary."""
    if phase.claimed or not any(task.awaits and not task.unrecorded for task in phase.open_tasks):
        return None
    awaited = {other for task in phase.open_tasks for other in task.awaits}
    task = next((task for task in phase.open_tasks if task.unrecorded and task.is_ready and task.id in awaited), None)
    if task is None:
        return None
    reason = f"{task.id} has no summary, but {phase.doubt_about(task)}. Other plans wait for it."
    return NextStep(StepKind.RECORD, reason, phase.id, task.id)


def _run_step(task: Task, reason: str) -> NextStep:
    return NextStep(StepKind.RUN, reason, task.phase, task.id, task.lacks_acceptance)


def _through_the_phases(project: Project) -> Route:
    focus = Focus(project)
    unfinished = [phase for phase in project.intended_phases if not phase.claimed]
    left: list[Phase] = []
    ahead: list[Phase] = []
    for phase in unfinished:
        (left if focus.has_left(phase) else ahead).append(phase)
    ahead = ahead[:1] if project.has(Feature.ACTIVE_PHASE) else ahead
    step = next(_steps(project, focus, ahead), None)
    held = next((phase for phase in ahead if _is_held(phase)), None)
    # A milestone does not ship over a file that cannot be read, in whichever of its phases.
    held = held or (None if step else next((phase for phase in project.current_phases if phase.unreadable), None))
    if held and (step is None or _must_wait_for(held, step)):
        return Route(None, tuple(left), _idle_reason(held), step)
    owed = None if step else _owed_step(project, left)
    step = step or owed or _closing_step(project, focus)
    passed_over = tuple(phase for phase in left if phase.id != step.phase)
    second = _closing_step(project, focus) if owed else _second_reading(project, focus, step, ahead, passed_over)
    return Route(step, passed_over, second=second)


def _steps(project: Project, focus: Focus, ahead: list[Phase]) -> Iterator[NextStep]:
    """The likeliest first."""
    ticked = focus.just_ticked()
    due = ticked if ticked and _is_due(project, focus, ticked) else None
    for phase in (focus.under_way(), focus.gone_back_to(), due, *ahead):
        if phase and (step := phase_step(project, phase)):
            yield step
    # With nothing else to do, a tick is not enough to ship the phase that STATE is at.
    last = focus.stated
    if last and last is ticked and last.state is PhaseState.DONE_UNVERIFIED and not project.position.milestone_complete:
        is_untried = last.verification.verdict in (Verdict.MISSING, Verdict.HUMAN_NEEDED) and not last.uat
        is_untried = is_untried and not project.skips_verification
        if (is_untried or last.has_open_uat) and (step := phase_step(project, last)):
            yield step


def _owed_step(project: Project, left: list[Phase]) -> NextStep | None:
    """Before shipping, the plans that the milestone's work went around."""
    if project.position.milestone_complete:
        return None
    own = (phase for phase in left if phase.roadmap_line and phase.milestone == project.milestone)
    return next(filter(None, (_task_step(project, phase) for phase in own if not phase.looks_built)), None)


def _is_due(project: Project, focus: Focus, ticked: Phase) -> bool:
    """GSD ticks a phase as its last plan ends, so the tick does not say that anybody has checked it."""
    position = project.position
    if any(task.added_later for task in ready_tasks([ticked])):
        return True
    if position.phase == ticked.id and (position.awaits_verification or (ticked.has_uat_gaps and ticked.needs_fixes)):
        return True
    if ticked.verification.path or ticked.uat or ticked.open_tasks or position.milestone_complete:
        return False
    if focus.has_planned_next(ticked):
        return False
    signs = (position.phase == ticked.id, position.stopped_phase == ticked.id and bool(position.stopped_at))
    return any(signs) if project.verifies_phases else all(signs) and not project.skips_verification


def _second_reading(
    project: Project, focus: Focus, step: NextStep, ahead: list[Phase], passed_over: tuple[Phase, ...]
) -> NextStep | None:
    """What the source that lost would have the owner do."""
    if project.has(Feature.ACTIVE_PHASE):
        return None
    later = [phase for phase in ahead if phase.id != step.phase]
    closes = step.kind in (StepKind.VERIFY, StepKind.UAT, StepKind.FIX_GAPS, StepKind.COMPLETE_PHASE)
    just_left = [phase for phase in passed_over[-1:] if project.phase_after(phase) is project.find_phase(step.phase)]
    rivals = (
        focus.stated if any(phase is focus.stated for phase in later) else None,
        *(phase for phase in just_left if phase.state is not PhaseState.COMPLETE and not _is_built(project, step)),
        focus.just_ticked() if any(phase.verification.path for phase in project.current_phases) else None,
        *(phase for phase in later[:1] if closes and phase.tasks),
    )
    if project.position.milestone_complete and project.frontier and step.kind in (StepKind.DISCUSS, StepKind.PLAN):
        return _closing_step(project, focus)._replace(reason="STATE says that the milestone is complete.")
    steps = (phase_step(project, phase) for phase in rivals if phase and phase.id != step.phase)
    # Recording takes the plan by its id, which may mean another one unless it is the next step.
    return next((other for other in steps if other and other.kind is not StepKind.RECORD), None)


def _is_built(project: Project, step: NextStep) -> bool:
    phase = project.find_phase(step.phase)
    return phase is not None and phase.is_built


def _is_held(phase: Phase) -> bool:
    if phase.unreadable:
        return True
    is_open = phase.state in (PhaseState.IN_PROGRESS, PhaseState.PLANNED)
    return is_open and any(not phase.doubt_about(task) for task in phase.open_tasks)


def _must_wait_for(held: Phase, step: NextStep) -> bool:
    """A file that cannot be read may hide a reason not to go on, and agents at work need no other step."""
    is_beyond = order(step.phase or "") > order(held.id)
    return is_beyond and (bool(held.unreadable) or any(task.is_with_agent for task in held.open_tasks))


def _repair_reason(problem: Problem) -> str:
    return f"Repair {problem.path} first: it {problem.message}."


def _idle_reason(phase: Phase) -> str:
    if phase.unreadable:
        return _repair_reason(phase.unreadable[0])
    if at_work := [task.id for task in phase.open_tasks if task.is_with_agent]:
        return f"Agents have {', '.join(at_work)} of phase {phase.id} in hand."
    first = min(phase.open_tasks, key=lambda task: (task.wave, task.is_ready))
    why = f"it has no summary, but {doubt}" if (doubt := phase.doubt_about(first)) else first.reason or first.state
    return f"Nothing can start in phase {phase.id}. {first.id}: {why}."


def _resume_step(project: Project, otherwise: NextStep | None) -> NextStep | None:
    if project.handoff is None or not handoff_is_live(project):
        return None
    paused = project.find_phase(project.handoff.phase)
    if paused and (not paused.is_done or phase_step(project, paused)):
        return NextStep(StepKind.RESUME, f"Work on phase {paused.id} was paused.", paused.id)
    reason = f"Work was paused after phase {paused.id}." if paused else "Work was paused."
    return NextStep(StepKind.RESUME, reason, otherwise.phase if otherwise else None)


def _job_step(project: Project) -> NextStep | None:
    job = next((job for job in open_jobs(project) if not job.is_under_way), None)
    if job is None:
        return None
    found = project.find_task(job.plan_id)
    ending = "has finished" if job.status is JobStatus.FINISHED else f"has ended: {job.status}"
    reason = f"{job.path} cannot be used: {job.fault}." if job.fault else f"The job for {job.plan_id} {ending}."
    return NextStep(StepKind.RECONCILE, reason, found[0].id if found else None, job.plan_id)


def _closing_step(project: Project, focus: Focus) -> NextStep:
    if project.is_between_milestones:
        return NextStep(StepKind.NEW_MILESTONE, f"{project.milestone or 'The last milestone'} has shipped.")
    if all(phase.key in focus.overtaken for phase in project.intended_phases):
        return NextStep(StepKind.NEW_MILESTONE, "The roadmap has no phases yet.")
    if not project.has(Feature.MILESTONES):
        return NextStep(StepKind.NEW_MILESTONE, "The roadmap has no phase left to work on.")
    name = project.milestone or "the milestone"
    return NextStep(StepKind.COMPLETE_MILESTONE, f"No phase of {name} is left to work on.")
