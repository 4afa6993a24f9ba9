"""What needs the owner, most urgent first."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.artifact import Artifact
from gsd_tui.model.ids import order
from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.next_step import Route
from gsd_tui.model.pauses import handoff_is_live
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Blocker, Feature, Project
from gsd_tui.model.selection import doubt_about, open_jobs
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import counted
from gsd_tui.model.words import Look


class InboxKind(StrEnum):
    """In the order of urgency."""

    HANDOFF = "handoff"
    JOB = "job"
    CHECKPOINT = "checkpoint"
    GAPS = "gaps"
    UAT = "uat"
    VERIFICATION = "verification"
    CONFLICT = "conflict"
    BLOCKER = "blocker"


_LOOKS = {
    InboxKind.HANDOFF: Look("▶", "Handoff", "active"),
    InboxKind.JOB: Look("◷", "Job", "warn"),
    InboxKind.CHECKPOINT: Look("◆", "Checkpoint", "warn"),
    InboxKind.GAPS: Look("✗", "Gaps", "bad"),
    InboxKind.UAT: Look("?", "UAT", "warn"),
    InboxKind.VERIFICATION: Look("?", "Verification", "warn"),
    InboxKind.CONFLICT: Look("≠", "Conflict", "bad"),
    InboxKind.BLOCKER: Look("⊘", "Blocker", "bad"),
}


class InboxItem(NamedTuple):
    """A `leftover` belongs to finished work and stays out of the count. One that `can_wait` sorts last."""

    kind: InboxKind
    phase: str | None
    path: str
    line: int
    message: str
    task: str | None = None
    leftover: bool = False
    can_wait: bool = False
    artifact: Artifact | None = None

    @property
    def look(self) -> Look:
        look = _LOOKS[self.kind]
        if self.artifact:
            return Look(look.glyph, self.artifact.noun.capitalize(), "" if self.can_wait else look.tone)
        return look


def inbox(project: Project, route: Route, checkpoints: Mapping[str, str]) -> list[InboxItem]:
    """`checkpoints` holds, by task key, the question at which a run waits."""
    items = [*_handoff_items(project), *(_job_item(project, job) for job in open_jobs(project))]
    passed_over = {phase.key for phase in route.passed_over}
    for phase in project.phases:
        if phase.counts:
            found = [*_review_items(phase), *_claim_items(project, phase), *_task_items(phase, checkpoints)]
            if not found and phase.key in passed_over:
                found.append(_passed_over_item(project, phase))
            items += [item._replace(leftover=True) for item in found] if phase.shipped else found
    items += [_blocker_item(project, blocker) for blocker in project.blockers]
    kinds = list(InboxKind)
    return sorted(items, key=lambda item: (item.can_wait, kinds.index(item.kind), order(item.phase or "")))


def _handoff_items(project: Project) -> Iterator[InboxItem]:
    handoff = project.handoff
    if handoff is None:
        return
    phase = project.find_phase(handoff.phase)
    if phase and handoff_is_live(project):
        message = f"Paused in phase {phase.id}" + (f": {handoff.next_action}" if handoff.next_action else "")
        yield InboxItem(InboxKind.HANDOFF, phase.id, handoff.path, 1, message)
        return
    why = f"work has moved past phase {phase.id}" if phase else "it names no phase of the roadmap"
    leftover = project.has_shipped or bool(phase and phase.shipped)
    message = f"An old handoff can be discarded: {why}"
    yield InboxItem(
        InboxKind.HANDOFF, phase.id if phase else None, handoff.path, 1, message, None, leftover, can_wait=True
    )


def _job_item(project: Project, job: Job) -> InboxItem:
    found = project.find_task(job.plan_id)
    if job.plan_id is None:
        message = f"A job manifest stops every task: {job.fault}"
    elif job.fault:
        message = f"The job manifest for {job.plan_id} cannot be used: {job.fault}"
    elif job.status is JobStatus.FINISHED:
        message = f"Job {job.plan_id} finished and wants verifying"
    else:
        message = f"Job {job.plan_id} is {job.status}" if job.is_under_way else f"Job {job.plan_id} ended: {job.status}"
    return InboxItem(
        InboxKind.JOB, found[0].id if found else None, job.path, 1, message, job.plan_id, False, job.is_under_way
    )


def _review_items(phase: Phase) -> Iterator[InboxItem]:
    in_conflict = phase.state is PhaseState.CONFLICT
    being_fixed = bool(phase.open_tasks) and not phase.claimed
    for session in phase.uat if phase.has_open_uat or phase.has_gaps else ():
        if waiting := [test for test in session.tests if test.is_open]:
            retests = sum(test.wants_retest for test in waiting)
            message = f"{counted(len(waiting), 'UAT test')} open" + (f", {retests} to retest" if retests else "")
            yield InboxItem(InboxKind.UAT, phase.id, session.path, waiting[0].line, message)
        issues = [test for test in session.tests if test.is_unresolved_issue]
        if issues and not in_conflict:
            message = f"{counted(len(issues), 'UAT issue')} unresolved: {issues[0].name}"
            yield InboxItem(InboxKind.GAPS, phase.id, session.path, issues[0].line, message, can_wait=being_fixed)
    report = phase.verification
    if report.path and report.written is Verdict.GAPS_FOUND and not in_conflict:
        message = "Verification found gaps" + (f": {report.gaps[0]}" if report.gaps else "")
        yield InboxItem(InboxKind.GAPS, phase.id, report.path, 1, message, can_wait=being_fixed)
    # The owner has tried every test and closed the phase; only the report's status lags behind.
    accepted = phase.claimed and bool(phase.uat) and not phase.has_open_uat
    if report.path and report.verdict is Verdict.HUMAN_NEEDED and not accepted:
        parts = [counted(len(report.human_checks), "check")] if report.human_checks else []
        if report.behavior_unverified:
            parts.append(f"{counted(report.behavior_unverified, 'truth')} with behaviour unverified")
        message = "Verification needs a person" + (": " + ", ".join(parts) if parts else "")
        yield InboxItem(InboxKind.VERIFICATION, phase.id, report.path, 1, message)


def _claim_items(project: Project, phase: Phase) -> Iterator[InboxItem]:
    if evidence := phase.conflict:
        yield _roadmap_item(project, phase, InboxKind.CONFLICT, f"The roadmap calls it done, but {evidence}")
    elif not phase.claimed and (doubted := [task for task in phase.tasks if doubt_about(phase, task)]):
        subject = f"{doubted[0].id} has" if len(doubted) == 1 else f"{len(doubted)} plans have"
        message = f"{subject} no summary, but {doubt_about(phase, doubted[0])}"
        yield InboxItem(InboxKind.CONFLICT, phase.id, doubted[0].path, doubted[0].line, message, doubted[0].id)


def _task_items(phase: Phase, checkpoints: Mapping[str, str]) -> Iterator[InboxItem]:
    for task in phase.open_tasks:
        if task.key in checkpoints:
            message = f"{task.id} waits at a checkpoint: {checkpoints[task.key]}"
            yield InboxItem(InboxKind.CHECKPOINT, phase.id, task.path, task.line, message, task.id)
        elif task.state is TaskState.BLOCKED and not task.awaits and not phase.claimed:
            message = f"{task.id} is blocked" + (f": {task.reason}" if task.reason else "")
            yield InboxItem(InboxKind.BLOCKER, phase.id, task.summary_path or task.path, task.line, message, task.id)


def _passed_over_item(project: Project, phase: Phase) -> InboxItem:
    if phase.state is PhaseState.EXECUTED and project.has(Feature.VERIFICATION):
        lacks = "is stale" if phase.verification.stale else "is still to do"
        return _roadmap_item(project, phase, InboxKind.VERIFICATION, f"Its tasks are done; verification {lacks}")
    if phase.state in (PhaseState.COMPLETE, PhaseState.EXECUTED):
        return _roadmap_item(project, phase, InboxKind.CONFLICT, "It is finished, but the roadmap has not closed it")
    left = f"with {counted(len(phase.open_tasks), 'task')} open" if phase.tasks else "before it was started"
    return _roadmap_item(project, phase, InboxKind.CONFLICT, f"Work moved past it {left}")._replace(can_wait=True)


def _roadmap_item(project: Project, phase: Phase, kind: InboxKind, message: str) -> InboxItem:
    return InboxItem(kind, phase.id, project.roadmap_path, phase.roadmap_line or 1, message)


def _blocker_item(project: Project, blocker: Blocker) -> InboxItem:
    named = [phase for spelling in blocker.phases if (phase := project.find_phase(spelling))]
    unfinished = [phase for phase in named if not phase.claimed and phase.state is not PhaseState.COMPLETE]
    shipped = {milestone.version for milestone in project.milestones if milestone.shipped}
    if named:
        leftover = not unfinished
    else:
        finished = project.has_shipped or project.position.milestone_complete
        leftover = finished or bool(blocker.milestones and shipped.issuperset(blocker.milestones))
    phase_id = (unfinished or named)[0].id if named else None
    return InboxItem(InboxKind.BLOCKER, phase_id, blocker.path, blocker.line, blocker.text, leftover=leftover)
