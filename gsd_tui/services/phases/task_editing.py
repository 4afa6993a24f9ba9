"""`set-task` and `add-task`, on a layout whose tasks have a status that their owner sets."""

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.loop import AbandonRun
from gsd_tui.model.actions.phases import AddTask, SetTask
from gsd_tui.model.actions.status import ShowStatus
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.project import Project
from gsd_tui.model.selection import typed_task_id
from gsd_tui.model.task import Priority, Task, TaskState
from gsd_tui.services.dialog import Dialog, Hint, Line
from gsd_tui.services.phases.choice import named_or_current
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace


def set_task(workspace: Workspace, dialog: Dialog, action: SetTask) -> None:
    if not (action.status or action.priority):
        raise UsageError("there is nothing to set", "Give a status, a priority or both.")
    task, phases = _the_task(workspace.project(), action.task), workspace.layout.phases
    state = TaskState(action.status) if action.status else None
    priority = _priority(action.priority) if action.priority else None
    changes = ", ".join(filter(None, (action.status, action.priority and f"{action.priority} priority")))
    workspace.commit(f"set {task.id} to {changes}", lambda change: phases.set_task(change, task, state, priority))
    dialog.emit(Line(f"{task.id}: {changes}", task.path, task.line))
    if state is TaskState.PENDING and task.key in read_run_index(workspace.root).started:
        dialog.emit(Hint("Its run is still under way.", [Remedy("abandon the run", AbandonRun(task.id), "a")]))


def add_task(workspace: Workspace, dialog: Dialog, action: AddTask) -> None:
    phase, priority = named_or_current(workspace.project(), action.phase), _priority(action.priority or "none")
    if phase.archived:
        raise SpecGap(f"phase {phase.id} already completed", "Add the task to an open phase.")
    task = workspace.commit(
        f"add a task to phase {phase.id}",
        lambda change: workspace.layout.phases.add_task(change, phase, action.title, action.acceptance, priority),
    )
    dialog.emit(Line(f"Added {task.id} to {task.path}", task.path, task.line))


def _priority(word: str) -> Priority:
    return Priority.UNSET if word == "none" else Priority(word.title())


def _the_task(project: Project, wanted: str) -> Task:
    wanted = typed_task_id(project, wanted)
    found = [task for phase in project.live_phases for task in phase.tasks if task.id == wanted]
    if not found:
        listing = Remedy("list the tasks", ShowStatus(as_json=True))
        raise SpecGap(f"task {wanted} not found", "No open phase has it.", listing)
    if len(found) > 1:
        places = " and ".join(f"{task.path}:{task.line}" for task in found)
        raise SpecGap(f"duplicate task id {wanted}", f"It is in {places}. Give each task an id of its own.")
    return found[0]
