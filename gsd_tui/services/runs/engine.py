"""Advancing a run as far as it goes, in the foreground or with nobody there."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gsd_tui.model.errors import Cancelled, GsdError, SpecGap, Waiting
from gsd_tui.model.phase import Phase
from gsd_tui.model.run import OWNER, Concern, QuestionKind, RunState, RunSummary, Stop
from gsd_tui.model.run_events import Changed, RunEvent, StateChanged, Waits
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step
from gsd_tui.services.run_index import is_owned, read_run_index, read_summary, run_folder
from gsd_tui.services.runs import implementing, landing, questions, testing
from gsd_tui.services.runs.assignment import Assignment, step_files
from gsd_tui.services.runs.audience import Audience
from gsd_tui.services.runs.cache import cache_for, task_lock, write_cache
from gsd_tui.services.runs.events import append_event
from gsd_tui.services.runs.file_rules import counted_paths
from gsd_tui.services.runs.folder import (
    RunOwned,
    clear_folder,
    free_reserve,
    is_format_1,
    keep_reserve,
    load_record,
    owning,
)
from gsd_tui.services.runs.migration import migrated
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.preparing import current_assignment, find_task, is_closed, prepare, stored_assignment
from gsd_tui.services.runs.record import RunRecord
from gsd_tui.services.runs.replies import post, posted
from gsd_tui.services.runs.run import POLL_SECONDS, Parked, Run, StartOver, save_record
from gsd_tui.services.runs.turns import LoginNeeded, TurnDeferred
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import DiskFull, writing
from gsd_tui.store.transaction import recover

__all__ = ["LoginNeeded", "RunOwned", "advance", "attend", "enqueue", "is_due", "stop", "tidy"]


def attend(workspace: Workspace, assignment: Assignment, policy: Policy, audience: Audience) -> RunRecord:
    """Starts or takes up the task's run. It returns if the work lands, and else raises the reason why not."""
    folder = run_folder(workspace.root, assignment.task.key)
    with owning(folder, assignment.task.id):
        stored = migrated(workspace, folder, assignment) if is_format_1(folder) else load_record(folder)
        record = _requested(folder, stored, assignment.phase, assignment.task, policy)
        record.quick_spec = None if assignment.phase else assignment.spec
        drive(Run(workspace, assignment, record, audience))
        return record


def enqueue(workspace: Workspace, phase: Phase | None, task: Task, policy: Policy) -> RunSummary:
    """A run that was held parks again at once when it is advanced, unless its cause has gone."""
    folder = run_folder(workspace.root, task.key)
    with owning(folder, task.id):
        record = _requested(folder, owned_record(workspace, task.key), phase, task, policy)
        return _set_state(folder, record, RunState.QUEUED)


def _requested(folder: Path, record: RunRecord | None, phase: Phase | None, task: Task, policy: Policy) -> RunRecord:
    if record is None or record.is_over:
        clear_folder(folder)
        record = RunRecord(task=task, phase=phase.id if phase else None, policy=policy)
    for path, reply in posted(folder).items():
        if isinstance(reply, Stop):
            remove_file(path)
    turns, earlier = record.turns, record.policy
    if policy.has_implementer:
        turns.asked_again, turns.failures = True, []
        if turns.last is None:
            turns.implementer = policy.agent or "a command"
    else:
        # The owner may still have words for the implementer.
        policy = policy.with_implementer_of(earlier)
    record.typed_tests = list(dict.fromkeys([*record.typed_tests, *earlier.test, *policy.test]))
    record.task, record.policy, record.ending = task, policy.with_answers_of(earlier), None
    record.answers.acknowledged = sorted({*record.answers.acknowledged, *policy.acknowledged})
    return record


def owned_record(workspace: Workspace, key: str) -> RunRecord | None:
    """Call it as the owner. A run of format 1 is migrated."""
    folder = run_folder(workspace.root, key)
    if not is_format_1(folder):
        return load_record(folder)
    if (found := find_task(workspace, key)) is None:
        return None
    spec = workspace.layout.tasks.spec(workspace.files, *found)
    if record := migrated(workspace, folder, prepare(workspace, lambda _: None, *found, spec, "none")):
        save_record(folder, record)
    return record


def _set_state(folder: Path, record: RunRecord, state: RunState, concerns: Sequence[Concern] = ()) -> RunSummary:
    """For a run that is not being advanced."""
    record.state, record.concerns = state, list(concerns)
    append_event(folder, RunEvent(record.task.id, time.time(), StateChanged(state)))
    return save_record(folder, record)


def advance(
    workspace: Workspace,
    key: str,
    *,
    on_event: Callable[[RunEvent], None],
    cancel: threading.Event,
    allowance: Callable[[], float] = lambda: math.inf,
) -> RunSummary:
    """With nobody there. The task's own trouble is a state of the run; only RunOwned and LoginNeeded are raised."""
    try:
        go_on(workspace, key, Audience(cancel, on_event=on_event, allowance=allowance))
    except (RunOwned, LoginNeeded):
        raise
    except GsdError:
        if load_record(run_folder(workspace.root, key)) is None:
            raise
    return read_summary(run_folder(workspace.root, key))


def go_on(workspace: Workspace, key: str, audience: Audience) -> None:
    """Under the run's stored policy. It raises whatever keeps the work from landing."""
    folder, task = run_folder(workspace.root, key), key.rpartition("#")[2]
    with owning(folder, task):
        if (record := owned_record(workspace, key)) is None:
            raise SpecGap(f"no run of {task} is under way")
        if record.is_over:
            for path in posted(folder):
                remove_file(path)
        elif record.ending and is_closed(workspace, record):
            _finish(workspace, record, audience)
        else:
            _take_up(workspace, record, audience)


