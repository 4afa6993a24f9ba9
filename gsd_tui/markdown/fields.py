"""`Label: value` lines, in every form that people write them: plain, bold, as a bullet or as a row of a table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.labels import label_pattern
from gsd_tui.markdown.tables import Row, tables
from gsd_tui.model.patterns import deferred

_STARTS_A_BLOCK = deferred(r"\s*(?:$|[-*+] |\d+[.)] |[#|<>]|```|~~~|---|\*\*[^*]{1,60}(?::\*\*|\*\*[^:]{0,40}:))")
_PLAIN_LABEL = deferred(r"\s*[^\W\d][\w ]{0,30}[:：](?:\s|$)")


class Field(NamedTuple):
    """`value` is what its first line holds from `column` on, and `whole` adds the lines up to `end` that it wraps onto.

    In a table, `row` is set and the value is its second cell.
    """

    line: int
    column: int
    value: str
    end: int
    whole: str
    row: Row | None = None


def field(document: Document, label: str, start: int = 0, end: int | None = None) -> Field | None:
    """The first one, where `label` is a pattern in any letter case. A line comes before a table's row, as in GSD."""
    return next(fields(document, label, start, end), None)


def fields(document: Document, label: str, start: int = 0, end: int | None = None) -> Iterator[Field]:
    end = len(document.prose) if end is None else end
    pattern = re.compile(rf" {{0,3}}(?:[-*] )?{label_pattern(label, closed=True)}[ \t]*", re.IGNORECASE)
    for at in range(start, end):
        if match := pattern.match(document.prose[at].replace("\u00a0", " ")):
            yield _on_line(document, at, match.end(), end)
    for table in tables(document, start, end):
        for row in table.rows if len(table.header.spans) == 2 else ():
            if len(row.spans) > 1 and re.fullmatch(label, plain(row.cell(0)).rstrip(":"), re.IGNORECASE):
                yield Field(row.line, row.spans[1][0], row.cell(1), row.line + 1, row.cell(1), row)


def _on_line(document: Document, line: int, column: int, limit: int) -> Field:
    value = document.prose[line][column:].rstrip()
    end = next((at for at in range(line + 1, limit) if _starts_anew(document.prose[at])), limit)
    wrapped = (text.strip() for text in document.prose[line + 1 : end])
    return Field(line, column, value, end, " ".join([value, *wrapped]).strip())


def _starts_anew(line: str) -> bool:
    return bool(_STARTS_A_BLOCK.match(line) or _PLAIN_LABEL.match(line))
