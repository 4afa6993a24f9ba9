"""A tree of nodes with a cursor: the roadmap, and the inbox."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gsd_tui.ui.draw.blocks import Block, LiveBlock
from gsd_tui.ui.draw.lines import Spans, fit, sliced, spread, text_of, width_of, wrap
from gsd_tui.ui.pages.node import Node
from gsd_tui.ui.panes.chooser import Chooser


class _Row(NamedTuple):
    node: Node
    depth: int
    is_open: bool
    matches: bool = False


class Outline(Chooser):
    def __init__(self, *, id: str, when_empty: str = "") -> None:
        super().__init__(id=id)
        self._when_empty = when_empty
        # Whether the detail pane follows this list.
        self.is_source = True
        self._roots: Sequence[Node] = ()
        self._rows: list[_Row] = []
        # A node's fold is settled when it is first seen, so that no reload changes it.
        self._open: dict[str, bool] = {}

    @property
    def node(self) -> Node | None:
        return self._rows[self.cursor].node if self._rows else None

    def show_tree(self, roots: Sequence[Node], key: str = "") -> None:
        """Another tree altogether, with the cursor on `key`."""
        self._roots, self._open, self.sought = roots, {}, ""
        self.show([])
        self.select(key)

    def update(self, roots: Sequence[Node]) -> None:
        self._roots = roots
        self.revise(self._flattened())

    def set_roles(self, *, has_keys: bool, is_source: bool) -> None:
        self.has_keys, self.is_source = has_keys, is_source
        self.redraw()

    def select(self, key: str) -> None:
        """Opens whatever hides the node."""
        self.sought = ""
        for ancestor in _ancestors(self._roots, key) or ():
            self._open[ancestor.key] = True
        self.revise(self._flattened())
        self.choose(next((at for at, row in enumerate(self._rows) if row.node.key == key), self.cursor))

    def filter(self, text: str) -> None:
        """Keeps the rows that hold every word. With none, the cursor stays on what it had found."""
        if text.strip():
            self.sought = text.strip()
            blocks = self._flattened()
            self.show(blocks, next((at for at, row in enumerate(self._rows) if row.matches), 0))
        elif self.sought:
            self.select(self.node.key if self.node else "")

    def find(self, text: str, step: int = 0) -> str:
        if step:
            self.move("down" if step > 0 else "up")
        else:
            self.filter(text)
        return ""

    def fold(self, *, opened: bool | None = None) -> None:
        """Closing a row that is closed goes to its parent, and opening one that is open to its first child."""
        if not self._rows:
            return
        row = self._rows[self.cursor]
        if row.node.expand and opened != row.is_open:
            self.filter("")
            self._open[row.node.key] = not row.is_open
            self.choose(self.cursor)
            self.update(self._roots)
        elif opened and row.is_open:
            self.choose(self.cursor + 1)
        elif opened is False:
            above = (at for at in range(self.cursor, -1, -1) if self._rows[at].depth < row.depth)
            self.choose(next(above, self.cursor))

    def rows_of(self, index: int) -> list[Spans]:
        """A row shows its key only under the cursor, which is where that key works."""
        node = self._rows[index].node
        if node.item and index == self.cursor and self.is_source:
            return _item_rows(node.label, node.aside, self.text_width, shows_aside=True)
        return super().rows_of(index)

    def under(self, index: int) -> str:
        return super().under(index) if self.is_source else ""

    def sought_words(self) -> list[str]:
        return self.sought.split()

    def _flattened(self) -> list[Block]:
        words = self.sought.casefold().split()
        self._rows = list(_matching(self._roots, words, 0) if words else self._unfolded(self._roots, 0))
        self.placeholder = "Nothing matches." if words else self._when_empty
        return [_block(row) for row in self._rows]

    def _unfolded(self, nodes: Sequence[Node], depth: int) -> Iterator[_Row]:
        for node in nodes:
            is_open = bool(node.expand) and self._open.setdefault(node.key, node.starts_open)
            yield _Row(node, depth, is_open)
            if is_open:
                yield from self._unfolded(node.children, depth + 1)


def _matching(nodes: Sequence[Node], words: list[str], depth: int) -> Iterator[_Row]:
    for node in nodes:
        text = f"{text_of(node.label)} {text_of(node.aside)}".casefold()
        matches = all(word in text for word in words)
        below = list(_matching(node.candidates, words, depth + 1))
        if matches or below:
            yield from (_Row(node, depth, bool(below), matches), *below)


def _ancestors(nodes: Sequence[Node], key: str) -> list[Node] | None:
    for node in nodes:
        if node.key == key:
            return []
        if node.expand and node.may_hold(key) and (below := _ancestors(node.children, key)) is not None:
            return [node, *below]
    return None


def _block(row: _Row) -> Block:
    node = row.node

    def draw(width: int) -> list[Spans]:
        if node.item:
            return _item_rows(node.label, node.aside, width, shows_aside=False)
        arrow = ("▾ " if row.is_open else "▸ ") if node.expand else "  "
        aside, remark = node.live() if node.live else (node.aside, None)
        first = spread([(" " * row.depth + arrow, "muted"), *node.label], aside, width)
        return [first, fit([(" " * (row.depth + 4), ""), remark], width)] if remark and remark[0] else [first]

    return (LiveBlock if node.live else Block)(draw, key=node.key)


def _item_rows(label: Spans, aside: Spans, width: int, *, shows_aside: bool) -> list[Spans]:
    """An inbox item is a sentence, which one row would seldom hold. It has as many rows with its key as without."""
    shown = aside if shows_aside else ()
    if width_of([*label, *aside]) < width:
        return [spread(label, shown, width)]
    first = wrap(label[1:], width, label[:1])[0]
    text, start = text_of(label), len(text_of(first))
    rest = sliced(label, len(text) - len(text[start:].lstrip()), len(text))
    return [first, spread([("  ", ""), *rest], shown, width)] if rest else [spread(label, shown, width)]
