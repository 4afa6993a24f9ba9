"""What a run did, for the person who reviews it."""

from dataclasses import dataclass
from typing import Literal

from gsd_tui.model.actions import Action
from gsd_tui.model.run import Concern, RunQuestion, RunSummary
from gsd_tui.model.work import CheckResult


@dataclass(frozen=True)
class Attempt:
    """One turn of an implementer. `tokens` and `cost` are None unless it reported them."""

    implementer: str
    seconds: float = 0
    model: str = ""
    tokens: int | None = None
    cost: float | None = None
    last_message: str = ""
    error: str = ""


@dataclass(frozen=True)
class FileChange:
    """`diff` is a unified diff from the start of the run, or one line that says why there is none."""

    path: str
    kind: Literal["created", "modified", "deleted"]
    diff: str = ""
    is_test: bool = False
    unlisted: bool = False


@dataclass(frozen=True)
class Receipt:
    """`report` is the implementer's claim. All else is what gsd-tui saw."""

    summary: RunSummary
    question: RunQuestion | None = None
    # Why it is held, failed or marked for review.
    concerns: tuple[Concern, ...] = ()
    # In plain words, such as "failed before this change, passes now".
    verdict: str = ""
    experiments: tuple[CheckResult, ...] = ()
    report: str = ""
    attempts: tuple[Attempt, ...] = ()
    # Changed tests and unlisted files come first.
    files: tuple[FileChange, ...] = ()
    # What else is worth knowing, such as files of the real project that changed during a turn.
    notes: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    # The end of the test log, if the tests failed.
    log: str = ""
    # The ids of the tasks that it is queued behind.
    awaits: tuple[str, ...] = ()
    # What goes on with it, with the same implementer.
    again: Action | None = None

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)
