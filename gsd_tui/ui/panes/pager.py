"""A scrolling view of blocks.

Its position is a block and a row in it, so neither opening at a line nor going to the end draws what lies between,
and new content needs no layout pass.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from gsd_tui.ui.draw.blocks import Block, Place, shown_at
from gsd_tui.ui.draw.lines import Spans, fit, highlighted, padded, text_of
from gsd_tui.ui.draw.span_styles import SpanStyles
from gsd_tui.ui.panes.canvas import Canvas

# A block, and a row in it.
Position = tuple[int, int]
_WHEEL_ROWS = 3


class _Row(NamedTuple):
    spans: Spans
    under: str
    thumb: bool


class Pager(Canvas):
    """The first column is the cursor's, and the last is the scroll bar's."""

    @dataclass
    class Touched(Message):
        """The user clicked in the pane, perhaps on a row about a place."""

        pager: "Pager"
        place: Place | None = None

    def __init__(self, blocks: Sequence[Block] = (), *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.blocks = blocks
        self.top: Position = (0, 0)
        self.sought = ""
        # What it says while it has no blocks.
        self.placeholder = ""
        # The size at which it was last drawn. Textual works `size` out anew each time, and has none while it is hidden.
        self.area = Size(0, 0)
        # What the user put at the top, kept while a reload has it missing.
        self._anchor: tuple[str, Position] | None = None
        # The block that is marked, and the one that matched, which may have been joined to it.
        self._found = self._match = -1
        self._weights: list[int] = []
        self._view: list[_Row] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_with: SpanStyles | None = None

    def show(self, blocks: Sequence[Block], start: int = 0) -> None:
        """A new page, from the block at `start`."""
        self.blocks, self._weights = blocks, []
        self._go((start, 0))

    def revise(self, blocks: Sequence[Block]) -> None:
        """A new edition of the page, which stays where it was scrolled to."""
        self.blocks, self._weights = blocks, []
        if self._anchor:
            key, (index, offset) = self._anchor
            self.top = (index_of(blocks, key, index), offset)
        self.redraw()

    def move(self, motion: str) -> None:
        """`motion` is a key of `MOTION_KEYS`."""
        if motion in ("top", "bottom"):
            self._go((0, 0) if motion == "top" else (len(self.blocks), 0))
        else:
            self.scroll_rows(self._distance(motion))

    def scroll_rows(self, rows: int) -> None:
        self._go(self._shifted(self._clamped(self.top), rows))

    def go_to(self, position: Position, rows_above: int = 0) -> None:
        self._go(self._shifted(position, -rows_above))

    def scroll_to_end(self) -> None:
        self._go((len(self.blocks), 0))

    def find(self, text: str, step: int = 0) -> str:
        """Goes to the first match, or with a `step` to the next or the one before. Says which it is."""
        self.sought, needle = text, text.casefold()
        matches = [at for at, block in enumerate(self.blocks) if needle and needle in block.text.casefold()]
        if not matches:
            self._found = self._match = -1
            self.redraw()
            return "no match" if text else ""
        goes_on = step and self._match in matches
        number = (matches.index(self._match) + step) % len(matches) if goes_on else self.first_match(matches)
        self._match = matches[number]
        self._found = shown_at(self.blocks, self._match)
        self.reveal_match(self._found)
        return f"{number + 1} of {len(matches)}"

    def first_match(self, matches: Sequence[int]) -> int:
        return next((number for number, at in enumerate(matches) if at >= self.top[0]), 0)

    def reveal_match(self, index: int) -> None:
        rows, needle = self.blocks[index].rows(self.text_width), self.sought.casefold()
        row = next((row for row, spans in enumerate(rows) if needle in text_of(spans).casefold()), 0)
        if (index, row) not in self.visible_rows():
            self.go_to((index, row), rows_above=self.area.height // 3)
        self.redraw()

    def visible_rows(self) -> list[Position]:
        return list(islice(self._rows_from(self._clamped(self.top)), self.area.height))

    @property
    def at_end(self) -> bool:
        return self._clamped(self.top) == self._clamped((len(self.blocks), 0))

    @property
    def text_width(self) -> int:
        return max(self.area.width - 2, 4)

    def redraw(self) -> None:
        """Repaints just the rows that differ."""
        before, self._view = self._view, self._compose_view()
        if len(before) != len(self._view):
            self._strips.clear()
            self.refresh()
            return
        changed = [y for y, row in enumerate(self._view) if row != before[y]]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(Region(0, changed[0], self.area.width, changed[-1] - changed[0] + 1))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return sum(len(block.rows(max(width - 2, 4))) for block in self.blocks[: viewport.height])

    def render_lines(self, crop: Region) -> list[Strip]:
        size, span_styles = self.size, self.span_styles
        if size != self.area or span_styles is not self._drawn_with:
            self.area, self._drawn_with = size, span_styles
            self.resized()
            self._view = self._compose_view()
            self._strips.clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            spans, under, thumb = self._view[y] if y < len(self._view) else _Row((), "", False)
            edge = ("▌", "active") if under == "cursor" else (" ", "")
            row = [edge, *padded(spans, self.text_width), ("▐", "faint")] if thumb else [edge, *spans]
            self._strips[y] = self.span_styles.strip(row, self.area.width, under)
        return self._strips[y]

    def resized(self) -> None:
        """Called before the first drawing at a new size."""

    def scrolled(self) -> None:
        """Called after the view has been moved."""

    def rows_of(self, index: int) -> list[Spans]:
        """They may differ from the block's own, but not in number."""
        return self.blocks[index].rows(self.text_width)

    def sought_words(self) -> list[str]:
        return [self.sought] if self.sought else []

    def under(self, index: int) -> str:
        """The roles that lie under the whole of a block."""
        return "resting" if index == self._found and (index or self.sought) else ""

    def clicked(self, index: int | None, event: events.Click) -> None:
        self.post_message(self.Touched(self, None if index is None else self.blocks[index].place))

    def on_click(self, event: events.Click) -> None:
        offset, rows = event.get_content_offset(self), self.visible_rows()
        on_text = offset is not None and offset.x < self.area.width - 1 and offset.y < len(rows)
        self.clicked(rows[offset.y][0] if offset is not None and on_text else None, event)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-_WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.x == self.area.width - 1:
            self.capture_mouse()
            self._drag_to(offset.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._drag_to(event.get_content_offset_capture(self).y)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _drag_to(self, y: int) -> None:
        weights = self._cumulative_weights()
        self._go((max(bisect_right(weights, weights[-1] * y / max(self.area.height - 1, 1)) - 1, 0), 0))

    def _distance(self, motion: str) -> int:
        page = max(self.area.height - 1, 1)
        return {"down": 1, "up": -1, "page_down": page, "page_up": -page}[motion]

    def _go(self, top: Position) -> None:
        self.top = self._clamped(top) if self.area.height else top
        is_scrolled = self.top != (0, 0) and self.top[0] < len(self.blocks)
        self._anchor = (self.blocks[self.top[0]].key, self.top) if is_scrolled else None
        self.redraw()
        self.scrolled()

    def _height_of(self, index: int) -> int:
        return len(self.blocks[index].rows(self.text_width))

    def _rows_from(self, start: Position) -> Iterator[Position]:
        first, offset = start
        for index in range(first, len(self.blocks)):
            yield from ((index, row) for row in range(offset if index == first else 0, self._height_of(index)))

    def _shifted(self, start: Position, rows: int) -> Position:
        index, offset = start[0], start[1] + rows
        while offset < 0 and index > 0:
            index -= 1
            offset += self._height_of(index)
        while index < len(self.blocks) and offset >= self._height_of(index):
            offset -= self._height_of(index)
            index += 1
        return index, max(offset, 0)

    def _clamped(self, top: Position) -> Position:
        """No further down than leaves the pane full."""
        height = self.area.height
        if top == (0, 0):
            return top
        top = self._shifted(top, 0)
        is_full = sum(1 for _ in islice(self._rows_from(top), height)) == height
        return top if is_full and top[0] < len(self.blocks) else self._shifted((len(self.blocks), 0), -height)

    def _compose_view(self) -> list[_Row]:
        rows = self.visible_rows()
        if not rows:
            return [_Row(fit([(self.placeholder, "muted")], self.text_width), "", False)]
        thumb = self._thumb(rows)
        view, sought = [], self.sought_words()
        for y, (index, offset) in enumerate(rows):
            # A live block may have lost a row since it was counted.
            spans = next(iter(self.rows_of(index)[offset:]), ())
            view.append(_Row(highlighted(spans, sought) if sought else spans, self.under(index), y in thumb))
        return view

    def _thumb(self, rows: list[Position]) -> range:
        if self._shifted(rows[-1], 1)[0] == len(self.blocks) and rows[0] == next(self._rows_from((0, 0))):
            return range(0)
        start, end = self._fraction(rows[0]), self._fraction((rows[-1][0], rows[-1][1] + 1))
        length = max(1, min(round((end - start) * len(rows)), len(rows) - 1))
        first = round(start / (1 - end + start) * (len(rows) - length))
        return range(first, first + length)

    def _fraction(self, position: Position) -> float:
        index, offset = position
        weights = self._cumulative_weights()
        return (weights[index] + (weights[index + 1] - weights[index]) * offset / self._height_of(index)) / weights[-1]

    def _cumulative_weights(self) -> list[int]:
        """A guess at the rows above each block, since most blocks are never drawn."""
        if not self._weights:
            self._weights = [0, *accumulate(1 + len(block.text) // 100 for block in self.blocks)]
        return self._weights


def index_of(blocks: Sequence[Block], key: str, near: int) -> int:
    """The nearest block with the key; or, if there is none, whatever has taken its place."""
    if near < len(blocks) and blocks[near].key == key:
        return near
    found = (index for index, block in enumerate(blocks) if block.key == key)
    return min(found, key=lambda index: abs(index - near), default=max(min(near, len(blocks) - 1), 0))
