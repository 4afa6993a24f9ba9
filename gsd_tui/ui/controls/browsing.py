"""Moving about, and reading."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from gsd_tui.model.task import TaskState
from gsd_tui.services.documents import location
from gsd_tui.ui import intents
from gsd_tui.ui.controls.handlers import Handler, Handlers
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.pages.node import NodeKind
from gsd_tui.ui.pages.roadmap import PROBLEMS_KEY, PROJECT_KEY
from gsd_tui.ui.panes.finder import Finder
from gsd_tui.ui.panes.log import Log
from gsd_tui.ui.panes.outline import Outline
from gsd_tui.ui.selection import Selection

if TYPE_CHECKING:
    from gsd_tui.ui.running.launcher import Launcher

# Where there is no room for it, the overview says the same.
_ACTIVITY_PANE = 6


class Browsing(Handlers):
    def __init__(self, selection: Selection, launcher: "Callable[[], Launcher]", finder: Finder) -> None:
        super().__init__(selection, launcher)
        self._finder = finder

    def by_name(self) -> dict[str, Handler]:
        return {
            "next_pane": self.do_next_pane,
            "previous_pane": self.do_previous_pane,
            "zoom": self.do_zoom,
            "back": self.do_back,
            "unfold": self.do_unfold,
            "fold": self.do_fold,
            "toggle": self.do_toggle,
            "enter": self.do_enter,
            "diff": self.do_diff,
            "read": self.do_read,
            "edit": self.do_edit,
            "edit_source": self.do_edit_source,
            "copy": self.do_copy,
            "find": self.do_find,
            "problems": self.do_problems,
        }

    def go_to_pane(self, number: int) -> None:
        if number in self.grid.panes:
            self.selection.activate(self.grid.panes[number][1])
        elif number == _ACTIVITY_PANE:
            self.grid.roadmap.select(PROJECT_KEY)
            self.selection.activate(self.grid.roadmap)
        else:
            self.state.tell("No agent has worked on the selected task.", "warn")

    def do_next_pane(self, step: int = 1) -> None:
        panes = [pane for _, pane in self.grid.panes.values()]
        self.selection.activate(panes[(panes.index(self.grid.active) + step) % len(panes)])

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def do_zoom(self) -> None:
        self.grid.zoomed = not self.grid.zoomed
        self.selection.activate(self.grid.active)

    def do_back(self) -> None:
        grid, reopen = self.grid, self.launcher.reports.way_back
        self.state.offer(())
        if grid.active.sought:
            self._finder.apply("")
        elif grid.active is not grid.source or grid.hides_detail or reopen:
            self.selection.activate(grid.source)
            if reopen:
                reopen()
        elif grid.zoomed:
            self.do_zoom()

    def do_unfold(self) -> None:
        node = self.grid.source.node
        if self.grid.active is self.grid.source and node and not node.expand:
            self.selection.activate(self.grid.detail)
        else:
            self._fold(True)

    def do_fold(self) -> None:
        if self.grid.active is self.grid.detail:
            self.selection.activate(self.grid.source)
        else:
            self._fold(False)

    def do_toggle(self) -> None:
        if isinstance(self.grid.active, Outline | Log):
            self._fold(None)
        else:
            self.grid.active.move("page_down")

    async def do_enter(self) -> None:
        node = self.now.node
        if self.grid.active is self.grid.log_pane:
            self._enter_log()
        elif node and node.item and node.remedies and not node.artifact:
            await self.launcher.launch(node.remedies[0].action)
        elif node and node.expand:
            self._fold(None)
        elif node and node.kind in (NodeKind.PROJECT, NodeKind.DOCUMENT):
            self.selection.activate(self.grid.detail)
        else:
            self.do_read()

    async def do_diff(self) -> None:
        node, action = self.now.node, intents.diff(self.now).action
        if action:
            await self.launcher.launch(action)
        elif node and node.task:
            self.selection.open_node(replace(node, key=f"diff {node.task.key}", kind=NodeKind.DIFF))

    def do_read(self) -> None:
        if place := self._place():
            self.selection.open(place)

    async def do_edit(self) -> None:
        node = self.now.node
        if node and node.kind is NodeKind.TASK and node.task and node.task.state is TaskState.IN_PROGRESS:
            await self.do_edit_source()
        elif place := self._place():
            await self._edit(place)

    async def do_edit_source(self) -> None:
        from gsd_tui.ui.menus import task_files

        await self.pick("Edit", await asyncio.to_thread(task_files, self.now), self._edit)

    async def _edit(self, place: Place) -> None:
        self.app.edit(location(self.state.workspace, place.path), place.line)
        self.selection.show()

    async def do_copy(self) -> None:
        from gsd_tui.ui.menus import copies, log_copies

        async def copy(text: str) -> None:
            self.app.copy_to_clipboard(text)
            lines = text.count("\n") + 1
            self.state.tell(f"Copied: {text}" if lines == 1 else f"Copied {lines} lines.", "good")

        log = self.grid.log_pane
        if self.grid.active is log and log.entry:
            await self.pick("Copy", log_copies(log.entry, log.blocks[log.cursor].text), copy)
        else:
            await self.pick("Copy", await asyncio.to_thread(list, copies(self.now, self._place())), copy)

    async def do_find(self) -> None:
        await self._finder.open()

    def do_problems(self) -> None:
        self.grid.roadmap.select(PROBLEMS_KEY)
        self.grid.roadmap.fold(opened=True)
        self.selection.activate(self.grid.roadmap)

    def _place(self) -> Place | None:
        node = self.selection.node
        return self.grid.detail.place_in(node) if node else None

    def _fold(self, opened: bool | None) -> None:
        if isinstance(self.grid.active, Outline):
            self.grid.active.fold(opened=opened)
            self.grid.lay_out()
            self.selection.follow_cursor()
        elif isinstance(self.grid.active, Log):
            self.grid.active.fold(opened=opened)

    def _enter_log(self) -> None:
        log = self.grid.log_pane
        if log.blocks and (place := log.blocks[log.cursor].place):
            self.selection.open(place)
        else:
            log.fold()
