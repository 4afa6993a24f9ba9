"""The process of a batch. It is started with the project's root and the batch's id."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.batch import Batch, BatchState, BatchTask
from gsd_tui.model.errors import GsdError
from gsd_tui.model.run import RunState
from gsd_tui.model.schedule import next_tasks
from gsd_tui.services.batch_index import NEXT_FILE, read_batches, save_batch, stored_batch
from gsd_tui.services.batches.finishing import verified
from gsd_tui.services.batches.folder import STOPPED_BY_OWNER, BatchFolder, deciding
from gsd_tui.services.batches.progress import BatchProgress, is_busy, news_of
from gsd_tui.services.batches.starting import resume_each
from gsd_tui.services.notifying import News, notify
from gsd_tui.services.runs import engine
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.disk import remove_file

# A task that ends wakes the scheduler at once. This is for what other processes write.
_POLL_SECONDS = 0.25
_REREAD_SECONDS = 10
# Agents report the cost just before a turn ends, so one that passes the limit gets this long to end.
_TURN_END_SECONDS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Scheduler:
    def __init__(self, root: Path, batch: Batch) -> None:
        self._workspace = Workspace(root, batch.layout, batch.workstream)
        self._root = self._workspace.root
        self._batch = batch
        self._folder = BatchFolder(root, batch.id)
        self._threads: dict[BatchTask, threading.Thread] = {}
        self._ended: list[BatchTask] = []
        # A task whose run could not even record its trouble would be due for ever.
        self._given_up: set[BatchTask] = set()
        self._situation: object = None
        self._last_ready: list[BatchTask] = []
        self._woken = threading.Event()
        self._cancel = threading.Event()
        self._why_stopped = ""
        self._last_within_cost = time.monotonic()
        self._notifier = ThreadPoolExecutor(1)
        self._told = {run.key: news_of(run) for run in self._look().own_runs}

    def run(self) -> None:
        while True:
            self._advance_all()
            progress = self._look()
            if not self._cancel.is_set() and progress.built_phase and not progress.wrong_branch:
                self._verify()
            with deciding(self._root):
                if self._cancel.is_set() or not self._ready(self._look()):
                    self._end()
                    break
        self._notifier.shutdown()

    def stop(self, reason: str) -> None:
        self._why_stopped = self._why_stopped or reason
        self._cancel.set()

    def _look(self) -> BatchProgress:
        return BatchProgress(self._workspace, self._batch)

    def _advance_all(self) -> None:
        """Returns when no task can go on without the owner."""
        while True:
            self._woken.clear()
            while self._ended:
                self._threads.pop(self._ended.pop()).join()
            progress = self._look()
            self._tell_what_waits(progress)
            ready = self._ready(progress)
            has_work = bool(self._threads or ready) or progress.waits_for_work()
            if has_work:
                self._stop_if_told(progress)
            if not self._threads and (self._cancel.is_set() or not has_work):
                return
            if not self._cancel.is_set():
                self._start_next(progress, ready)
            self._woken.wait(_POLL_SECONDS)

    def _ready(self, progress: BatchProgress) -> list[BatchTask]:
        """A dependency's thread goes on to commit after its work has landed."""
        unfinished = {task.id for task in self._threads}
        waiting = (task for task in self._batch.tasks if task not in self._threads and task not in self._given_up)
        free = [
            task for task in waiting if not unfinished.intersection(task.after) and engine.is_due(self._root, task.key)
        ]
        # Asking the project takes a read of all its plans, so while tasks are at work the answer is kept a little.
        situation = (free, unfinished, len(progress.awaiting_permission), time.monotonic() // _REREAD_SECONDS)
        if not unfinished or situation != self._situation:
            self._situation, self._last_ready = situation, [task for task in free if progress.may_start(task)]
        return self._last_ready

    def _start_next(self, progress: BatchProgress, ready: list[BatchTask]) -> None:
        """A task that waits for a permission holds up no other."""
        waiting = {run.key for run in progress.awaiting_permission}
        at_work = [task for task in self._threads if task.key not in waiting]
        others = [batch for batch in read_batches(self._root) if batch.id != self._batch.id] if ready else []
        elsewhere = [task for batch in others for task in batch.tasks if is_busy(progress.runs.get(task.key))]
        places = progress.affordable_turns() - len(at_work)
        for task in next_tasks(self._batch.tasks, ready, [*at_work, *elsewhere], places):
            self._threads[task] = threading.Thread(target=self._advance, args=(task,))
            self._threads[task].start()

    def _advance(self, task: BatchTask) -> None:
        try:
            workspace = self._workspace.reopened()
            run = engine.advance(
                workspace, task.key, on_event=lambda _: None, cancel=self._cancel, allowance=self._allowance
            )
            if run.state is RunState.STOPPED and self._cancel.is_set():
                engine.stop(self._workspace.reopened(), task.key, self._why_stopped)
            elif run.state is RunState.QUEUED and self._allowance():
                self._given_up.add(task)
        except engine.RunOwned:
            pass
        except engine.LoginNeeded as error:
            self.stop(f"{error.message}. {error.hint}".rstrip(". "))
        except Exception as error:  # One task's fault, even a bug of ours, must not end the others.
            self._give_up(task, error)
        finally:
            self._ended.append(task)
            self._woken.set()

    def _allowance(self) -> float:
        progress = self._look()
        return max(progress.dollars_left, 0) if progress.affordable_turns() else 0

    def _give_up(self, task: BatchTask, error: Exception) -> None:
        self._given_up.add(task)
        with suppress(OSError):
            traceback.print_exception(error)
        reason = error.message if isinstance(error, GsdError) else f"gsd-tui failed: {error!r}. See {self._folder.log}"
        with suppress(GsdError):
            engine.stop(self._workspace.reopened(), task.key, reason)

    def _stop_if_told(self, progress: BatchProgress) -> None:
        """Work that has been paid for is still tested and landed when there is no money for another turn."""
        now = time.monotonic()
        if not progress.works_past_its_cost:
            self._last_within_cost = now
        cuts_work_short = progress.is_past_its_time or now - self._last_within_cost > _TURN_END_SECONDS
        limit = progress.limit_reached() if cuts_work_short or not self._threads else ""
        if reason := STOPPED_BY_OWNER if self._folder.should_stop else limit:
            self.stop(reason)

    def _verify(self) -> None:
        with ThreadPoolExecutor(1) as pool:
            result = pool.submit(verified, self._workspace.reopened(), self._batch, self._cancel)
            result.add_done_callback(lambda _: self._woken.set())
            while not result.done():
                self._woken.wait(_POLL_SECONDS)
                self._woken.clear()
                if self._folder.should_stop:
                    self.stop(STOPPED_BY_OWNER)
        self._batch = result.result()

    def _tell_what_waits(self, progress: BatchProgress) -> None:
        for run in progress.own_runs:
            news = news_of(run)
            if news and news != self._told.get(run.key):
                self._notify("failed" if run.state is RunState.FAILED else "waiting", news, run.task)
            self._told[run.key] = news

    def _notify(self, event: News, message: str, task: str = "") -> None:
        def send() -> None:
            if problem := notify(self._root, event, message, task):
                self._folder.note_trouble(problem)

        self._notifier.submit(send)

    def _end(self) -> None:
        if self._cancel.is_set():
            for task in self._look().tasks():
                if task.state is RunState.QUEUED:
                    with suppress(GsdError):
                        engine.stop(self._workspace, task.task.key, self._why_stopped)
        progress = self._look()
        event: News = "stopped" if self._cancel.is_set() else "finished" if progress.has_all_landed() else "parked"
        remark = (
            f"Stopped: {self._why_stopped}." if self._cancel.is_set() else self._batch.remark or progress.wrong_branch
        )
        message = f"{self._batch.title}: {progress.in_words()}. {remark}".strip()
        self._notify(event, message)
        if not self._cancel.is_set():
            # Another batch may have parked for a task that has landed here.
            with suppress(GsdError):
                resume_each(
                    self._workspace, [each for each in read_batches(self._root) if each.state is BatchState.PARKED]
                )
        ended = self._batch._replace(state=BatchState(event), message=message, remark=remark, ended_at=time.time())
        save_batch(self._root, ended)


def main(root: Path, batch_id: str) -> None:
    # Reading a project makes many objects that stay, and the default would search them for garbage again and again.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    folder = BatchFolder(root, batch_id)
    with folder.own():
        earlier = stored_batch(folder.path, NEXT_FILE)
        seconds = earlier.seconds_before + max(earlier.ended_at - earlier.started_at, 0)
        batch = earlier._replace(
            state=BatchState.RUNNING, message="", remark="", started_at=time.time(), seconds_before=seconds
        )
        scheduler = Scheduler(root, batch)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: scheduler.stop("it was told to end"))
        save_batch(root, batch)
        remove_file(folder.path / NEXT_FILE)
        try:
            scheduler.run()
        finally:
            scheduler.stop("gsd-tui failed")
        # The lock goes only with the process, so whoever waits for it finds nothing left.
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
