"""Pipe tables, with the span of every cell."""

import re
from typing import NamedTuple

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.model.patterns import deferred

_PIPE = deferred(r"\\.|(\|)")
_PIPE_OUTSIDE_CODE = deferred(r"\\.|`[^`]*`|(\|)")


class Row(NamedTuple):
    line: int
    source: str
    spans: tuple[tuple[int, int], ...]

    @property
    def cells(self) -> list[str]:
        return [self.cell(column) for column in range(len(self.spans))]

    def cell(self, column: int | None) -> str:
        if column is None or column >= len(self.spans):
            return ""
        return self.source[slice(*self.spans[column])].strip().replace("\\|", "|")

    def with_cell(self, column: int, text: str) -> "Row":
        """The row with one cell replaced by Markdown (see `inline.as_cell`), keeping its width where the text fits."""
        source, spans = self.source, self.spans
        if column >= len(spans):
            source = source[: spans[-1][1]] + "|" + " |" * (column + 1 - len(spans))
            spans = _spans(source, column + 1)
        start, end = spans[column]
        old = source[start:end]
        aligned = old.endswith("  ") and old.strip()
        source = source[:start] + f" {text} ".ljust(len(old) if aligned else 0) + source[end:]
        return Row(self.line, source, _spans(source, len(spans)))


class Table(NamedTuple):
    """`end` is the line after the last row. Rows with nothing in them are left out of `rows`."""

    header: Row
    rows: list[Row]
    end: int

    def column(self, pattern: str) -> int | None:
        """The first column whose whole heading matches, in any letter case."""
        titles = (plain(cell) for cell in self.header.cells)
        return next((at for at, title in enumerate(titles) if re.fullmatch(pattern, title, re.IGNORECASE)), None)


def tables(document: Document, start: int = 0, end: int | None = None) -> list[Table]:
    lines = document.prose
    end = len(lines) if end is None else end
    found = []
    for at in range(start + 1, end):
        if _is_rule(lines[at]) and "|" in lines[at - 1] and not _is_rule(lines[at - 1]):
            found.append(_table(lines, at - 1, end))
    return found


def row_line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _is_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t") and ("--" in line or "|-" in line or ":" in line)


def _table(lines: list[str], first: int, limit: int) -> Table:
    header = Row(first, lines[first], _spans(lines[first], 0))
    rows = []
    end = first + 2
    for at in range(end, limit):
        line = lines[at]
        if not line.strip():
            continue
        # Blank lines between rows are a common slip; after one, only a line that starts like a row goes on.
        continues = line.lstrip().startswith("|") or (at == end and "|" in line and not line.startswith("#"))
        if not continues or (at + 1 < limit and _is_rule(lines[at + 1])):
            break
        end = at + 1
        if line.strip("| \t"):
            rows.append(Row(at, line, _spans(line, len(header.spans))))
    return Table(header, rows, end)


def _spans(line: str, columns: int) -> tuple[tuple[int, int], ...]:
    spans = _split(line, _PIPE)
    return _split(line, _PIPE_OUTSIDE_CODE) if len(spans) > columns and "`" in line else spans


def _split(line: str, pipe: re.Pattern[str]) -> tuple[tuple[int, int], ...]:
    pipes = [-1, *(match.start() for match in pipe.finditer(line) if match[1]), len(line)]
    spans = [(pipes[at] + 1, pipes[at + 1]) for at in range(len(pipes) - 1)]
    if len(spans) > 1 and not line[slice(*spans[0])].strip():
        del spans[0]
    if len(spans) > 1 and not line[slice(*spans[-1])].strip():
        del spans[-1]
    return tuple(spans)
