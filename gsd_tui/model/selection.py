"""Which task to take, and which never to take unasked."""

from collections.abc import Iterable

from gsd_tui.model.ids import known_id, order
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Priority, Task, TaskState


def typed_task_id(project: Project, typed: str) -> str:
    """An id that a person typed, as the project spells it."""
    return known_id(typed, (task.id for phase in project.live_phases for task in phase.tasks))


def ready_tasks(phases: Iterable[Phase]) -> list[Task]:
    """The tasks that may be chosen for the user, the first choice first."""
    tasks = [task for phase in phases for task in phase.tasks if task.is_ready and not phase.doubt_about(task)]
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


def first_task(project: Project) -> Task | None:
    """For when the next step is no task: one that was started, else the lowest that is ready."""
    ready = ready_tasks(phase for phase in project.current_phases if not phase.claimed)
    ready += ready_tasks(phase for phase in project.current_phases if phase.claimed)
    started = [task for phase in project.live_phases for task in phase.open_tasks if _is_started(task)]
    return next(iter(started or ready), None)


def _is_started(task: Task) -> bool:
    """By a run or by its status. Commits alone do not count."""
    return task.state is TaskState.IN_PROGRESS and (task.run is not None or not task.commits)


def open_jobs(project: Project) -> list[Job]:
    """The jobs that still hold something up: not those whose plan has its summary, or is nowhere in the live phases."""
    summarised = {task.id: task.halted or not task.is_open for phase in project.live_phases for task in phase.tasks}
    return [job for job in project.jobs if job.plan_id is None or summarised.get(job.plan_id) is False]
