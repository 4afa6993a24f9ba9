"""The main screen: it keeps the panes, the header and the footer in step with the project and the selection."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer

from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Progress
from gsd_tui.services.status import Status
from gsd_tui.services.watching import LiveProject, View
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui import intents
from gsd_tui.ui.base_app import BaseApp, app_of
from gsd_tui.ui.controls.dispatch import Controls
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.intents import Situation
from gsd_tui.ui.pages.node import Node
from gsd_tui.ui.panes.bar import Bar, key_name
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.chrome import footer_rows, header_rows, notice_rows, running_rows
from gsd_tui.ui.panes.finder import Finder
from gsd_tui.ui.panes.grid import PaneGrid
from gsd_tui.ui.panes.outline import Outline
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.worker import SerialWorker

_LEAD_TO_ALL_KEYS = (("ctrl+p", "commands"), ("?", "help"), ("q", "quit"))
_FRAME_SECONDS, _HELD_KEY_SECONDS = 0.02, 0.06


class Workbench(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, workspace: Workspace, status: Status | None, *, watch: bool) -> None:
        super().__init__()
        self.live = LiveProject(workspace)
        self.view = View(workspace, status, []) if status else self.live.glance()
        # A document that is shown in place of the selected row's page.
        self.opened: Node | None = None
        # The name of the command that is under way, and how far it is.
        self.running = ""
        self.progress = Progress("")
        self.just_completed = False
        self.grid = PaneGrid(self._complain)
        self.finder = Finder(self.grid, self._found)
        self.controls = Controls(self)
        self._header, self._footer = Bar(id="header", under="shaded"), Bar(id="footer", under="shaded")
        self._loads = SerialWorker(self, self._complain)
        self._watch_files = watch
        self._has_loaded = False
        self._following: Timer | None = None
        self._moved_at = 0.0
        self._notice: Span | None = None

    @property
    def gsd_app(self) -> BaseApp:
        return app_of(self)

    @property
    def node(self) -> Node | None:
        return self.opened or self.grid.source.node

    @property
    def situation(self) -> Situation | None:
        if self.view.status is None:
            return None
        pane, can_go_back = self.grid.active.id or "", self.controls.browsing.can_go_back
        return Situation(self.view, self.view.status, self.node, pane, self.running, can_go_back, self.just_completed)

    @property
    def is_reading(self) -> bool:
        """Whether the screen has yet to catch up with what is known to have changed."""
        return self._loads.busy or self.grid.detail.busy or bool(self._following) or not self._has_loaded

    def compose(self) -> ComposeResult:
        self.grid.show(self.view)
        self.grid.detail.glance_at(self.view, self.node)
        self.show_keys()
        yield from (self._header, self.grid, self.grid.tabs, self.finder, self._footer)

    def on_mount(self) -> None:
        self.call_after_refresh(self._after_first_frame)

    def on_resize(self) -> None:
        self.grid.lay_out()
        self.show_keys()

    def on_unmount(self) -> None:
        if self.running:
            self.controls.launcher.runner.close()
        self._loads.close()
        self.live.close()

    async def press(self, event: events.Key) -> bool:
        """False leaves the key to Textual."""
        key = key_name(event)
        if self._notice:
            self._notice = None
            self.show_keys()
        if self.finder.is_open or key == "ctrl+q":
            return await self.finder.take(key)
        await self.controls.press(key)
        return True

    def reload(self, *, everything: bool = False) -> None:
        if everything:
            self.live.note(None)
        self._loads.submit(self._load, self._loaded)

    def activate(self, pane: Pager) -> None:
        if self.finder.is_open:
            self.finder.close()
        self.grid.activate(pane)
        if isinstance(pane, Outline):
            self.opened = None
        self.show_selection()

    def follow_cursor(self) -> None:
        """The cursor is drawn first. While a key is held, the rest waits until it is let go."""
        self.opened = None
        if self.grid.watching:
            self.grid.activate(self.grid.active)
        is_held, self._moved_at = time.monotonic() - self._moved_at < _HELD_KEY_SECONDS, time.monotonic()
        if self._following:
            self._following.stop()
        self._following = self.set_timer(_HELD_KEY_SECONDS if is_held else _FRAME_SECONDS, self.show_selection)

    def show_selection(self) -> None:
        if self._following:
            self._following.stop()
            self._following = None
        self.grid.detail.look_at(self.view, self.node)
        self.show_keys()

    def show_keys(self) -> None:
        now = self.situation
        runs_next = now and now.status.next and not self.controls.remedies() and not intents.do_next(now).label
        self._header.show(partial(header_rows, self.view.status, "r" if runs_next else "n"))
        if self._notice:
            self._footer.show(partial(notice_rows, self._notice))
        elif self.running:
            self._footer.show(partial(running_rows, self.progress))
        else:
            always = _LEAD_TO_ALL_KEYS[1:] if self.grid.is_narrow else _LEAD_TO_ALL_KEYS
            self._footer.show(partial(footer_rows, self.controls.footer_keys(), always))

    def tell(self, text: str, tone: str = "") -> None:
        """In the footer, until the next key."""
        self._notice = (text, tone)
        self.show_keys()

    def show_error(self, error: GsdError) -> None:
        from gsd_tui.ui.modals.report import ErrorPopup

        self.app.push_screen(ErrorPopup(error))

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        try:
            yield
        except (GsdError, OSError) as error:
            self.show_error(as_error(error))

    def on_pager_touched(self, message: Pager.Touched) -> None:
        if self.view.status is None:
            return
        if message.place and (message.pager is not self.grid.detail or not self.grid.detail.page.file):
            self.controls.browsing.open(message.place)
        else:
            self.activate(message.pager)

    async def on_chooser_clicked(self, message: Chooser.Clicked) -> None:
        self.activate(message.chooser)
        if message.again:
            self.app.post_message(events.Key("enter", None))

    def _after_first_frame(self) -> None:
        self.show_selection()
        self.reload()

    def _load(self) -> View:
        if self._watch_files:
            self.live.watch(partial(self.call_later, self.reload))
        return self.live.load()

    def _loaded(self, view: View) -> None:
        self.view, self._has_loaded = view, True
        if self.grid.show(view):
            self.opened = None
        self.show_selection()
        for screen in self.app.screen_stack:
            if project_changed := getattr(screen, "project_changed", None):
                project_changed()

    def _found(self) -> None:
        self._footer.display = not self.finder.is_open
        self.grid.lay_out()
        self.show_selection()

    def _complain(self, fault: BaseException) -> None:
        """A load that fails may fail again at every change, so it opens no popup."""
        error, self._has_loaded = as_error(fault), True
        self.grid.log_pane.conclude(error)
        self.grid.lay_out()
        self.tell(f"{error.title}: {error.message}", "bad")
