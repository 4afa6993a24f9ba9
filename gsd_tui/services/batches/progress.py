"""Where a batch's tasks stand, from their runs and from the project."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gsd_tui.model.batch import Batch, BatchTask
from gsd_tui.model.phase import Phase
from gsd_tui.model.run import QuestionKind, RunState, RunSummary
from gsd_tui.model.task import Task
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.runs.beginning import current_branch
from gsd_tui.services.runs.engine import is_due
from gsd_tui.services.workspace import Workspace


class TaskProgress(NamedTuple):
    task: BatchTask
    state: RunState
    run: RunSummary | None
    # The ids of the dependencies that have not landed.
    awaits: tuple[str, ...] = ()


def is_busy(run: RunSummary | None) -> bool:
    """Work by hand is `working` too, but waits for a person."""
    return run is not None and run.state.is_active and run.question is None


def is_going_on(run: RunSummary | None) -> bool:
    """Whether a process has it, or is going to."""
    return run is not None and (is_busy(run) or run.state is RunState.QUEUED or run.question is QuestionKind.PERMISSION)


def news_of(run: RunSummary) -> str:
    """What to tell the owner of a run that waits for them, or nothing."""
    if run.state not in (RunState.HELD, RunState.FAILED):
        return ""
    what = "failed" if run.state is RunState.FAILED else "waits for you"
    return ": ".join([f"{run.task} {what}", *run.reasons[:1]])


def workspace_of(workspace: Workspace, batch: Batch) -> Workspace:
    return Workspace(workspace.root, batch.layout, batch.workstream)


class BatchProgress:
    """One look at a batch. `workspace` is the batch's own, and the project is read only if it is needed."""

    def __init__(self, workspace: Workspace, batch: Batch) -> None:
        self._workspace = workspace
        self._index = read_run_index(workspace.root)
        self.batch = batch
        self.runs = self._index.runs

    @cached_property
    def _phases(self) -> Sequence[Phase]:
        return self._workspace.project(runs=self._index).live_phases

    @cached_property
    def _planned(self) -> dict[str, Task]:
        return {task.key: task for phase in self._phases for task in phase.tasks}

    @property
    def own_runs(self) -> list[RunSummary]:
        return [self.runs[task.key] for task in self.batch.tasks if task.key in self.runs]

    @property
    def awaiting_permission(self) -> list[RunSummary]:
        return [run for run in self.own_runs if run.question is QuestionKind.PERMISSION]

    @property
    def built_phase(self) -> Phase | None:
        """The batch's phase, once it has no open task."""
        built = (phase for phase in self._phases if phase.tasks and not phase.open_tasks)
        return min((phase for phase in built if phase.id == self.batch.phase), key=lambda p: p.shipped, default=None)

    @property
    def dollars_left(self) -> float:
        spent = sum(run.cost or 0 for run in self.own_runs) - self.batch.cost_before
        return round(self.batch.max_cost - spent, 6) if self.batch.max_cost else math.inf

    @property
    def _cost_of_a_turn(self) -> float:
        """Going by the task whose turns have cost most."""
        return max(((run.cost or 0) / run.attempts for run in self.own_runs if run.attempts), default=0)

    def affordable_turns(self) -> int:
        """How many may be under way at once. Most agents say what a turn has cost only when it is over."""
        batch, left = self.batch, self.dollars_left
        if not batch.max_cost:
            return batch.jobs
        if left <= 0:
            return 0
        if not self._cost_of_a_turn:
            has_seen_one = any(run.proof or run.state is RunState.TESTING for run in self.own_runs)
            return batch.jobs if has_seen_one else 1
        # A run that has spent nothing gets one turn, whatever those of an earlier run cost.
        return min(batch.jobs, max(int(round(left / self._cost_of_a_turn, 6)), int(left >= batch.max_cost)))

    @property
    def works_past_its_cost(self) -> bool:
        return self.dollars_left <= 0 and any(is_busy(run) and run.state is RunState.WORKING for run in self.own_runs)

    @property
    def is_past_its_time(self) -> bool:
        return bool(self.batch.max_minutes and self.batch.elapsed(time.time()) >= self.batch.max_minutes * 60)

    def limit_reached(self) -> str:
        """Why no further turn may start."""
        batch = self.batch
        if self.is_past_its_time:
            return f"the run reached its limit of time, {batch.max_minutes:g} min"
        if self.dollars_left <= 0:
            return f"the run reached its limit of cost, ${batch.max_cost:g}"
        if self.affordable_turns():
            return ""
        turn = self._cost_of_a_turn
        return f"another turn, at about ${turn:.2f}, would pass the run's limit of cost, ${batch.max_cost:g}"

    def has_all_landed(self) -> bool:
        return all(task.state is RunState.LANDED for task in self.tasks()) and not self.left_out()

    def ready(self) -> list[BatchTask]:
        return [task for task in self.batch.tasks if is_due(self._workspace.root, task.key) and self.may_start(task)]

    def may_start(self, task: BatchTask) -> bool:
        """A run that has begun knows its own branch, and asks before it lands on another."""
        has_begun = task.key in self.runs and self.runs[task.key].attempts > 0
        return not self.awaits(task) and (has_begun or not self.wrong_branch)

    @cached_property
    def wrong_branch(self) -> str:
        """Why nothing new may begin, if the owner has left the batch's branch."""
        began = self.batch.branch
        if began and (now := current_branch(self._workspace.root)) != began:
            return (
                f"The run began on {began}, and the project is now on {now}. Run it again on the branch that you want."
            )
        return ""

    def waits_for_work(self) -> bool:
        """Whether one of its tasks, or a dependency of one, is being worked on by any process."""
        keys = {task.key for task in self.batch.tasks}
        awaited = {other for task in self.batch.tasks for other in task.after}
        return any(is_busy(run) and (run.key in keys or run.task in awaited) for run in self.runs.values())

    def tasks(self) -> list[TaskProgress]:
        return [
            TaskProgress(task, self._state(task), self.runs.get(task.key), self.awaits(task))
            for task in self.batch.tasks
        ]

    def left_out(self) -> list[str]:
        still_open = {task.id for task in self._planned.values() if task.is_open}
        return [task for task, _ in self.batch.left_out if task in still_open]

    def in_words(self) -> str:
        counts = Counter(task.state for task in self.tasks())
        states = (RunState.LANDED, RunState.HELD, RunState.FAILED, RunState.STOPPED, RunState.QUEUED)
        words = [f"{counts[state]} {state}" for state in states if counts[state]]
        if left_out := self.left_out():
            words.append(f"{len(left_out)} left out")
        if marked := [run for run in self.own_runs if run.wants_review]:
            words.append(f"{len(marked)} marked for review")
        return ", ".join(words) or "nothing was left to run"

    def awaits(self, task: BatchTask) -> tuple[str, ...]:
        return self._planned[task.key].awaits if task.key in self._planned else ()

    def _state(self, task: BatchTask) -> RunState:
        """The project has the last word: the owner may have finished the task elsewhere, or undone its landing."""
        run, planned = self.runs.get(task.key), self._planned.get(task.key)
        if planned and not planned.is_open:
            return RunState.LANDED
        if run is None or (planned and run.state is RunState.LANDED):
            return RunState.STOPPED
        return run.state
