"""The action that takes a step, and those that deal with an inbox item."""

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import DiscussPhase, PlanPhase, SynthesizeRoadmap
from gsd_tui.model.actions.insight import VerifyPhase
from gsd_tui.model.actions.lifecycle import CompleteMilestone, NewMilestone, Resume, Settle
from gsd_tui.model.actions.links import FollowLink
from gsd_tui.model.actions.loop import AbandonRun, QuickTask, RecordDone, ReviewRuns, RunTask
from gsd_tui.model.actions.own_agent import AskOwnAgent
from gsd_tui.model.actions.phases import CompletePhase, SetTask
from gsd_tui.model.actions.reviews import (
    AbortJob,
    AcceptPhase,
    ListJobs,
    OpenUat,
    ResubmitJob,
    ResumeJob,
    SkipJob,
    StartUat,
    VerifyJob,
)
from gsd_tui.model.artifact import Artifact, Finding
from gsd_tui.model.ids import is_version
from gsd_tui.model.inbox_item import InboxItem, InboxKind
from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.next_step import NextStep, StepKind, phase_step, task_meant
from gsd_tui.model.pauses import handoff_is_live
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Feature, Project
from gsd_tui.model.run_summary import OWNER
from gsd_tui.model.selection import ready_tasks
from gsd_tui.model.task import Task

FIRST_VERSION = "v1.0"


def step_remedy(project: Project, step: NextStep) -> Remedy:
    phase, task = step.phase or "", step.task or ""
    match step.kind:
        case StepKind.FOLLOW_LINK:
            return Remedy("follow the link", FollowLink(), "F")
        case StepKind.RESUME:
            return Remedy("resume", Resume(), "r")
        case StepKind.RECONCILE:
            return job_remedies(next(job for job in project.jobs if job.plan_id == step.task))[0]
        case StepKind.REVIEW:
            return Remedy(f"review {task}", ReviewRuns(task), "v")
        case StepKind.RUN:
            return Remedy(f"run {task}", RunTask(task), "r")
        case StepKind.RECORD if _can_be_tested(project.phase(phase).find_task(task)):
            return Remedy(f"test and record {task}", RunTask(task, prior_work=True), "b")
        case StepKind.RECORD:
            return Remedy(f"record {task} as done", RecordDone(task), "d")
        case StepKind.UAT if project.phase(phase).uat:
            return Remedy(f"test phase {phase}", OpenUat(phase), "u")
        case StepKind.UAT:
            return Remedy(f"start the UAT of phase {phase}", StartUat(phase), "u")
        case StepKind.FIX_GAPS:
            return Remedy(f"plan the fixes of phase {phase}", PlanPhase(phase, gaps=True), "p")
        case StepKind.VERIFY:
            return Remedy(f"verify phase {phase}", VerifyPhase(phase), "v")
        case StepKind.DISCUSS:
            return Remedy(f"discuss phase {phase}", DiscussPhase(phase), "d")
        case StepKind.PLAN:
            return Remedy(f"plan phase {phase}", PlanPhase(phase), "p")
        case StepKind.COMPLETE_PHASE:
            return Remedy(f"complete phase {phase}", CompletePhase(phase), "c")
        case StepKind.COMPLETE_MILESTONE:
            version = project.milestone or FIRST_VERSION
            return Remedy(f"ship {version}", CompleteMilestone(version), "s")
        case StepKind.NEW_MILESTONE if project.has(Feature.MILESTONES) and project.is_between_milestones:
            return Remedy("start a milestone", NewMilestone(), "m")
        case StepKind.NEW_MILESTONE:
            return Remedy("draft the roadmap", SynthesizeRoadmap(), "m")


def remedies(project: Project, item: InboxItem) -> list[Remedy]:
    """The likeliest first. Empty where only an edit of the file, or a dismissal, deals with the item."""
    if project.is_read_only:
        return [own_agent_remedy(item.slash_command)] if item.slash_command else []
    return [each for each in _remedies(project, item) if not _is_refused(project, each)]


def ship_remedies(label: str, milestone: str | None) -> list[Remedy]:
    """None for a milestone that has a name, where its archive needs a version."""
    version = milestone or FIRST_VERSION
    return [Remedy(label, CompleteMilestone(version), "s")] if is_version(version) else []


