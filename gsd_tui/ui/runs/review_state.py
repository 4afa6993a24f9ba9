"""What the review screen knows: the runs that it lists, the one that it shows, and the comments not yet sent."""

from collections.abc import Sequence
from typing import NamedTuple

from gsd_tui.model.receipt import Receipt
from gsd_tui.model.run import OWNER, Concern, RunState, RunSummary
from gsd_tui.model.run_events import RunEvent
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.runs import receipts
from gsd_tui.services.runs.events import Cursor, events_since
from gsd_tui.services.runs.finding import latest_runs
from gsd_tui.services.workspace import Workspace


class RunsRead(NamedTuple):
    """One look at the files. `task` is the run that `receipt` and `events` belong to."""

    runs: dict[str, RunSummary]
    task: str | None
    receipt: Receipt | None
    events: Sequence[RunEvent]
    cursor: Cursor | None
    # How many refreshes had been asked for when it began.
    refreshes: int
    # Whether `events` are all of the run's, and not only the new ones.
    starts_over: bool = False


class ReviewState:
    """A run that has been listed stays in the list, so that a decision can be looked at again."""

    def __init__(self, workspace: Workspace, task: str | None) -> None:
        self.workspace = workspace
        self.task = task
        self.runs: dict[str, RunSummary] = {}
        self.receipt: Receipt | None = None
        self.cursor: Cursor | None = None
        self.is_read = False
        # By task: the comments on its lines, and what its row says while a decision is carried out.
        self.comments: dict[str, list[Concern]] = {}
        self.deciding: dict[str, str] = {}
        # Counted, since a reading that waits may give way to a later one, and one that is under way may be too early.
        self.refreshes_asked = self._refreshes_taken = 0
        self._states: dict[str, RunState] = {}
        self._found: list[RunSummary] = []

    @property
    def has_work_under_way(self) -> bool:
        return bool(self.deciding) or any(run.has_agent_at_work for run in self.runs.values())

    def read(self) -> RunsRead:
        """For a thread. The diff is worked out again only when a refresh was asked for, or the run has moved on."""
        refreshes = self.refreshes_asked
        afresh = refreshes != self._refreshes_taken
        task, receipt, cursor, listed = self.task, self.receipt, self.cursor, {*self.runs, self.task}
        known = self._latest_runs(afresh)
        runs = {name: run for name, run in known.items() if name in listed or run.needs_owner or is_under_way(run)}
        if task is None:
            task = next((name for name, run in runs.items() if run.needs_owner), next(iter(runs), None))
        if task is None:
            return RunsRead(runs, None, None, (), None, refreshes)
        run = runs.get(task)
        if afresh or receipt is None or run is None or _stage(receipt.summary) != _stage(run):
            receipt = receipts.receipt(self.workspace, task)
        events, moved = events_since(self.workspace.root, receipt.summary.key, cursor)
        starts_over = cursor is None or cursor.first_line != moved.first_line
        return RunsRead(runs, task, receipt, events, moved, refreshes, starts_over)

    def _latest_runs(self, afresh: bool) -> dict[str, RunSummary]:
        """Finding them reads the project, which is too slow to do for each line that an agent says."""
        stored = read_run_index(self.workspace.root).runs
        states = {key: run.state for key, run in stored.items()}
        if afresh or states != self._states:
            self._states, self._found = states, latest_runs(self.workspace)
        return {run.task: stored.get(run.key, run)._replace(title=run.title) for run in self._found}

    def take(self, reading: RunsRead) -> bool:
        """False if the user has turned to another run meanwhile."""
        self.runs, self.is_read, self._refreshes_taken = reading.runs, True, reading.refreshes
        if self.task not in (None, reading.task):
            return False
        self.task, self.receipt, self.cursor = reading.task, reading.receipt, reading.cursor
        return True

    def turn_to(self, task: str) -> None:
        if task != self.task:
            self.task, self.receipt, self.cursor = task, None, None

    def neighbour(self, step: int) -> str | None:
        tasks = list(self.runs)
        return tasks[(tasks.index(self.task) + step) % len(tasks)] if self.task in tasks else None

    def next_waiting(self) -> str | None:
        """The first below this one in the list, or else from its top."""
        tasks = list(self.runs)
        below = tasks[tasks.index(self.task) + 1 :] if self.task in tasks else []
        return next(
            (name for name in (*below, *tasks) if self.runs[name].needs_owner and name not in self.deciding), None
        )


def is_under_way(run: RunSummary) -> bool:
    return run.implementer != OWNER and run.state.is_under_way


def _stage(run: RunSummary) -> RunSummary:
    return run._replace(
        doing="", seconds=0, tokens=None, cost=None, updated_at=0 if is_under_way(run) else run.updated_at
    )