def _take_up(workspace: Workspace, record: RunRecord, audience: Audience) -> None:
    run = None
    try:
        with task_lock(step_files(workspace, Step.PREPARER), record.task.id):
            run = Run(workspace, current_assignment(workspace, record), record, audience)
            drive(run)
    except GsdError as error:
        if run is None:
            run = Run(workspace, stored_assignment(workspace, record), record, audience)
            with suppress(GsdError):
                run.take_replies()
            _note_trouble(run, error)
        raise


def drive(run: Run) -> None:
    """Goes through the steps until the work has landed. Whatever ends it sooner is left as the run's state."""
    try:
        with run.resources, _stoppable(run):
            keep_reserve(run.folder)
            run.trees.recover()
            for reply in run.given.replies:
                run.take(reply)
            run.enter(RunState.WORKING)
            run.take_replies()
            _steps(run)
    except TurnDeferred:
        run.enter(RunState.QUEUED)
    except Parked as parked:
        raise parked.error from None
    except (GsdError, OSError, KeyboardInterrupt) as error:
        raise _note_trouble(run, error) from None
    finally:
        run.release_test_lock()


def _steps(run: Run) -> None:
    while True:
        with suppress(StartOver):
            if run.dialog.cancel.is_set():
                raise Cancelled("the run was stopped")
            with run.step(Step.IMPLEMENT):
                work = implementing.implement(run)
                run.tell(Changed(len(counted_paths(run, work))))
            with run.step(Step.TEST):
                work, attestation = testing.test(run, work)
            cache = cache_for(run.task, run.spec, run.context, run.scope.only).model_copy(update={"VERIFY_OK": True})
            write_cache(step_files(run.workspace, Step.PREPARER, run.phase), cache)
            landing.land(run, work, attestation)
            return


def _note_trouble(run: Run, error: BaseException) -> BaseException:
    """Gives the error with which a command in the foreground ends."""
    if isinstance(error, OSError):
        try:
            with writing(error.filename or run.folder):
                raise error
        except GsdError as named:
            error = named
    message = error.message if isinstance(error, GsdError) else "it was interrupted"
    with suppress(GsdError):
        if isinstance(error, DiskFull):
            free_reserve(run.folder)
            title = f"The disk is full: {message}"
            question = run.question(QuestionKind.DISK, title, "The work is kept. Make room.", about=str(time.time_ns()))
            run.park(question)
            run.tell(Waits())
            return questions.error_for(question, in_copy=False)
        # A question that was declined, such as an approval, is still what the run waits for.
        if run.record.state is not RunState.LANDED and not (run.record.question and isinstance(error, Waiting)):
            hint = [Concern(error.hint)] if isinstance(error, GsdError) and error.hint else []
            run.enter(RunState.STOPPED, [Concern(message), *hint])
    return error


@contextmanager
def _stoppable(run: Run) -> Iterator[None]:
    """Passes a cancellation by the run's audience, or a `Stop` from anyone, on to the step that is under way."""
    ended = threading.Event()

    def watch() -> None:
        while not (run.audience.cancel.is_set() or any(isinstance(r, Stop) for r in posted(run.folder).values())):
            if ended.wait(POLL_SECONDS * 2):
                return
        run.dialog.cancel.set()

    if run.audience.cancel.is_set():
        run.dialog.cancel.set()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        for path, reply in posted(run.folder).items():
            if isinstance(reply, Stop):
                remove_file(path)


def is_due(root: Path, key: str) -> bool:
    """Whether to advance it: it is queued, or has a reply that nobody has taken up."""
    folder = run_folder(root, key)
    try:
        summary = read_summary(folder)
    except (OSError, ValueError):
        return False
    is_over = summary.is_over or summary.implementer == OWNER
    return not is_over and (summary.state is RunState.QUEUED or bool(posted(folder))) and not is_owned(folder)


def stop(workspace: Workspace, key: str, reason: str) -> None:
    """A run that waits for a person, or did when it was queued, goes on waiting."""
    folder = run_folder(workspace.root, key)
    if is_owned(folder):
        post(workspace.root, key, Stop())
        return
    with suppress(RunOwned), owning(folder, key):
        record = load_record(folder)
        if record is None or record.is_over or record.state is RunState.FAILED:
            return
        question = record.question
        if question is None or question.kind is QuestionKind.PERMISSION:
            _set_state(folder, record, RunState.STOPPED, [Concern(reason)])
        elif record.state is RunState.QUEUED:
            _set_state(folder, record, RunState.HELD, question.reasons)


def tidy(workspace: Workspace) -> None:
    """Finishes the landings that a kill cut short, with their commits."""
    recover(workspace.files)
    for key, summary in read_run_index(workspace.root).runs.items():
        folder = run_folder(workspace.root, key)
        if summary.state is RunState.STOPPED and not summary.discarded:
            with suppress(GsdError), owning(folder, summary.task):
                record = load_record(folder)
                if record and record.is_over:
                    save_record(folder, record)
                elif record and record.ending and is_closed(workspace, record):
                    _finish(workspace, record, Audience(threading.Event()))


def _finish(workspace: Workspace, record: RunRecord, audience: Audience) -> None:
    run = Run(workspace, stored_assignment(workspace, record), record, audience)
    with suppress(Parked), landing.one_landing_at_a_time(run):
        landing.finish(run)
