"""Taking the last write back, and settling one that was cut short."""

from gsd_tui.model.errors import Cancelled
from gsd_tui.services.dialog import Confirmation, Dialog, Line
from gsd_tui.services.loop.upkeep import after_undo
from gsd_tui.services.record.commits import is_sequel
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import transaction, undo


def undo_last(workspace: Workspace, dialog: Dialog) -> None:
    """What a commit wrote after a task's completion is taken back with it, each write on its own yes."""
    last = undo.last_write(workspace.files)
    if last and not _confirmed(dialog, last):
        raise Cancelled("nothing was undone")
    write = _undo(workspace, dialog, last)
    while (last := undo.last_write(workspace.files)) and is_sequel(write, last) and _confirmed(dialog, last):
        write = _undo(workspace, dialog, last)


def _confirmed(dialog: Dialog, write: undo.Write) -> bool:
    return dialog.confirm(Confirmation(f"Undo: {write.label}", "Undo it", "\n".join(write.paths)))


def _undo(workspace: Workspace, dialog: Dialog, expected: undo.Write | None) -> undo.Write:
    write = undo.undo(workspace.files, expected=expected)
    after_undo(workspace, write.label)
    dialog.emit(Line(f"Undone: {write.label}", tone="good"))
    for path in write.paths:
        dialog.emit(Line(f"  {path}", path))
    return write


def recover(workspace: Workspace, dialog: Dialog) -> None:
    dialog.emit(Line(transaction.recover(workspace.files) or "No change was interrupted."))
