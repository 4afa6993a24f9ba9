"""Moving about, and reading."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from gsd_tui.model.task import TaskState
from gsd_tui.services.dialog import Report
from gsd_tui.services.documents import location
from gsd_tui.ui.controls.handlers import Handlers
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.pages.node import NodeKind, document_node
from gsd_tui.ui.pages.roadmap import PROBLEMS_KEY
from gsd_tui.ui.panes.outline import Outline

if TYPE_CHECKING:
    from gsd_tui.ui.workbench import Workbench


class Browsing(Handlers):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        # What Escape brings back, once the document that was opened from it is closed.
        self._reopen: Callable[[], None] | None = None
        # A command's questions that wait until its report has been read, and the way back to that report.
        self._held_back: list[Callable[[], None]] = []
        self._unfinished_report: Callable[[], None] | None = None

    @property
    def can_go_back(self) -> bool:
        grid = self.grid
        return bool(grid.active.sought or grid.active is not grid.source or grid.zoomed or grid.hides_detail)

    def open(self, place: Place, reopen: Callable[[], None] | None = None) -> None:
        """Shows the document in the detail pane, and leaves the cursor where it is."""
        behind, node = self.grid.source.node, document_node(place)
        node.phase, node.task = (behind.phase, behind.task) if behind and not reopen else (None, None)
        self._reopen, self.bench.opened = reopen, node
        self.grid.detail.forget()
        self.grid.activate(self.grid.detail)
        self.bench.show_selection()

    def show_report(self, report: Report, sought: str = "", start: int | None = None) -> None:
        from gsd_tui.ui.modals.report import ReportPopup

        def go(number: int | None) -> None:
            if number is None:
                while self._held_back:
                    self.bench.app.call_later(self._held_back.pop(0))
                return
            line, reopen = report.lines[number], partial(self.show_report, report, sought, number)
            self.open(Place(line.path or "", line.line), reopen)
            if self._held_back:
                self._unfinished_report = reopen
                self.bench.controls.launcher.runner.wait_for_user("Esc goes back to the report")

        self._unfinished_report = None
        self.bench.app.push_screen(ReportPopup(report, self._held_back, start, sought), go)

    def forget_questions(self) -> None:
        """Their command has ended."""
        self._held_back.clear()
        self._unfinished_report = None

    def go_to_pane(self, number: int) -> None:
        panes = list(self.grid.panes.values())
        if number < len(panes):
            self.bench.activate(panes[number])
        else:
            self.bench.tell("The agent pane opens when an agent runs.", "warn")

    def do_next_pane(self, step: int = 1) -> None:
        panes = list(self.grid.panes.values())
        self.go_to_pane((panes.index(self.grid.active) + step) % len(panes))

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def do_zoom(self) -> None:
        self.grid.zoomed = not self.grid.zoomed
        self.bench.activate(self.grid.active)

    def do_back(self) -> None:
        grid, reopen = self.grid, self._unfinished_report or (self._reopen if self.bench.opened else None)
        if grid.active.sought:
            self.bench.finder.apply("")
        elif grid.active is not grid.source or grid.hides_detail or reopen:
            self.bench.activate(grid.source)
            if reopen:
                reopen()
        elif grid.zoomed:
            self.do_zoom()

    def do_unfold(self) -> None:
        node = self.grid.source.node
        if self.grid.active is self.grid.source and node and not node.expand:
            self.bench.activate(self.grid.detail)
        else:
            self._fold(True)

    def do_fold(self) -> None:
        if self.grid.active is self.grid.detail:
            self.bench.activate(self.grid.source)
        else:
            self._fold(False)

    def do_toggle(self) -> None:
        if isinstance(self.grid.active, Outline):
            self._fold(None)
        else:
            self.grid.active.move("page_down")

    async def do_enter(self) -> None:
        node = self.now.node
        if remedies := self.bench.controls.remedies():
            await self.bench.controls.launcher.launch(remedies[0].words)
        elif node and node.expand:
            self._fold(None)
        elif node and node.kind in (NodeKind.PROJECT, NodeKind.DOCUMENT):
            self.bench.activate(self.grid.detail)
        else:
            self.do_read()

    def do_read(self) -> None:
        if place := self._place():
            self.open(place)

    async def do_edit(self) -> None:
        node = self.now.node
        if node and node.kind is NodeKind.TASK and node.task and node.task.state is TaskState.IN_PROGRESS:
            await self.do_edit_source()
        elif place := self._place():
            await self._edit(place)

    async def do_edit_source(self) -> None:
        from gsd_tui.ui.menus import task_files

        await self.pick("Edit", task_files(self.now), self._edit)

    async def _edit(self, place: Place) -> None:
        self.bench.gsd_app.edit(location(self.bench.view.workspace, place.path), place.line)
        self.bench.show_selection()

    async def do_copy(self) -> None:
        from gsd_tui.ui.menus import copies

        async def copy(text: str) -> None:
            self.bench.app.copy_to_clipboard(text)
            lines = text.count("\n") + 1
            self.bench.tell(f"Copied: {text}" if lines == 1 else f"Copied {lines} lines. :brief shows them.", "good")

        await self.pick("Copy", list(copies(self.now, self._place())), copy)

    async def do_find(self) -> None:
        await self.bench.finder.open()

    def do_problems(self) -> None:
        self.grid.roadmap.select(PROBLEMS_KEY)
        self.grid.roadmap.fold(opened=True)
        self.bench.activate(self.grid.roadmap)

    def _place(self) -> Place | None:
        node = self.bench.node
        return self.grid.detail.place_in(node) if node else None

    def _fold(self, opened: bool | None) -> None:
        if isinstance(self.grid.active, Outline):
            self.grid.active.fold(opened=opened)
            self.grid.lay_out()
            self.bench.follow_cursor()
