"""Verifying a phase whose tasks have all landed, with the answers of the sheet and nobody to ask."""

import threading
from collections.abc import Sequence

from gsd_tui.model.batch import Batch
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import GsdError
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.services.batches.folder import Approvals, BatchFolder
from gsd_tui.services.batches.progress import BatchProgress
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import Approval, Event, Marker, Relay
from gsd_tui.services.record.commits import commit_verification
from gsd_tui.services.runs.folder import test_lock
from gsd_tui.services.runs.receipts import stored_record
from gsd_tui.services.verify.flow import verify_phase
from gsd_tui.services.workspace import Workspace


class _SheetDialog(Relay):
    """It approves the commands that the sheet did, and answers nothing else."""

    def __init__(self, approvals: Approvals, cancel: threading.Event) -> None:
        super().__init__(None, cancel)
        self.attended = True
        self.marker = ""
        self._approvals = approvals

    def emit(self, event: Event) -> None:
        if isinstance(event, Marker) and event.text.startswith("VERIFICATION "):
            self.marker = event.text

    def approve(self, approval: Approval) -> Sequence[ProjectCommand | None]:
        approved, yes = self._approvals.approved, self._approvals.yes
        return [
            approved.get(offer.command.digest, offer.command if yes and not offer.optional else None)
            for offer in approval.offers
        ]


def _is_verified_already(workspace: Workspace, batch: Batch, phase: str) -> bool:
    """By the owner or by another batch, since the last of this batch's tasks landed."""
    report = workspace.project().phase(phase).verification
    written_at = workspace.files.modified_at(report.path) if report.path else None
    if written_at is None or report.stale or report.fixes_landed:
        return False
    return all(run.updated_at < written_at for run in BatchProgress(workspace, batch).own_runs)


def verified(workspace: Workspace, batch: Batch, cancel: threading.Event) -> Batch:
    """The batch with its verification's marker, and a sentence about it as its `remark`."""
    assert batch.phase
    if _is_verified_already(workspace, batch, batch.phase):
        return batch
    dialog = _SheetDialog(BatchFolder(workspace.root, batch.id).approvals(), cancel)
    try:
        with test_lock(workspace.root):
            verify_phase(workspace, dialog, batch.phase, yes=False, confirm=(), attest=None)
    except GsdError as error:
        # Once the report is written, an error only says what the verdict was.
        if not dialog.marker:
            return batch._replace(remark=f"It was not verified: {error.message}.")
    phase = workspace.project().phase(batch.phase)
    sentences = {Verdict.PASSED: "It passed verification.", Verdict.GAPS_FOUND: "Verification found gaps."}
    remark = sentences.get(phase.verification.written, "It is ready for UAT.")
    try:
        _commit_report(workspace, BatchProgress(workspace, batch), phase, cancel)
    except GsdError as error:
        remark += f" Its report is not committed: {error.message}."
    return batch._replace(verification=dialog.marker, remark=remark)


def _commit_report(workspace: Workspace, progress: BatchProgress, phase: Phase, cancel: threading.Event) -> None:
    """If the batch's last task was committed, and with the hooks that were approved for it."""
    last = max(progress.own_runs, key=lambda run: run.updated_at, default=None)
    if last and (policy := stored_record(workspace, last).policy).commit and not progress.wrong_branch:
        commit_verification(workspace, Relay(None, cancel), phase, Consent(policy.yes, policy.approved_digests))
