"""A task as a run would find it, for the user to look at first. Nothing is written."""

from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskContext, TaskSpec
from gsd_tui.services.dialog import Offer
from gsd_tui.services.proof.plan_commands import plan_commands
from gsd_tui.services.record.brief import brief
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.runs.assignment import step_files
from gsd_tui.services.runs.cache import cache_for, freshness
from gsd_tui.services.runs.folder import load_record
from gsd_tui.services.workspace import Workspace


class TaskPreview(NamedTuple):
    """With an `error`, a run would stop, and only what was read before it is filled in."""

    spec: TaskSpec
    context: TaskContext
    commands: list[Offer]
    cache: str = "missing"
    brief: str = ""
    error: GsdError | None = None


def task_preview(workspace: Workspace, phase: Phase, task: Task) -> TaskPreview:
    layout = workspace.layout.tasks
    preview = TaskPreview(TaskSpec(()), TaskContext((), "", ()), [])
    try:
        spec = layout.spec(workspace.files, phase, task)
        preview = preview._replace(
            spec=spec, commands=[each.offer for each in plan_commands(workspace.root, task, spec)]
        )
        files = step_files(workspace, Step.PREPARER, phase)
        context = layout.context(files, task, spec, "none", save=False)
        record = load_record(run_folder(workspace.root, task.key))
        answers = record.answers.checkpoints if record and not record.is_over else []
        commands = [offer.command.text for offer in preview.commands if not offer.optional]
        return preview._replace(
            context=context,
            cache=freshness(files, cache_for(task, spec, context, "none"))[0],
            brief=brief(workspace, phase, task, spec, context, commands=commands, answers=answers),
        )
    except GsdError as error:
        return preview._replace(error=error)
