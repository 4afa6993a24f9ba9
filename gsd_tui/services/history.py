"""Taking the last write back, and settling one that was cut short."""

from gsd_tui.model.errors import Cancelled
from gsd_tui.services.dialog import NO, Dialog, Line, Option, Question
from gsd_tui.services.loop.upkeep import take_back_start
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import transaction, undo


def undo_last(workspace: Workspace, dialog: Dialog) -> None:
    if dialog.previews_writes and (write := undo.last_write(workspace.files)):
        question = Question(f"Undo: {write.label}", "\n".join(write.paths), (Option("y", "Undo it"), NO))
        if dialog.choose(question) != "y":
            raise Cancelled("nothing was undone")
    write = undo.undo(workspace.files)
    if write.label.startswith("start "):
        take_back_start(workspace, write.label.removeprefix("start "))
    dialog.emit(Line(f"Undone: {write.label}", tone="good"))
    for path in write.paths:
        dialog.emit(Line(f"  {path}", path))


def recover(workspace: Workspace, dialog: Dialog) -> None:
    dialog.emit(Line(transaction.recover(workspace.files) or "No change was interrupted."))
