"""What is worked out only when the user looks at one phase or task. Nothing here writes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gsd_tui.model.errors import GsdError, UnreadableFile
from gsd_tui.model.jobs import Job
from gsd_tui.model.next_step import phase_step
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.run_summary import RunSummary
from gsd_tui.model.task import Task
from gsd_tui.services.documents import listing
from gsd_tui.services.status import Next, next_for
from gsd_tui.services.workspace import Workspace

if TYPE_CHECKING:
    from gsd_tui.model.receipt import Receipt
    from gsd_tui.services.activity.finishing import TaskOutcome
    from gsd_tui.services.loop.preview import TaskPreview


class PhaseDetails(NamedTuple):
    """`phase` has its verification checked against later work."""

    phase: Phase
    documents: list[str]


def phase_details(workspace: Workspace, phase: Phase) -> PhaseDetails:
    if phase.path is None or not workspace.files.is_folder(phase.path):
        return PhaseDetails(phase, [phase.path] if phase.path else [])
    try:
        documents = [entry.path for entry in listing(workspace, phase.path) if not entry.is_folder]
    except UnreadableFile:
        # The reader has it among the problems.
        return PhaseDetails(phase, [])
    return PhaseDetails(workspace.layout.with_freshness(phase), documents)


def task_details(workspace: Workspace, phase: Phase, task: Task) -> "TaskPreview":
    from gsd_tui.services.loop.preview import task_preview

    return task_preview(workspace, phase, task)


def task_result(workspace: Workspace, task: Task) -> "TaskOutcome":
    from gsd_tui.services.activity.finishing import task_outcome

    return task_outcome(workspace, task)


def run_receipt(workspace: Workspace, run: RunSummary) -> "Receipt | None":
    """None for a run that has just been discarded, or cannot be read."""
    from gsd_tui.services.runs.receipts import receipt

    with suppress(GsdError):
        return receipt(workspace, run.task, files=False)
    return None


def times_done(workspace: Workspace, phases: Sequence[Phase]) -> list[float]:
    from gsd_tui.services.activity.finishing import finish_times

    return sorted(finish_times(workspace, phases).values())


def jobs_of(project: Project, phase: Phase, task: Task) -> list[Job]:
    return [job for job in project.jobs if job.plan_id == task.id and not phase.archived]


def is_addressable(project: Project, phase: Phase) -> bool:
    """Commands find a phase by its id, which another milestone may have used too."""
    return not phase.archived and project.find_phase(phase.id) is phase


def next_in_phase(workspace: Workspace, project: Project, phase: Phase) -> Next | None:
    """What the user would do next if this were the only phase."""
    if phase.claimed or not phase.counts or not is_addressable(project, phase):
        return None
    step = phase_step(project, phase)
    return next_for(workspace, project, step) if step else None
