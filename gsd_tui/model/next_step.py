"""What the owner would do next. Sending them back to finished work is the worst mistake that this can make."""

from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.ids import order, phase_id
from gsd_tui.model.jobs import JobStatus
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Feature, Project
from gsd_tui.model.selection import chosen_task, doubt_about, open_jobs, ready_tasks
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import counted
from gsd_tui.model.words import NOT_PASSED


class StepKind(StrEnum):
    RESUME = "resume"
    RECONCILE = "reconcile"
    RUN = "run"
    VERIFY = "verify"
    UAT = "uat"
    FIX_GAPS = "fix-gaps"
    COMPLETE_PHASE = "complete-phase"
    DISCUSS = "discuss"
    PLAN = "plan"
    COMPLETE_MILESTONE = "complete-milestone"
    NEW_MILESTONE = "new-milestone"


Action = StepKind


class NextStep(NamedTuple):
    kind: StepKind
    reason: str
    phase: str | None = None
    task: str | None = None

    @property
    def action(self) -> StepKind:
        return self.kind


class Route(NamedTuple):
    """With no `step`, `idle_reason` says why. `passed_over` are unfinished phases that the step lies beyond."""

    step: NextStep | None
    passed_over: tuple[Phase, ...] = ()
    idle_reason: str = ""
    # Another reading of the files that is nearly as likely.
    second: NextStep | None = None


def route(project: Project) -> Route:
    passed_over = []
    stuck = []
    step = None
    frontier, overtaken = _frontier(project), _overtaken(project)
    for phase in project.current_phases:
        if phase.claimed or _is_stray(phase):
            continue
        if _left_behind(project, phase, frontier, overtaken):
            passed_over.append(phase)
            continue
        if not (step := phase_step(project, phase)):
            stuck.append(phase)
        if step or project.has(Feature.ACTIVE_PHASE):
            break
    held = [phase for phase in stuck if any(not doubt_about(phase, task) for task in phase.open_tasks)]
    step = _handoff_step(project) or _job_step(project) or step or _unverified_step(project)
    if step is None and held:
        return Route(None, tuple(passed_over), _idle_reason(held[0]))
    return Route(step or _closing_step(project, overtaken), tuple(passed_over))


def next_task(project: Project) -> Task | None:
    """What a run takes when the user names no task."""
    if project.has(Feature.ACTIVE_PHASE):
        active = project.find_phase(project.position.phase)
        return next(iter(ready_tasks([active] if active else [])), None)
    step = route(project).step
    return chosen_task(project, step.task if step else None)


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


def _frontier(project: Project) -> Phase | None:
    """The last phase in which a task is completed."""
    worked_on = (phase for phase in reversed(project.current_phases) if phase.completed_tasks)
    return next((phase for phase in worked_on if _has_a_place(phase)), None)


def _has_a_place(phase: Phase) -> bool:
    """A folder such as `hotfixes` sorts last, but is not later than anything."""
    return phase.id[:1].isdigit() or phase.roadmap_line is not None


def _is_stray(phase: Phase) -> bool:
    return not (phase.tasks or phase.discussed or _has_a_place(phase))


def _overtaken(project: Project) -> set[str]:
    """The keys of the phases whose milestone was put aside, and which later work has shipped beyond."""
    last = next((phase for phase in reversed(project.phases) if phase.shipped and phase.counts), None)
    return {
        phase.key
        for phase in project.current_phases
        if last and phase.milestone and phase.milestone != project.milestone and phase.id != project.position.phase
        if order(last.id) > order(phase.id) and order(last.milestone or "") > order(phase.milestone)
    }


def _left_behind(project: Project, phase: Phase, frontier: Phase | None, overtaken: set[str]) -> bool:
    position = project.position
    is_current = position.phase == phase.id
    is_later = position.phase is not None and order(position.phase) > order(phase.id)
    if project.has(Feature.ACTIVE_PHASE):
        return is_later
    left = is_later or position.milestone_complete or (is_current and position.phase_complete)
    if phase.state is PhaseState.COMPLETE and left:
        return True
    if any(task.state is TaskState.IN_PROGRESS for task in phase.tasks):
        return False
    return phase.key in overtaken or (frontier is not None and order(frontier.id) > order(phase.id) and not is_current)


def handoff_is_live(project: Project) -> bool:
    phase = project.find_phase(project.handoff.phase) if project.handoff else None
    frontier = _frontier(project)
    return bool(phase and not phase.claimed and (frontier is None or order(frontier.id) <= order(phase.id)))


def _handoff_step(project: Project) -> NextStep | None:
    if project.handoff and handoff_is_live(project):
        phase = phase_id(project.handoff.phase or "")
        return NextStep(StepKind.RESUME, f"Work on phase {phase} was paused.", phase)
    return None


