"""The pane that shows the page of whatever is selected."""

from collections.abc import Callable
from functools import partial

from textual.timer import Timer

from gsd_tui.services.watching import View
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.draw.lines import text_of
from gsd_tui.ui.lane import Lane
from gsd_tui.ui.pages.node import Node
from gsd_tui.ui.pages.page import page_of
from gsd_tui.ui.pages.parts import Page
from gsd_tui.ui.panes.pager import Pager

# Longer than a held key takes to repeat, so that running down the tree reads no files on the way.
_REST_SECONDS = 0.04


class Detail(Pager):
    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        super().__init__(id="detail")
        self.page = Page("", [])
        self._lane = Lane(self, failed)
        self._rest: Timer | None = None
        self._node: Node | None = None
        self._is_full = False
        self._found = -1

    @property
    def busy(self) -> bool:
        return self._lane.busy or self._rest is not None

    @property
    def place(self) -> Place | None:
        """In a document, the line at the top; or the one that it opened at or that was found, while that is in view."""
        if self.page.file is None:
            return None
        in_view = [index for index, _ in self.visible_rows()]
        index = next((index for index in (self._found, *in_view) if index in in_view), None)
        if index == self._found == self.page.start and self._node:
            return self._node.place
        return (self.blocks[index].place if index is not None else None) or Place(self.page.file)

    def glance_at(self, view: View, node: Node | None) -> bool:
        """Shows what needs no file to be read, unless the node is on screen already. Says whether it was new."""
        is_new = self._node is None or node is None or self._node.key != node.key
        self._node = node
        if is_new:
            self._is_full, self.sought = False, ""
            self._turn_to(page_of(view, view.status, node, full=False) if view.status and node else Page("Detail", []))
        return is_new

    def look_at(self, view: View, node: Node | None, *, at_once: bool = False) -> None:
        """For the node that is on screen already, the page is revised where it stands."""
        if view.status is None:
            return
        is_new = self.glance_at(view, node)
        if node is None:
            return
        job = partial(page_of, view, view.status, node, full=True)
        if self._rest:
            self._rest.stop()
        if is_new and not at_once:
            self._rest = self.set_timer(_REST_SECONDS, partial(self._fetch, job, node))
        else:
            self._fetch(job, node)

    def forget(self) -> None:
        """The next page starts afresh, even if it is this one."""
        self._node = None

    def find(self, text: str, step: int = 0) -> str:
        """Goes to the first match from the top, or with a `step` to the next or the one before. Says which it is."""
        self.sought, needle = text, text.casefold()
        matches = [at for at, block in enumerate(self.blocks) if needle and needle in block.text.casefold()]
        if not matches:
            self._found = -1
            self.redraw()
            return "no match" if text else ""
        if step and self._found in matches:
            number = (matches.index(self._found) + step) % len(matches)
        else:
            number = next((number for number, at in enumerate(matches) if at >= self.top[0]), 0)
        self._found = matches[number]
        rows = self.blocks[self._found].rows(self.text_width)
        row = next((row for row, spans in enumerate(rows) if needle in text_of(spans).casefold()), 0)
        if (self._found, row) not in self.visible_rows():
            self.top = (self._found, row)
            self.scroll_rows(-self.size.height // 3)
        self.redraw()
        return f"{number + 1} of {len(matches)}"

    def under(self, index: int) -> str:
        return "resting" if index == self._found and (index or self.sought) else ""

    def on_unmount(self) -> None:
        self._lane.close()

    def _fetch(self, job: Callable[[], Page], node: Node) -> None:
        self._rest = None
        self._lane.submit(job, partial(self._fill, node))

    def _fill(self, node: Node, page: Page) -> None:
        if self._node is None or node.key != self._node.key:
            return
        if page.start and not self._is_full:
            self._turn_to(page)
        else:
            self.page = page
            self.revise(page.blocks)
        self._is_full = True

    def _turn_to(self, page: Page) -> None:
        self.page, self._found = page, page.start if page.file else -1
        self.name_pane(f"2 {page.title}")
        self.show(page.blocks, max(page.start - 2, 0))
