"""The small commands around a run: print its brief, abandon it, or record a task that was done elsewhere."""

import time
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.status import ShowStatus
from gsd_tui.model.errors import Cancelled, GsdError, SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.run import OWNER, RunState, RunSummary
from gsd_tui.model.task import Task
from gsd_tui.runners.isolation.copying import remove_tree
from gsd_tui.services.dialog import Confirmation, Dialog, Line, Report
from gsd_tui.services.gates import require_no_job
from gsd_tui.services.loop.dependents import freeing_dependents
from gsd_tui.services.loop.preview import task_preview
from gsd_tui.services.loop.selecting import locate
from gsd_tui.services.record.completing import record_on_word
from gsd_tui.services.run_index import RUN_FILE, read_run_index, run_folder, runs_folder
from gsd_tui.services.runs.finding import find_run
from gsd_tui.services.runs.folder import aside_folder, clear_folder, owning
from gsd_tui.services.runs.receipts import stored_record, viewed_run, work_of
from gsd_tui.services.workspace import Workspace

DEAD_RUN_DAYS = 30


def show_brief(workspace: Workspace, dialog: Dialog, task: str | None) -> None:
    phase, found = _located(workspace, task)
    require_no_job(workspace.project(), found)
    preview = task_preview(workspace, phase, found)
    if preview.error:
        raise preview.error
    dialog.emit(Report(f"Brief of {found.id}", [Line(line) for line in preview.brief.splitlines()]))


def abandon_run(workspace: Workspace, dialog: Dialog, task: str) -> None:
    """It serves for a run whose record is damaged too."""
    if found := locate(workspace.project(), task):
        key, task = found[1].key, found[1].id
    else:
        key = find_run(workspace, task).key
    summary = read_run_index(workspace.root).runs.get(key)
    is_over = summary is not None and summary.is_over
    if is_over or not (run_folder(workspace.root, key) / RUN_FILE).exists():
        raise SpecGap(f"no run of {task} is under way")
    body = "Its baseline and its answers are forgotten, and an agent's work does not land. Your files stay as they are."
    if not dialog.confirm(Confirmation(f"Abandon {task}", "Abandon", body)):
        raise Cancelled("the run goes on")
    _forget(workspace, dialog, key, task)
    dialog.emit(Line(f"Abandoned the run of {task}."))


def _forget(workspace: Workspace, dialog: Dialog, key: str, task: str) -> None:
    folder, summary = run_folder(workspace.root, key), read_run_index(workspace.root).runs.get(key)
    run = None
    with suppress(GsdError):
        run = viewed_run(workspace, stored_record(workspace, summary)) if summary else None
    with owning(folder, task):
        if run and run.trees.copy and (work := work_of(run)):
            dialog.emit(Line(f"The implementer's work is {run.trees.set_aside(work, task)}"))
        clear_folder(folder)


def after_undo(workspace: Workspace, label: str) -> None:
    """A run goes with its mark in the task's file, unless it holds an agent's work, and with its completion."""
    verb, _, task = label.partition(" ")
    for run in read_run_index(workspace.root).runs.values() if verb in ("start", "complete") else ():
        is_undone = run.state is RunState.LANDED if verb == "complete" else run.implementer == OWNER or not run.attempts
        if run.task == task and is_undone and not _is_closed(workspace, run.key):
            _clear_unless_owned(run_folder(workspace.root, run.key), task)


def _is_closed(workspace: Workspace, key: str) -> bool:
    tasks = (task for phase in workspace.project().phases for task in phase.tasks if task.key == key)
    return any(not task.is_open for task in tasks)


def _clear_unless_owned(folder: Path, task: str) -> None:
    with suppress(GsdError), owning(folder, task):
        clear_folder(folder)


def forget_dead_runs(workspace: Workspace) -> None:
    """A run whose task is closed or gone may belong to another branch, so it is kept for a while. A receipt stays."""
    root = workspace.root
    old = set(filter(_is_old, runs_folder(root).glob("[!.]*/")))
    if old:
        index = read_run_index(root)
        tasks = {task.key: task for phase in workspace.project(runs=index).phases for task in phase.tasks}
        wanted = [run for run in index.runs.values() if _is_wanted(workspace, run, tasks.get(run.key))]
        old -= {run_folder(root, run.key) for run in wanted} | {Path(problem.path).parent for problem in index.problems}
    for folder in old:
        _clear_unless_owned(folder, folder.name)
    for folder in (*old, *filter(_is_old, aside_folder(root, "").parent.glob("*"))):
        with suppress(OSError):
            if not (folder in old and (folder / RUN_FILE).exists()):
                remove_tree(folder)


def _is_old(folder: Path) -> bool:
    with suppress(OSError):
        return folder.stat().st_mtime < time.time() - DEAD_RUN_DAYS * 86400
    return False


def _is_wanted(workspace: Workspace, run: RunSummary, task: Task | None) -> bool:
    if task:
        return task.is_open != (run.state is RunState.LANDED) and not run.discarded
    # Its task is in another workstream, or is a quick one, which has no file until it is done.
    return workspace.files.exists(run.key.rpartition("#")[0]) or (run.phase is None and run.needs_owner)


def record_done(workspace: Workspace, dialog: Dialog, task: str, attest: str | None) -> None:
    phase, found = _located(workspace, task)
    folder = run_folder(workspace.root, found.key)
    with freeing_dependents(workspace, dialog):
        if not (folder / RUN_FILE).exists():
            record_on_word(workspace, dialog, phase, found, attest)
            return
        with owning(folder, found.id):
            record_on_word(workspace, dialog, phase, found, attest)
        _forget(workspace, dialog, found.key, found.id)


def _located(workspace: Workspace, wanted: str | None) -> tuple[Phase, Task]:
    workspace.layout.phases.require_roadmap(workspace.files)
    if found := locate(workspace.project(), wanted):
        return found
    message = f"task {wanted} not found" if wanted else "no task is ready"
    raise SpecGap(message, "", Remedy("see the open tasks", ShowStatus()))
