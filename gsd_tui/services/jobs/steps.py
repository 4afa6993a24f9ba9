"""What the user may do about a job. No manifest is ever written, and none of its commands runs unseen."""

from collections.abc import Collection
from datetime import date

from gsd_tui.layouts.job_artifacts import artifact_path
from gsd_tui.model.actions.reviews import ResumeJob
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import Cancelled, CheckFailed, SpecGap, Waiting
from gsd_tui.model.jobs import Job, JobStatus, is_slash_command, only_reconciles
from gsd_tui.model.selection import open_jobs
from gsd_tui.model.text import one_line, revealed
from gsd_tui.model.work import CheckResult, Evidence
from gsd_tui.services.checks import Checked, run_check
from gsd_tui.services.consent import Consent, approved_commands, write_as_told
from gsd_tui.services.dialog import NO, Approval, Dialog, Hint, Line, Marker, Offer, Option, Question, Report
from gsd_tui.services.jobs.held import Held, held_by_ended_job, held_by_job
from gsd_tui.services.jobs.listing import job_lines, missing_artifacts, way_on
from gsd_tui.services.record.completing import note_work_done_elsewhere
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_UNTRUSTED = "The manifest is untrusted: any agent or script can write it. This command runs with your rights."


def verify_job(workspace: Workspace, dialog: Dialog, *, plan: str, confirm: Collection[str], yes: bool) -> None:
    held = _finished(workspace, plan)
    job, plan = held.job, held.task.id
    missing = missing_artifacts(workspace, job)
    note = f"It runs only once these exist: {', '.join(missing)}" if missing else ""
    command = ProjectCommand(job.verification_command, job.path, "verification", note)
    _approve(dialog, f"Verify the job for {plan}, and close the plan if it passes?", command, confirm, yes)
    _require_artifacts(workspace, job)
    checked = _passing(workspace, dialog, command)
    if checked.doubt and dialog.attended:
        body = f"It exited with 0, but {checked.doubt}."
        if dialog.choose(Question("Does the output show a good job?", body, (Option("y", f"Close {plan}"), NO))) != "y":
            raise Cancelled(f"{plan} stays open")
    _close(workspace, held, checked)
    dialog.emit(Marker(f"COMPLETE {plan} date={date.today()}"))


def resume_job(workspace: Workspace, dialog: Dialog, *, plan: str, confirm: Collection[str], yes: bool) -> None:
    _, task, job = held_by_ended_job(workspace, plan)
    plan = task.id
    if not only_reconciles(job.resume_command):
        command = ProjectCommand(job.resume_command, job.path, "resume")
        _approve(dialog, f"Run the resume command of the job for {plan}?", command, confirm, yes)
        _passing(workspace, dialog, command, starts_a_job=True)
        _say_where_it_stands(workspace, dialog, plan)
    elif job.status is JobStatus.FINISHED:
        verify_job(workspace, dialog, plan=plan, confirm=confirm, yes=yes)
    else:
        _offer_choices(workspace, dialog, job, plan)


def resubmit_job(workspace: Workspace, dialog: Dialog, *, plan: str, confirm: Collection[str], yes: bool) -> None:
    _, task, job = held_by_ended_job(workspace, plan)
    plan = task.id
    note = "This starts the job again." + " It has already finished once." * (job.status is JobStatus.FINISHED)
    command = ProjectCommand(job.submit_command, job.path, "submit", note)
    _approve(dialog, f"Submit the job for {plan} again?", command, confirm, yes)
    _passing(workspace, dialog, command, starts_a_job=True)
    dialog.emit(Line(f"The job for {plan} was submitted again", job.path, tone="good"))
    dialog.emit(Hint(f"If the new job gets a manifest of its own, remove {job.path}: two for one plan are a conflict."))


def abort_job(workspace: Workspace, dialog: Dialog, *, plan: str) -> None:
    _, task, job = held_by_job(workspace, plan)
    plan = task.id
    dialog.emit(Line(f"Aborted: nothing was run or written, and {plan} stays waiting", job.path))
    still = f"The job itself is still {job.status}; only its scheduler can cancel it. " * job.is_under_way
    dialog.emit(Hint(f"{still}The plan can run again once {job.path} is removed."))


def skip_job(workspace: Workspace, dialog: Dialog, *, plan: str) -> None:
    phase, task, job = held_by_ended_job(workspace, plan)
    plan = task.id
    if task.halted:
        raise SpecGap(f"task {plan} is already halted", f"{task.summary_path} says so, and was left as it is.")
    details = f" ({'; '.join(job.terminal_details.splitlines())})" if job.terminal_details else ""
    reason = f"The user skipped its {_name(job)}, whose status was {job.status}{details}."
    tasks = workspace.layout.tasks
    write_as_told(workspace, dialog, f"skip the job for {plan}", lambda change: tasks.halt(change, phase, task, reason))
    dialog.emit(Line(f"{plan} is halted, and no plan that depends on it will run", task.path, tone="warn"))


