"""A pager with a cursor."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message

from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.panes.pager import Pager, index_of

_CONTEXT_ROWS = 2


class Chooser(Pager):
    @dataclass
    class Clicked(Message):
        """The cursor is on the row by now. `again` is whether it was there before."""

        chooser: "Chooser"
        again: bool

    def __init__(self, blocks: Sequence[Block] = (), *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(blocks, id=id, classes=classes)
        self.cursor = 0
        self.has_keys = True
        # Where the user put the cursor, kept while a reload has that row missing.
        self._chosen: tuple[str, int] | None = None

    def show(self, blocks: Sequence[Block], start: int = 0) -> None:
        self.cursor, self._chosen = 0, None
        super().show(blocks)
        self.choose(start)

    def revise(self, blocks: Sequence[Block]) -> None:
        was_in_view = any(index == self.cursor for index, _ in self.visible_rows())
        self.cursor = index_of(blocks, *self._chosen) if self._chosen else 0
        super().revise(blocks)
        if not self._chosen:
            self.choose(0)
        elif was_in_view:
            self._reveal(0)

    def choose(self, index: int) -> None:
        if self.blocks:
            self.cursor = max(0, min(index, len(self.blocks) - 1))
            self._chosen = (self.blocks[self.cursor].key, self.cursor)
            self._reveal(_CONTEXT_ROWS)

    def move(self, motion: str) -> None:
        ends = {"top": 0, "bottom": len(self.blocks)}
        self.choose(ends[motion] if motion in ends else self._shifted_cursor(self._distance(motion)))

    def reveal_match(self, index: int) -> None:
        self.choose(index)

    def resized(self) -> None:
        self._reveal(self.area.height // 3 if self.top == (0, 0) else 0)

    def under(self, index: int) -> str:
        return "" if index != self.cursor else "cursor" if self.has_keys else "resting"

    def clicked(self, index: int | None, event: events.Click) -> None:
        if index is None:
            self.post_message(self.Touched(self))
            return
        again = index == self.cursor and self.has_keys
        self.cursor, self._chosen = index, (self.blocks[index].key, index)
        self.redraw()
        self.post_message(self.Clicked(self, again))

    def _shifted_cursor(self, rows: int) -> int:
        index = self._shifted((self.cursor, 0), rows)[0] if self.blocks else 0
        return max(index, self.cursor + 1) if rows > 0 else index

    def _reveal(self, context: int) -> None:
        """Scrolls no further than brings the cursor's block into view, with that many rows around it."""
        height = self.area.height
        if not height or not self.blocks:
            return
        context = min(context, max(height - self._height_of(self.cursor), 0) // 2)
        highest = self._shifted((self.cursor + 1, 0), context - height)
        lowest = self._shifted((self.cursor, 0), -context)
        top = self._clamped(self.top)
        wanted = min(max(top, highest), lowest)
        if wanted == top:
            self.redraw()
        else:
            self._go(wanted)
