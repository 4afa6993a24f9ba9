"""Reasons to stop before work on a phase or a task begins."""

from collections.abc import Sequence

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.actions.reviews import ListJobs
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.model.work import AntiPattern, TaskSpec
from gsd_tui.services.dialog import NO, Dialog, Option, Question
from gsd_tui.services.workspace import Workspace


def require_acknowledged(workspace: Workspace, dialog: Dialog, phase: Phase, acknowledged: bool) -> None:
    if not acknowledged:
        put_anti_patterns(dialog, workspace.layout.tasks.anti_patterns(workspace.files, phase))


def put_anti_patterns(dialog: Dialog, patterns: Sequence[AntiPattern]) -> None:
    if not patterns:
        return
    body = "\n\n".join(f"{found.name}: {found.description}\nPrevention: {found.prevention}" for found in patterns)
    question = Question(f"Blocking anti-patterns in {patterns[0].path}", body, (Option("y", "I have read them"), NO))
    if dialog.choose(question) != "y":
        message = f"blocking anti-pattern in {patterns[0].path}: {', '.join(found.name for found in patterns)}"
        raise SpecGap(message, body, Remedy("say that you have read this", Retry(acknowledge=True), "a"))


def require_acceptance(task: Task, spec: TaskSpec) -> None:
    if not spec.acceptance:
        raise SpecGap(f"acceptance missing for {task.id}", f"Say in {task.path} what must hold when it is done.")


def require_readable_jobs(project: Project) -> None:
    for job in project.jobs:
        if job.plan_id is None:
            hint = "It might name any plan, so none is dispatched until the file is repaired or removed."
            raise SpecGap(f"bad job manifest {job.path}: {job.fault}", hint)


def require_still_open(workspace: Workspace, task: Task) -> None:
    """Since the task was selected, someone else may have closed it or submitted a job for it."""
    project = workspace.project()
    if any(other.key == task.key and not other.is_open for phase in project.phases for other in phase.tasks):
        raise SpecGap(f"task {task.id} already completed", "It was closed meanwhile. Nothing was recorded.")
    require_no_job(project, task)


def require_no_job(project: Project, task: Task) -> None:
    """Dispatching a plan that has a manifest, in any status, would do the job's work twice."""
    require_readable_jobs(project)
    for job in project.jobs:
        if job.plan_id == task.id:
            message = f"task {task.id} is held by the job manifest {job.path}"
            raise SpecGap(message, "", Remedy("see the jobs", ListJobs()))
