"""The `jobs list` command, and how one job is described."""

from collections.abc import Iterator

from gsd_tui.layouts.job_artifacts import artifact_exists, artifact_path
from gsd_tui.model.actions.reviews import ListJobs
from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.project import Project
from gsd_tui.model.remedies import job_remedies
from gsd_tui.model.selection import open_jobs
from gsd_tui.model.text import revealed
from gsd_tui.services.dialog import Data, Dialog, Hint, Line, Report
from gsd_tui.services.workspace import Workspace


def list_jobs(workspace: Workspace, dialog: Dialog, *, as_json: bool) -> None:
    project = workspace.project()
    holding = open_jobs(project)
    jobs = sorted(project.jobs, key=lambda job: job not in holding)
    if as_json:
        dialog.emit(Data({"schema": 1, "jobs": [_job_json(workspace, job, job in holding) for job in jobs]}))
        return
    lines: list[Line] = []
    for job in jobs:
        lines += [Line("")] * bool(lines)
        lines += _open_job_lines(workspace, job) if job in holding else [_settled_job_line(project, job)]
    dialog.emit(Report("Jobs", lines or [Line("No job has a manifest.")]))


def missing_artifacts(workspace: Workspace, job: Job) -> list[str]:
    """One that leads outside the project is missing, without a look."""
    paths = {artifact: artifact_path(workspace.files, artifact) for artifact in job.expected_artifacts}
    return [artifact for artifact, path in paths.items() if not (path and artifact_exists(workspace.files, path))]


def job_lines(workspace: Workspace, job: Job) -> Iterator[Line]:
    tone = "title" if job.is_under_way or (job.status is JobStatus.FINISHED and not job.fault) else "bad"
    yield Line(
        f"{job.plan_id or 'unknown plan'}  {'unusable' if job.fault else job.status}  {job.path}", job.path, 1, tone
    )
    missing = missing_artifacts(workspace, job)
    fields = [
        ("fault", job.fault),
        ("job", " ".join(filter(None, (job.backend, job.job_id, job.submitted_at and f"since {job.submitted_at}")))),
        ("details", job.terminal_details),
        *(("artifact", artifact + " (missing)" * (artifact in missing)) for artifact in job.expected_artifacts),
        ("submit", revealed(job.submit_command)),
        ("verify", revealed(job.verification_command)),
        ("resume", revealed(job.resume_command)),
    ]
    for label, text in fields:
        for at, line in enumerate(text.split("\n") if text else ()):
            yield Line(f"  {'' if at else label:<9}{line}", job.path)


def way_on(job: Job) -> Hint:
    if job.fault:
        held = "No task runs" if job.plan_id is None else f"{job.plan_id} waits"
        return Hint(f"{held} until the manifest is repaired or removed.")
    if job.is_under_way:
        return Hint("The plan waits. Whatever submitted the job updates its manifest when it ends.")
    return Hint("The job has ended.", [remedy for remedy in job_remedies(job) if remedy.action != ListJobs()])


def _open_job_lines(workspace: Workspace, job: Job) -> list[Line]:
    text, remedies = way_on(job)
    return [*job_lines(workspace, job), Line(f"  {'next':<9}{text}", job.path, remedies=remedies)]


def _settled_job_line(project: Project, job: Job) -> Line:
    found = project.find_task(job.plan_id)
    state = (
        "it names no live plan" if found is None else f"its plan is {'halted' if found[1].halted else found[1].state}"
    )
    return Line(f"{job.plan_id}  {job.fault or job.status}  {job.path}: {state}", job.path)


def _job_json(workspace: Workspace, job: Job, is_open: bool) -> dict[str, object]:
    return {
        "plan_id": job.plan_id,
        "path": job.path,
        "status": job.status,
        "open": is_open,
        "fault": job.fault or None,
        "job_id": job.job_id,
        "backend": job.backend,
        "submitted_at": job.submitted_at,
        "expected_artifacts": job.expected_artifacts,
        "missing_artifacts": missing_artifacts(workspace, job),
        "submit_command": job.submit_command,
        "verification_command": job.verification_command,
        "resume_command": job.resume_command,
        "terminal_details": job.terminal_details or None,
    }
