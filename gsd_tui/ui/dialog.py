"""The Dialog of the app: a service calls it from its thread, and waits there for the user."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import GsdError
from gsd_tui.model.run_events import RunEvent
from gsd_tui.services.dialog import NO, Approval, Confirmation, Event, Hint, Marker, Option, Output, Prompt, Question
from gsd_tui.services.interactive import run_in_terminal
from gsd_tui.ui.base_app import BaseApp
from gsd_tui.ui.modals.approval import ApprovalPopup
from gsd_tui.ui.modals.popup import Popup
from gsd_tui.ui.modals.question import QuestionPopup
from gsd_tui.ui.modals.report import ReportPopup
from gsd_tui.ui.worker import call_after

T = TypeVar("T")

# How much may pile up between two frames. A command that prints faster loses its older output, which the log has.
MOST_WAITING_OUTPUT = 64_000
MOST_WAITING_EVENTS = 2_000
_FRAME_SECONDS = 0.05


class AppDialog:
    """One for each run. On the app's own turn, `show` gets the events in batches, and `asks` whether one waits."""

    attended = True

    def __init__(self, app: BaseApp, show: Callable[[Sequence[Event]], None], asks: Callable[[bool], None]) -> None:
        self.cancel = threading.Event()
        # Whether the last thing that happened is that the user turned a question down.
        self.declined = False
        self._app = app
        self._started_by = app.last_key
        self._asks = asks
        self._show = show
        self._changed = threading.Condition()
        self._events: list[Event] = []
        self._questions: list[Future[Any]] = []
        self._popups: list[Popup[Any]] = []

    def emit(self, event: Event) -> None:
        self.declined = self.declined and isinstance(event, Hint | Marker | RunEvent)
        with self._changed:
            self._changed.wait_for(lambda: len(self._events) < MOST_WAITING_EVENTS or self.cancel.is_set())
            if not self._events:
                self._app.call_later(call_after, _FRAME_SECONDS, self._app, self.flush)
            if isinstance(event, Output) and self._events and isinstance(last := self._events[-1], Output):
                self._events[-1] = Output((last.text + event.text)[-MOST_WAITING_OUTPUT:])
            else:
                self._events.append(event)

    def approve(self, approval: Approval) -> Sequence[ProjectCommand | None] | None:
        return self._answer_to(lambda: ApprovalPopup(approval)) if approval.offers else []

    def choose(self, question: Question) -> str | None:
        return self._answer_to(lambda: QuestionPopup(question))

    def confirm(self, confirmation: Confirmation) -> bool:
        diff = confirmation.diff() if confirmation.diff else None
        options = (Option("y", confirmation.verb), NO)
        return diff == "" or self.choose(Question(confirmation.title, confirmation.body, options, diff or "")) == "y"

    def ask(self, prompt: Prompt) -> str | None:
        from gsd_tui.ui.modals.prompt import PromptPopup

        return self._answer_to(lambda: PromptPopup(prompt))

    def edit(self, path: Path, line: int = 1) -> None:
        self._in_terminal(partial(self._app.edit, path, line))

    def hand_over(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._in_terminal(partial(self._app.lend_terminal, partial(run_in_terminal, command, cwd, env)))

    def flush(self) -> None:
        with self._changed:
            events, self._events = self._events, []
            self._changed.notify_all()
        if events:
            self._show(events)

    def stop(self) -> None:
        """Cancels the run. Whatever it has asked, or will ask, is declined."""
        with self._changed:
            self.cancel.set()
            for question in self._questions:
                self._settle(question, None)
            self._changed.notify_all()

    def withdraw_questions(self) -> None:
        """An agent may end while its request is still on screen."""
        self.stop()
        for popup in self._popups:
            popup.withdraw()

    def _in_terminal(self, program: Callable[[], None]) -> None:
        def run(ended: Callable[[Exception | None], None]) -> None:
            try:
                program()
            except (GsdError, OSError) as error:
                ended(error)
            ended(None)

        if error := self._wait_for(run):
            raise error

    def _answer_to(self, make_popup: Callable[[], Popup[T]]) -> T | None:
        def open_popup(answer: Callable[[T | None], None]) -> None:
            popup = make_popup()
            popup.interrupt, popup.opened_by = self.stop, self._started_by
            self._popups = [*(other for other in self._popups if other.is_attached), popup]
            self._asks(True)
            self._app.push_screen(popup, answer)

        answer = self._wait_for(open_popup)
        self.declined = answer is None or answer == NO.key
        self._app.call_later(self._asks, False)
        return answer

    def _wait_for(self, start: Callable[[Callable[[T | None], None]], None]) -> T | None:
        question: Future[T | None] = Future()

        def begin() -> None:
            self.flush()
            if question.done():
                return
            if isinstance(report := self._app.screen, ReportPopup):
                self._asks(True)
                report.hold_back(begin)
            else:
                start(lambda answer: self._settle(question, answer))

        with self._changed:
            if self.cancel.is_set():
                return None
            self._questions.append(question)
        self._app.call_later(begin)
        return question.result()

    def _settle(self, question: Future[T | None], answer: T | None) -> None:
        if not question.done():
            question.set_result(answer)
