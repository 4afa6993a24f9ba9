"""The small commands around a run: print its brief, abandon it, or record a task that was done elsewhere."""

from gsd_tui.model.errors import Cancelled, SpecGap, Waiting
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Evidence, Step
from gsd_tui.services.dialog import NO, Dialog, Line, Option, Prompt, Question, Report
from gsd_tui.services.gates import require_no_job
from gsd_tui.services.loop.cache import task_lock
from gsd_tui.services.loop.completing import record_completion
from gsd_tui.services.loop.preview import task_preview
from gsd_tui.services.loop.run import SCRATCH, forget_run, step_files
from gsd_tui.services.loop.selecting import locate
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.workspace import Workspace


def show_brief(workspace: Workspace, dialog: Dialog, *, task: str | None) -> None:
    phase, found = _located(workspace, task)
    require_no_job(workspace.project(), found)
    preview = task_preview(workspace, phase, found)
    if preview.error:
        raise preview.error
    dialog.emit(Report(f"Brief of {found.id}", [Line(line) for line in preview.brief.splitlines()]))


def abandon_run(workspace: Workspace, dialog: Dialog, *, task: str) -> None:
    phase, found = _located(workspace, task)
    folder = run_folder(workspace.root, found.key)
    if not folder.exists():
        raise SpecGap(f"no run of {found.id} is under way")
    body = (
        "Its baseline, its answers and any agent's unapplied work are discarded. The project's files stay as they are."
    )
    if (
        dialog.previews_writes
        and dialog.choose(Question(f"Abandon {found.id}", body, (Option("y", "Abandon"), NO))) != "y"
    ):
        raise Cancelled("the run goes on")
    with task_lock(step_files(workspace, Step.PREPARER, phase), found.id):
        forget_run(folder)
    dialog.emit(Line(f"Abandoned the run of {found.id}."))


def after_undo(workspace: Workspace, label: str) -> None:
    if label.startswith("start "):
        take_back_start(workspace, label.removeprefix("start "))


def take_back_start(workspace: Workspace, task: str) -> None:
    """A run goes with its mark in the task's file, unless it holds an agent's work."""
    if found := workspace.project().find_task(task):
        folder = run_folder(workspace.root, found[1].key)
        if not (folder / SCRATCH).exists():
            forget_run(folder)


def record_done(workspace: Workspace, dialog: Dialog, *, task: str, attest: str | None) -> None:
    phase, found = _located(workspace, task)
    if not found.is_open:
        raise SpecGap(f"task {found.id} already completed")
    require_no_job(workspace.project(), found)
    prompt = Prompt(
        f"Record {found.id} as done", "No test is run. Say how you know that it is done; the record will quote you."
    )
    if not (word := (attest or dialog.ask(prompt) or "").strip()):
        raise Waiting(f"{found.id} is recorded as done only on your word", 'Give it with --attest "TEXT".')
    record_completion(workspace, dialog, phase, found, Evidence("done outside gsd-tui", attestation=word), [])


def _located(workspace: Workspace, wanted: str | None) -> tuple[Phase, Task]:
    if found := locate(workspace.project(), wanted):
        return found
    raise SpecGap(
        f"task {wanted} not found" if wanted else "no task is ready", "`gsd-tui status` lists the open tasks."
    )
