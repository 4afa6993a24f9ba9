"""Single fields, rows and notes in the body of STATE.md. Values are Markdown."""

import re
from collections.abc import Callable, Sequence

from gsd_tui.layouts.gsd.edits.field_values import field_splice
from gsd_tui.layouts.gsd.state import POSITION_HEADING
from gsd_tui.markdown.blocks import own_end, with_section
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.fields import field, fields
from gsd_tui.markdown.tables import row_line, tables

POSITION, SESSION = "Current Position", "Session Continuity"
_HEADINGS = {POSITION: POSITION_HEADING, SESSION: r"session(?: continuity)?$"}
_FIRST_FIELDS = {POSITION: "phase", SESSION: "last session"}
_NOTHING_YET = re.compile(r"\W*(?:none|nothing)(?: yet)?\W*$", re.IGNORECASE)


def value_of(document: Document, section: str, label: str) -> str:
    found = field(document, label, *_live_span(document, section))
    return found.whole if found else ""


def with_field(document: Document, section: str, label: str, value: str) -> Document:
    """Sets the field, and adds it if the file lacks it."""
    document = with_existing_field(document, section, label, lambda _: value, whole=True)
    start, end = _live_span(document, section)
    if field(document, label, start, end):
        return document
    if document.section(_HEADINGS[section]) is None:
        return with_section(document, section, [f"{label}: {value}"])
    first = next((at for at in range(start + 1, end) if re.match(r"[\w *]{1,30}:", document.prose[at])), None)
    if first is None:
        return document.inserted(start + 1, ["", f"{label}: {value}"])
    below = next((at for at in range(first, end) if not document.lines[at].strip()), end)
    return document.inserted(below, [f"{label}: {value}"])


def with_existing_field(
    document: Document, section: str, label: str, edit: Callable[[str], str | None], *, whole: bool = False
) -> Document:
    """`edit` gets the value's first line. With `whole`, the lines that it wraps onto go. None removes the field."""
    start, end = _live_span(document, section)
    # GSD reads the first one in the file, so a summary at the top has to agree with the section.
    for span in [(start, end), (0, start)] if section == POSITION else [(start, end)]:
        if (found := field(document, label, *span)) and (value := edit(found.value)) != found.value:
            document = document.edited([field_splice(document, found, value, whole=whole or value is None)])
    return document


def _live_span(document: Document, section: str) -> tuple[int, int]:
    """The lines that speak of now. An older position below them starts with a Phase of its own, a heading or a fold."""
    heading = document.section(_HEADINGS[section])
    if heading is None:
        return 0, len(document.lines)
    leads = [found.line for found in fields(document, _FIRST_FIELDS[section], heading.line, heading.end)]
    if not leads:
        return heading.line, heading.end
    below = range(leads[0] + 1, min([heading.end, *(line for line in leads if line > leads[0])]))
    return heading.line, next((at for at in below if document.prose[at].startswith(("#", "<details"))), below.stop)


def with_note(document: Document, title: str, note: str) -> Document:
    """A bullet under a heading of Accumulated Context, such as Decisions."""
    bullet = f"- {note}"
    section = document.section(re.escape(title))
    if section is None:
        parent = document.section("accumulated context")
        if parent is None:
            return with_section(document, "Accumulated Context", [f"### {title}", "", bullet])
        return document.inserted(document.content_end(parent), ["", f"### {title}", "", bullet])
    end = own_end(document, section)
    last = document.lines[end - 1]
    if bullet in document.lines[section.line : end]:
        return document
    if _NOTHING_YET.match(last):
        return document.with_line(end - 1, bullet)
    return document.inserted(end, [bullet] if last.startswith(("- ", "* ", "  ")) else ["", bullet])


def with_metric(document: Document, title: str, columns: Sequence[str], cells: Sequence[str]) -> Document:
    """A row of a table under Performance Metrics, found by its first cell. A file without that section keeps none."""
    section = document.section("performance metrics")
    if section is None:
        return document
    found = tables(document, section.line, section.end)
    table = next((t for t in found if t.column(columns[0]) == 0 and len(t.header.spans) == len(columns)), None)
    if table is None:
        head = ["", f"**{title}:**", "", row_line([*columns]), row_line(["---"] * len(columns))]
        return document.inserted(document.content_end(section), [*head, row_line([*cells])])
    for row in table.rows:
        # A row with other measures than a count may be an earlier milestone's, and stays.
        if row.cell(0).lstrip("0") == cells[0].lstrip("0") and (cells[1].isdecimal() or row.cell(1) in (cells[1], "-")):
            return document.with_line(row.line, row.with_cell(1, cells[1]).source)
        if not "".join(row.cells).strip("-"):
            return document.with_line(row.line, row_line([*cells]))
    return document.inserted(table.end, [row_line([*cells])])
