"""`set-task` and `add-task`, on Dalton's layout."""

from gsd_tui.layouts.dalton import task_edits
from gsd_tui.layouts.dalton.access import as_utf8
from gsd_tui.layouts.dalton.names import phase_path
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.spellings import is_blank
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.ids import order
from gsd_tui.model.project import Project
from gsd_tui.model.task import Priority, Task, TaskState
from gsd_tui.services.dialog import Dialog, Hint, Line
from gsd_tui.services.phases.choice import named_or_current
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def set_task(workspace: Workspace, dialog: Dialog, *, task: str, status: str | None, priority: str | None) -> None:
    if not (status or priority):
        raise UsageError("give --status, --priority or both")
    found = _the_task(workspace.project(), task)

    def build(change: Change) -> None:
        text = change.read(found.path) or ""
        if priority:
            text = task_edits.with_priority(text, found.path, found.id, _priority(priority))
        if status:
            text = task_edits.with_status(text, found.path, found.id, TaskState(status))
        change.write(found.path, text)

    changes = ", ".join(filter(None, (status, priority and f"{priority} priority")))
    workspace.commit(f"set {found.id} to {changes}", build)
    dialog.emit(Line(f"{found.id}: {changes}", found.path, found.line))
    if status == TaskState.PENDING and found.key in read_run_index(workspace.root).started:
        dialog.emit(Hint(f"Its run is still under way. `gsd-tui abandon-run {found.id}` ends it."))


def add_task(
    workspace: Workspace, dialog: Dialog, *, title: str, phase: str | None, acceptance: str, priority: str | None
) -> None:
    if not title.strip() or is_blank(acceptance):
        raise UsageError("a task needs a title and --acceptance text", "Say what must hold when it is done.")
    target = named_or_current(workspace.project(), phase)
    if target.archived:
        raise SpecGap(f"phase {target.id} already completed", "Add the task to an open phase with --phase.")
    path = target.path or phase_path(target.id)

    def build(change: Change) -> tuple[str, int]:
        text = as_utf8(change.read(path), path) or task_edits.empty_phase(target.id, target.title)
        task_id = task_edits.next_task_id(text, target.id)
        text = task_edits.with_new_task(text, task_id, title, acceptance, _priority(priority or "none"))
        change.write(path, text)
        return task_id, PhaseFile(text).task(task_id, path).line + 1

    task_id, line = workspace.commit(f"add a task to phase {target.id}", build)
    dialog.emit(Line(f"Added {task_id} to {path}", path, line))


def _priority(word: str) -> Priority:
    return Priority.UNSET if word == "none" else Priority(word.title())


def _the_task(project: Project, wanted: str) -> Task:
    found = [task for phase in project.live_phases for task in phase.tasks if order(task.id) == order(wanted)]
    found = [task for task in found if task.id == wanted] or found
    if not found:
        raise SpecGap(f"task {wanted} not found", "`gsd-tui status --json` lists the tasks of the open phases.")
    if len(found) > 1:
        places = " and ".join(f"{task.path}:{task.line}" for task in found)
        raise SpecGap(f"duplicate task id {wanted}", f"It is in {places}. Give each task an id of its own.")
    return found[0]
