"""The owner's answers that may let a background run go on. Each ends by starting whatever it has made ready."""

from gsd_tui.model.actions.loop import AcceptRun, DropFiles
from gsd_tui.services.batches.starting import resuming
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.runs import review
from gsd_tui.services.workspace import Workspace


def accept(
    workspace: Workspace, dialog: Dialog, action: AcceptRun, *, seen: str | None = None, always: bool = False
) -> None:
    """`seen` is the id of the question that the owner has before them. `always` grants every request of its kind."""
    consent = Consent(action.yes, action.confirm)
    with resuming(workspace):
        review.accept(workspace, dialog, action.task, action.note or "", seen=seen, always=always, consent=consent)


def drop(workspace: Workspace, dialog: Dialog, action: DropFiles) -> None:
    with resuming(workspace):
        review.drop(workspace, dialog, action.task, action.paths, Consent(action.yes, action.confirm))
