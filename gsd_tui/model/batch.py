"""A batch: the tasks that one `run` took on, its limits, and how it ended. Each task has a run of its own."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.run import RunSummary
from gsd_tui.model.text import duration


class BatchTask(NamedTuple):
    """`after` are the ids of its open dependencies. `files` are paths, folders and globs."""

    key: str
    id: str
    title: str
    after: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


class LeftOut(NamedTuple):
    task: str
    reason: str


class BatchState(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    # What is left waits for the owner, and goes on when they have answered.
    PARKED = "parked"
    # By the owner, a limit or a login error.
    STOPPED = "stopped"
    # Its process was killed.
    INTERRUPTED = "interrupted"


class Batch(NamedTuple):
    """Times are in seconds since the epoch. `message` says how it ended, and ends in the `remark`."""

    id: str
    title: str
    phase: str | None
    tasks: tuple[BatchTask, ...]
    layout: str
    workstream: str | None = None
    # Where its work is to land. Empty outside git.
    branch: str = ""
    left_out: tuple[LeftOut, ...] = ()
    jobs: int = 1
    max_cost: float | None = None
    max_minutes: float | None = None
    # What its tasks had cost in earlier batches, which does not count against `max_cost`.
    cost_before: float = 0
    state: BatchState = BatchState.RUNNING
    message: str = ""
    # Why it stopped, or what the verification found.
    remark: str = ""
    # The marker of the phase's verification, once it has run.
    verification: str = ""
    # When its process last started and ended, and the time that it ran before that start.
    started_at: float = 0
    ended_at: float = 0
    seconds_before: float = 0

    @property
    def is_running(self) -> bool:
        return self.state is BatchState.RUNNING

    def elapsed(self, now: float) -> float:
        return self.seconds_before + max((now if self.is_running else self.ended_at) - self.started_at, 0)


class Totals(NamedTuple):
    """`tokens` and `cost` are None if no agent reported any, and `is_partial` if only some runs have them."""

    seconds: float
    tokens: int | None
    cost: float | None
    is_partial: bool

    def in_words(self) -> str:
        tokens = "tokens not reported" if self.tokens is None else f"{self.tokens:,} tokens"
        cost = "cost not reported" if self.cost is None else f"${self.cost:.2f}"
        spent = "" if self.tokens is None and self.cost is None else f", {tokens}, {cost}"
        return duration(self.seconds) + spent + " (some runs reported none)" * self.is_partial


def totals(runs: Iterable[RunSummary], now: float) -> Totals:
    worked = [run for run in runs if run.attempts or run.seconds]
    tokens = [run.tokens for run in worked if run.tokens is not None]
    costs = [run.cost for run in worked if run.cost is not None]
    return Totals(
        sum(run.elapsed(now) for run in worked),
        sum(tokens) if tokens else None,
        sum(costs) if costs else None,
        any(0 < len(figures) < len(worked) for figures in (tokens, costs)),
    )
