"""From a key to its shortcut or remedy, and from that to what does it."""

import asyncio
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from pathlib import Path
from typing import TYPE_CHECKING

from gsd_tui.commands.spec import Command
from gsd_tui.model.errors import GsdError
from gsd_tui.ui.controls.browsing import Browsing
from gsd_tui.ui.controls.general import General
from gsd_tui.ui.controls.working import Working
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.intents import wait_for
from gsd_tui.ui.keymap import BY_KEY, WELCOME, Shortcut
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.finder import Finder
from gsd_tui.ui.panes.outline import Outline
from gsd_tui.ui.selection import Selection

if TYPE_CHECKING:
    from gsd_tui.ui.running.launcher import Launcher


class Controls:
    def __init__(self, selection: Selection, finder: Finder, open_project: Callable[[Path], Awaitable[None]]) -> None:
        self._selection = selection
        self._made_launcher: Launcher | None = None
        self._browsing = Browsing(selection, self._launcher, finder)
        self._general = General(selection, self._launcher)
        self._working = Working(selection, self._launcher)
        self.handlers = self._browsing.by_name() | self._working.by_name() | self._general.by_name()
        self.handlers |= {"palette": self.do_palette, "projects": self.do_projects}
        self._open_project = open_project

    async def press(self, key: str) -> None:
        now, pane = self._selection.situation, self._selection.grid.active
        if now is None and (start := next((start for start in WELCOME if key in start.keys), None)):
            await self._perform(start)
        elif key in MOTION_BY_KEY:
            pane.move(MOTION_BY_KEY[key])
            if isinstance(pane, Outline):
                self._selection.follow_cursor()
        elif now and (remedy := next((remedy for remedy in now.remedies if remedy.key == key), None)):
            with self._launcher().errors_shown():
                await self._working.take(remedy)
        elif key in BY_KEY and key.isdecimal():
            self._browsing.go_to_pane(int(key))
        elif key in BY_KEY:
            await self._perform(BY_KEY[key])

    def close(self) -> None:
        if self._made_launcher:
            self._made_launcher.close()

    async def do_palette(self) -> None:
        from gsd_tui.ui.menus import palette

        async def do(entry: Shortcut | Command) -> None:
            await (self._perform(entry) if isinstance(entry, Shortcut) else self._launcher().fill_in(entry, {}))

        choices = palette(self._selection.state.workspace, self._selection.situation)
        await self._general.pick("Commands", choices, do, typed=True)

    async def do_projects(self) -> None:
        """Those beside this one, or below a folder that is none."""
        from gsd_tui.services.projects import find_projects

        view = self._selection.state.view
        roots = await asyncio.to_thread(
            find_projects, view.workspace.root.parent if view.status else view.workspace.root
        )
        if roots:
            self.show_projects(roots)
        else:
            self._selection.state.tell("No project is in this folder, and none was opened lately.", "warn")

    def show_projects(self, roots: list[Path]) -> None:
        from gsd_tui.ui.projects import ProjectsScreen

        state = self._selection.state
        current = state.workspace.root if state.view.status else None

        async def picked(root: Path | None) -> None:
            if root and root != current and state.under_way:
                state.tell(wait_for(state.under_way[-1].call), "warn")
            elif root and root != current:
                with self._launcher().errors_shown():
                    await self._open_project(root)

        self._selection.grid.app.push_screen(ProjectsScreen(roots, current), picked)

    async def _perform(self, shortcut: Shortcut) -> None:
        intent = shortcut.weigh(self._selection.situation)
        if intent.why_not:
            self._selection.state.tell(intent.why_not, "warn")
            return
        handler = self.handlers.get(shortcut.name)
        try:
            if isawaitable(result := handler() if handler else self._launcher().launch(intent.action)):
                await result
        except (GsdError, OSError) as error:
            self._launcher().show_error(as_error(error))

    def _launcher(self) -> "Launcher":
        if self._made_launcher is None:
            from gsd_tui.ui.running.launcher import Launcher

            self._made_launcher = Launcher(self._selection)
        return self._made_launcher
