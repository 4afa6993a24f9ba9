"""A unit of work: a GSD plan or a Dalton task."""

from dataclasses import dataclass
from enum import StrEnum

from gsd_tui.model.commits import Commit
from gsd_tui.model.run_summary import OWNER, RunSummary
from gsd_tui.model.text import shortened


class TaskState(StrEnum):
    SKIPPED = "skipped"
    COMPLETED = "completed"
    WAITING = "waiting"
    BLOCKED = "blocked"
    IN_PROGRESS = "in_progress"
    PENDING = "pending"


class Priority(StrEnum):
    HIGH = "High"
    MEDIUM = "Medium"
    LOW = "Low"
    UNSET = ""


@dataclass(frozen=True)
class Task:
    """A layout gives the `state` that the task's own files record; `states.settled` adds what surrounds it."""

    id: str
    phase: str
    title: str
    path: str
    line: int = 1
    # Its title is a sentence that was taken from its objective or its row, and may be long.
    title_is_borrowed: bool = False
    # Its place in the phase, unpadded: "2" for 03-02.
    number: str = "1"
    state: TaskState = TaskState.PENDING
    reason: str = ""
    wave: int = 1
    priority: Priority = Priority.UNSET
    depends_on: tuple[str, ...] = ()
    awaits: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    summary_path: str | None = None
    ticked: bool = False
    halted: bool = False
    # Its summary says that it waits for a person.
    paused: bool = False
    closes_gaps: bool = False
    # Its plan has a checkpoint, so it gets no summary until a person has answered.
    needs_a_person: bool = False
    # Its last attempt ended blocked, so it may run again when the user names it.
    retryable: bool = False
    # The roadmap lists it as still to do below plans that it ticks, so no earlier verification covers it.
    added_later: bool = False
    # It has no summary, but other records say that it was done.
    unrecorded: bool = False
    # Of an open task: it does not say what must hold when it is done, so no run of ours can prove it.
    lacks_acceptance: bool = False
    # What only the owner can do for it, such as making an account.
    user_setup: tuple[str, ...] = ()
    # Of an open task: the commits named for it, oldest first.
    commits: tuple[Commit, ...] = ()
    # Its latest run here, unless that was discarded.
    run: RunSummary | None = None

    @property
    def short_title(self) -> str:
        return shortened(self.title, 100) if self.title_is_borrowed else self.title

    @property
    def is_with_agent(self) -> bool:
        """Whether an agent is at work on it, or is about to be."""
        run = self.run
        return run is not None and run.implementer != OWNER and run.state.is_under_way

    @property
    def is_open(self) -> bool:
        return self.state not in (TaskState.COMPLETED, TaskState.SKIPPED)

    @property
    def is_ready(self) -> bool:
        return self.state in (TaskState.IN_PROGRESS, TaskState.PENDING)

    @property
    def key(self) -> str:
        """Unique in a project, where an id may recur in another workstream or milestone."""
        return f"{self.path}#{self.id}"
