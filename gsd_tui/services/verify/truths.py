"""Which truths a passing command vouches for, and what a person's word settles.

A green suite says nothing of a truth that none of its tests is about, so the plan itself has to tie the two together.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gsd_tui.layouts.verification_format import PastReport, Promises, Testimony
from gsd_tui.model.assessment import Check, Result, Subject, restates
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import one_line, words
from gsd_tui.model.uat import Outcome
from gsd_tui.model.work import Part
from gsd_tui.runners import evidence
from gsd_tui.runners.evidence.behaviour import exercises_code
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.plan_commands import is_meant_to_fail, offer

ROADMAP = "ROADMAP.md"
UNTIED = "tests passed, but no task ties them to it"
_SAYS_IT_PASSES = re.compile(
    r"(?:still )?(?:passes|succeeds|is (?:green|clean)|exits (?:with )?(?:code |status )?(?:0|zero))"
)


def stated_truths(phase: Phase, plans: Sequence[Promises]) -> list[Check]:
    """Where a plan states none, the roadmap's word on the phase stands in, so there is always one to verify."""
    truths = [Check(Subject.TRUTH, one_line(truth), plan.task.id) for plan in plans for truth in plan.truths]
    if plans and all(plan.truths for plan in plans):
        return truths
    stand_ins = phase.criteria or (phase.goal or f"Phase {phase.id}, {phase.title}, is done",)
    known = {truth.claim for truth in truths}
    return [*truths, *(Check(Subject.TRUTH, text, ROADMAP) for text in map(one_line, stand_ins) if text not in known)]


class CommandEvidence:
    def __init__(self, root: Path, plans: Sequence[Promises], runs: Mapping[str, Checked], broken: set[str]) -> None:
        """`broken` holds the plans with a failed artifact, link or command."""
        self._root = root
        self._plans = {plan.task.id: plan for plan in plans}
        self._runs = runs
        self._broken = broken
        self._proven = [
            (criterion, proof)
            for plan in plans
            for at, criterion in plan.criteria
            if plan.task.id not in broken and (proof := self._proof(plan, at))
        ]

    def judged(self, truth: Check) -> Check:
        if truth.source in self._broken:
            return truth.found(Result.FAILED, f"plan {truth.source} has a gap")
        if proof := next(self._proofs(truth), None):
            return truth.found(Result.HOLDS, proof)
        plan = self._plans.get(truth.source)
        was_tested = any(self._proofs_of(plan)) if plan else bool(self._proven)
        was_controlled = plan and plan.summary.proven_parts is not None
        untested = (
            "no test was shown to fail without its work"
            if was_controlled
            else "no test that runs the code passed for it"
        )
        why = UNTIED if was_tested else untested
        return truth.found(Result.OPEN, why)

    def _proofs(self, truth: Check) -> Iterator[str]:
        passed = [run for run in self._runs.values() if run.passed]
        named = _commands_in(truth.claim)
        if not all(any(text in run.command.text for run in passed) for text in named):
            return
        for text in named:
            run = self._run(text)
            if run and run.passed and _SAYS_IT_PASSES.fullmatch(words(truth.claim.replace(text, ""))):
                yield f"{_passed(run)}, which is all that it says"
        yield from (
            f"{proof}, for a task that states it" for said, proof in self._proven if restates(said, truth.claim)
        )
        plan = self._plans.get(truth.source)
        if plan and len(plan.truths) == 1 and not any(map(self._needs_a_person, plan.spec.parts)):
            yield from (f"{proof}, for the plan's only truth" for proof in self._proofs_of(plan))

    def _run(self, text: str) -> Checked | None:
        offered = offer(self._root, text, "")
        return self._runs.get(offered.command.text) if offered else None

    def _runs_of(self, part: Part) -> list[Checked | None]:
        texts = part.commands or evidence.quoted_commands(part.check) or filter(None, [part.check])
        return [self._run(text) for text in texts]

    def _needs_a_person(self, part: Part) -> bool:
        """It has a checkpoint, a check by hand beside its commands, or a command that proved nothing."""
        is_by_hand = bool(part.checkpoint or (part.check and part.commands))
        return is_by_hand or not all(run and run.passed for run in self._runs_of(part))

    def _proofs_of(self, plan: Promises) -> Iterator[str]:
        return filter(None, (self._proof(plan, at) for at in range(len(plan.spec.parts))))

    def _proof(self, plan: Promises, at: int) -> str:
        """Where the plan's run had controls, a task counts only if one of its own failed there."""
        part, proven = plan.spec.parts[at], plan.summary.proven_parts
        if self._needs_a_person(part) or is_meant_to_fail(part) or (proven is not None and at not in proven):
            return ""
        control = " and had failed without the work" * (proven is not None)
        runs = (run for run in self._runs_of(part) if run and exercises_code(run.command.text))
        return next((_passed(run) + control for run in runs), "")


def _commands_in(truth: str) -> list[str]:
    """In code spans, or as the subject of a sentence such as "make lint passes"."""
    verb = _SAYS_IT_PASSES.search(truth)
    subject = f"`{truth[: verb.start()].strip()}`" if verb and "`" not in truth else truth
    return evidence.quoted_commands(subject)


def _passed(run: Checked) -> str:
    return f"`{one_line(run.command.text)}` passed"


def with_word(check: Check, said: Sequence[Testimony], earlier: PastReport, attestation: str) -> Check:
    """A person's word settles what is open, and their complaint outweighs a test. Only an override closes a gap."""
    about = [testimony for testimony in said if testimony.is_about(check)]
    issue = next((testimony for testimony in about if testimony.test.is_unresolved_issue), None)
    if issue and check.subject is Subject.TRUTH:
        check = check._replace(path=issue.path).found(Result.FAILED, f"{issue.name} reports an issue")
    if check.result in (Result.FAILED, Result.OPEN) and (override := earlier.override_for(check)):
        return check.found(Result.OVERRIDDEN, f"Override: {override.reason}, accepted by {override.accepted_by}")
    if check.result is not Result.OPEN or issue:
        return check
    if about and all(testimony.test.outcome is Outcome.PASS for testimony in about):
        if current := next((testimony for testimony in about if not testimony.outdated), None):
            return check.found(Result.HOLDS, f"a person passed {current.name}")
        check = check.found(Result.OPEN, f"{about[0].name} was {about[0].outdated}")
    return check.found(Result.HOLDS, f"attested: {one_line(attestation)}") if attestation else check


def outdated_passes(said: Sequence[Testimony], checks: Sequence[Check]) -> list[Testimony]:
    """Those that a check would have needed."""
    unproven = [check for check in checks if check.result in (Result.OPEN, Result.FAILED)]
    return [testimony for testimony in said if testimony.outdated and any(map(testimony.is_about, unproven))]


def other_issues(said: Sequence[Testimony], checks: Sequence[Check]) -> Iterator[Check]:
    """No phase passes over a UAT issue, even one that is about none of its truths."""
    for testimony in said:
        if testimony.test.is_unresolved_issue and not any(map(testimony.is_about, checks)):
            why = f"{testimony.name} reports an issue"
            name = testimony.test.name or testimony.name
            yield Check(Subject.QUESTION, name, testimony.path, Result.OPEN, why, expected=testimony.expected)
