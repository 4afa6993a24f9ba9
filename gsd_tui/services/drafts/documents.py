"""`draft KIND`: one of the layout's other documents, from a skeleton or by an agent."""

from functools import partial

from gsd_tui.layouts.draft_format import Subject
from gsd_tui.model.actions.drafts import DraftDocument
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.drafts.flow import Flow
from gsd_tui.services.workspace import Workspace


def draft_document(workspace: Workspace, dialog: Dialog, action: DraftDocument) -> None:
    flow, drafts = Flow(workspace, dialog, action), workspace.layout.drafts

    def subject(kind: str) -> Subject:
        return drafts.document(workspace.files, workspace.project(), kind, action.phase)

    for kind in drafts.document_kinds(workspace.files, action.kind, force=action.force):
        if not flow.run(partial(subject, kind), DraftDocument(kind, action.phase, apply=True, force=action.force)):
            break
