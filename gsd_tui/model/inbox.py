"""What needs the owner, most urgent first. An item that needs nobody makes the others less worth reading."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.artifact import Artifact, Attention
from gsd_tui.model.ids import order
from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.moments import is_newer
from gsd_tui.model.next_step import Route, StepKind
from gsd_tui.model.pauses import why_old
from gsd_tui.model.phase import Phase, PhaseState, Problem, Verdict
from gsd_tui.model.project import Blocker, Feature, Project
from gsd_tui.model.run_summary import QuestionKind, RunState, RunSummary
from gsd_tui.model.selection import open_jobs
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import counted
from gsd_tui.model.words import Look

MAX_BLOCKERS = 5


class InboxKind(StrEnum):
    """In the order of urgency."""

    UNREADABLE = "unreadable"
    RUN = "run"
    HANDOFF = "handoff"
    JOB = "job"
    CHECKPOINT = "checkpoint"
    GAPS = "gaps"
    ARTIFACT = "artifact"
    UAT = "uat"
    VERIFICATION = "verification"
    SETUP = "setup"
    CONFLICT = "conflict"
    BLOCKER = "blocker"


_LOOKS = {
    InboxKind.UNREADABLE: Look("!", "Unreadable", "bad"),
    InboxKind.RUN: Look("◆", "Run", "warn"),
    InboxKind.HANDOFF: Look("▶", "Handoff", "active"),
    InboxKind.JOB: Look("◷", "Job", "warn"),
    InboxKind.CHECKPOINT: Look("◆", "Checkpoint", "warn"),
    InboxKind.GAPS: Look("✗", "Gaps", "bad"),
    InboxKind.ARTIFACT: Look("!", "", "bad"),
    InboxKind.UAT: Look("?", "UAT", "warn"),
    InboxKind.VERIFICATION: Look("?", "Verification", "warn"),
    InboxKind.SETUP: Look("◇", "Setup", "warn"),
    InboxKind.CONFLICT: Look("≠", "Conflict", "bad"),
    InboxKind.BLOCKER: Look("⊘", "Blocker", "bad"),
}


class InboxItem(NamedTuple):
    """A `leftover` needs nobody now, and stays out of the count. One that `can_wait` sorts last."""

    kind: InboxKind
    phase: str | None
    path: str
    line: int
    message: str
    task: str | None = None
    leftover: bool = False
    can_wait: bool = False
    artifact: Artifact | None = None
    # What deals with it in the user's own agent, in a project that we only read.
    slash_command: str | None = None

    @property
    def name(self) -> str:
        """Of its kind, in JSON and in the shell."""
        return self.artifact.kind if self.artifact else self.kind

    @property
    def look(self) -> Look:
        if self.artifact is None:
            return _LOOKS[self.kind]
        look = Look("·", "") if self.can_wait else _LOOKS[self.kind]
        return look._replace(word=self.artifact.noun[:1].upper() + self.artifact.noun[1:])


def inbox(project: Project, route: Route, runs: Iterable[RunSummary] = ()) -> list[InboxItem]:
    items = [
        *(_unreadable_item(problem, None) for problem in project.unreadable),
        *_handoff_items(project),
        *(_job_item(project, job) for job in open_jobs(project)),
        *(_run_item(run, None, project.roadmap_path, 1) for run in runs if run.phase is None and _is_quick(run)),
        *_blocker_items(project, route),
        *(item._replace(leftover=_is_outlived(project, item)) for item in _artifact_items(project.artifacts)),
    ]
    passed_over = {phase.key for phase in route.passed_over}
    for phase in project.phases:
        if phase.counts and not phase.second_folder:
            found = [
                *_review_items(phase, is_closed=phase.claimed or phase.key in passed_over),
                *_claim_items(project, phase),
                *_task_items(project, route, phase),
            ]
            if all(item.leftover and item.kind is InboxKind.SETUP for item in found) and phase.key in passed_over:
                found += _passed_over_items(project, route, phase)
            found += _artifact_items(phase.artifacts)
            is_history = phase.shipped or (phase.key in passed_over and _predates_roadmap(project, phase))
            items += [item._replace(leftover=True) for item in found] if is_history else found
    kinds = list(InboxKind)
    # Of what can wait, the lists of small things come after the loose ends of the plan.
    return sorted(
        items,
        key=lambda item: (
            item.can_wait,
            item.can_wait and item.artifact is not None,
            kinds.index(item.kind),
            order(item.phase or ""),
        ),
    )


def _predates_roadmap(project: Project, phase: Phase) -> bool:
    """Or, where the roadmap still lists an older milestone, the part of it that is under way."""
    first = next((other for other in project.phases_of(project.milestone) if other.roadmap_line), project.first_listed)
    return first is not None and phase.roadmap_line is None and order(phase.id) < order(first.id)


def _is_quick(run: RunSummary) -> bool:
    """A run stored in the older format has no phase either. Only a quick task's has a title."""
    return run.needs_owner and bool(run.title)


