"""Adding paragraphs and sections to a file that people have shaped."""

from collections.abc import Mapping, Sequence

from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import as_text
from gsd_tui.markdown.tables import Table, row_line
from gsd_tui.model.text import printable


def blank_above(document: Document, at: int) -> list[str]:
    """The blank line, if one is needed, that parts lines inserted at `at` from the text above."""
    return [""] if at and document.lines[at - 1].strip() else []


def blank_below(document: Document, at: int) -> list[str]:
    return [""] if at < len(document.lines) and document.lines[at].strip() else []


def with_block(document: Document, at: int, lines: Sequence[str]) -> Document:
    """Inserts the lines, with a blank line on each side where there is none."""
    return document.inserted(at, [*blank_above(document, at), *lines, *blank_below(document, at)])


def with_section(document: Document, title: str, lines: Sequence[str]) -> Document:
    """A new section at the end of the file."""
    return with_block(document, len(document.lines), [f"## {title}", "", *lines])


def own_end(document: Document, section: Heading) -> int:
    """Where a section's own text ends, before any heading below it."""
    below = next((heading.line for heading in document.headings if heading.line > section.line), section.end)
    return document.content_end(section._replace(end=below))


def new_row(table: Table, cells: Mapping[str, str]) -> str:
    """`cells` are Markdown by a pattern for the column's heading; of two for one column the later counts."""
    placed = {table.column(pattern): text for pattern, text in cells.items()}
    return row_line([placed.get(column, "-") for column in range(len(table.header.spans))])


def text_lines(text: str) -> list[str]:
    """A user's text with its line breaks, and with no line that opens a block."""
    return [as_text(line) for line in printable(text).strip().split("\n")]


def file_text(lines: Sequence[str]) -> str:
    return "\n".join(lines) + "\n"
