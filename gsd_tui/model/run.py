"""One task's run, as everyone but its owner sees it: its state, the question that it waits on, and the answers."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from gsd_tui.model.command import ProjectCommand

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


class Concern(NamedTuple):
    """Why a run is held, failed or marked for review, or the owner's comment on its work.

    `lines` are those of `path` that it is about: in the work's version, or with `at_start` in the old one.
    """

    text: str
    path: str = ""
    lines: tuple[int, ...] = ()
    at_start: bool = False
    # The first few of those lines, as they read when the concern arose.
    excerpt: tuple[str, ...] = ()

    @property
    def quoted(self) -> list[str]:
        sign = "-" if self.at_start else "+"
        return [f"{self.path}:{number} {sign}{text}" for number, text in zip(self.lines, self.excerpt, strict=False)]


@dataclass(frozen=True)
class RunQuestion:
    """`task` is the id of the run's task. `title`, `body` and the concerns may quote the project or an agent."""

    task: str
    kind: QuestionKind
    title: str
    body: str = ""
    concerns: tuple[Concern, ...] = ()
    commands: tuple[ProjectCommand, ...] = ()
    # Names the contents that it is about, so that a yes does not carry over to other work.
    about: str = ""

    @property
    def id(self) -> str:
        """Lines are left out, since a merge may move them."""
        concerns = [(concern.text, concern.path) for concern in self.concerns]
        asked = [self.kind, self.title, self.body, concerns, [command.digest for command in self.commands], self.about]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]

    @property
    def reasons(self) -> tuple[Concern, ...]:
        return self.concerns or (Concern(self.title),)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(concern.path for concern in self.concerns if concern.path))

    @property
    def needs_words(self) -> bool:
        return self.kind in (QuestionKind.DECISION, QuestionKind.IMPLEMENTER, QuestionKind.NO_TEST)


@dataclass(frozen=True)
class Accept:
    """Yes to the question with this id. `always` grants every permission request of the same kind in this run."""

    question: str
    note: str = ""
    always: bool = False


@dataclass(frozen=True)
class Refuse:
    """No to a permission request. The agent goes on without it."""

    question: str


@dataclass(frozen=True)
class Allow:
    """These paths may land, although the task does not list them."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Drop:
    """Leaves the implementer's change to these paths out."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Say:
    """Words for the implementer: into its session while it works, else as a new turn."""

    text: str


@dataclass(frozen=True)
class Stop:
    """Ends what the run is doing. Its work is kept."""


Reply: TypeAlias = Accept | Refuse | Allow | Drop | Say | Stop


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
    # The time spent working and testing up to `updated_at`, in seconds since the epoch.
    seconds: float = 0
    updated_at: float = 0
    tokens: int | None = None
    cost: float | None = None
    # It landed with a deviation or an uncommitted record that nobody has looked at yet.
    wants_review: bool = False
    # Its work was rejected or reverted, so the task's next run starts afresh.
    discarded: bool = False

    def elapsed(self, now: float) -> float:
        running = self.state.is_active and self.implementer != OWNER
        return self.seconds + (max(now - self.updated_at, 0) if running else 0)

    @property
    def needs_owner(self) -> bool:
        return self.state in (RunState.HELD, RunState.FAILED) or self.wants_review
