"""A page is a list of blocks, each of which becomes rows only when it comes on screen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gsd_tui.model.text import printable
from gsd_tui.ui.draw.lines import Span, Spans, chop, fit, spread, text_of, width_of, wrap


class Place(NamedTuple):
    path: str
    line: int = 1


class Block:
    """`text` is what a search looks in. `key`, or else the text, finds the block again in a page's next edition."""

    __slots__ = ("_draw", "_rows", "_width", "key", "place", "text")

    def __init__(
        self, draw: Callable[[int], list[Spans]], text: str = "", *, place: Place | None = None, key: str = ""
    ) -> None:
        self._draw = draw
        self._rows: list[Spans] = []
        self._width = -1
        self.text = text
        self.place = place
        self.key = key or text

    def rows(self, width: int) -> list[Spans]:
        if width != self._width:
            self._width, self._rows = width, self._draw(width)
        return self._rows

    @property
    def is_hidden(self) -> bool:
        """Whether it has no rows, as a line of a document has none once it is joined to the one above."""
        return False

    def at(self, place: Place | None) -> "Block":
        self.place = place
        return self


class LiveBlock(Block):
    """It is drawn anew each time, for what changes with the clock."""

    __slots__ = ()

    def rows(self, width: int) -> list[Spans]:
        return self._draw(width)


def live_row(draw: Callable[[int], Spans]) -> Block:
    return LiveBlock(lambda width: [draw(width)])


def shown_at(blocks: Sequence[Block], index: int) -> int:
    """The block whose rows hold the text of this one."""
    while index > 0 and blocks[index].is_hidden:
        index -= 1
    return max(index, 0)


def gap(lead: Spans = ()) -> Block:
    return Block(lambda width: [fit(lead, width)])


def paragraph(*spans: Span, first: Spans = (), rest: Spans | None = None) -> Block:
    return Block(lambda width: wrap(spans, width, first, rest), text_of(spans))


def prose(markdown: str, roles: str = "", first: Spans = (), rest: Spans | None = None) -> Block:
    """It loads the Markdown parser, so the first frame has none."""
    from gsd_tui.ui.draw.inline import styled

    return Block(lambda width: wrap(styled(markdown, roles), width, first, rest), markdown)


def verbatim(text: str, roles: str = "", first: Spans = (), rest: Spans | None = None) -> Block:
    return Block(lambda width: chop([(text, roles)], width, first, rest), text)


def row(left: Spans, right: Spans = ()) -> Block:
    return Block(lambda width: [spread(left, right, width)], text_of(left))


def ruled(title: Spans, rule: str = "─", lead: Spans = ()) -> Block:
    """A title with a line from its end to the edge."""

    def draw(width: int) -> list[Spans]:
        *above, last = wrap(title, width, lead, lead)
        space = " " if title else ""
        return [*above, [*last, ((space + rule * width)[: width - width_of(last)], "faint")]]

    return Block(draw, text_of(title))


def section(title: str, body: Iterable[Block], note: Spans = ()) -> list[Block]:
    """Nothing, if there is neither a body nor a note."""
    blocks = list(body)
    heading = ruled([(title, "heading"), ("  " if note else "", ""), *note])
    return [gap(), heading, *blocks] if blocks or note else []


def bullets(items: Iterable[str], mark: Span = ("• ", "muted")) -> Iterator[Block]:
    return (prose(" ".join(item.split()), first=[mark]) for item in items)


def plain_lines(text: str, roles: str = "", first: Spans = ()) -> list[Block]:
    return [paragraph((line, roles), first=first) for line in printable(text).split("\n")] if text else []


def with_code(text: str, roles: str = "") -> list[Span]:
    """What stands between backticks is code. It needs no Markdown parser, so the first frame may use it."""
    pieces = text.split("`") if text.count("`") % 2 == 0 else [text]
    return [(piece, "code" if at % 2 and not roles else roles) for at, piece in enumerate(pieces)]


def indented(block: Block, cells: int) -> Block:
    lead = (" " * cells, "")

    def draw(width: int) -> list[Spans]:
        return [[lead, *spans] for spans in block.rows(max(width - cells, 2))]

    return Block(draw, block.text, place=block.place, key=block.key)


def key_row(keys: Iterable[tuple[str, str]]) -> Block:
    """It breaks only between one key's words and the next key."""
    caps = [keycap(key, label) for key, label in keys]

    def draw(width: int) -> list[Spans]:
        rows: list[Spans] = []
        for cap in caps:
            joined = [*rows[-1], ("   ", ""), *cap] if rows else cap
            rows[-1:] = [joined] if rows and width_of(joined) <= width else [*rows[-1:], fit(cap, width)]
        return rows

    return Block(draw, "   ".join(map(text_of, caps)))


def keycap(key: str, label: str, roles: str = "") -> list[Span]:
    return [(key, "key"), (f" {label}", roles)]
