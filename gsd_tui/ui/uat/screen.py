"""The UAT screen: each key is dealt with, and its answer is on disk, before the next key is looked at."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from gsd_tui.model.errors import GsdError
from gsd_tui.model.text import printable
from gsd_tui.model.uat import Answer, Outcome, filled_in
from gsd_tui.model.uat_words import OUTCOME_LOOKS
from gsd_tui.services.dialog import Option, Question
from gsd_tui.services.uat.onward import Onward
from gsd_tui.services.uat.sheets import ChangedOnDisk
from gsd_tui.services.uat.walk import Stop, Walk
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.modals.question import QuestionPopup
from gsd_tui.ui.modals.report import ErrorPopup, HelpPopup
from gsd_tui.ui.panes.bar import key_name
from gsd_tui.ui.themes import STYLES
from gsd_tui.ui.uat import pages
from gsd_tui.ui.uat.keys import ANSWERING, MOVING, WRITING, action_of
from gsd_tui.ui.uat.note import KINDS
from gsd_tui.ui.uat.view import UatView

if TYPE_CHECKING:
    from gsd_tui.ui.application import GsdApp


class UatScreen(Screen[list[str] | None]):
    """With no phase it is the queue of all phases. It closes with the words of a command to run next, if any.

    Whatever touches the walk runs on the app's own turn, as keys do, so a reload never falls inside an answer.
    """

    CSS_PATH = STYLES / "uat.tcss"
    SCOPED_CSS = False
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (90, "-wide")]  # noqa: RUF012

    def __init__(self, workspace: Workspace, *, phase: str | None = None, path: str | None = None) -> None:
        super().__init__()
        self._workspace = workspace
        self._walk = Walk(workspace, phase, path)
        self._walk.open()
        self._steps: list[Onward] | None = None if self._walk.here else self._walk.wrap_up()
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
        self._on_app_turn(partial(self._select, self._view.clicked_stop))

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
            if self._walk.here:
                self._steps = None
            elif self._steps is None:
                self._steps = await asyncio.to_thread(self._walk.wrap_up)
        except (GsdError, OSError) as error:
            self.app.push_screen(ErrorPopup(as_error(error)))
        self._show()

    def _show(self) -> None:
        if self in self.app.screen_stack:
            self._view.show(self._walk, self._steps or [], self._notice)

    async def _select(self, at: int) -> None:
        """A note belongs to the test that it was opened on."""
        if self._view.note.kind:
            self._notice = "Save or cancel the note first"
        else:
            self._walk.go_to(at)

    async def _reload(self) -> None:
        """A project that is half written may fail at every change, so this opens no popup."""
        self._reload_waits = False
        try:
            await asyncio.to_thread(self._walk.reload)
        except GsdError as error:
            self._notice = error.message
        else:
            self._steps = None

    async def _browse(self, event: events.Key) -> None:
        key, here = key_name(event), self._walk.here
        if action := action_of(key, ANSWERING):
            await self._begin_answer(action, here)
        elif action := action_of(key, MOVING):
            await self._move(action, here)
        elif step := pages.offers(self._steps or []).get(key):
            self._steps = None
            if not await asyncio.to_thread(self._walk.carry_out, step):
                self.dismiss(list(step.words))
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
                self._view.card.move(event.key.replace("page", "page_"))
            case _:
                await note.type(event)

    async def _begin_answer(self, action: str, here: Stop | None) -> None:
        if here is None:
            self._notice = "No test is selected; k goes back"
        elif action in KINDS:
            self._view.note.open(KINDS[action], here.sheet.path, here.card)
        else:
            outcome = Outcome.PASS if action == "pass" else Outcome.PENDING
            await self._answer(filled_in(here.card.answer, outcome, None, None))

    async def _answer(self, answer: Answer) -> None:
        try:
            card = await asyncio.to_thread(self._walk.answer, answer)
        except ChangedOnDisk:
            self._ask_again(answer)
            return
        self._view.note.close(saved=True)
        look = OUTCOME_LOOKS[answer.outcome]
        self._notice = f"{look.glyph} Saved test {card.label}: {look.word}"

    def _ask_again(self, answer: Answer) -> None:
        """Once it has been shown, the change counts as seen. One that comes after it is asked about anew."""
        here, change = self._walk.here, "\n".join(self._walk.change)
        self._walk.acknowledge()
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

    async def _move(self, action: str, here: Stop | None) -> None:
        walk = self._walk
        targets = {"down": walk.at + 1, "up": walk.at - 1, "top": 0, "wrap_up": len(walk.stops)}
        match action:
            case _ if action in targets:
                walk.go_to(targets[action])
            case "page_down" | "page_up":
                self._view.card.move(action)
            case "next_open":
                self._notice = "" if walk.go_to_open() else "No test is open"
            case "undo":
                self._steps = None
                card = await asyncio.to_thread(walk.undo)
                self._notice = f"Took back the answer to test {card.label}" if card else "No answer to take back"
            case "all_phases" | "archived":
                self._steps = None
                await asyncio.to_thread(walk.queue_all, archived=action == "archived" and not walk.with_archived)
            case "edit" | "copy" if here:
                await (self._edit if action == "edit" else self._copy)(here)
            case "help":
                self.app.push_screen(HelpPopup(pages.help_page()))
            case "close":
                self.dismiss(None)

    async def _edit(self, here: Stop) -> None:
        cast("GsdApp", self.app).edit(self._workspace.files.locate(here.sheet.path), here.card.test.line)
        await self._reload()
        self._walk.acknowledge()

    async def _copy(self, here: Stop) -> None:
        self.app.copy_to_clipboard(printable(here.card.instructions or here.card.expected or here.card.test.name))
        self._notice = "Copied what the test expects"
