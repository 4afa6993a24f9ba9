"""`refresh-roadmap`: bringing the roadmap into line with the files."""

from gsd_tui.services.consent import write_as_told, write_previewed
from gsd_tui.services.dialog import Dialog, Hint, Marker
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_LABEL = "refresh the roadmap"


def refresh_roadmap(workspace: Workspace, dialog: Dialog, *, yes: bool) -> None:
    phases = workspace.layout.phases

    def build(change: Change) -> list[str]:
        notes = phases.refresh_roadmap(change, workspace.project())
        return notes if change.edits else ["The roadmap needed no change.", *notes]

    if phases.refresh_needs_review:
        notes = write_previewed(workspace, dialog, _LABEL, build, yes=yes or not dialog.previews_writes)
    else:
        notes = write_as_told(workspace, dialog, _LABEL, build)
    for note in notes:
        dialog.emit(Hint(note))
    dialog.emit(Marker("NORMALIZED roadmap.md"))
