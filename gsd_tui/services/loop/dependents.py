"""Letting a parked batch go on when a task that it waited for is finished in the foreground."""

from collections.abc import Iterator
from contextlib import contextmanager

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.unattended import StopRuns, WaitForRuns
from gsd_tui.model.batch import BatchState
from gsd_tui.model.errors import Cancelled, GsdError
from gsd_tui.services.batch_index import read_batches
from gsd_tui.services.dialog import Dialog, Hint
from gsd_tui.services.workspace import Workspace


@contextmanager
def freeing_dependents(workspace: Workspace, dialog: Dialog) -> Iterator[None]:
    """Put it around a command that may close tasks. One that ends in an error may have closed some."""
    may_wait = any(batch.state in (BatchState.PARKED, BatchState.RUNNING) for batch in read_batches(workspace.root))
    were_open = _open_tasks(workspace) if may_wait and workspace.exists else set()
    try:
        yield
    except GsdError as error:
        if not isinstance(error, Cancelled):
            _free(workspace, dialog, were_open)
        raise
    _free(workspace, dialog, were_open)


def _open_tasks(workspace: Workspace) -> set[str]:
    return {task.id for phase in workspace.project().live_phases for task in phase.open_tasks}


def _free(workspace: Workspace, dialog: Dialog, were_open: set[str]) -> None:
    if were_open and (closed := were_open - _open_tasks(workspace)):
        from gsd_tui.services.batches.starting import resume_parked

        for batch in resume_parked(workspace, closed):
            remedies = [Remedy("follow it", WaitForRuns()), Remedy("stop it", StopRuns())]
            dialog.emit(Hint(f"{batch.title} waited for {', '.join(sorted(closed))}, and now goes on.", remedies))
