"""A unit of work: a GSD plan or a Dalton task."""

from dataclasses import dataclass
from enum import StrEnum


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


@dataclass(frozen=True, slots=True)
class Task:
    """A layout gives the `state` that the task's own files record; `states.settled` adds what surrounds it."""

    id: str
    phase: str
    title: str
    path: str
    line: int = 1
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
    closes_gaps: bool = False
    # Its last attempt ended blocked, so it may run again when the user names it.
    retryable: bool = False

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
