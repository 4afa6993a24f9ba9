"""Taking the last write back, and settling one that was cut short."""

from gsd_tui.model.errors import Cancelled
from gsd_tui.services.dialog import Confirmation, Dialog, Line
from gsd_tui.services.loop.upkeep import after_undo
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import transaction, undo


def undo_last(workspace: Workspace, dialog: Dialog) -> None:
    last = undo.last_write(workspace.files)
    if last and not dialog.confirm(Confirmation(f"Undo: {last.label}", "Undo it", "\n".join(last.paths))):
        raise Cancelled("nothing was undone")
    write = undo.undo(workspace.files, expected=last)
    after_undo(workspace, write.label)
    dialog.emit(Line(f"Undone: {write.label}", tone="good"))
    for path in write.paths:
        dialog.emit(Line(f"  {path}", path))


def recover(workspace: Workspace, dialog: Dialog) -> None:
    dialog.emit(Line(transaction.recover(workspace.files) or "No change was interrupted."))
