"""A phase, with the claims made about it and the evidence for them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from gsd_tui.model.artifact import Artifact
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.uat import Outcome, UatSession, UatTest


class Problem(NamedTuple):
    """Something wrong with a file. `message` follows its name, as in "is empty"."""

    path: str
    line: int
    message: str

    def in_words(self) -> str:
        return f"{self.path.rpartition('/')[2]} {self.message}"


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


class Verification(NamedTuple):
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
    # It asks for a person, though it tells that one approved the work.
    was_approved: bool = False

    @property
    def verdict(self) -> Verdict:
        return Verdict.STALE if self.stale else self.written


_NOT_VERIFIED = Verification()


@dataclass(frozen=True)
class Phase:
    """A layout gives the facts. What follows from them is worked out once, since a reload keeps most phases."""

    id: str
    title: str
    path: str | None = None
    milestone: str | None = None
    roadmap_line: int | None = None
    goal: str = ""
    requirements: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    tasks: tuple[Task, ...] = ()
    verification: Verification = _NOT_VERIFIED
    uat: tuple[UatSession, ...] = ()
    ticked: bool = False
    shipped: bool = False
    archived: bool = False
    backlog: bool = False
    dropped: bool = False
    # Another folder has its number, and is the roadmap's phase. This one is listed, and is no evidence for it.
    second_folder: bool = False
    # Closed by a layout that keeps no verification reports.
    signed_off: bool = False
    discussed: bool = False
    summary_path: str | None = None
    # Summaries whose plans are not there, since some projects keep plans out of the repository.
    loose_summaries: tuple[str, ...] = ()
    # Files that may hide a reason not to close it.
    unreadable: tuple[Problem, ...] = ()
    # Every gap-closure plan is done, and came after the UAT issues that are still unresolved.
    uat_fixes_landed: bool = False
    # Work has gone past its open plans, and git shows that their files, or those of phases like it, were written.
    looks_built: bool = False
    # One of its finished plans showed its work at a checkpoint, and no agent passed that by itself.
    was_attended: bool = False
    # Nothing has checked it, and this line of its last plan's summary says that a person has yet to. Else 0.
    waits_at_line: int = 0
    artifacts: tuple[Artifact, ...] = ()
    # The newest date in its summaries and its verification.
    worked_at: datetime | None = None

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
    def adds_to_progress(self) -> bool:
        return self.counts and not self.second_folder

    @property
    def is_done(self) -> bool:
        return self.state in (PhaseState.COMPLETE, PhaseState.DONE_UNVERIFIED)

    @property
    def is_verified(self) -> bool:
        return self.verification.written is Verdict.PASSED

    @property
    def has_results(self) -> bool:
        return bool(self.completed_tasks or (self.loose_summaries and not self.tasks))

    @property
    def is_built(self) -> bool:
        """Whether it has tasks, or their summaries, and none is open."""
        return bool(self.tasks or self.loose_summaries) and not self.open_tasks

    @property
    def has_begun(self) -> bool:
        return bool(self.discussed or self.tasks or self.loose_summaries)

    @property
    def awaits_a_person(self) -> bool:
        return self.has_open_uat or self.verification.verdict is Verdict.HUMAN_NEEDED

    def find_task(self, task_id: str | None) -> Task | None:
        return next((task for task in self.tasks if task.id == task_id), None)

    def doubt_about(self, task: Task) -> str:
        """Why an open task may be finished work all the same, or nothing."""
        if not task.is_open or task.summary_path or task.run or task.state is TaskState.WAITING:
            return ""
        if task.ticked:
            return "the roadmap ticks it"
        # It was planned after the summary and the verification, to fix what is still wrong.
        if task.added_later or (task.closes_gaps and self.has_gaps):
            return ""
        if self.summary_path and not self.completed_tasks:
            return "the phase has a summary"
        return "the phase passed verification" if self.is_verified else ""

    @cached_property
    def open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.is_open]

    @cached_property
    def completed_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.state is TaskState.COMPLETED]

    @property
    def uat_tests(self) -> list[UatTest]:
        return [test for session in self.uat for test in session.tests]

    @cached_property
    def has_open_uat(self) -> bool:
        return any(test.is_open for test in self.uat_tests)

    @property
    def has_passed_a_test(self) -> bool:
        return any(test.outcome is Outcome.PASS for test in self.uat_tests)

    @cached_property
    def has_uat_gaps(self) -> bool:
        return any(test.is_unresolved_issue for test in self.uat_tests)

    @property
    def has_gaps(self) -> bool:
        return self.verification.written is Verdict.GAPS_FOUND or self.has_uat_gaps

    @property
    def records_of_gaps(self) -> list[str]:
        paths = [session.path for session in self.uat if any(test.is_unresolved_issue for test in session.tests)]
        report = self.verification
        return [*paths, report.path] if report.path and report.written is Verdict.GAPS_FOUND else paths

    @property
    def records_of_checks(self) -> list[str]:
        """The files that ask a person to try the work."""
        paths = [session.path for session in self.uat if any(test.is_open for test in session.tests)]
        report = self.verification
        return [*paths, report.path] if report.path and report.written is Verdict.HUMAN_NEEDED else paths

    @property
    def needs_fixes(self) -> bool:
        """Whether it has gaps that no finished plan has dealt with."""
        in_report = self.verification.written is Verdict.GAPS_FOUND and not self.verification.fixes_landed
        return in_report or (self.has_uat_gaps and not self.uat_fixes_landed)

    @cached_property
    def state(self) -> PhaseState:
        """The first that fits."""
        verdict = self.verification.verdict
        if self.backlog:
            return PhaseState.BACKLOG
        if self.dropped:
            return PhaseState.SKIPPED
        if self.claimed:
            if self.conflict:
                return PhaseState.CONFLICT
            verified = self.signed_off or self.is_verified
            return PhaseState.COMPLETE if verified else PhaseState.DONE_UNVERIFIED
        if self.open_tasks and not (verdict is Verdict.PASSED and all(map(self.doubt_about, self.open_tasks))):
            begun = (TaskState.COMPLETED, TaskState.IN_PROGRESS, TaskState.WAITING)
            has_begun = self.loose_summaries or any(task.state in begun or task.summary_path for task in self.tasks)
            return PhaseState.IN_PROGRESS if has_begun else PhaseState.PLANNED
        if self.has_gaps:
            return PhaseState.GAPS
        if self.awaits_a_person or self.unreadable:
            return PhaseState.NEEDS_REVIEW
        if verdict is Verdict.PASSED:
            return PhaseState.COMPLETE
        return PhaseState.EXECUTED if self.is_built else PhaseState.NOT_STARTED

    @property
    def conflict(self) -> str:
        """The evidence against a claim that the phase is done, or nothing."""
        if self.shipped or self.signed_off or not self.claimed:
            return ""
        if self.unreadable:
            return self.unreadable[0].in_words()
        if self.verification.written is Verdict.GAPS_FOUND:
            return "verification found gaps"
        is_checked = self.verification.written in (Verdict.PASSED, Verdict.HUMAN_NEEDED)
        if self.has_uat_gaps and not (self.uat_fixes_landed and is_checked):
            return "a UAT issue is unresolved"
        if uncovered := [t.id for t in self.open_tasks if not t.ticked and (t.added_later or not self.is_verified)]:
            return f"{', '.join(uncovered)} {'is' if len(uncovered) == 1 else 'are'} still open"
        return ""
