"""Runs as someone sees them who does not own them: how they stand, and what is news."""

from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.batch import Batch
from gsd_tui.model.run_summary import QuestionKind, RunState, RunSummary
from gsd_tui.services.batch_index import read_batches
from gsd_tui.services.run_index import CHANGE_SIGNAL, read_run_index, runs_folder


class Runs(NamedTuple):
    """`by_key` has the latest run of each task, and `batches` the newest last."""

    by_key: dict[str, RunSummary]
    batches: list[Batch]

    @property
    def at_work(self) -> list[RunSummary]:
        """Those that a process is advancing. Work by hand is not among them."""
        return [run for run in self.by_key.values() if is_at_work(run)]

    @property
    def is_moving(self) -> bool:
        """Whether they may change with no signal, as a run does when its process is killed."""
        asking = any(run.question is QuestionKind.PERMISSION for run in self.by_key.values())
        return bool(self.at_work) or asking or any(batch.is_running for batch in self.batches)

    @property
    def states(self) -> object:
        """All but what changes from second to second."""
        runs = [run._replace(doing="", seconds=0, updated_at=0, tokens=None, cost=None) for run in self.by_key.values()]
        return runs, [(batch.id, batch.state, batch.ended_at) for batch in self.batches]


class RunBoard:
    """The newest reading. A row that shows a run's time looks here whenever it is drawn."""

    def __init__(self) -> None:
        self.runs = Runs({}, [])

    def run_of(self, key: str) -> RunSummary | None:
        run = self.runs.by_key.get(key)
        return None if run is None or run.discarded else run


class News(NamedTuple):
    """`calls` says that the owner is wanted, or need wait no longer."""

    text: str
    state: RunState | None
    calls: bool


def is_at_work(run: RunSummary) -> bool:
    return run.state.is_active and run.question in (None, QuestionKind.PERMISSION)


def read_runs(root: Path) -> Runs:
    # Batches first: one that is seen to have ended is no longer asked for news, so its runs must not be older.
    batches = read_batches(root)
    return Runs(read_run_index(root).runs, batches)


def change_signal(root: Path) -> Path:
    """The file that is written whenever a run changes its state."""
    return runs_folder(root) / CHANGE_SIGNAL


def news(before: Runs, after: Runs) -> list[News]:
    """Of runs in the background. One in the foreground speaks for itself, in its own terminal."""
    had_ended = {(batch.id, batch.ended_at) for batch in before.batches if not batch.is_running}
    batches = [batch for batch in after.batches if batch.is_running or (batch.id, batch.ended_at) not in had_ended]
    found = []
    for key in dict.fromkeys(task.key for batch in batches for task in batch.tasks):
        run, was = after.by_key.get(key), before.by_key.get(key)
        if run and (was is None or (was.state, was.question) != (run.state, run.question)):
            found += _of_run(run)
    return found + [News(batch.message, None, calls=True) for batch in batches if not batch.is_running]


def _of_run(run: RunSummary) -> list[News]:
    verb = {RunState.HELD: "waits for you", RunState.FAILED: "failed", RunState.LANDED: "landed"}.get(run.state)
    reason = f": {run.reasons[0]}" if run.reasons else ""
    return [News(f"{run.task} {verb}{reason}", run.state, run.state is not RunState.LANDED)] if verb else []
