"""One thing that needs the owner."""

from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.artifact import Artifact
from gsd_tui.model.phase import Problem
from gsd_tui.model.run_summary import QuestionKind, RunState, RunSummary
from gsd_tui.model.words import Look


class InboxKind(StrEnum):
    """In the order of urgency."""

    UNREADABLE = "unreadable"
    RUN = "run"
    HANDOFF = "handoff"
    JOB = "job"
    CHECKPOINT = "checkpoint"
    GAPS = "gaps"
    ARTIFACT = "artifact"
    UAT = "uat"
    VERIFICATION = "verification"
    SETUP = "setup"
    CONFLICT = "conflict"
    BLOCKER = "blocker"


_LOOKS = {
    InboxKind.UNREADABLE: Look("!", "Unreadable", "bad"),
    InboxKind.RUN: Look("◆", "Run", "warn"),
    InboxKind.HANDOFF: Look("▶", "Handoff", "active"),
    InboxKind.JOB: Look("◷", "Job", "warn"),
    InboxKind.CHECKPOINT: Look("◆", "Checkpoint", "warn"),
    InboxKind.GAPS: Look("✗", "Gaps", "bad"),
    InboxKind.ARTIFACT: Look("!", "", "bad"),
    InboxKind.UAT: Look("?", "UAT", "warn"),
    InboxKind.VERIFICATION: Look("?", "Verification", "warn"),
    InboxKind.SETUP: Look("◇", "Setup", "warn"),
    InboxKind.CONFLICT: Look("≠", "Conflict", "bad"),
    InboxKind.BLOCKER: Look("⊘", "Blocker", "bad"),
}


class InboxItem(NamedTuple):
    """A `leftover` needs nobody now, and an `older` item may have been dealt with since. Neither is counted.

    One that `can_wait` sorts last.
    """

    kind: InboxKind
    phase: str | None
    path: str
    line: int
    message: str
    task: str | None = None
    leftover: bool = False
    older: bool = False
    can_wait: bool = False
    artifact: Artifact | None = None
    # What deals with it in the user's own agent, in a project that we only read.
    slash_command: str | None = None

    @property
    def name(self) -> str:
        """Of its kind, in JSON and in the shell."""
        return self.artifact.kind if self.artifact else self.kind

    @property
    def look(self) -> Look:
        if self.artifact is None:
            return _LOOKS[self.kind]
        look = Look("·", "") if self.can_wait else _LOOKS[self.kind]
        return look._replace(word=self.artifact.noun[:1].upper() + self.artifact.noun[1:])


def unreadable_item(problem: Problem, phase: str | None) -> InboxItem:
    return InboxItem(InboxKind.UNREADABLE, phase, problem.path, problem.line, problem.in_words())


def run_item(run: RunSummary, phase: str | None, path: str, line: int) -> InboxItem:
    why = f": {run.reasons[0]}" if run.reasons else ""
    if run.question in (QuestionKind.CHECKPOINT, QuestionKind.DECISION):
        return InboxItem(InboxKind.CHECKPOINT, phase, path, line, f"{run.task} waits at a checkpoint{why}", run.task)
    has_landed = run.state is RunState.LANDED
    said = "landed and wants a review" if has_landed else "failed" if run.state is RunState.FAILED else "is held"
    return InboxItem(InboxKind.RUN, phase, path, line, f"{run.task} {said}{why}", run.task, can_wait=has_landed)