def _name(job: Job) -> str:
    return one_line(f"async job {job.backend} {job.job_id} in {job.path}")


def _finished(workspace: Workspace, plan: str) -> Held:
    held = held_by_ended_job(workspace, plan)
    if held.job.status is not JobStatus.FINISHED:
        message = f"the job for {plan} did not finish: {held.job.status}"
        raise SpecGap(message, held.job.terminal_details, *way_on(held.job).remedies)
    return held


def _approve(dialog: Dialog, title: str, command: ProjectCommand, confirm: Collection[str], yes: bool) -> None:
    """The caller goes on to run this very `command`, whatever the manifest says by then."""
    if not command.text.strip():
        raise SpecGap(f"{command.source} has no {command.purpose} command", "Nothing was run.")
    if is_slash_command(command.text):
        hint = f"If you trust {command.source}, give this to your coding agent:\n{revealed(command.text)}"
        raise Waiting(f"the {command.purpose} command is a slash command, which no shell can run", hint)
    if yes:
        dialog.emit(Hint("A job manifest's command is never approved unseen."))
    approved_commands(
        dialog, Approval(title, [Offer(command)], editable=False, warning=_UNTRUSTED), Consent(digests=confirm)
    )


def _require_artifacts(workspace: Workspace, job: Job) -> None:
    missing = missing_artifacts(workspace, job)
    if outside := [artifact for artifact in missing if artifact_path(workspace.files, artifact) is None]:
        raise SpecGap(
            f"{job.path}: the expected artifact {outside[0]} leads outside the project", "The plan stays open."
        )
    if missing:
        raise CheckFailed(f"expected artifacts are missing: {', '.join(missing)}", f"{job.plan_id} stays open.")


def _passing(workspace: Workspace, dialog: Dialog, command: ProjectCommand, *, starts_a_job: bool = False) -> Checked:
    """What a command that may start a job leaves running in the background is that job."""
    checked = run_check(workspace, dialog, command, keep_children=starts_a_job)
    if checked.failed:
        raise CheckFailed(f"the {command.purpose} command failed: {checked.result}", "The plan stays open.")
    return checked


def _close(workspace: Workspace, held: Held, checked: Checked) -> None:
    phase, task, job = held
    evidence = Evidence(
        implementer=_name(job),
        created=tuple(artifact_path(workspace.files, artifact) or artifact for artifact in job.expected_artifacts),
        checks=(CheckResult(checked.command.text, checked.result),),
    )

    def build(change: Change) -> None:
        # The command may have run for long, and the job may have been submitted again meanwhile.
        now = _finished(workspace, task.id).job
        if (now.path, now.job_id, now.submitted_at) != (job.path, job.job_id, job.submitted_at):
            raise SpecGap(f"{now.path} now describes another job", f"{task.id} stays open. Verify it again.")
        _require_artifacts(workspace, job)
        workspace.layout.tasks.complete(change, phase, task, evidence)
        note_work_done_elsewhere(workspace, phase, task, change.edits)

    workspace.commit(f"complete {task.id}", build)


def _say_where_it_stands(workspace: Workspace, dialog: Dialog, plan: str) -> None:
    project = workspace.project()
    found = project.find_task(plan)
    dialog.emit(Line(f"The resume command ran; {plan} is {found[1].state if found else 'gone'}", tone="good"))
    for job in open_jobs(project):
        if job.plan_id == plan:
            dialog.emit(way_on(job))


def _offer_choices(workspace: Workspace, dialog: Dialog, job: Job, plan: str) -> None:
    """Our own reconcile of a job that failed: its manifest has been read again, and the user decides."""
    lines = list(job_lines(workspace, job))
    options = [Option("a", "Abort: leave the plan waiting"), Option("s", "Skip: halt the plan")]
    options += [Option("b", "Resubmit")] * bool(job.submit_command.strip())
    if not dialog.attended:
        dialog.emit(Report(f"Job {plan}", lines))
        choices = (remedy for remedy in way_on(job).remedies if remedy.action != ResumeJob(plan))
        raise Waiting(f"the job for {plan} ended: {job.status}", "", *choices)
    match dialog.choose(
        Question(f"The job for {plan} ended: {job.status}", "\n".join(line.text for line in lines), options)
    ):
        case "a":
            abort_job(workspace, dialog, plan=plan)
        case "s":
            skip_job(workspace, dialog, plan=plan)
        case "b":
            resubmit_job(workspace, dialog, plan=plan, confirm=(), yes=False)
        case _:
            raise Cancelled(f"{plan} stays waiting")
