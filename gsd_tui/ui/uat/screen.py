"""The UAT screen: each key is dealt with, and its answer is on disk, before the next key is looked at."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from gsd_tui.model.actions import Action
from gsd_tui.model.errors import GsdError
from gsd_tui.model.text import printable
from gsd_tui.model.uat import Answer, Outcome, filled_in
from gsd_tui.model.uat_words import OUTCOME_LOOKS
from gsd_tui.services.dialog import Hint, Line, Option, Question
from gsd_tui.services.uat.progress import UatProgress
from gsd_tui.services.uat.queue import QueuedTest, UatQueue
from gsd_tui.services.uat.sheets import ChangedOnDisk
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.modals.question import QuestionPopup
from gsd_tui.ui.modals.report import ErrorPopup, HelpPopup
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.bar import key_name
from gsd_tui.ui.themes import STYLES
from gsd_tui.ui.uat import pages
from gsd_tui.ui.uat.keys import ANSWERING, MOVING, WRITING, action_of
from gsd_tui.ui.uat.note import KINDS
from gsd_tui.ui.uat.view import UatView


class UatScreen(Screen[Action | None]):
    """With no phase it is the queue of all phases. It closes with the action to take next, if any.

    Whatever touches the queue runs on the app's own turn, as keys do, so a reload never falls inside an answer.
    """

    recap_title = "UAT"
    CSS_PATH = STYLES / "uat.tcss"
    SCOPED_CSS = False
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (90, "-wide")]  # noqa: RUF012

    def __init__(self, workspace: Workspace, *, phase: str | None = None, path: str | None = None) -> None:
        super().__init__()
        self._workspace = workspace
        self._queue = UatQueue(workspace, phase, path)
        self._queue.open()
        self._steps: list[UatProgress] | None = None if self._queue.here else self._queue.wrap_up()
        # Once it has closed: the answers that were given and the wrap-up, for the log.
        self.recap: list[Line | Hint] = []
        self._view = UatView()
        self._notice = ""
        self._reload_waits = False
        self._is_ready = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield self._view

    def on_mount(self) -> None:
        self._show()
        self._is_ready.set()

    def project_changed(self) -> None:
        if not self._reload_waits:
            self._reload_waits = True
            self._on_app_turn(self._reload)

    def on_chooser_clicked(self) -> None:
        self._on_app_turn(partial(self._select, self._view.clicked_entry))

    async def press(self, event: events.Key) -> bool:
        """The app calls this with every key. False leaves the key to Textual."""
        if event.key == "ctrl+q":
            return False
        await self._is_ready.wait()
        self._notice = ""
        await self._do(partial(self._write if self._view.note.kind else self._browse, event))
        return True

    def _on_app_turn(self, work: Callable[[], Awaitable[object]]) -> None:
        self.app.call_later(self._do, work)

    async def _do(self, work: Callable[[], Awaitable[object]]) -> None:
        if self not in self.app.screen_stack:
            return
        try:
            await work()
            if self._queue.here:
                self._steps = None
            elif self._steps is None:
                self._steps = await asyncio.to_thread(self._queue.wrap_up)
        except (GsdError, OSError) as error:
            self.app.push_screen(ErrorPopup(as_error(error)))
        self._show()

    def _show(self) -> None:
        if self in self.app.screen_stack:
            self._view.show(self._queue, self._steps or [], self._notice)

    async def _select(self, at: int) -> None:
        """A note belongs to the test that it was opened on."""
        if self._view.note.kind:
            self._notice = "Save or cancel the note first"
        else:
            self._queue.go_to(at)

    async def _reload(self) -> None:
        """A project that is half written may fail at every change, so this opens no popup."""
        self._reload_waits = False
        try:
            await asyncio.to_thread(self._queue.reload)
        except GsdError as error:
            self._notice = error.message
        else:
            self._steps = None

    async def _browse(self, event: events.Key) -> None:
        key, here = key_name(event), self._queue.here
        if action := action_of(key, ANSWERING):
            await self._begin_answer(action, here)
        elif action := action_of(key, MOVING):
            await self._move(action, here)
        elif remedy := pages.offers(self._steps or []).get(key):
            await self._close(remedy.action)
        elif key == "enter" and here:
            self._notice = "Press p to pass it"

    async def _write(self, event: events.Key) -> None:
        note = self._view.note
        await note.caught_up()
        match action_of(event.key, WRITING):
            case "save" if note.answer:
                await self._answer(note.answer)
            case "save":
                self._notice = "Write a few words first"
            case "cancel":
                note.close(saved=False)
            case "next_tag" | "previous_tag" as turn:
                note.turn_tag(1 if turn == "next_tag" else -1)
            case _ if event.key in ("pageup", "pagedown"):
                self._view.card.move(MOTION_BY_KEY[event.key])
            case _:
                await note.type(event)

    async def _begin_answer(self, action: str, here: QueuedTest | None) -> None:
        if here is None:
            self._notice = "No test is selected; k goes back"
        elif action in KINDS:
            self._view.note.open(KINDS[action], here.sheet.path, here.card)
        else:
            outcome = Outcome.PASS if action == "pass" else Outcome.PENDING
            await self._answer(filled_in(here.card.answer, outcome, None, None))

    async def _answer(self, answer: Answer) -> None:
        try:
            card = await asyncio.to_thread(self._queue.answer, answer)
        except ChangedOnDisk:
            self._ask_again(answer)
            return
        self._view.note.close(saved=True)
        look = OUTCOME_LOOKS[answer.outcome]
        self._notice = f"{look.glyph} Saved test {card.label}: {look.word}"

    def _ask_again(self, answer: Answer) -> None:
        """Once it has been shown, the change counts as seen. One that comes after it is asked about anew."""
        here, change = self._queue.here, "\n".join(self._queue.change)
        self._queue.acknowledge()
        if here is None:
            raise GsdError("the test is no longer in its file", "Nothing was written.")

        def answered(key: str | None) -> None:
            if key == "y":
                self._on_app_turn(partial(self._answer, answer))

        body = f"Someone changed it in {here.sheet.name} while you were here. Your answer is not written yet."
        options = (Option("y", f"Record “{answer.outcome}” for it"), Option("n", "Look again"))
        self.app.push_screen(
            QuestionPopup(Question(f"Test {here.card.label} has changed", body, options, change)), answered
        )

    async def _move(self, action: str, here: QueuedTest | None) -> None:
        queue = self._queue
        targets = {"down": queue.at + 1, "up": queue.at - 1, "top": 0, "wrap_up": len(queue.entries)}
        match action:
            case _ if action in targets:
                queue.go_to(targets[action])
            case "page_down" | "page_up":
                self._view.card.move(action)
            case "next_open":
                self._notice = "" if queue.go_to_open() else "No test is open"
            case "undo":
                self._steps = None
                card = await asyncio.to_thread(queue.undo)
                self._notice = f"Took back the answer to test {card.label}" if card else "No answer to take back"
            case "all_phases" | "archived":
                self._steps = None
                await asyncio.to_thread(queue.queue_all, archived=action == "archived" and not queue.with_archived)
            case "edit" | "copy" if here:
                await (self._edit if action == "edit" else self._copy)(here)
            case "help":
                self.app.push_screen(HelpPopup(pages.help_page()))
            case "close":
                await self._close(None)

    async def _close(self, action: Action | None) -> None:
        if answers := self._queue.answers_given():
            with suppress(GsdError):
                self._steps = await asyncio.to_thread(self._queue.wrap_up)
            self.recap = [*answers, *(step.hint for step in self._steps or ())]
        self.dismiss(action)

    async def _edit(self, here: QueuedTest) -> None:
        app_of(self).edit(self._workspace.files.locate(here.sheet.path), here.card.test.line)
        await self._reload()
        self._queue.acknowledge()

    async def _copy(self, here: QueuedTest) -> None:
        self.app.copy_to_clipboard(printable(here.card.instructions or here.card.expected or here.card.test.name))
        self._notice = "Copied what the test expects"
