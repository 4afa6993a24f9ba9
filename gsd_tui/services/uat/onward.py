"""Where a phase's UAT stands, and what comes after it."""

from typing import NamedTuple

from gsd_tui.layouts.gsd.uat_session.acceptance import NoSecurityReview, UntestedChecks, accept
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Outcome
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


class Onward(NamedTuple):
    """`words` are the command that goes on from here, if there is one, and `offer` says what it does."""

    phase: Phase
    standing: str
    tone: str
    offer: str = ""
    words: tuple[str, ...] = ()
    obstacle: str = ""

    @property
    def label(self) -> str:
        return self.offer.partition(":")[0].lower()


def onward(workspace: Workspace, phase: Phase) -> Onward:
    tests = phase.uat_tests
    if not tests:
        found = Onward(phase, "It has no UAT session.", "warn", "Start one", ("uat", "start", phase.id))
    elif all(test.outcome is Outcome.PASS for test in tests):
        found = Onward(phase, "Every test passed.", "good")
        found = found if phase.shipped else _after_passing(workspace, found)
    else:
        found = _unfinished(phase)
    return found._replace(offer="", words=()) if phase.archived else found


def _unfinished(phase: Phase) -> Onward:
    tests = phase.uat_tests
    issues = sum(test.is_unresolved_issue for test in tests)
    waiting = sum(test.is_open for test in tests)
    skipped = sum(test.outcome is Outcome.SKIPPED for test in tests)
    counts = ((issues, "issue", "unresolved"), (waiting, "test", "still open"), (skipped, "test", "skipped"))
    standing = ", ".join(f"{counted(count, noun)} {state}" for count, noun, state in counts if count) + "."
    if issues:
        return Onward(phase, standing, "bad", "Plan the fixes", ("plan-phase", phase.id, "--gaps"))
    holds_up = not waiting and phase.verification.written is Verdict.HUMAN_NEEDED
    return Onward(phase, standing, "warn", obstacle="Its verification waits until every test has passed." * holds_up)


def _after_passing(workspace: Workspace, passed: Onward) -> Onward:
    phase = passed.phase
    if phase.claimed and phase.verification.written is Verdict.PASSED:
        return passed
    verdict = workspace.layout.with_freshness(phase).verification.verdict
    if verdict is Verdict.PASSED:
        standing = "Every test passed, and so has its verification."
        return Onward(phase, standing, "good", "Complete the phase", ("complete-phase", phase.id))
    if verdict is not Verdict.HUMAN_NEEDED:
        why = "It has changed since it was verified." if verdict is Verdict.STALE else ""
        return passed._replace(offer="Verify the phase", words=("verify-phase", phase.id), obstacle=why)
    try:
        accept(Change(workspace.files), workspace.layout.root, phase)
    except UntestedChecks as gate:
        words = ("uat", "start", phase.id, "--extend")
        return passed._replace(offer="Add what is missing", words=words, obstacle=f"But {gate.message}.")
    except NoSecurityReview:
        words = ("uat", "accept", phase.id, "--force")
        obstacle = f"GSD would want a security review first: /gsd-secure-phase {phase.id}."
        return passed._replace(offer="Accept it: without a security review", words=words, obstacle=obstacle)
    except SpecGap as gate:
        return passed._replace(obstacle=f"It cannot be accepted yet: {gate.message}. {gate.hint}")
    return passed._replace(offer="Accept it: its verification becomes passed", words=("uat", "accept", phase.id))
