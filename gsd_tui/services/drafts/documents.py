"""`draft KIND`: one of GSD's other documents, from a skeleton or by an agent."""

from functools import partial
from typing import Any

from gsd_tui.layouts.draft_format import Subject
from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.drafts.documents import DocumentDraft
from gsd_tui.layouts.gsd.drafts.kinds import DocumentKind, Place, kinds_named
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.drafts.flow import Flow
from gsd_tui.services.drafts.planning import require_live
from gsd_tui.services.drafts.request import Request
from gsd_tui.services.workspace import Workspace


def draft_document(
    workspace: Workspace, dialog: Dialog, kind: str, phase: str | None, force: bool, **options: Any
) -> None:
    flow = Flow(workspace, dialog, Request(**options))
    config = read_config(workspace.files, workspace.layout.root)
    for wanted in kinds_named(kind):
        if wanted.switch and not wanted.switch.is_on(config) and not force:
            raise SpecGap(f"{wanted.switch.key} is off in config.json", "Turn it on, or add --force.")
        if not flow.run(partial(_subject, workspace, wanted, None if wanted.place is Place.TOP else phase)):
            break


def _subject(workspace: Workspace, kind: DocumentKind, spelling: str | None) -> Subject:
    project = workspace.project()
    if kind.place is Place.PHASE:
        spelling = spelling or project.position.phase
        if spelling is None:
            raise UsageError(f"{kind.file} belongs to a phase", "Give its number after the kind.")
    phase = project.phase(spelling) if spelling else None
    if phase and (phase.path is None or kind.place is Place.PHASE):
        require_live(phase)
    return DocumentDraft(workspace.files, workspace.layout.root, project, kind, phase)
