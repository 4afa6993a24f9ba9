"""Acceptance tests that a person runs."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    PASS = "pass"
    ISSUE = "issue"
    SKIPPED = "skipped"
    BLOCKED = "blocked"
    PENDING = "pending"
    UNKNOWN = "unknown"


SEVERITIES = ("blocker", "major", "minor", "cosmetic")
DEFAULT_SEVERITY = "major"
BLOCKERS = ("server", "physical-device", "release-build", "third-party", "prior-phase", "other")
DEFAULT_BLOCKER = "other"
# How the reason starts for a test that is skipped with an idea for later.
DEFERRED = "Deferred follow-up: "


class UatTest(NamedTuple):
    """`result` is the text as written, and `outcome` what its first word means."""

    number: str
    name: str
    line: int
    result: str
    outcome: Outcome
    gap_resolved: bool = False

    @property
    def wants_retest(self) -> bool:
        return self.outcome is Outcome.ISSUE and self.gap_resolved

    @property
    def only_lags_behind(self) -> bool:
        """GSD marks a gap resolved and leaves its test as it was, and agents write down the owner's "approved"."""
        return self.outcome is Outcome.ISSUE or self.result.lower() == "approved"

    @property
    def is_unresolved_issue(self) -> bool:
        return self.outcome is Outcome.ISSUE and not self.gap_resolved

    @property
    def is_open(self) -> bool:
        return self.wants_retest or self.outcome in (Outcome.PENDING, Outcome.BLOCKED, Outcome.UNKNOWN)


class UatSession(NamedTuple):
    path: str
    tests: tuple[UatTest, ...]
    status: str = ""

    @property
    def withdrawn(self) -> bool:
        return self.status in ("superseded", "retired", "abandoned", "obsolete")

    @property
    def is_given_as_done(self) -> bool:
        """Its tests stay open all the same. GSD's `complete` is also said of a session with tests put off."""
        is_answered = all(test.outcome not in (Outcome.PENDING, Outcome.BLOCKED) for test in self.tests)
        return self.status in ("passed", "resolved") or (self.status == "complete" and is_answered)

    @property
    def has_passed(self) -> bool:
        return all(test.outcome is Outcome.PASS for test in self.tests)


class Answer(NamedTuple):
    """`tag` is an issue's severity, or what a blocked test waits for."""

    outcome: Outcome
    note: str = ""
    tag: str = ""


def filled_in(earlier: Answer, outcome: Outcome, note: str | None, tag: str | None) -> Answer:
    """An answer that repeats the earlier outcome keeps the note and the tag that it does not give anew."""
    kept = earlier if earlier.outcome is outcome else Answer(outcome)
    default = {Outcome.ISSUE: DEFAULT_SEVERITY, Outcome.BLOCKED: DEFAULT_BLOCKER}.get(outcome, "")
    return Answer(outcome, kept.note if note is None else note, tag or kept.tag or default)


class Card(NamedTuple):
    """All that a tester is shown of one test.

    `label` is its number, with `#2` added where numbers repeat. `source` is its text in the file.
    """

    test: UatTest
    label: str
    expected: str
    instructions: str
    remarks: str
    answer: Answer
    diagnosis: tuple[tuple[str, str], ...]
    source: str
    # Why no test settles it.
    why_human: str = ""


def same_test(cards: Sequence[Card], seen: Card) -> int | None:
    """Where a test is now, after others may have reworded, renumbered or answered it."""
    likeness = [
        (card.source == seen.source, card.test.name == seen.test.name, card.label == seen.label) for card in cards
    ]
    best = max(likeness, default=(False, False, False))
    return likeness.index(best) if any(best) else None


class UatCounts(NamedTuple):
    total: int
    passed: int
    issues: int
    pending: int
    skipped: int
    blocked: int


def uat_counts(tests: Iterable[UatTest]) -> UatCounts:
    outcomes = [test.outcome for test in tests]
    return UatCounts(
        total=len(outcomes),
        passed=outcomes.count(Outcome.PASS),
        issues=outcomes.count(Outcome.ISSUE),
        pending=outcomes.count(Outcome.PENDING) + outcomes.count(Outcome.UNKNOWN),
        skipped=outcomes.count(Outcome.SKIPPED),
        blocked=outcomes.count(Outcome.BLOCKED),
    )
