"""The review screen: what each run did, the decision on it, and talking to its agent."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from gsd_tui.model.actions import Action
from gsd_tui.model.errors import GsdError, Waiting
from gsd_tui.model.receipt import Receipt
from gsd_tui.model.run import OWNER, Concern, QuestionKind
from gsd_tui.model.text import counted, printable
from gsd_tui.services.dialog import NO, Dialog, Hint, Line, Option, Question
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.modals.popup import key_clock
from gsd_tui.ui.modals.question import QuestionPopup
from gsd_tui.ui.modals.report import ErrorPopup, HelpPopup
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.bar import key_name
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.remedy_keys import with_keys
from gsd_tui.ui.runs import review_pages as pages
from gsd_tui.ui.runs.calls import ServiceCalls
from gsd_tui.ui.runs.decisions import Decisions
from gsd_tui.ui.runs.review_keys import ACTION_BY_KEY, DECIDING, decisions
from gsd_tui.ui.runs.review_state import ReviewState, RunsRead
from gsd_tui.ui.runs.review_view import ReviewView
from gsd_tui.ui.themes import STYLES
from gsd_tui.ui.worker import SerialWorker, caught_up

_FOLLOW_SECONDS = 0.2


class _Draft(NamedTuple):
    """What the message box is open for. Its text is kept by `title` if the user leaves it."""

    title: str
    use: Callable[[str], None]
    needs_words: bool


class ReviewScreen(Screen[Action | None]):
    """With no task it opens at the first run that waits. It closes with the action to take next, if any."""

    CSS_PATH = STYLES / "runs.tcss"
    SCOPED_CSS = False
    recap_title = "Review"
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (90, "-wide")]  # noqa: RUF012

    def __init__(self, workspace: Workspace, task: str | None = None) -> None:
        super().__init__()
        self._state = ReviewState(workspace, task)
        self._view = ReviewView()
        self._reader = SerialWorker(self, self._read_failed)
        self._calls = ServiceCalls(app_of(self))
        self._notice = ""
        self._draft: _Draft | None = None
        self._unsent: dict[str, str] = {}
        # A key that is older than the question on screen was meant for something else.
        self._shown_at = key_clock()
        self._is_ready = asyncio.Event()

    @property
    def recap(self) -> list[Line | Hint]:
        """What each decision offered next is out of date by now."""
        return [said._replace(remedies=()) for said in self._calls.said]

    @property
    def is_busy(self) -> bool:
        return self._reader.busy

    def compose(self) -> ComposeResult:
        yield self._view

    def on_mount(self) -> None:
        self._follower = self.set_interval(_FOLLOW_SECONDS, self._read, pause=True)
        self._read()
        self._show()
        self._is_ready.set()

    def project_changed(self) -> None:
        self._read(afresh=bool(self._state.receipt and self._state.receipt.summary.implementer == OWNER))

    def on_chooser_clicked(self, event: Chooser.Clicked) -> None:
        if event.chooser is self._view.files:
            self._view.go_to_file(event.chooser.cursor)
        elif event.chooser is self._view.runs and not self._draft:
            self._turn_to(list(self._state.runs)[event.chooser.cursor])
        self._show()

    async def press(self, event: events.Key) -> bool:
        """False leaves the key to the message box, or to Textual."""
        await self._is_ready.wait()
        key, self._notice = key_name(event), ""
        if key == "ctrl+q":
            return False
        if self._draft:
            if key not in ("enter", "ctrl+j", "escape", "pageup", "pagedown"):
                return False
            await self._write(key, self._draft)
        elif motion := "page_down" if key == "space" else MOTION_BY_KEY.get(key):
            self._scroll(motion)
        elif (action := ACTION_BY_KEY.get(key, "")) in [row.action for row in DECIDING]:
            self._decide(action, event)
        elif action:
            self._browse(action)
        self._show()
        return True

    def _show(self) -> None:
        if self in self.app.screen_stack:
            self._view.show(self._state, self._notice)

    def _read(self, *, afresh: bool = False) -> None:
        self._state.refreshes_asked += afresh
        if self in self.app.screen_stack:
            self._reader.submit(self._state.read, self._take)

    def _take(self, reading: RunsRead) -> None:
        state, view = self._state, self._view
        before = state.receipt
        if state.take(reading):
            if reading.starts_over:
                view.transcript.clear()
            view.transcript.record(event.what for event in reading.events)
            if (now := state.receipt) and (before is None or before.question != now.question):
                self._shown_at = key_clock()
            if now and (before is None or before.summary.has_agent_at_work != now.summary.has_agent_at_work):
                view.set_class(now.summary.has_agent_at_work, "-transcript")
        (self._follower.resume if state.has_work_under_way else self._follower.pause)()
        self._show()

    def _read_failed(self, fault: BaseException) -> None:
        """A run that is being written may fail at every look, so this opens no popup."""
        self._state.is_read, self._notice = True, as_error(fault).message
        self._show()

    def _turn_to(self, task: str | None) -> None:
        if task and task != self._state.task:
            self._state.turn_to(task)
            self._view.transcript.clear()
            self._read()

    def _scroll(self, motion: str) -> None:
        (self._view.transcript if self._view.shows_transcript else self._view.work).move(motion)

    def _browse(self, action: str) -> None:
        match action:
            case "next_file" | "previous_file":
                self._view.step_to_file(1 if action == "next_file" else -1)
            case "next_run" | "previous_run":
                self._turn_to(self._state.neighbour(1 if action == "next_run" else -1))
            case "next_waiting":
                self._turn_to(self._state.next_waiting())
            case "transcript":
                self._view.toggle_class("-transcript")
            case "help":
                self.app.push_screen(HelpPopup(pages.help_page()))
            case "close":
                self._close(None)

    def _close(self, action: Action | None) -> None:
        def leave(key: str | None) -> None:
            if key == "y":
                self.dismiss(action)

        if unsent := [task for task, comments in self._state.comments.items() if comments]:
            body = f"Your comments on {', '.join(unsent)} have not been sent. On a run's page, m sends them."
            self.app.push_screen(QuestionPopup(Question("Leave?", body, (Option("y", "Discard them"), NO))), leave)
        else:
            leave("y")

    def _decide(self, action: str, event: events.Key) -> None:
        receipt = self._state.receipt
        if receipt is None or receipt.summary.task in self._state.deciding:
            return
        if event.time < self._shown_at:
            self._notice = "That key came before this was shown, so it did nothing"
            return
        run, deciding = receipt.summary, Decisions(self._state.workspace, receipt)
        match action:
            case _ if action not in decisions(receipt):
                self._notice = f"That does not apply to a run that is {run.state}"
            case "accept" | "accept_with_note":
                self._accept(deciding, receipt, with_note=action == "accept_with_note")
            case "say":
                self._ask_for_message(deciding, run.task)
            case "comment":
                self._ask_for_comment(run.task)
            case "reject" | "take" | "revert" | "stop":
                service = {"reject": deciding.reject, "take": deciding.take, "revert": deciding.revert}
                self._start(run.task, service.get(action, deciding.stop), moves_on=False)
            case "drop" if file := self._view.file:
                self._start(run.task, partial(deciding.drop, file.path), moves_on=False)
            case "drop":
                self._notice = "Go to the file first, with Tab"
            case "try":
                self._start(run.task, deciding.try_in_shell, moves_on=False)
            case "run":
                self._close(receipt.again)

    def _accept(self, deciding: Decisions, receipt: Receipt, *, with_note: bool) -> None:
        task, question = receipt.summary.task, receipt.question
        if question and question.kind is QuestionKind.PERMISSION:
            self._start(task, partial(deciding.allow, always=with_note))
        elif question and (with_note or question.needs_words):
            title = f"Your answer for {task}" if question.needs_words else f"A note for the record of {task}"
            self._open(_Draft(title, lambda note: self._start(task, partial(deciding.accept, note)), True))
        else:
            self._start(task, partial(deciding.accept, ""))

    def _ask_for_message(self, deciding: Decisions, task: str) -> None:
        comments = self._state.comments.setdefault(task, [])

        def say(text: str, dialog: Dialog) -> None:
            deciding.say(text, comments, dialog)
            comments.clear()
            self._unsent.pop(title, None)

        def send(text: str) -> None:
            # Until it has gone, so that a failure costs no typing.
            self._unsent[title] = text
            self._start(task, partial(say, text), moves_on=False)

        title = f"To the agent of {task}" + f", with {counted(len(comments), 'comment')}" * bool(comments)
        self._open(_Draft(title, send, not comments))

    def _ask_for_comment(self, task: str) -> None:
        file, line = self._view.file, self._view.line
        if file is None or self._view.shows_transcript:
            self._notice = "Go to a line of the work first, with Tab and j"
            return
        place = Concern("", file.path, (line.number,) if line else (), bool(line and line.sign == "-"))
        comments = self._state.comments.setdefault(task, [])
        earlier = next((comment for comment in comments if comment._replace(text="") == place), None)

        def keep(text: str) -> None:
            comments[:] = [
                *(other for other in comments if other is not earlier),
                *[place._replace(text=text)] * bool(text),
            ]

        title = f"Comment on {file.path}" + (f", line {line.number}" if line else "")
        self._open(_Draft(title, keep, False), earlier.text if earlier else "")

    def _open(self, draft: _Draft, text: str = "") -> None:
        self._draft, box = draft, self._view.message
        box.field.load_text(printable(self._unsent.pop(draft.title, text)))
        box.field.cursor_location = box.field.document.end
        box.name_pane(draft.title)
        self._view.add_class("-writing")
        self.set_focus(box.field)

    async def _write(self, key: str, draft: _Draft) -> None:
        field = self._view.message.field
        await caught_up(field)
        text = field.text.strip()
        if key == "ctrl+j":
            field.insert("\n")
        elif key in MOTION_BY_KEY:
            self._scroll(MOTION_BY_KEY[key])
        elif key == "enter" and draft.needs_words and not text:
            self._notice = "Write a few words first"
        else:
            self._draft = None
            self._view.remove_class("-writing")
            self.set_focus(None)
            if key == "enter":
                draft.use(text)
            elif text:
                self._unsent[draft.title] = text

    def _start(self, task: str, service: Callable[[Dialog], None], *, moves_on: bool = True) -> None:
        def ended(error: GsdError | None) -> None:
            self._state.deciding.pop(task, None)
            if isinstance(error, Waiting):
                self._notice = error.message if task in error.message else f"{task}: {error.message}"
            elif error:
                self.app.push_screen(ErrorPopup(error, with_keys(error.remedies)), self._go_on)
            self._read(afresh=True)

        self._state.deciding[task] = "…"
        self._calls.start(service, ended, ended)
        self._follower.resume()
        if moves_on:
            self._turn_to(self._state.next_waiting())

    def _go_on(self, action: Action | None) -> None:
        if action and self.is_current:
            self._close(action)
