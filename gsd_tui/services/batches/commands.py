"""`run`, `runs wait`, `runs stop` and `runs say`."""

from collections.abc import Collection
from contextlib import nullcontext

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.loop import ListRuns
from gsd_tui.model.actions.unattended import RunPhase, SayToRun, StopRuns, WaitForRuns
from gsd_tui.model.batch import Batch
from gsd_tui.model.errors import Cancelled, SpecGap, UsageError
from gsd_tui.model.run import OWNER, RunState, Say
from gsd_tui.services.batch_index import read_batches
from gsd_tui.services.batches.asking import answered
from gsd_tui.services.batches.folder import STOPPED_BY_OWNER, BatchFolder, wait_until
from gsd_tui.services.batches.following import Follower
from gsd_tui.services.batches.progress import BatchProgress, is_going_on
from gsd_tui.services.batches.sheet import draw_up
from gsd_tui.services.batches.starting import new_batch_id, resume, resume_freed, start
from gsd_tui.services.dialog import Dialog, Hint
from gsd_tui.services.run_index import is_owned, read_run_index, run_folder
from gsd_tui.services.runs import engine
from gsd_tui.services.runs.finding import find_run
from gsd_tui.services.runs.replies import post
from gsd_tui.services.workspace import Workspace


def run_phase(workspace: Workspace, dialog: Dialog, action: RunPhase) -> None:
    """In the foreground, the batch ends with this command, unless all that is left waits for a permission."""
    sheet = draw_up(workspace, action)
    if sheet.tasks or not sheet.under_way:
        sheet = answered(dialog, sheet, action)
    wanted = {*sheet.under_way, *(task.id for task in sheet.tasks)}
    follower = Follower(workspace, dialog)
    folder = BatchFolder(workspace.root, batch_id := new_batch_id())
    with nullcontext() if action.detach else folder.tied_to_this_process():
        try:
            is_new = start(workspace, dialog, sheet, batch_id) is not None
            others = [batch.id for batch in _running(workspace) if any(task.id in wanted for task in batch.tasks)]
            if action.detach:
                remedies = [Remedy("follow it", WaitForRuns()), Remedy("stop it", StopRuns())]
                dialog.emit(Hint(f"{sheet.title} is under way{'' if is_new else ' already'}.", remedies))
                return
            if not is_new:
                dialog.emit(Hint(f"{sheet.title} is under way already, with the answers that it was given then."))
            follower.follow({batch_id, *others} if is_new else others or _latest(workspace))
        except (KeyboardInterrupt, Cancelled):
            _stop_batches([folder])
            raise Cancelled("the run was stopped", "Its work is kept, and it goes on when you run it again.") from None


def wait(workspace: Workspace, dialog: Dialog) -> None:
    """For the batches that are running. With none, it reports on the last one.

    A parked batch goes on first if it can, as when another tool has finished what it waited for.
    """
    for batch in resume_freed(workspace):
        dialog.emit(Hint(f"What {batch.title} waited for is done, so it goes on."))
    if ids := [batch.id for batch in _running(workspace)] or _latest(workspace):
        Follower(workspace, dialog).follow(ids)
    else:
        dialog.emit(Hint("No run is under way."))


def stop(workspace: Workspace, dialog: Dialog, action: StopRuns) -> None:
    root = workspace.root
    runs = [find_run(workspace, action.task)] if action.task else list(read_run_index(root).runs.values())
    stoppable = [run for run in runs if is_going_on(run)]
    running = [] if action.task else _running(workspace)
    _stop_batches([BatchFolder(root, batch.id) for batch in running])
    for run in stoppable:
        engine.stop(workspace, run.key, STOPPED_BY_OWNER)
    wait_until(lambda: not any(is_owned(run_folder(root, run.key)) for run in stoppable))
    if stoppable:
        dialog.emit(Hint(f"Stopped {', '.join(sorted(run.task for run in stoppable))}. The work so far is kept."))
    else:
        dialog.emit(
            Hint("Stopped." if running else f"{action.task or 'No run'} is{' not' * bool(action.task)} at work.")
        )


def stop_all(workspace: Workspace) -> None:
    """Returns when no batch's process is left, as before the project's folder is deleted."""
    _stop_batches([BatchFolder(workspace.root, batch.id) for batch in read_batches(workspace.root)])


def say(workspace: Workspace, dialog: Dialog, action: SayToRun) -> None:
    if not action.text.strip():
        raise UsageError("there is nothing to say")
    run = find_run(workspace, action.task)
    if run.is_over or run.implementer == OWNER:
        why = "has landed" if run.state is RunState.LANDED else "was discarded" if run.discarded else "is in your hands"
        raise SpecGap(f"{run.task} {why}, so no implementer is listening", "", Remedy("see the runs", ListRuns()))
    post(workspace.root, run.key, Say(action.text))
    resume(workspace)
    batches = (batch for batch in read_batches(workspace.root) if any(task.key == run.key for task in batch.tasks))
    if limit := next(filter(None, (BatchProgress(workspace, batch).limit_reached() for batch in batches)), ""):
        dialog.emit(Hint(f"The words wait until {run.task} is run again: {limit}."))
    else:
        dialog.emit(Hint(f"Sent to the implementer of {run.task}.", [Remedy("follow it", WaitForRuns())]))


def _running(workspace: Workspace) -> list[Batch]:
    return [batch for batch in read_batches(workspace.root) if batch.is_running]


def _latest(workspace: Workspace) -> list[str]:
    return [batch.id for batch in read_batches(workspace.root)[-1:]]


def _stop_batches(folders: Collection[BatchFolder]) -> None:
    running = [folder for folder in folders if folder.has_process]
    for folder in running:
        folder.ask_to_stop()
    for folder in running:
        folder.wait_for_end()