def _unreadable_item(problem: Problem, phase: str | None) -> InboxItem:
    return InboxItem(InboxKind.UNREADABLE, phase, problem.path, problem.line, problem.in_words())


def _handoff_items(project: Project) -> Iterator[InboxItem]:
    handoff = project.handoff
    if handoff is None:
        return
    phase = project.find_phase(handoff.phase)
    item = InboxItem(InboxKind.HANDOFF, phase.id if phase else None, handoff.path, 1, "")
    if why := why_old(project, handoff):
        leftover = project.has_shipped or bool(phase and phase.shipped)
        yield item._replace(message=f"An old handoff can be discarded: {why}", leftover=leftover, can_wait=True)
    else:
        where = f"Paused in phase {phase.id}" if phase else "Paused"
        yield item._replace(message=where + (f": {handoff.next_action}" if handoff.next_action else ""))


def _job_item(project: Project, job: Job) -> InboxItem:
    found = project.find_task(job.plan_id)
    if job.plan_id is None:
        message = f"A job manifest stops every task: {job.fault}"
    elif job.fault:
        message = f"The job manifest for {job.plan_id} cannot be used: {job.fault}"
    elif job.status is JobStatus.FINISHED:
        message = f"Job {job.plan_id} has finished, and its output is not checked yet"
    else:
        message = f"Job {job.plan_id} is {job.status}" if job.is_under_way else f"Job {job.plan_id} ended: {job.status}"
    return InboxItem(
        InboxKind.JOB, found[0].id if found else None, job.path, 1, message, job.plan_id, can_wait=job.is_under_way
    )


def _run_item(run: RunSummary, phase: str | None, path: str, line: int) -> InboxItem:
    why = f": {run.reasons[0]}" if run.reasons else ""
    if run.question in (QuestionKind.CHECKPOINT, QuestionKind.DECISION):
        return InboxItem(InboxKind.CHECKPOINT, phase, path, line, f"{run.task} waits at a checkpoint{why}", run.task)
    has_landed = run.state is RunState.LANDED
    said = "landed and wants a review" if has_landed else "failed" if run.state is RunState.FAILED else "is held"
    return InboxItem(InboxKind.RUN, phase, path, line, f"{run.task} {said}{why}", run.task, can_wait=has_landed)


def _artifact_items(artifacts: Iterable[Artifact]) -> Iterator[InboxItem]:
    for artifact in artifacts:
        if artifact.findings and artifact.attention is not Attention.NONE:
            place = (artifact.phase, artifact.path, artifact.findings[0].line)
            can_wait = artifact.attention is Attention.QUIET
            item = InboxItem(InboxKind.ARTIFACT, *place, artifact.message, can_wait=can_wait, artifact=artifact)
            yield item._replace(leftover=all(finding.looks_fixed for finding in artifact.findings))


def _is_outlived(project: Project, item: InboxItem) -> bool:
    """Of an artifact in no phase's folder: its milestone has shipped, or it is an audit that work has answered."""
    written_at = item.artifact.written_at if item.artifact else None
    # MILESTONES.md need not give a date, and shipping rewrites STATE.
    shipped_at = project.shipped_at or (project.position.updated_at if project.has_shipped else None)
    if item.leftover or is_newer(shipped_at, written_at):
        return True
    name = item.path.rpartition("/")[2].lower()
    is_anothers = (
        name[1:2].isdigit() and project.milestone is not None and not name.startswith(f"{project.milestone}-".lower())
    )
    is_answered = any(is_newer(phase.worked_at, written_at) for phase in project.current_phases)
    is_early = item.artifact is not None and _lists_work_to_come(project, item.artifact)
    return item.name == "audit" and (project.is_between_milestones or is_anothers or is_answered or is_early)


def _lists_work_to_come(project: Project, audit: Artifact) -> bool:
    """Made halfway, an audit finds the requirements of the phases that are not built yet."""
    unbuilt = (phase for phase in project.current_phases if not (phase.is_built or phase.claimed))
    owed = {requirement for phase in unbuilt for requirement in phase.requirements}
    return 2 * sum(finding.text.partition(":")[0] in owed for finding in audit.findings) >= len(audit.findings)


