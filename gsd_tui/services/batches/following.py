"""Following batches from a terminal until they end, or until all that is left of them waits for the owner."""

import time
from collections.abc import Collection, Iterator, Sequence

from gsd_tui.model.actions import ASK, Remedy
from gsd_tui.model.actions.loop import ReviewRuns
from gsd_tui.model.actions.reviews import StartUat
from gsd_tui.model.actions.unattended import RunPhase, WaitForRuns
from gsd_tui.model.batch import Batch, totals
from gsd_tui.model.errors import Cancelled, CheckFailed, Waiting
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Verdict
from gsd_tui.model.run import RunState
from gsd_tui.model.run_events import Completed, Judged, Selected, Waits
from gsd_tui.services.batch_index import read_batches
from gsd_tui.services.batches.folder import BatchFolder
from gsd_tui.services.batches.progress import BatchProgress, TaskProgress, news_of, workspace_of
from gsd_tui.services.dialog import Alert, Dialog, Hint, Marker
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.runs.events import Cursor, events_since
from gsd_tui.services.runs.replies import posted
from gsd_tui.services.workspace import Workspace

_POLL_SECONDS = 0.2
# An answer takes a moment to show in its run, so a batch must look idle for longer than that.
_IDLE_SECONDS = 1.5
_MAX_SUGGESTED = 3


class Follower:
    """It shows what happens from now on."""

    def __init__(self, workspace: Workspace, dialog: Dialog) -> None:
        self._workspace = workspace
        self._dialog = dialog
        self._since = time.time()
        self._cursors: dict[str, Cursor] = {}
        self._workspaces: dict[str, Workspace] = {}
        self._shown: dict[str, str] = {}

    def follow(self, ids: Collection[str]) -> None:
        """Ends with a summary, and raises unless every task of these batches has landed."""
        root = self._workspace.root
        idle_since: float | None = None
        looks = self._looks(ids)
        while any(BatchFolder(root, batch_id).has_process for batch_id in ids):
            if not all(map(self._only_waits_for_permission, looks)):
                idle_since = None
            elif idle_since is None:
                idle_since = time.monotonic()
            elif time.monotonic() - idle_since > _IDLE_SECONDS:
                break
            if self._dialog.cancel.wait(_POLL_SECONDS):
                raise Cancelled("it was cancelled")
            looks = self._looks(ids)
        self._conclude(self._looks(ids))

    def _looks(self, ids: Collection[str]) -> list[BatchProgress]:
        batches = [batch for batch in read_batches(self._workspace.root) if batch.id in ids]
        looks = [BatchProgress(self._workspace_of(batch), batch) for batch in batches]
        for look in looks:
            self._show_changes(look)
        return looks

    def _workspace_of(self, batch: Batch) -> Workspace:
        if batch.id not in self._workspaces:
            self._workspaces[batch.id] = workspace_of(self._workspace, batch)
        return self._workspaces[batch.id]

    def _show_changes(self, progress: BatchProgress) -> None:
        for run in progress.own_runs:
            events, self._cursors[run.key] = events_since(self._workspace.root, run.key, self._cursors.get(run.key))
            for event in events:
                if event.at >= self._since and isinstance(event.what, Selected | Judged | Waits | Completed):
                    self._dialog.emit(event)
            line = news_of(run) or f"{run.task} {'has' if run.state is RunState.LANDED else 'is'} {run.state}"
            if self._shown.setdefault(run.key, "" if run.state.is_active else line) != line:
                self._shown[run.key] = line
                self._dialog.emit(Hint(f"{time.strftime('%H:%M:%S')} {line}"))
                if news_of(run):
                    self._dialog.emit(Alert(line))

    def _only_waits_for_permission(self, progress: BatchProgress) -> bool:
        if not (progress.batch.is_running and (waiting := progress.awaiting_permission)):
            return False
        is_answered = any(posted(run_folder(self._workspace.root, run.key)) for run in waiting)
        # A task that a process has just taken up is no longer ready, and not yet at work.
        queued = {run.key for run in progress.own_runs if run.state is RunState.QUEUED}
        is_starting = any(task.key in queued and progress.may_start(task) for task in progress.batch.tasks)
        return not (is_answered or is_starting or progress.waits_for_work() or progress.ready())

    def _conclude(self, looks: Sequence[BatchProgress]) -> None:
        for progress in looks:
            batch = progress.batch
            if batch.verification:
                self._dialog.emit(Marker(batch.verification))
            message = f"{batch.title}: {progress.in_words()}. {batch.remark}".strip()
            lines = [message, *_table(progress), BatchFolder(self._workspace.root, batch.id).trouble]
            self._dialog.emit(Hint("\n".join(filter(None, lines)), _ways_on(progress)))
            self._dialog.emit(Alert(message))
        tasks = [task for progress in looks for task in progress.tasks()]
        if failed := [task.task.id for task in tasks if task.state is RunState.FAILED]:
            raise CheckFailed(f"{', '.join(failed)} failed")
        unlanded = [task.task.id for task in tasks if task.state is not RunState.LANDED]
        if unlanded := unlanded + [task for progress in looks for task in progress.left_out()]:
            raise Waiting(f"{', '.join(unlanded)} {'has' if len(unlanded) == 1 else 'have'} not landed")


def _table(progress: BatchProgress) -> Iterator[str]:
    now = time.time()
    tasks = sorted(progress.tasks(), key=lambda each: order(each.task.id))
    width = max((len(each.task.id) for each in tasks), default=0)
    for each in tasks:
        proof = each.run.proof if each.run and each.state is RunState.LANDED else ""
        spent = totals([each.run], now).in_words() if each.run and each.run.attempts else ""
        yield f"  {each.task.id:<{width}}  {each.state:<7}  {proof or '':<7}  {spent}".rstrip()
        yield from (f"      {reason}" for reason in _reasons(each))
    still_out = progress.left_out()
    yield from (f"  {task}  left out: {reason}" for task, reason in progress.batch.left_out if task in still_out)
    if len(tasks) > 1:
        yield f"In all: {totals(progress.own_runs, now)._replace(seconds=progress.batch.elapsed(now)).in_words()}"


def _reasons(progress: TaskProgress) -> Sequence[str]:
    if progress.state is RunState.QUEUED and progress.awaits:
        return [f"waits for {', '.join(progress.awaits)}"]
    run = progress.run
    return run.reasons if run and (run.needs_owner or run.state is RunState.STOPPED) else ()


def _ways_on(progress: BatchProgress) -> list[Remedy]:
    batch = progress.batch
    to_see = sorted((run for run in progress.own_runs if run.needs_owner), key=lambda run: run.wants_review)
    remedies = [Remedy(f"look at {run.task}", ReviewRuns(run.task)) for run in to_see[:_MAX_SUGGESTED]]
    unlanded = [each for each in progress.tasks() if each.state is not RunState.LANDED]
    # Another tool may have finished what a queued task waited for.
    is_freed = not batch.is_running and any(each.state is RunState.QUEUED and not each.awaits for each in unlanded)
    if is_freed or any(each.state is RunState.STOPPED for each in unlanded):
        remedies.append(Remedy("go on", RunPhase([each.task.id for each in unlanded], agent=ASK)))
    if batch.is_running:
        remedies.append(Remedy("follow it again", WaitForRuns()))
    if (phase := progress.built_phase) and phase.verification.verdict is Verdict.HUMAN_NEEDED:
        remedies.append(Remedy("test it by hand", StartUat(phase.id)))
    return remedies
