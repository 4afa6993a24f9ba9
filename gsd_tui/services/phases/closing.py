"""`complete-phase`: closing a phase on evidence, or on the user's word."""

from collections.abc import Sequence

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.model.actions.phases import CompletePhase
from gsd_tui.model.actions.reviews import OpenUat
from gsd_tui.model.errors import CheckFailed, SpecGap, UsageError, Waiting
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import counted
from gsd_tui.services.consent import Consent, write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Marker, Prompt
from gsd_tui.services.phases.choice import named_or_current
from gsd_tui.services.phases.review import report, run_checks
from gsd_tui.services.verify.stubs import unsettled_stubs
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_ATTEST = Remedy("check it by hand and say what you saw", Retry(attest=ASK), "a")


def complete_phase(workspace: Workspace, dialog: Dialog, action: CompletePhase) -> None:
    if action.attest is not None and not action.attest.strip():
        raise UsageError("the attestation is empty", "Say what you saw.")
    phases = workspace.layout.phases
    phases.require_roadmap(workspace.files)
    closing = named_or_current(workspace.project(), action.phase)
    attestation = action.attest or ""

    def build(change: Change) -> None:
        now = workspace.project()
        current = next((other for other in now.phases if other.key == closing.key), None) or now.phase(closing.id)
        _require_closed_tasks(current)
        phases.check_closable(current)
        phases.complete_phase(change, now, current, attestation)

    # Every gate is tried before the checks, which take a while, and again under the lock.
    build(Change(workspace.files))
    checks = None if attestation else run_checks(workspace, dialog, closing, Consent(action.yes, action.confirm))
    dialog.emit(report(workspace, closing, checks))
    if checks is not None:
        if failed := dict.fromkeys(checked.command.purpose for checked in checks if checked.failed):
            raise CheckFailed(
                f"{', '.join(failed)} failed", f"Phase {closing.id} stays open. Fix what failed.", _ATTEST
            )
        doubts, is_proven = unsettled_stubs(workspace, closing), phases.requires_proof
        if not is_proven:
            doubts += [f"`{check.command.text}` is no evidence: {check.doubt}" for check in checks if check.doubt]
        if doubts or not (is_proven or (closing.tasks and checks)):
            attestation = _attestation(dialog, closing, doubts)
    write_as_told(workspace, dialog, f"complete phase {closing.id}", build)
    if waiting := sum(test.is_open for test in closing.uat_tests):
        answer = Remedy("answer them", OpenUat(closing.id), "u")
        dialog.emit(Hint(f"Phase {closing.id} still has {counted(waiting, 'open UAT test')}.", [answer]))
    dialog.emit(Marker(f"COMPLETE_PHASE_DONE ({closing.id})"))


def _require_closed_tasks(phase: Phase) -> None:
    if phase.open_tasks and not phase.archived:
        names = ", ".join(task.id for task in phase.open_tasks)
        run = [Remedy(f"run {task.id}", RunTask(task.id), "r") for task in phase.open_tasks if task.is_ready]
        raise SpecGap(f"phase {phase.id} has open tasks: {names}", "Finish them first.", *run[:1])


def _attestation(dialog: Dialog, phase: Phase, doubts: Sequence[str]) -> str:
    """The user's word, where the evidence is in doubt or there is none."""
    lack = "has no tasks" if not phase.tasks else "has no review check"
    why = "\n".join(doubts) or f"Phase {phase.id} {lack}."
    criteria = "".join(f"\n- {criterion}" for criterion in phase.criteria)
    if answer := dialog.ask(
        Prompt(f"Check phase {phase.id} by hand", f"{why}{criteria}\n\nTo close it, say what you saw.")
    ):
        return answer
    if doubts:
        raise Waiting(f"the review of phase {phase.id} is yours to judge", why, _ATTEST)
    raise SpecGap(f"phase {phase.id} {lack}", "Nothing shows that it is done.", _ATTEST)