def own_agent_remedy(slash_command: str) -> Remedy:
    return Remedy("do it in your agent", AskOwnAgent(slash_command), "i")


def step_for(project: Project, item: InboxItem) -> NextStep | None:
    """The step that deals with an item, where one does."""
    if item.kind is InboxKind.HANDOFF:
        return NextStep(StepKind.RESUME, item.message) if handoff_is_live(project) else None
    phase = phase_of(project, item)
    if phase is None or phase.shipped or item.artifact or item.kind in (InboxKind.SETUP, InboxKind.BLOCKER):
        return None
    return NextStep(StepKind.UAT, item.message, phase.id) if item.kind is InboxKind.UAT else phase_step(project, phase)


def _can_be_tested(task: Task | None) -> bool:
    return bool(task and task.commits and not task.lacks_acceptance)


def _is_refused(project: Project, remedy: Remedy) -> bool:
    if isinstance(remedy.action, VerifyPhase):
        phase = project.find_phase(remedy.action.phase)
        return bool(phase and (phase.open_tasks or not (phase.is_built or phase.claimed or phase.summary_path)))
    if isinstance(remedy.action, Settle):
        return project.phase(remedy.action.phase).roadmap_line is None
    found = project.find_task(remedy.action.task) if isinstance(remedy.action, RunTask) else None
    return bool(found and found[1].lacks_acceptance)


def _remedies(project: Project, item: InboxItem) -> list[Remedy]:
    if item.kind is InboxKind.HANDOFF:
        # A pause note stays, as a document, once work has been resumed.
        is_note = project.handoff and project.handoff.is_note
        discard = [] if is_note else [Remedy("discard it", Resume(discard=True), "d")]
        return [Remedy("resume", Resume(), "r"), *discard] if handoff_is_live(project) else discard
    if item.artifact:
        return [finding_remedy(item.artifact, item.artifact.findings[0])] if item.artifact.fixable else []
    if item.kind is InboxKind.RUN or (item.kind is InboxKind.CHECKPOINT and item.phase is None):
        return [Remedy("review it", ReviewRuns(item.task), "v")]
    if item.kind is InboxKind.JOB:
        return [remedy for job in project.jobs if job.path == item.path for remedy in job_remedies(job)]
    phase = phase_of(project, item)
    if phase is None:
        return []
    if item.kind is InboxKind.UAT:
        return [_open_uat("test it", phase, item.path)]
    # Other commands find a phase by its id, which would give them the live phase and not this one.
    if phase.archived or project.find_phase(phase.id) is not phase:
        return [_open_uat("open its UAT", phase, session.path) for session in phase.uat if session.path == item.path]
    task = phase.find_task(item.task)
    if task and item.kind is InboxKind.CHECKPOINT and not task.is_open:
        return [_verify("verify its phase", phase)] if phase.is_built else []
    if task:
        return _for_task(project, item.kind, task)
    by_kind = {InboxKind.GAPS: _for_gaps, InboxKind.VERIFICATION: _for_verification, InboxKind.CONFLICT: _for_conflict}
    return by_kind[item.kind](project, phase) if item.kind in by_kind else []


def finding_remedy(artifact: Artifact, finding: Finding) -> Remedy:
    """The quick task names its source, where the implementer finds the details."""
    return Remedy("make it a quick task", QuickTask(f"{finding.text} (see {artifact.path}:{finding.line})"), "a")


def job_remedies(job: Job) -> list[Remedy]:
    details = Remedy("see the job", ListJobs(), "i")
    if job.fault or job.plan_id is None or job.is_under_way:
        return [details]
    plan = job.plan_id
    leave = [Remedy("abort the job", AbortJob(plan), "a"), Remedy("skip the plan", SkipJob(plan), "s"), details]
    if job.status is JobStatus.FINISHED:
        return [Remedy(f"verify job {plan}", VerifyJob(plan), "v"), *leave]
    resubmit = [Remedy("submit it again", ResubmitJob(plan), "b")] if job.submit_command.strip() else []
    return [Remedy(f"resume job {plan}", ResumeJob(plan), "r"), *leave, *resubmit]


def phase_of(project: Project, item: InboxItem) -> Phase | None:
    """An id may recur in another milestone, so the item's file decides where it lies in a phase's folder."""
    holders = (phase for phase in project.phases if phase.id == item.phase and item.path.startswith(f"{phase.path}/"))
    return next(holders, None) or project.find_phase(item.phase)


