"""What the user is looking at, and keeping the detail pane on it."""

import time
from asyncio import TimerHandle

from gsd_tui.model.phase import Phase
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.intents import Situation
from gsd_tui.ui.pages.node import Node, document_node
from gsd_tui.ui.pages.roadmap import row_key
from gsd_tui.ui.panes.grid import PaneGrid
from gsd_tui.ui.panes.outline import Outline
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.state import ProjectState
from gsd_tui.ui.worker import call_after

_FRAME_SECONDS, _HELD_KEY_SECONDS = 0.02, 0.06


class Selection:
    def __init__(self, state: ProjectState, grid: PaneGrid) -> None:
        self.state = state
        self.grid = grid
        # A document that is shown in place of the selected row's page.
        self.opened: Node | None = None
        self._following: TimerHandle | None = None
        self._moved_at = 0.0

    @property
    def node(self) -> Node | None:
        return self.opened or self.grid.source.node

    @property
    def situation(self) -> Situation | None:
        state, grid = self.state, self.grid
        if state.view.status is None:
            return None
        can_go_back = bool(grid.active.sought or grid.active is not grid.source or grid.zoomed or grid.hides_detail)
        running = [command.call for command in state.under_way]
        pane = grid.active.id or ""
        return Situation(state.view, state.view.status, self.node, pane, running, state.offers, can_go_back)

    @property
    def is_behind(self) -> bool:
        """Whether the page of the selected row is still on its way."""
        return self.grid.detail.busy or bool(self._following)

    def activate(self, pane: Pager) -> None:
        self.grid.activate(pane)
        if isinstance(pane, Outline):
            self.opened = None
        self.show()

    def open(self, place: Place, *, of_row: bool = True) -> None:
        """Shows the document and leaves the cursor where it is. `of_row` keeps the keys of the row's phase and task."""
        behind, node = self.grid.source.node, document_node(place)
        if behind and of_row:
            node.phase, node.task, node.run_key = behind.phase, behind.task, behind.run_key
        self.open_node(node)

    def open_node(self, node: Node) -> None:
        self.opened = node
        self.grid.detail.forget()
        self.activate(self.grid.detail)

    def point_at(self, phase: Phase, task: str | None) -> None:
        if status := self.state.view.status:
            self.grid.roadmap.select(row_key(status.project, phase, task))
            self.activate(self.grid.roadmap)

    def follow_cursor(self) -> None:
        """The cursor is drawn first. While a key is held, the rest waits until it is let go."""
        self.opened = None
        self.state.offer(())
        if self.grid.watching:
            self.grid.activate(self.grid.active)
        is_held, self._moved_at = time.monotonic() - self._moved_at < _HELD_KEY_SECONDS, time.monotonic()
        if self._following:
            self._following.cancel()
        self._following = call_after(_HELD_KEY_SECONDS if is_held else _FRAME_SECONDS, self.grid, self.show)

    def show(self) -> None:
        if self._following:
            self._following.cancel()
            self._following = None
        self.grid.detail.look_at(self.state.view, self.node)
        self.state.changed()
