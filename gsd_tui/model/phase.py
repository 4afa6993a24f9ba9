"""A phase, with the claims made about it and the evidence for them."""

from dataclasses import dataclass, field
from enum import StrEnum

from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.uat import UatSession, UatTest


class PhaseState(StrEnum):
    BACKLOG = "backlog"
    SKIPPED = "skipped"
    CONFLICT = "conflict"
    IN_PROGRESS = "in_progress"
    PLANNED = "planned"
    GAPS = "gaps"
    NEEDS_REVIEW = "needs_review"
    COMPLETE = "complete"
    DONE_UNVERIFIED = "done_unverified"
    EXECUTED = "executed"
    NOT_STARTED = "not_started"


class Verdict(StrEnum):
    PASSED = "passed"
    GAPS_FOUND = "gaps_found"
    HUMAN_NEEDED = "human_needed"
    STALE = "stale"
    MISSING = "missing"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Verification:
    """`written` is the verdict in the report, which staleness does not change."""

    written: Verdict = Verdict.MISSING
    stale: bool = False
    path: str | None = None
    score: str = ""
    gaps: tuple[str, ...] = ()
    human_checks: tuple[str, ...] = ()
    behavior_unverified: int = 0
    unverified_truths: tuple[str, ...] = ()
    # A gap-closure plan was completed after the report found its gaps.
    fixes_landed: bool = False

    @property
    def verdict(self) -> Verdict:
        return Verdict.STALE if self.stale else self.written


@dataclass(frozen=True, slots=True)
class Phase:
    """A layout gives the facts; `states.settled` gives `state`."""

    id: str
    title: str
    path: str | None = None
    state: PhaseState = PhaseState.NOT_STARTED
    milestone: str | None = None
    roadmap_line: int | None = None
    goal: str = ""
    requirements: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    tasks: tuple[Task, ...] = ()
    verification: Verification = field(default_factory=Verification)
    uat: tuple[UatSession, ...] = ()
    ticked: bool = False
    shipped: bool = False
    archived: bool = False
    backlog: bool = False
    dropped: bool = False
    # Closed by a layout that keeps no verification reports.
    signed_off: bool = False
    discussed: bool = False
    summary_path: str | None = None

    @property
    def key(self) -> str:
        """Unique in a project, where an id may recur in another milestone or in a second folder."""
        return self.path or f"{self.milestone if self.shipped else ''}#{self.id}"

    @property
    def claimed(self) -> bool:
        return self.ticked or self.shipped or self.signed_off

    @property
    def counts(self) -> bool:
        """Whether it is work that someone means to do, or has done."""
        return not (self.backlog or self.dropped)

    @property
    def is_done(self) -> bool:
        return self.state in (PhaseState.COMPLETE, PhaseState.DONE_UNVERIFIED)

    @property
    def open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.is_open]

    @property
    def completed_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.state is TaskState.COMPLETED]

    @property
    def uat_tests(self) -> list[UatTest]:
        return [test for session in self.uat for test in session.tests]

    @property
    def has_open_uat(self) -> bool:
        return any(test.is_open for test in self.uat_tests)

    @property
    def has_gaps(self) -> bool:
        found = self.verification.written is Verdict.GAPS_FOUND
        return found or any(test.is_unresolved_issue for test in self.uat_tests)
