"""Which task to take, and which never to take unasked."""

from collections.abc import Iterable

from gsd_tui.model.ids import order
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.task import Priority, Task, TaskState


def doubt_about(phase: Phase, task: Task) -> str:
    """Why an open task may be finished work all the same, or nothing."""
    if not task.is_open or task.summary_path or task.state in (TaskState.IN_PROGRESS, TaskState.WAITING):
        return ""
    if task.ticked:
        return "the roadmap ticks it"
    # It was planned after the summary and the verification, to fix what is still wrong.
    if task.closes_gaps and phase.has_gaps:
        return ""
    if phase.summary_path:
        return "the phase has a summary"
    return "the phase passed verification" if phase.verification.written is Verdict.PASSED else ""


def ready_tasks(phases: Iterable[Phase]) -> list[Task]:
    """The tasks that may be chosen for the user, the first choice first."""
    tasks = [task for phase in phases for task in phase.tasks if task.is_ready and not doubt_about(phase, task)]
    ranks = list(Priority)
    return sorted(
        tasks,
        key=lambda task: (
            task.state is not TaskState.IN_PROGRESS,
            order(task.phase),
            ranks.index(task.priority),
            task.wave,
            order(task.id),
        ),
    )


def chosen_task(project: Project, next_task: str | None) -> Task | None:
    """What a run takes when the user names nothing: the task under way, else the next step's, else the lowest."""
    ready = ready_tasks(phase for phase in project.current_phases if not phase.claimed)
    ready += ready_tasks(phase for phase in project.current_phases if phase.claimed)
    started = [task for phase in project.live_phases for task in phase.tasks if task.state is TaskState.IN_PROGRESS]
    return min(started or ready, key=lambda task: task.id != next_task, default=None)


def open_jobs(project: Project) -> list[Job]:
    """The jobs that still hold something up: not those whose plan has its summary, or is nowhere in the live phases."""
    summarised = {task.id: task.halted or not task.is_open for phase in project.live_phases for task in phase.tasks}
    return [job for job in project.jobs if job.plan_id is None or summarised.get(job.plan_id) is False]
