"""The pane that shows the page of whatever is selected."""

from collections.abc import Callable
from functools import partial

from gsd_tui.services.watching import View
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.pages.node import Node
from gsd_tui.ui.pages.page import page_of, page_outline
from gsd_tui.ui.pages.parts import Page
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.worker import SerialWorker


class Detail(Pager):
    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        super().__init__(id="detail")
        self.page = Page("", [])
        # Whether the overview says what has happened, which a wide screen has a pane for.
        self.with_activity = True
        self._worker = SerialWorker(self, failed)
        # The node whose page is on screen, and the one whose page is on its way.
        self._node: Node | None = None
        self._wanted: Node | None = None

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def place_in(self, node: Node) -> Place | None:
        """In a document, the line at the top; or the one that it opened at or that was found, while that is in view."""
        if self.page.file is None or self._node is None or self._node.key != node.key:
            return node.place
        in_view = [index for index, _ in self.visible_rows()]
        index = next((index for index in (self._found, *in_view) if index in in_view), None)
        if index == self._found and self._match >= 0:
            return self.blocks[min(self._match, len(self.blocks) - 1)].place
        if index == self._found == self.page.start:
            return node.place
        return (self.blocks[index].place if index is not None else None) or Place(self.page.file)

    def show_outline(self, view: View, node: Node | None) -> None:
        """For the first frame: what needs no file to be read."""
        if view.status and node:
            self._turn_to(node, page_outline(view, view.status, node))

    def look_at(self, view: View, node: Node | None) -> None:
        """For the node that is on screen already, the page is revised where it stands."""
        self._wanted = node
        if view.status and node:
            make = partial(page_of, view, view.status, node, with_activity=self.with_activity)
            self._worker.submit(make, partial(self._fill, node))
        elif view.status:
            self._turn_to(None, Page("Detail", []))

    def forget(self) -> None:
        """The next page starts afresh, even if it is this one."""
        self._node = None

    def on_unmount(self) -> None:
        self._worker.close(wait=False)

    def _fill(self, node: Node, page: Page) -> None:
        if self._wanted is None or node.key != self._wanted.key:
            return
        if self._node and self._node.key == node.key:
            self.page = page
            self.revise(page.blocks)
        else:
            self._turn_to(node, page)

    def _turn_to(self, node: Node | None, page: Page) -> None:
        self._node, self.page, self.sought = node, page, ""
        self._found, self._match = page.start if page.file else -1, -1
        self.name_pane(f"2 {page.title}")
        self.show(page.blocks, max(page.start - 2, 0))
