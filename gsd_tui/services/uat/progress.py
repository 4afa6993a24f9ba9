"""How far a phase's UAT has come, and whether the phase could be accepted now."""

from typing import NamedTuple

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.reviews import AcceptPhase, StartUat
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.next_step import StepKind, phase_step
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.remedies import step_remedy
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Outcome
from gsd_tui.services.dialog import Hint
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


class UatProgress(NamedTuple):
    """`remedies` go on from here, unless that is more testing. `obstacle` is what keeps the phase open."""

    phase: Phase
    summary: str
    tone: str
    remedies: tuple[Remedy, ...] = ()
    obstacle: str = ""

    @property
    def hint(self) -> Hint:
        text = f"Phase {self.phase.id}: {self.summary} {self.obstacle}".strip()
        return Hint(text, self.remedies)


def uat_progress(workspace: Workspace, project: Project, phase: Phase) -> UatProgress:
    found = UatProgress(phase, *_summary(phase))
    if phase.archived:
        return found
    if not phase.uat:
        return found._replace(remedies=(Remedy(f"start the UAT of phase {phase.id}", StartUat(phase.id), "u"),))
    fresh = workspace.layout.with_freshness(phase)
    step = phase_step(project, fresh)
    if step and step.kind is not StepKind.UAT:
        obstacle = "It has changed since it was verified." * (fresh.verification.verdict is Verdict.STALE)
        return found._replace(remedies=(step_remedy(project, step),), obstacle=obstacle)
    if step is None or any(test.is_open or test.is_unresolved_issue for test in phase.uat_tests):
        return found
    try:
        workspace.layout.uat.check_acceptable(Change(workspace.files), phase)
    except SpecGap as gate:
        obstacle = f"It cannot be accepted yet: {gate.message}. {gate.hint}".strip()
        return found._replace(remedies=gate.remedies, obstacle=obstacle)
    return found._replace(remedies=(Remedy(f"accept phase {phase.id}", AcceptPhase(phase.id), "a"),))


def _summary(phase: Phase) -> tuple[str, str]:
    tests = phase.uat_tests
    if not tests:
        return "It has no UAT session.", "warn"
    issues = sum(test.is_unresolved_issue for test in tests)
    waiting = sum(test.is_open for test in tests)
    skipped = sum(test.outcome is Outcome.SKIPPED for test in tests)
    counts = ((issues, "issue", "unresolved"), (waiting, "test", "still open"), (skipped, "test", "skipped"))
    left = ", ".join(f"{counted(count, noun)} {state}" for count, noun, state in counts if count)
    return (f"{left}.", "bad" if issues else "warn") if left else ("Every test passed.", "good")
