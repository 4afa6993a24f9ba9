"""`complete-phase`: closing a phase on evidence, or on the user's word."""

from collections.abc import Sequence

from gsd_tui.model.errors import SpecGap, UsageError, Waiting
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.text import counted
from gsd_tui.services.checks import Checked
from gsd_tui.services.consent import Consent, write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Marker, Prompt
from gsd_tui.services.phases.choice import named_or_current
from gsd_tui.services.phases.review import report, require_no_failure, run_checks
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_ATTEST = 'check the phase by hand and say what you saw with --attest "TEXT"'


def complete_phase(
    workspace: Workspace, dialog: Dialog, *, phase: str | None, attest: str | None, yes: bool, confirm: Sequence[str]
) -> None:
    if attest is not None and not attest.strip():
        raise UsageError("--attest needs some text")
    project = workspace.project()
    closing = named_or_current(project, phase)
    attestation = attest or ""

    def build(change: Change) -> None:
        now = workspace.project()
        current = next((other for other in now.phases if other.key == closing.key), None) or now.phase(closing.id)
        _require_closed_tasks(current)
        workspace.layout.phases.check_closable(current)
        workspace.layout.phases.complete_phase(change, now, current, attestation)

    # Every gate is tried before the checks, which take a while, and again under the lock.
    build(Change(workspace.files))
    checks = None if attestation else run_checks(workspace, dialog, closing, Consent(yes, confirm))
    dialog.emit(report(workspace, closing, checks))
    if checks is not None:
        require_no_failure(checks, f"Phase {closing.id} stays open. Fix what failed, or {_ATTEST}.")
        attestation = _attestation(dialog, project, closing, checks)
    write_as_told(workspace, dialog, f"complete phase {closing.id}", build)
    if waiting := sum(test.is_open for test in closing.uat_tests):
        dialog.emit(Hint(f"Phase {closing.id} still has {counted(waiting, 'open UAT test')}. See `gsd-tui uat list`."))
    dialog.emit(Marker(f"COMPLETE_PHASE_DONE ({closing.id})"))


def _require_closed_tasks(phase: Phase) -> None:
    if phase.open_tasks and not phase.archived:
        names = ", ".join(task.id for task in phase.open_tasks)
        raise SpecGap(f"phase {phase.id} has open tasks: {names}", "Finish them with `gsd-tui do-next-task`.")


def _attestation(dialog: Dialog, project: Project, phase: Phase, checks: Sequence[Checked]) -> str:
    """Empty where the evidence is enough. A layout that verifies has already required its report."""
    doubts = [f"`{checked.command.text}` is no evidence: {checked.doubt}" for checked in checks if checked.doubt]
    if project.verifies or (phase.tasks and checks and not doubts):
        return ""
    lack = "has no tasks" if not phase.tasks else "has no review check"
    why = "\n".join(doubts) or f"Phase {phase.id} {lack}."
    criteria = "".join(f"\n- {criterion}" for criterion in phase.criteria)
    if answer := dialog.ask(
        Prompt(f"Check phase {phase.id} by hand", f"{why}{criteria}\n\nTo close it, say what you saw.")
    ):
        return answer
    if doubts:
        raise Waiting(f"the review of phase {phase.id} is yours to judge", f"{why}\nTo close it, {_ATTEST}.")
    raise SpecGap(f"phase {phase.id} {lack}", f"Nothing shows that it is done. To close it, {_ATTEST}.")
