"""A task as a run would find it, for the user to look at first. Nothing is written."""

from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskContext, TaskSpec
from gsd_tui.services.dialog import Offer
from gsd_tui.services.loop.brief import brief
from gsd_tui.services.loop.cache import cache_for, freshness
from gsd_tui.services.loop.offers import plan_offers
from gsd_tui.services.loop.run import load_record, step_files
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
        preview = preview._replace(spec=spec, commands=plan_offers(workspace.root, task, spec).offers)
        files = step_files(workspace, Step.PREPARER, phase)
        context = layout.context(files, task, spec, "none", save=False)
        record = load_record(workspace.root, task)
        return preview._replace(
            context=context,
            cache=freshness(files, cache_for(task, spec, context, "none"))[0],
            brief=brief(task, spec, context, record.answers if record else ()),
        )
    except GsdError as error:
        return preview._replace(error=error)