def _review_items(phase: Phase, *, is_closed: bool) -> Iterator[InboxItem]:
    """A phase's UAT and its verification ask for the same look at the same work, so the UAT speaks for both."""
    yield from (_unreadable_item(problem, phase.id) for problem in phase.unreadable)
    unfinished = [session for session in phase.uat if any(test.is_open for test in session.tests)]
    standing = [session for session in unfinished if not session.withdrawn]
    if waiting := [(each.path, test) for each in standing or unfinished for test in each.tests if test.is_open]:
        retests = sum(test.wants_retest for _, test in waiting)
        message = f"{counted(len(waiting), 'UAT test')} open" + (f", {retests} to retest" if retests else "")
        # An owner who then went on is content.
        is_settled = is_closed and (not standing or phase.looks_approved or all(t.only_lags_behind for _, t in waiting))
        yield InboxItem(InboxKind.UAT, phase.id, waiting[0][0], waiting[0][1].line, message, leftover=is_settled)
    if phase.has_gaps and phase.state is not PhaseState.CONFLICT:
        is_mended = phase.looks_fixed or not phase.needs_fixes
        yield _gaps_item(phase)._replace(leftover=phase.claimed or (is_closed and is_mended))
    report = phase.verification
    # Where the owner has tried every test and gone on, only the report's status lags behind.
    is_covered = phase.has_open_uat or phase.has_gaps or (is_closed and bool(phase.uat))
    if report.path and report.verdict is Verdict.HUMAN_NEEDED and not is_covered:
        count = len(report.human_checks) or report.behavior_unverified
        message = f"{counted(count, 'thing')} to check by hand" if count else "Its verification needs a check by hand"
        first = next(iter(report.human_checks or report.unverified_truths), "")
        item = InboxItem(InboxKind.VERIFICATION, phase.id, report.path, 1, message + (f": {first}" if first else ""))
        yield item._replace(leftover=is_closed and (report.was_approved or phase.looks_approved))


def _gaps_item(phase: Phase) -> InboxItem:
    being_fixed = bool(phase.open_tasks) and not phase.claimed
    for session in phase.uat:
        if issues := [test for test in session.tests if test.is_unresolved_issue]:
            stage = "to retest after the fixes" if phase.uat_fixes_landed else "unresolved"
            message = f"{counted(len(issues), 'UAT issue')} {stage}: {issues[0].name}"
            return InboxItem(InboxKind.GAPS, phase.id, session.path, issues[0].line, message, can_wait=being_fixed)
    report = phase.verification
    # A gap is written as the promise that failed, which by itself reads as good news.
    message = (
        f"Verification found {counted(len(report.gaps), 'gap')}. Not true yet: {report.gaps[0]}" if report.gaps else ""
    )
    message = message or "Verification found gaps"
    return InboxItem(InboxKind.GAPS, phase.id, report.path or "", 1, message, can_wait=being_fixed)


def _claim_items(project: Project, phase: Phase) -> Iterator[InboxItem]:
    if phase.conflict and not phase.unreadable:
        item = _roadmap_item(project, phase, InboxKind.CONFLICT, f"The roadmap calls it done, but {phase.conflict}")
        yield item._replace(leftover=_only_lags_behind(project, phase))
    elif not phase.claimed and (doubted := [task for task in phase.open_tasks if phase.doubt_about(task)]):
        subject = f"{doubted[0].id} has" if len(doubted) == 1 else f"{len(doubted)} plans have"
        message = f"{subject} no summary, but {phase.doubt_about(doubted[0])}"
        item = InboxItem(InboxKind.CONFLICT, phase.id, doubted[0].path, doubted[0].line, message, doubted[0].id)
        is_followed = project.has_results_beyond(phase) or any(
            other.summary_path and order(other.id) > order(phase.id) for other in project.current_phases
        )
        yield item._replace(leftover=doubted == phase.open_tasks and is_followed)


def _only_lags_behind(project: Project, phase: Phase) -> bool:
    """Its owner ticked it and went on. It only lacks summaries, or a new report now that its gaps were fixed."""
    if any(task.added_later or task.summary_path or task.run for task in phase.open_tasks):
        return False
    if phase.has_gaps and not phase.looks_fixed and (phase.open_tasks or phase.needs_fixes):
        return False
    if phase.looks_built or phase.looks_fixed:
        return True
    last_ticked = next((other for other in reversed(project.current_phases) if other.claimed), phase)
    return order(last_ticked.id) > order(phase.id) or project.has_results_beyond(phase)