def _open_uat(label: str, phase: Phase, path: str) -> Remedy:
    return Remedy(label, OpenUat(phase.id, path), "u")


def _run(label: str, task: Task) -> Remedy:
    return Remedy(label, RunTask(task.id), "r")


def _verify(label: str, phase: Phase) -> Remedy:
    return Remedy(label, VerifyPhase(phase.id), "v")


def _first_task(phase: Phase) -> list[Remedy]:
    return [_run(f"run {task.id}", task) for task in ready_tasks([phase])[:1]]


def _for_task(project: Project, kind: InboxKind, task: Task) -> list[Remedy]:
    if kind is InboxKind.CHECKPOINT and task.run:
        answer = (
            _run("answer it", task) if task.run.implementer == OWNER else Remedy("answer it", ReviewRuns(task.id), "v")
        )
        return [answer, Remedy("abandon the run", AbandonRun(task.id), "a")]
    if kind is InboxKind.CHECKPOINT:
        return (
            [_run("go on with it", task), Remedy("record it as done", RecordDone(task.id), "d")]
            if task.is_ready or task.retryable
            else []
        )
    if kind is InboxKind.SETUP:
        return []
    if kind is InboxKind.CONFLICT:
        namesakes = [(phase, other) for phase in project.live_phases if (other := phase.find_task(task.id))]
        # The commands take an id, and must not close the plan of another phase.
        if (meant := task_meant(project, namesakes)) and meant[1].key != task.key:
            return []
        return [Remedy("record it as done", RecordDone(task.id), "d"), _run("run it", task)]
    if task.retryable:
        return [_run("try again", task)]
    return [Remedy("unblock it", SetTask(task.id, status="pending"), "o")] if project.has(Feature.TASK_STATUS) else []


def _for_gaps(project: Project, phase: Phase) -> list[Remedy]:
    found = [Remedy("plan the fixes", PlanPhase(phase.id, gaps=True), "p")]
    is_in_report = phase.verification.written is Verdict.GAPS_FOUND
    if with_issues := [session for session in phase.uat if any(test.is_unresolved_issue for test in session.tests)]:
        is_all_fixed = phase.uat_fixes_landed and not is_in_report
        found.insert(0 if is_all_fixed else 1, _open_uat("test it again", phase, with_issues[0].path))
    if is_in_report:
        found.insert(0 if phase.verification.fixes_landed else len(found), _verify("verify again", phase))
    return [*_first_task(phase), *found]


def _for_verification(project: Project, phase: Phase) -> list[Remedy]:
    if phase.verification.verdict is not Verdict.HUMAN_NEEDED:
        return [_verify("verify it", phase)]
    again = _verify("verify again", phase)
    if not phase.uat:
        return [Remedy("start its UAT", StartUat(phase.id), "u"), again]
    unfinished = [session for session in phase.uat if not session.has_passed]
    if unfinished:
        return [_open_uat("test it", phase, unfinished[0].path), again]
    # The UAT screen opens at its wrap-up, which says whether the phase can be accepted, and what to do if not.
    return [_open_uat("wrap up", phase, phase.uat[0].path), Remedy("accept it", AcceptPhase(phase.id), "a"), again]


def _for_conflict(project: Project, phase: Phase) -> list[Remedy]:
    if phase.state is PhaseState.EXECUTED and project.has(Feature.VERIFICATION):
        return [_verify("verify it", phase), Remedy("mark it done", Settle(phase.id, "done"), "d")]
    if phase.state in (PhaseState.COMPLETE, PhaseState.EXECUTED):
        return [Remedy("complete the phase", CompletePhase(phase.id), "c")]
    work = _first_task(phase) if phase.tasks or phase.claimed else [Remedy("plan it", PlanPhase(phase.id), "p")]
    if not project.has(Feature.CLAIMS):
        return work
    if phase.state is PhaseState.CONFLICT:
        reopen = Remedy("reopen it", Settle(phase.id, "reopen"), "o")
        accept = Remedy("accept it as done", Settle(phase.id, "accept"), "a")
        return [reopen, accept, *(_for_gaps(project, phase) if phase.has_gaps else work)]
    done, skip = Settle(phase.id, "done"), Settle(phase.id, "skip")
    return [*work, Remedy("mark it done", done, "d"), Remedy("skip it", skip, "s")]
