"""The main screen. It builds the panes and keys of one project around its state, and builds them anew for another."""

import asyncio
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from gsd_tui.model.errors import GsdError
from gsd_tui.services.preloading import QuickReading
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.controls.dispatch import Controls
from gsd_tui.ui.keymap import footer_keys
from gsd_tui.ui.pages.node import NodeKind
from gsd_tui.ui.panes.bar import Bar, key_name
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.chrome import footer_rows, header_rows, news_row, notice_rows, running_row, window_title
from gsd_tui.ui.panes.finder import Finder
from gsd_tui.ui.panes.grid import PaneGrid
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.run_follower import RunFollower
from gsd_tui.ui.screen_roles import FollowsProject
from gsd_tui.ui.selection import Selection
from gsd_tui.ui.state import ProjectState

_CLOCK_SECONDS = 60
_LEAD_TO_ALL_KEYS = (("ctrl+p", "commands"), ("?", "help"), ("q", "quit"))


class Workbench(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, workspace: Workspace, reading: QuickReading | None, *, watch: bool) -> None:
        super().__init__()
        self._watch_files = watch
        self._build(workspace, reading)

    def _build(self, workspace: Workspace, reading: QuickReading | None) -> None:
        self.state = ProjectState(workspace, reading, self, self, watch=self._watch_files)
        self.grid = PaneGrid(self.state.fail)
        self.selection = Selection(self.state, self.grid)
        self._is_on_screen = False
        self.runs = RunFollower(self.selection)
        self._finder = Finder(self.grid, self._found)
        self._controls = Controls(self.selection, self._finder, self._open_project)
        self._header, self._footer = Bar(id="header", under="shaded"), Bar(id="footer", under="shaded")

    def compose(self) -> ComposeResult:
        self.grid.show(self.state.view)
        self.grid.detail.show_outline(self.state.view, self.selection.node)
        self.keys_changed()
        yield from (self._header, self.grid, self.grid.tabs, self._finder, self._footer)

    def on_mount(self) -> None:
        if self.state.view.status is None:
            from gsd_tui.services.projects import find_projects

            if find_projects(self.state.workspace.root, with_recent=False):
                self._controls.show_projects(find_projects(self.state.workspace.root))
        self.call_after_refresh(self._after_first_frame)
        self.set_interval(_CLOCK_SECONDS, self._keep_time)

    def on_resize(self) -> None:
        self.grid.lay_out()
        if self._is_on_screen:
            self._show_recent()
        self.keys_changed()

    def on_unmount(self) -> None:
        self._close()

    async def press(self, event: events.Key) -> bool:
        """False leaves the key to Textual."""
        key = key_name(event)
        self.state.look_for_edits(is_user_here=True)
        if self.state.notice or self.state.news:
            self.state.notice, self.state.news = None, ""
            self.keys_changed()
        if self._finder.is_open or key == "ctrl+q":
            return await self._finder.take(key)
        await self._controls.press(key)
        return True

    def view_changed(self) -> None:
        if self.grid.show(self.state.view):
            self.selection.opened = None
        self.selection.show()
        for screen in self.app.screen_stack:
            if isinstance(screen, FollowsProject):
                screen.project_changed()

    def recent_changed(self) -> None:
        self.grid.show_news(self.state.view)
        self._show_recent()
        # Where the system refuses a watch, a run that starts elsewhere is found here.
        self.runs.look()

    def _show_recent(self) -> None:
        self.grid.show_activity(self.state.view)
        if (node := self.selection.node) and node.kind is NodeKind.PROJECT:
            self.selection.show()
        self.keys_changed()

    def runs_signalled(self) -> None:
        self.runs.look()

    def keys_changed(self) -> None:
        state, now = self.state, self.selection.situation
        self._header.show(partial(header_rows, state.view.status, state.view.board.runs))
        if self._is_on_screen:
            app_of(self).name_window(window_title(state.view.status, state.view.board.runs))
            self.runs.follow_selection()
        self.grid.log_pane.show_offers(state.offers)
        always = _LEAD_TO_ALL_KEYS[1:] if self.grid.is_narrow else _LEAD_TO_ALL_KEYS
        last = partial(notice_rows, state.notice) if state.notice else partial(footer_rows, footer_keys(now), always)
        running = [command.progress for command in state.under_way]
        above = [partial(running_row, running)] * bool(running) + [partial(news_row, state.news)] * bool(state.news)
        self._footer.show(lambda width: [*(row(width) for row in above), *last(width)])

    def background_failed(self, error: GsdError) -> None:
        self.grid.log_pane.note_error(error)
        self.grid.lay_out()

    def on_pager_touched(self, message: Pager.Touched) -> None:
        if self.state.view.status is None:
            return
        self._finder.close()
        if message.place and (message.pager is not self.grid.detail or not self.grid.detail.page.file):
            self.selection.open(message.place)
        else:
            self.selection.activate(message.pager)

    def on_chooser_clicked(self, message: Chooser.Clicked) -> None:
        self._finder.close()
        self.state.offer(self.state.offers if message.chooser is self.grid.log_pane else ())
        self.selection.activate(message.chooser)
        if message.again:
            self.app.post_message(events.Key("enter", None))

    async def _open_project(self, root: Path) -> None:
        workspace = Workspace(root)
        reading = QuickReading(workspace) if self._watch_files else None
        if reading:
            await asyncio.to_thread(lambda: reading.first)
        self._close()
        self._build(workspace, reading)
        await self.recompose()
        self.call_after_refresh(self._after_first_frame)

    def _close(self) -> None:
        self._controls.close()
        self.runs.close()
        self.state.close()

    def _after_first_frame(self) -> None:
        self._is_on_screen = True
        self.selection.show()
        self.runs.look()
        self.state.start()

    def _keep_time(self) -> None:
        """For "3 min ago"."""
        for pane in (self.grid.roadmap, self.grid.detail, self.grid.activity):
            pane.redraw()
        self.state.look_for_edits(is_user_here=False)

    def _found(self) -> None:
        self._footer.display = not self._finder.is_open
        self.grid.lay_out()
        self.selection.show()
