"""What the experiments on one task's work showed, and the verdict that follows."""

import hashlib
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple


class ProofVerdict(StrEnum):
    FAILED = "failed"
    # A person has to look at the reasons and decide.
    HELD = "held"
    # Only a search, a build, a type check or a must-have tells the work from the start.
    CHECKED = "checked"
    # A command that runs the code fails without the work, and passes with it.
    PROVEN = "proven"


class Setup(StrEnum):
    """The files on which a command ran. Each value reads after "on"."""

    WORK = "the work"
    CONTROL = "the old code with the new tests"
    OLD_TESTS = "the work with the old tests"
    START = "the project before the work"


class Showing(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    # It timed out or could not start, or its status says nothing about the code.
    NOTHING = "nothing"


class Cause(StrEnum):
    # These fail a task.
    COMMAND_FAILED = "command_failed"
    REGRESSION = "regression"
    # These hold it.
    CHANGED_EXPECTATION = "changed_expectation"
    STUB = "stub"
    NEVER_MADE = "never_made"
    MEANT_TO_FAIL = "meant_to_fail"
    SUITE_UNCLEAR = "suite_unclear"
    ALL_SKIPPED = "all_skipped"
    HIDDEN_FAILURE = "hidden_failure"
    NO_DIFFERENCE = "no_difference"
    NO_COMMAND = "no_command"
    BLOCKED = "blocked"
    TURN_ERROR = "turn_error"
    REVIEW = "review"
    # These complete it.
    CONTROL_FAILED = "control_failed"
    MUST_HAVE = "must_have"
    # These decide nothing. A test that changed or is skipped as the plan orders is marked for review.
    PLANNED_CHANGE = "planned_change"
    REMARK = "remark"


_FAILING = (Cause.COMMAND_FAILED, Cause.REGRESSION)
_COMPLETING = (Cause.CONTROL_FAILED, Cause.MUST_HAVE)
_REPORTED = (Cause.PLANNED_CHANGE, Cause.REMARK)


class Reason(NamedTuple):
    """One finding in plain words. `lines` are those of `path` that it is about, counted from 1.

    With `at_start` they are lines of the file as it was, which the work removed or replaced.
    """

    cause: Cause
    text: str
    path: str = ""
    lines: tuple[int, ...] = ()
    at_start: bool = False

    @property
    def fails(self) -> bool:
        return self.cause in _FAILING

    @property
    def completes(self) -> bool:
        return self.cause in _COMPLETING

    @property
    def holds(self) -> bool:
        return not (self.fails or self.completes or self.cause in _REPORTED)


class Experiment(NamedTuple):
    """One run of one command. A `private` one was typed by the owner and may hold a password: no record quotes it."""

    command: str
    setup: Setup
    showing: Showing
    result: str
    seconds: float = 0.0
    is_suite: bool = False
    private: bool = False


class PartProof(NamedTuple):
    """The verdict on one `<task>` of a plan, by its place in `TaskSpec.parts`. None where nothing tested it."""

    part: int
    verdict: ProofVerdict | None
    reason: str


@dataclass(frozen=True, slots=True)
class Proof:
    """No reason quotes a private command, and no text holds a value of the project's `.env`."""

    verdict: ProofVerdict
    findings: tuple[Reason, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    parts: tuple[PartProof, ...] = ()
    # Those of the tests that the implementer named which ran and passed.
    passed_tests: tuple[str, ...] = ()
    # The end of the failing command's output, for an implementer that is to repair it.
    tail: str = ""
    # The tests that failed, where the runner names them.
    failed_tests: tuple[str, ...] = ()
    # The work's files that its own commands changed in the tested tree, so that the result is not about them.
    rewritten: tuple[str, ...] = ()

    @property
    def reasons(self) -> list[Reason]:
        """The findings that the verdict rests on."""
        if self.verdict is ProofVerdict.FAILED:
            return [reason for reason in self.findings if reason.fails]
        if self.verdict is ProofVerdict.HELD:
            return [reason for reason in self.findings if reason.holds]
        return [reason for reason in self.findings if reason.completes]

    @property
    def remarks(self) -> list[Reason]:
        """What is only reported, such as a test that failed before the work too."""
        return [reason for reason in self.findings if reason.cause in _REPORTED]

    @property
    def completes(self) -> bool:
        return self.verdict in (ProofVerdict.PROVEN, ProofVerdict.CHECKED)

    @property
    def headline(self) -> str:
        """Such as "Proven: `pytest` failed before this change, passes now"."""
        first = [reason.text for reason in self.reasons[:1]]
        return ": ".join([self.verdict.capitalize(), *first])

    @property
    def signature(self) -> str:
        """Equal for two attempts that failed in the same way."""
        texts = [*(reason.text for reason in self.reasons), *sorted(self.failed_tests)]
        return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:12]

    def has(self, cause: Cause) -> bool:
        return any(reason.cause is cause for reason in self.findings)

    def held_for(self, *reasons: Reason) -> "Proof":
        """With more reasons for a person to look. A failure stays a failure."""
        is_held = self.verdict is not ProofVerdict.FAILED and any(reason.holds for reason in reasons)
        verdict = ProofVerdict.HELD if is_held else self.verdict
        return replace(self, verdict=verdict, findings=(*reasons, *self.findings))