def _job_step(project: Project) -> NextStep | None:
    job = next((job for job in open_jobs(project) if not job.is_under_way), None)
    if job is None:
        return None
    found = project.find_task(job.plan_id)
    ending = "has finished" if job.status is JobStatus.FINISHED else f"has ended: {job.status}"
    reason = f"{job.path} cannot be used: {job.fault}." if job.fault else f"The job for {job.plan_id} {ending}."
    return NextStep(StepKind.RECONCILE, reason, found[0].id if found else None, job.plan_id)


def phase_step(project: Project, phase: Phase) -> NextStep | None:
    """What the user would do next if this were the only phase. None if it is finished, or nothing in it can start."""
    name = f"Phase {phase.id}"
    if phase.shipped or not phase.counts:
        return None
    if phase.claimed:
        return _step_after_claim(project, phase)
    match phase.state:
        case PhaseState.IN_PROGRESS | PhaseState.PLANNED:
            task = next(iter(ready_tasks([phase])), None)
            if task is None:
                return None
            stage = "is under way" if task.state is TaskState.IN_PROGRESS else "is ready"
            return NextStep(StepKind.RUN, f"{task.id} {stage}: {task.title}", phase.id, task.id)
        case PhaseState.GAPS if _fixes_await_verification(phase):
            return NextStep(StepKind.VERIFY, f"{name} has had work since its verification found gaps.", phase.id)
        case PhaseState.GAPS:
            return NextStep(StepKind.FIX_GAPS, f"{name} has gaps to close.", phase.id)
        case PhaseState.NEEDS_REVIEW:
            return _uat_step(phase)
        case PhaseState.COMPLETE:
            return NextStep(StepKind.COMPLETE_PHASE, f"{name} passed verification and is not closed yet.", phase.id)
        case PhaseState.EXECUTED if project.has(Feature.VERIFICATION):
            return _verify_step(phase)
        case PhaseState.EXECUTED:
            return NextStep(StepKind.COMPLETE_PHASE, f"Every task of phase {phase.id} is closed.", phase.id)
    if phase.discussed:
        return NextStep(StepKind.PLAN, f"{name} has no tasks yet.", phase.id)
    return NextStep(StepKind.DISCUSS, f"{name} has no decisions or plans yet.", phase.id)


def _fixes_await_verification(phase: Phase) -> bool:
    return phase.verification.fixes_landed and not any(test.is_unresolved_issue for test in phase.uat_tests)


def _uat_step(phase: Phase) -> NextStep:
    waiting = sum(test.is_open for test in phase.uat_tests)
    need = f"has {counted(waiting, 'open UAT test')}" if waiting else "needs a person to finish its verification"
    return NextStep(StepKind.UAT, f"Phase {phase.id} {need}.", phase.id)


def _verify_step(phase: Phase) -> NextStep:
    return NextStep(StepKind.VERIFY, f"Phase {phase.id} {NOT_PASSED[phase.verification.verdict]}.", phase.id)


def _step_after_claim(project: Project, phase: Phase) -> NextStep | None:
    """The roadmap may tick a phase as soon as its plans have run, before anybody has checked it."""
    verdict = phase.verification.verdict
    if phase.has_gaps:
        return NextStep(StepKind.FIX_GAPS, f"Phase {phase.id} has gaps to close.", phase.id)
    if phase.has_open_uat or verdict is Verdict.HUMAN_NEEDED:
        return _uat_step(phase)
    is_verified = phase.verification.written is Verdict.PASSED or not project.has(Feature.VERIFICATION)
    return None if is_verified else _verify_step(phase)


def _unverified_step(project: Project) -> NextStep | None:
    phase = project.find_phase(project.position.phase)
    if (
        not project.has(Feature.VERIFICATION)
        or phase is None
        or phase.shipped
        or phase.state is not PhaseState.DONE_UNVERIFIED
    ):
        return None
    if phase.has_open_uat or (phase.verification.verdict is Verdict.HUMAN_NEEDED and not phase.uat):
        return _uat_step(phase)
    return _verify_step(phase) if phase.verification.verdict is Verdict.MISSING else None


def _idle_reason(phase: Phase) -> str:
    tasks = sorted(phase.open_tasks, key=lambda task: (task.wave, task.is_ready))
    return f"Nothing can start in phase {phase.id}. {tasks[0].id}: {tasks[0].reason or tasks[0].state}."


def _closing_step(project: Project, overtaken: set[str]) -> NextStep:
    left = any(phase.key not in overtaken and not _is_stray(phase) for phase in project.current_phases)
    is_archived = any(known.shipped and known.version == project.milestone for known in project.milestones)
    if project.has_shipped or (is_archived and not left):
        return NextStep(StepKind.NEW_MILESTONE, f"{project.milestone or 'The last milestone'} has shipped.")
    if not left:
        return NextStep(StepKind.NEW_MILESTONE, "The roadmap has no phases yet.")
    if not project.has(Feature.VERIFICATION):
        return NextStep(StepKind.NEW_MILESTONE, "The roadmap has no phase left to work on.")
    return NextStep(
        StepKind.COMPLETE_MILESTONE, f"No phase of {project.milestone or 'the milestone'} is left to work on."
    )
