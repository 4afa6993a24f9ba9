"""`refresh-roadmap`: bringing the roadmap into line with the files."""

from gsd_tui.model.actions.phases import RefreshRoadmap
from gsd_tui.model.diagnosis import Advice
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Diff, Hint, Marker
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_LABEL = "refresh the roadmap"


def refresh_roadmap(workspace: Workspace, dialog: Dialog, action: RefreshRoadmap) -> None:
    phases = workspace.layout.phases

    def build(change: Change) -> tuple[list[Advice], str]:
        return phases.refresh_roadmap(change, workspace.project()), change.diff()

    left, diff = workspace.commit(_LABEL, build) if action.yes else write_as_told(workspace, dialog, _LABEL, build)
    if not diff:
        dialog.emit(Hint("The roadmap needed no change."))
    elif phases.shows_refresh:
        dialog.emit(Diff(diff))
    for advice in left:
        dialog.emit(Hint(*advice))
    dialog.emit(Marker("NORMALIZED roadmap.md"))
