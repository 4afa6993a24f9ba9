"""What a run remembers. Only its owner writes it."""

from datetime import datetime
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from gsd_tui.model.agent import SessionState, TurnOutcome
from gsd_tui.model.proof import Proof
from gsd_tui.model.receipt import Attempt
from gsd_tui.model.run import OWNER, Concern, RunQuestion, RunState, RunSummary
from gsd_tui.model.task import Task
from gsd_tui.model.work import ImplementerReport, TaskContext, TaskSpec
from gsd_tui.services.runs.policy import Policy

# A run keeps its question in these states, since an answer may be on its way, but it does not wait for one.
_UNASKED = (RunState.QUEUED, RunState.STOPPED)
ACCEPTED_BY_OWNER = "accepted by the owner"


class _Stored(BaseModel, defer_build=True):
    """Its schema is built when it is first used, which a command that finds no run is spared."""


class Term(BaseModel, frozen=True, defer_build=True):
    """One thing by which the task is judged, as its plan said when the run began."""

    kind: Literal["command", "file", "criterion", "checkpoint"]
    text: str


class Beginning(_Stored):
    at: datetime
    branch: str = ""
    # None for a run of format 1, which did not keep them.
    terms: list[Term] | None = None


class Scope(_Stored):
    """Which files are the task's."""

    # As the manifest resolved at the start. What the work adds or deletes must not change it.
    context: TaskContext
    only: str = "none"
    # By path, why a file that the task does not list may land.
    accepted: dict[str, str] = {}
    prior_work: list[str] = []
    # By path, why a change could never land. It was dropped while the owner was away.
    left_out: dict[str, str] = {}
    # By path, the digest of what this run or its tests put into the project, which no other run may be accused of.
    wrote: dict[str, str] = {}


class Answers(_Stored):
    """What the owner has said."""

    acknowledged: list[str] = []
    # Each as its name and the answer, in the plan's order.
    checkpoints: list[tuple[str, str]] = []
    preconditions: dict[str, str] = {}
    # By the id of each other question that was accepted, the note.
    accepted: dict[str, str] = {}


class Turn(_Stored):
    """A stage is the work up to the next checkpoint, and is numbered by the checkpoints answered before it."""

    stage: int
    # Names the implementer together with what the task then said.
    key: str
    # What it was told beyond its brief.
    words: str = ""
    # None until it has ended.
    outcome: TurnOutcome | None = None
    # Nothing kept it out of the real project, and what changed there meanwhile has not been looked at yet.
    unchecked: bool = False


class Turns(_Stored):
    implementer: str = OWNER
    # The last stage that anyone was given.
    handed_stage: int | None = None
    last: Turn | None = None
    attempts: list[Attempt] = []
    session: SessionState = SessionState()
    report: ImplementerReport | None = None
    # What the next turn is to be told. While there is any, a turn is due.
    follow_ups: list[str] = []
    # The owner has asked for the run anew, so a turn that came to nothing is given again.
    asked_again: bool = False
    # A signature for each failure since then.
    failures: list[str] = []
    conflict_handed_back: bool = False
    # Files of the real project that changed during a turn, and that the owner has yet to account for.
    strays: list[str] = []
    # By path, the digest of the implementer's version, once the owner has taken the work over.
    taken: dict[str, str] = {}
    # The owner has had the work since the last turn, and had changed these files before it.
    handed_to_owner: bool = False
    by_hand: list[str] = []


class Tested(_Stored):
    """The proof of the work with this fingerprint, on the run's present start. It backs VERIFY_OK."""

    fingerprint: str
    proof: Proof
    # Of the commands that ran.
    digests: list[str] = []


class Ending(_Stored):
    """It is saved just before the work lands, so it counts only once the task is closed."""

    attestation: str = ""
    # What a person should look at, although the work has landed.
    concerns: list[Concern] = []
    commits: list[str] = []


class RunRecord(_Stored):
    format: int = 2
    id: str = Field(default_factory=lambda: uuid4().hex)
    task: Task
    # None for a quick task. That has no file until it is done, so its spec is kept here.
    phase: str | None
    quick_spec: TaskSpec | None = None
    policy: Policy
    # Every test command that the owner has typed. A report may quote one that the present policy no longer has.
    typed_tests: list[str] = []
    state: RunState = RunState.QUEUED
    question: RunQuestion | None = None
    # Why it is held, failed or stopped.
    concerns: list[Concern] = []
    seconds: float = 0
    # What the receipt should mention besides.
    notes: list[str] = []
    beginning: Beginning | None = None
    scope: Scope | None = None
    answers: Answers = Field(default_factory=Answers)
    turns: Turns = Field(default_factory=Turns)
    tested: Tested | None = None
    ending: Ending | None = None
    # Its work was rejected or reverted. It is kept for its receipt, until the task has a new run.
    discarded: bool = False

    @property
    def is_over(self) -> bool:
        return self.discarded or self.state is RunState.LANDED

    @property
    def revision(self) -> str:
        """Names an implementer's work. Unlike its contents, that stays the same through a merge."""
        return f"turn {len(self.turns.attempts)}"

    @property
    def open_concerns(self) -> list[Concern]:
        return self.ending.concerns if self.ending and self.state is RunState.LANDED else self.concerns

    def summary(self, doing: str, now: float) -> RunSummary:
        proof, usage = self.tested.proof if self.tested else None, self.turns.session.usage
        return RunSummary(
            key=self.task.key,
            task=self.task.id,
            title=self.task.title,
            phase=self.phase,
            state=self.state,
            implementer=self.turns.implementer,
            proof=str(proof.verdict) if proof else None,
            reasons=tuple(dict.fromkeys(concern.text for concern in self.open_concerns)),
            question=self.question.kind if self.question and self.state not in _UNASKED else None,
            doing=doing,
            attempts=len(self.turns.attempts),
            seconds=self.seconds,
            updated_at=now,
            tokens=usage.tokens,
            cost=usage.cost,
            wants_review=self.state is RunState.LANDED and bool(self.open_concerns),
            discarded=self.discarded,
        )
