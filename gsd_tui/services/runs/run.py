"""A run in the hands of its owner, who alone changes its state and writes its files."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from gsd_tui.model.agent import AgentUpdate, UpdateKind
from gsd_tui.model.errors import Cancelled, GsdError, Waiting
from gsd_tui.model.run import (
    Accept,
    Allow,
    Concern,
    Drop,
    QuestionKind,
    Reply,
    RunQuestion,
    RunState,
    RunSummary,
    Say,
    Stop,
)
from gsd_tui.model.run_events import (
    QUICK_FLOW,
    Asked,
    Doing,
    Happening,
    RunEvent,
    Said,
    StateChanged,
    StepDone,
    StepStarted,
    Waits,
)
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Part, Step
from gsd_tui.runners.agents.session import Session
from gsd_tui.runners.fence import Fence
from gsd_tui.services.dialog import Hint, Progress
from gsd_tui.services.record.brief import with_messages
from gsd_tui.services.run_index import RUN_FILE, SUMMARY_FILE, SUMMARY_FORMAT, run_folder, signal_change
from gsd_tui.services.runs import questions
from gsd_tui.services.runs.assignment import Assignment
from gsd_tui.services.runs.audience import Audience
from gsd_tui.services.runs.events import append_event
from gsd_tui.services.runs.folder import test_lock
from gsd_tui.services.runs.record import ACCEPTED_BY_OWNER, RunRecord, Scope
from gsd_tui.services.runs.replies import posted
from gsd_tui.services.runs.run_dialog import RunDialog
from gsd_tui.services.runs.trees import RunTrees
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import write_atomically

POLL_SECONDS = 0.05


class Parked(Exception):
    """Nobody answered. `error` is how a command in the foreground ends for that."""

    def __init__(self, error: GsdError) -> None:
        self.error = error


class StartOver(Exception):
    """The work has changed or is to change, so the steps begin again."""


def save_record(folder: Path, record: RunRecord, doing: str = "") -> RunSummary:
    """Call it as the owner. A summary may lag behind its record after a kill, but no record is without one."""
    summary = record.summary(doing, time.time())
    if not (folder / SUMMARY_FILE).exists():
        _save_summary(folder, summary._replace(state=RunState.STOPPED, question=None))
    records.save(folder / RUN_FILE, record)
    _save_summary(folder, summary)
    signal_change(folder.parent)
    return summary


def _save_summary(folder: Path, summary: RunSummary) -> None:
    write_atomically(folder / SUMMARY_FILE, json.dumps({"format": SUMMARY_FORMAT, **summary._asdict()}).encode())


class Run:
    def __init__(self, workspace: Workspace, assignment: Assignment, record: RunRecord, audience: Audience) -> None:
        self.workspace = workspace
        self.phase, self.task, self.spec, self.context = assignment
        self.settings = workspace.layout.tasks.settings(workspace.files)
        self.record = record
        self.audience = audience
        self.given = audience.given
        # What the run waited for when this command took it up.
        self.parked_on = record.question
        self.folder = run_folder(workspace.root, self.task.key)
        self.trees = RunTrees(workspace.root, self.folder, record.id)
        self.dialog = RunDialog(self.tell, audience.dialog, threading.Event())
        if record.scope is None:
            record.scope = Scope(context=self.context)
        self.scope = record.scope
        self.scope.context, self.scope.only = self.context, record.policy.only
        # One attestation answers one question. It vouches for the result too, unless it was about something else.
        self.answer = self.attestation = self.given.attest
        # The implementer's session stays open from a turn to its repair.
        self.session: tuple[Fence, Session] | None = None
        self.resources = ExitStack()
        self._test_lock = test_lock(workspace.root)
        self._writing = threading.RLock()
        self._clock: float | None = None
        self._doing = ""
        self._open_step: Step | None = None

    @property
    def has_implementer(self) -> bool:
        return self.record.policy.has_implementer and not self.given.by_hand

    @property
    def stage(self) -> int:
        return len(self.record.answers.checkpoints)

    @property
    def remaining(self) -> list[Part]:
        return self.spec.remaining_parts(self.stage)

    @property
    def revision(self) -> str:
        return self.record.revision

    @property
    def has_answer(self) -> bool:
        """Whether the owner has said yes to what the run waited for."""
        return bool(self.answer or (self.parked_on and self.parked_on.id in self.record.answers.accepted))

    def waited_for(self, *kinds: QuestionKind) -> bool:
        return self.parked_on is not None and self.parked_on.kind in kinds

    def save(self) -> None:
        with self._writing:
            self._count_time()
            save_record(self.folder, self.record, self._doing)

    def enter(self, state: RunState, concerns: Sequence[Concern] = (), question: RunQuestion | None = None) -> None:
        """The one place where the state changes."""
        with self._writing:
            record, is_new = self.record, state is not self.record.state
            self._count_time()
            record.state, record.concerns, record.question = state, list(concerns), question
            self._clock = time.monotonic() if state.is_active and question is None else None
            self._doing = ""
            self.save()
        if is_new:
            self.tell(StateChanged(state))

    def _count_time(self) -> None:
        if self._clock is not None:
            now = time.monotonic()
            self.record.seconds, self._clock = self.record.seconds + now - self._clock, now

    def tell(self, what: Happening) -> None:
        event = RunEvent(self.task.id, time.time(), what)
        with self._writing:
            append_event(self.folder, event)
            if (doing := _activity(what)) and doing != self._doing and self._clock is not None:
                self._doing = doing
                self._count_time()
                with suppress(GsdError):
                    _save_summary(self.folder, self.record.summary(doing, event.at))
        self.audience.on_event(event)
        if self.audience.dialog and event.marker:
            self.audience.dialog.emit(event)

    def note(self, text: str) -> None:
        """Says it now, and on the receipt."""
        if text not in self.record.notes:
            self.record.notes.append(text)
            self.dialog.emit(Hint(text))

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        if self._open_step is not step:
            self.tell(StepStarted(step, self.phase.id) if self.phase else StepStarted(step, "?", QUICK_FLOW))
        self._open_step = step
        yield
        self._open_step = None
        self.tell(StepDone(step))

    def question(
        self, kind: QuestionKind, title: str, body: str = "", *concerns: Concern, about: str = ""
    ) -> RunQuestion:
        return RunQuestion(self.task.id, kind, title, body, concerns, about=about)

    def ask(
        self,
        question: RunQuestion,
        state: RunState = RunState.HELD,
        *,
        put: Callable[[], list[Reply]] | None = None,
        error: GsdError | None = None,
    ) -> str:
        """Returns the owner's note once the question is accepted. `put` and `error` replace those of its kind."""
        accepted, resumed = self.record.answers.accepted, self.record.state
        if question.id not in accepted:
            self.park(question, state)
            replies = (put() if put else self._put(question)) if self.dialog.attended else []
            if not replies:
                error = error or questions.error_for(question, in_copy=self.trees.copy is not None)
                if isinstance(error, Waiting):
                    self.tell(Waits())
                raise Parked(error)
            for reply in replies:
                self.take(reply)
            self.enter(resumed if resumed.is_active else RunState.WORKING)
            if question.id not in accepted:
                raise StartOver
        return accepted[question.id]

    def _put(self, question: RunQuestion) -> list[Reply]:
        return questions.put(self.dialog, question, self.trees.diff, has_implementer=self.has_implementer)

    def park(self, question: RunQuestion, state: RunState = RunState.HELD) -> None:
        self.release_test_lock()
        self.trees.start_is_new = False
        is_new = question not in (self.record.question, self.parked_on)
        self.enter(state, question.reasons, question)
        if is_new:
            self.tell(Asked(question))

    def withdraw(self, question: RunQuestion) -> None:
        with self._writing:
            if self.record.question == question:
                self.enter(RunState.WORKING)

    def take_replies(self) -> bool:
        """Whether there were any. A reply is removed only once the record holds it."""
        replies = posted(self.folder)
        for path, reply in replies.items():
            self.take(reply)
            self.save()
            remove_file(path)
        if self.dialog.cancel.is_set():
            raise Cancelled("the run was stopped")
        return bool(replies)

    def take(self, reply: Reply) -> None:
        question = self.record.question or self.parked_on
        asked = question.kind if question and isinstance(reply, Accept) and reply.question == question.id else None
        match reply:
            case Accept(_, note) if asked is QuestionKind.IMPLEMENTER:
                self.take(Say(note))
            case Accept(question_id, note):
                self.record.answers.accepted[question_id] = note
            case Allow(paths):
                self.scope.accepted |= dict.fromkeys(paths, ACCEPTED_BY_OWNER)
            case Drop(paths):
                self.drop(paths)
            case Say(text):
                self.tell(Said(text))
                self.record.turns.follow_ups.append(with_messages("", [text]).strip())
            case Stop():
                self.dialog.cancel.set()

    def drop(self, paths: Sequence[str]) -> None:
        if self.trees.copy and paths:
            kept = self.trees.set_some_aside(paths, self.task.id)
            self.trees.drop(paths)
            where = f". Its version is {kept}" if kept else ""
            self.note(f"Left out of the implementer's work: {', '.join(paths)}{where}")

    def take_test_lock(self) -> None:
        """It stays held until the work lands or waits, so that no other landing voids the result."""
        waits = False
        while not self._test_lock.is_locked:
            try:
                self._test_lock.acquire(timeout=POLL_SECONDS, poll_interval=POLL_SECONDS / 5)
            except filelock.Timeout:
                if self.dialog.cancel.is_set():
                    raise Cancelled("the run was stopped") from None
                if not waits:
                    self.dialog.emit(Progress("Waiting for another task's tests"))
                waits = True

    def release_test_lock(self) -> None:
        self._test_lock.release(force=True)

    def end_session(self) -> None:
        self.session = None
        self.resources.close()


def _activity(what: Happening) -> str:
    if isinstance(what, Doing):
        return what.label
    if isinstance(what, AgentUpdate) and what.kind is UpdateKind.TOOL:
        return shortened(one_line(what.text), 80)
    return ""
