"""What every step of the lifecycle ends with."""

from gsd_tui.services.dialog import Dialog, Hint
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace


def show_next(workspace: Workspace, dialog: Dialog) -> None:
    status = read_status(workspace)
    following = status.next
    dialog.emit(Hint(f"Next: {following.step.reason}", [following.remedy]) if following else Hint(status.idle_reason))
