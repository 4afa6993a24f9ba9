"""Acceptance tests that a person runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    PASS = "pass"
    ISSUE = "issue"
    SKIPPED = "skipped"
    BLOCKED = "blocked"
    PENDING = "pending"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class UatTest:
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
    def is_unresolved_issue(self) -> bool:
        return self.outcome is Outcome.ISSUE and not self.gap_resolved

    @property
    def is_open(self) -> bool:
        return self.wants_retest or self.outcome in (Outcome.PENDING, Outcome.BLOCKED, Outcome.UNKNOWN)


@dataclass(frozen=True, slots=True)
class UatSession:
    path: str
    tests: tuple[UatTest, ...]

    @property
    def has_passed(self) -> bool:
        return all(test.outcome is Outcome.PASS for test in self.tests)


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