def _task_items(project: Project, route: Route, phase: Phase) -> Iterator[InboxItem]:
    position = project.position
    stopped_here = position.at_checkpoint and position.stopped_phase == phase.id
    # A verification or a UAT since then has had the person's answer, or asks for it itself.
    was_checked = bool(phase.verification.path or phase.uat) and all(task.paused for task in phase.open_tasks)
    stopped_here = stopped_here and not (phase.shipped or was_checked)
    is_at_hand = not project.has_results_beyond(phase) and (route.step is None or route.step.phase == phase.id)
    asked_for: set[str] = set()
    for task in phase.tasks:
        if task.run and task.run.needs_owner and task.run.question is not QuestionKind.BY_HAND:
            yield _run_item(task.run, phase.id, task.path, task.line)
        elif stopped_here and position.stopped_task == task.id and not (task.run or task.paused):
            message = f"Work stopped at a checkpoint: {position.stopped_at}"
            yield InboxItem(InboxKind.CHECKPOINT, phase.id, task.path, task.line, message, task.id)
        elif not task.is_open:
            continue
        elif task.paused:
            message = f"{task.id} stopped for a person; its summary says what for"
            place = (phase.id, task.summary_path or task.path, 1)
            yield InboxItem(
                InboxKind.CHECKPOINT,
                *place,
                message,
                task.id,
                was_checked and (phase.awaits_a_person or (phase.claimed and bool(phase.uat))) and not task.closes_gaps,
            )
        elif task.state is TaskState.BLOCKED and not task.awaits and not phase.claimed:
            message = f"{task.id} is blocked" + (f": {task.reason}" if task.reason else "")
            yield InboxItem(InboxKind.BLOCKER, phase.id, task.summary_path or task.path, task.line, message, task.id)
        elif not (phase.claimed or task.unrecorded) and (steps := [s for s in task.user_setup if s not in asked_for]):
            asked_for.update(steps)
            message = f"{task.id} needs you to set up {'; '.join(steps)}"
            yield InboxItem(InboxKind.SETUP, phase.id, task.path, task.line, message, task.id, not is_at_hand)


def _only_wants_closing(project: Project, phase: Phase) -> bool:
    is_executed = phase.state is PhaseState.EXECUTED
    # Later work outdates the verification of every phase that it leaves behind.
    is_checked = phase.is_verified or bool(phase.uat) or not project.has(Feature.VERIFICATION)
    return phase.is_done or (is_executed and is_checked)


def _passed_over_items(project: Project, route: Route, phase: Phase) -> Iterator[InboxItem]:
    """A tick that lags behind the work needs nobody. Nor does a phase with no plans, until it is time to ship."""
    is_unlisted = phase.roadmap_line is None
    if _only_wants_closing(project, phase):
        item = _roadmap_item(project, phase, InboxKind.CONFLICT, "It is finished, but the roadmap has not closed it")
        yield from () if is_unlisted else [item._replace(can_wait=True, leftover=True)]
    elif phase.state is PhaseState.EXECUTED:
        item = _roadmap_item(project, phase, InboxKind.VERIFICATION, "Its tasks are done; verification is still to do")
        # Whoever has built a later phase has chosen to go without.
        yield item._replace(leftover=is_unlisted or project.has_results_beyond(phase))
    else:
        left = f"with {counted(len(phase.open_tasks), 'task')} open" if phase.tasks else "before it was started"
        would_ship = route.step is not None and route.step.kind is StepKind.COMPLETE_MILESTONE
        is_owed = bool(phase.open_tasks) or (
            would_ship and not is_unlisted and phase.milestone in (project.milestone, None)
        )
        built = ", though git suggests that they were built" if phase.looks_built else ""
        item = _roadmap_item(project, phase, InboxKind.CONFLICT, f"Work moved past it {left}{built}")
        yield item._replace(can_wait=True, leftover=not is_owed or phase.looks_built)


def _roadmap_item(project: Project, phase: Phase, kind: InboxKind, message: str) -> InboxItem:
    return InboxItem(kind, phase.id, project.roadmap_path, phase.roadmap_line or 1, message)


def _blocker_items(project: Project, route: Route) -> list[InboxItem]:
    """Agents add to the list and seldom take from it, so of a long one only the last entries count."""
    items = [_blocker_item(project, route, blocker) for blocker in project.blockers]
    older = {item.line for item in [item for item in items if not item.leftover][:-MAX_BLOCKERS]}
    return [item._replace(leftover=True) if item.line in older else item for item in items]


def _blocker_item(project: Project, route: Route, blocker: Blocker) -> InboxItem:
    """One that names phases counts from when work reaches the first of them, until the last is finished."""
    named = [phase for spelling in blocker.phases if (phase := project.find_phase(spelling))]
    unfinished = [phase for phase in named if not phase.claimed and phase.state is not PhaseState.COMPLETE]
    if named:
        at_hand = project.find_phase(route.step.phase if route.step else None)
        horizon = (project.phase_after(at_hand) or at_hand) if at_hand else None
        leftover = not any(horizon is None or order(phase.id) <= order(horizon.id) for phase in unfinished)
    else:
        leftover = project.has_shipped or bool(blocker.milestones and project.shipped_versions >= {*blocker.milestones})
    phase_id = (unfinished or named)[0].id if named else None
    is_planned_for = blocker.is_for_planning and bool(named) and all(phase.tasks for phase in unfinished)
    leftover = leftover or blocker.is_note or is_planned_for
    return InboxItem(InboxKind.BLOCKER, phase_id, blocker.path, blocker.line, blocker.text, leftover=leftover)
