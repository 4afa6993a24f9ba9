"""A Markdown table as one block for each row, in columns where they fit and as records where they do not."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import zip_longest

from gsd_tui.markdown.tables import Row, Table
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.inline import styled
from gsd_tui.ui.draw.lines import Span, Spans, padded, safe, width_of, wrap

_MEASURED_ROWS = 100
_NARROWEST_WRAPPED_COLUMN = 14
_TALLEST_CELL = 5
_DIVIDER = " │ "


def table_blocks(table: Table, lead: Spans) -> Iterator[tuple[int, Block]]:
    """Each with its line, which counts from 0."""
    grid = _Grid(table, lead)
    yield table.header.line, Block(grid.header, table.header.source)
    for row in table.rows:
        yield row.line, Block(partial(grid.body, row), row.source)


class _Grid:
    def __init__(self, table: Table, lead: Spans) -> None:
        self._table = table
        self._lead = lead

    def header(self, width: int) -> list[Spans]:
        widths = self._widths(width)
        if widths is None:
            return [self._lead] if self._table.rows else wrap([(self._table.header.source, "")], width, self._lead)
        rule = [*self._lead, ("─┼─".join("─" * column for column in widths), "faint")]
        return [*self._in_columns(self._cells(self._table.header, "bold"), widths), rule]

    def body(self, row: Row, width: int) -> list[Spans]:
        if widths := self._widths(width):
            return self._in_columns(self._cells(row), widths)
        rows: list[Spans] = []
        for name, cell in zip(self._cells(self._table.header, "muted"), self._cells(row), strict=True):
            edge = [*self._lead, ("│ " if rows else "┌ ", "faint")]
            rows += wrap([*name, (": ", "muted"), *cell], width, edge, [*self._lead, ("│ ", "faint")]) if cell else []
        return rows

    def _cells(self, row: Row, roles: str = "") -> list[list[Span]]:
        """As many as the header has. A stray pipe must not hide what follows it, so the last cell takes the rest."""
        count = len(self._table.header.spans)
        texts = [*map(row.cell, range(count - 1)), " | ".join(row.cells[count - 1 :])]
        return [safe(styled(text, roles)) for text in texts]

    def _in_columns(self, cells: list[list[Span]], widths: list[int]) -> list[Spans]:
        rows: list[Spans] = []
        for pieces in zip_longest(*map(wrap, cells, widths), fillvalue=()):
            spans = list(self._lead)
            for piece, width in zip(pieces, widths, strict=True):
                spans += [*padded(piece, width), (_DIVIDER, "faint")]
            rows.append(spans[:-1])
        return rows

    @cached_property
    def _wanted(self) -> list[int]:
        rows = map(self._cells, [self._table.header, *self._table.rows[:_MEASURED_ROWS]])
        return [max(2, *map(width_of, column)) for column in zip(*rows, strict=True)]

    def _widths(self, width: int) -> list[int] | None:
        """Narrow columns get all that they want, and the others share the rest."""
        wanted = self._wanted
        room = width - width_of(self._lead) - len(_DIVIDER) * (len(wanted) - 1)
        for sharing, column in zip(range(len(wanted), 0, -1), sorted(wanted), strict=True):
            share = room // sharing
            if column > share:
                is_readable = share >= _NARROWEST_WRAPPED_COLUMN and max(wanted) <= share * _TALLEST_CELL
                return [min(each, share) for each in wanted] if is_readable else None
            room -= column
        return wanted
