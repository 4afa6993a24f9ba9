"""A pager that knows which of its rows have been on screen."""

from collections.abc import Callable, Sequence

from textual.geometry import Region
from textual.strip import Strip

from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.panes.bar import Chip
from gsd_tui.ui.panes.pager import Pager

READ_ON = Chip([(" ", ""), ("Space", "key"), (" there is more to read first ↓ ", "bold warn")], "space")


class Reading(Pager):
    """`on_read` is called when the last row that must be read has been drawn."""

    def __init__(self, on_read: Callable[[], None]) -> None:
        super().__init__()
        self._on_read = on_read
        # For each block that is still to be read, the rows of it that have been seen.
        self._unread: dict[Block, set[int]] = {}

    @property
    def is_read(self) -> bool:
        return not self._unread

    def require(self, blocks: Sequence[Block]) -> None:
        """Blocks that have left the page need no reading."""
        shown = set(self.blocks)
        self._unread = {block: rows for block, rows in self._unread.items() if block in shown}
        self._unread |= {block: set() for block in blocks}

    def read_on(self) -> None:
        """Goes to the first row that has not been seen, wherever that is; after that, a page down."""
        for index, block in enumerate(self.blocks):
            if block in self._unread:
                self.go_to((index, min(set(range(len(block.rows(self.text_width)))) - self._unread[block])))
                return
        self.move("page_down")

    def resized(self) -> None:
        # Rows break elsewhere now, so a block that was half read starts again.
        self._unread = {block: set() for block in self._unread}

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = super().render_lines(crop)
        if self._unread and self.screen.is_active:
            self._mark_seen()
        return strips

    def _mark_seen(self) -> None:
        for index, row in self.visible_rows():
            block = self.blocks[index]
            if block in self._unread:
                self._unread[block].add(row)
                if len(self._unread[block]) == len(block.rows(self.text_width)):
                    del self._unread[block]
        if self.is_read:
            self.call_later(self._on_read)
