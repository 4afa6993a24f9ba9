"""The commands that deal with an inbox item, the likeliest first."""

from typing import NamedTuple

from gsd_tui.model.inbox import InboxItem, InboxKind
from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.next_step import handoff_is_live
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.selection import ready_tasks
from gsd_tui.model.task import Task
from gsd_tui.services.status import Status


class Remedy(NamedTuple):
    """`words` are a command of ours with its arguments, or `uat open PHASE PATH` for the UAT screen."""

    key: str
    label: str
    words: list[str]


def remedies(status: Status, item: InboxItem) -> list[Remedy]:
    """Empty where only an edit of the file, or a dismissal, deals with the item."""
    project = status.project
    if item.kind is InboxKind.HANDOFF:
        discard = Remedy("d", "discard", ["resume", "--discard"])
        return [Remedy("r", "resume", ["resume"]), discard] if handoff_is_live(project) else [discard]
    if item.kind is InboxKind.JOB:
        return [remedy for job in project.jobs if job.path == item.path for remedy in job_remedies(job)]
    phase = _phase_of(project, item)
    if phase is None:
        return []
    if item.kind is InboxKind.UAT:
        return [_open_uat("test", phase, item.path)]
    # Other commands find a phase by its id, which would give them the live phase and not this one.
    if phase.archived or project.find_phase(phase.id) is not phase:
        return [_open_uat("open UAT", phase, session.path) for session in phase.uat if session.path == item.path]
    task = next((task for task in phase.tasks if task.id == item.task), None)
    if task:
        return _for_task(project, item.kind, task)
    by_kind = {InboxKind.GAPS: _for_gaps, InboxKind.VERIFICATION: _for_verification, InboxKind.CONFLICT: _for_conflict}
    return by_kind[item.kind](project, phase) if item.kind in by_kind else []


def job_remedies(job: Job) -> list[Remedy]:
    details = Remedy("i", "details", ["jobs", "list"])
    if job.fault or job.plan_id is None or job.is_under_way:
        return [details]
    plan = job.plan_id
    leave = [Remedy("a", "abort", ["jobs", "abort", plan]), Remedy("s", "skip", ["jobs", "skip", plan]), details]
    if job.status is JobStatus.FINISHED:
        return [Remedy("v", "verify", ["jobs", "verify", plan]), *leave]
    resubmit = [Remedy("b", "resubmit", ["jobs", "resubmit", plan])] if job.submit_command.strip() else []
    return [Remedy("r", "reconcile", ["jobs", "resume", plan]), *leave, *resubmit]


def _phase_of(project: Project, item: InboxItem) -> Phase | None:
    """An id may recur in another milestone, so the item's file decides where it lies in a phase's folder."""
    holders = (phase for phase in project.phases if phase.id == item.phase and item.path.startswith(f"{phase.path}/"))
    return next(holders, None) or project.find_phase(item.phase)


def _open_uat(label: str, phase: Phase, path: str) -> Remedy:
    return Remedy("u", label, ["uat", "open", phase.id, path])


def _run(label: str, task: Task) -> Remedy:
    return Remedy("r", label, ["do-next-task", task.id])


def _verify(label: str, phase: Phase) -> Remedy:
    return Remedy("v", label, ["verify-phase", phase.id])


def _settle(key: str, label: str, phase: Phase, how: str) -> Remedy:
    return Remedy(key, label, ["settle", phase.id, how])


def _for_task(project: Project, kind: InboxKind, task: Task) -> list[Remedy]:
    if kind is InboxKind.CHECKPOINT:
        return [_run("answer", task), Remedy("a", "abandon run", ["abandon-run", task.id])]
    if kind is InboxKind.CONFLICT:
        return [Remedy("d", "record as done", ["record-done", task.id]), _run("run it", task)]
    if task.retryable:
        return [_run("try again", task)]
    return [] if project.verifies else [Remedy("o", "unblock", ["set-task", task.id, "--status", "pending"])]


def _for_gaps(project: Project, phase: Phase) -> list[Remedy]:
    found = [Remedy("p", "plan fixes", ["plan-phase", phase.id, "--gaps"])]
    if with_issues := [session for session in phase.uat if any(test.is_unresolved_issue for test in session.tests)]:
        found.append(_open_uat("retest", phase, with_issues[0].path))
    if phase.verification.written is Verdict.GAPS_FOUND:
        found.insert(0 if phase.verification.fixes_landed else len(found), _verify("verify again", phase))
    return [*(_run(f"run {task.id}", task) for task in ready_tasks([phase])[:1]), *found]


def _for_verification(project: Project, phase: Phase) -> list[Remedy]:
    if phase.verification.verdict is not Verdict.HUMAN_NEEDED:
        return [_verify("verify", phase)]
    again = _verify("verify again", phase)
    if not phase.uat:
        return [Remedy("u", "start UAT", ["uat", "start", phase.id]), again]
    unfinished = [session for session in phase.uat if not session.has_passed]
    if unfinished:
        return [_open_uat("test", phase, unfinished[0].path), again]
    # The UAT screen opens at its wrap-up, which says whether the phase can be accepted, and what to do if not.
    return [_open_uat("wrap up", phase, phase.uat[0].path), Remedy("a", "accept", ["uat", "accept", phase.id]), again]


def _for_conflict(project: Project, phase: Phase) -> list[Remedy]:
    if phase.state in (PhaseState.COMPLETE, PhaseState.EXECUTED):
        return [Remedy("c", "complete phase", ["complete-phase", phase.id])]
    work = [_run(f"run {task.id}", task) for task in ready_tasks([phase])[:1]]
    if not phase.tasks and not phase.claimed:
        work = [Remedy("p", "plan it", ["plan-phase", phase.id])]
    if not project.verifies:
        return work
    if phase.state is PhaseState.CONFLICT:
        either_way = [_settle("o", "reopen", phase, "reopen"), _settle("a", "accept as done", phase, "accept")]
        return [*either_way, *(_for_gaps(project, phase) if phase.has_gaps else work)]
    return [*work, _settle("d", "mark done", phase, "done"), _settle("s", "skip", phase, "skip")]
