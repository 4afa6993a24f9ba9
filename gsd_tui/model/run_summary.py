"""How a run stands. `status` reads only this much of one, so it imports nothing costly."""

from enum import StrEnum
from typing import NamedTuple

OWNER = "you"


class RunState(StrEnum):
    QUEUED = "queued"
    WORKING = "working"
    TESTING = "testing"
    HELD = "held"
    FAILED = "failed"
    STOPPED = "stopped"
    LANDED = "landed"

    @property
    def is_active(self) -> bool:
        return self in (RunState.WORKING, RunState.TESTING)

    @property
    def is_under_way(self) -> bool:
        return self.is_active or self is RunState.QUEUED


class QuestionKind(StrEnum):
    """What a run waits for. Each comment says what accepting means."""

    PRECONDITION = "precondition"  # It holds, so the work may begin.
    DECISION = "decision"  # The note is the decision.
    CHECKPOINT = "checkpoint"  # The person has checked the work, or done their part.
    PERMISSION = "permission"  # The agent, which is still at work, may do this.
    IMPLEMENTER = "implementer"  # It ended on a question. The note goes back to it.
    BY_HAND = "by_hand"  # The owner has made the change.
    UNFINISHED = "unfinished"  # The implementer's work comes into the project, to be finished by hand.
    NO_CHANGES = "no_changes"  # The task needs none.
    UNLISTED = "unlisted"  # The paths land as deviations.
    STRAY_WRITES = "stray_writes"  # The changes to the real project are the owner's, or have been checked.
    COMMANDS = "commands"  # They may run.
    NO_TEST = "no_test"  # The note says how each criterion was checked by hand.
    PROOF = "proof"  # The work lands in spite of the reasons.
    REVIEW = "review"  # The diff has been read.
    DELETION = "deletion"  # Files that git does not hold may be deleted.
    CONFLICT = "conflict"  # The project's version of the paths stays, and the rest lands.
    BRANCH = "branch"  # The work lands on the branch that is checked out now.
    DISK = "disk"  # There is room again.


class RunSummary(NamedTuple):
    """What lists, the tree and the inbox show. `tokens` and `cost` are None unless the agent reported them."""

    key: str
    task: str
    title: str
    phase: str | None
    state: RunState
    implementer: str = OWNER
    # The verdict of the experiments, once they have run.
    proof: str | None = None
    reasons: tuple[str, ...] = ()
    question: QuestionKind | None = None
    doing: str = ""
    attempts: int = 0
    # The time spent working and testing up to `updated_at`, which is in seconds since the epoch.
    seconds: float = 0
    updated_at: float = 0
    tokens: int | None = None
    cost: float | None = None
    # It landed with a deviation or an uncommitted record that nobody has looked at yet.
    wants_review: bool = False
    # Its work was rejected or reverted, so the task's next run starts afresh.
    discarded: bool = False

    @property
    def is_over(self) -> bool:
        return self.discarded or self.state is RunState.LANDED

    @property
    def has_agent_at_work(self) -> bool:
        """Work by hand is `working` too, for however long its owner is away."""
        return self.state.is_active and self.implementer != OWNER

    def elapsed(self, now: float) -> float:
        return self.seconds + (max(now - self.updated_at, 0) if self.has_agent_at_work else 0)

    @property
    def needs_owner(self) -> bool:
        return self.state in (RunState.HELD, RunState.FAILED) or self.wants_review
