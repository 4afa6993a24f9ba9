"""Single fields, rows and notes in the body of STATE.md. Values are Markdown."""

import re
from collections.abc import Callable, Sequence

from gsd_tui.markdown import lists
from gsd_tui.markdown.blocks import own_end, with_section
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import row_line, tables

POSITION, SESSION = "Current Position", "Session Continuity"
_HEADINGS = {POSITION: "current position|position", SESSION: r"session(?: continuity)?$"}
_STARTS_A_BLOCK = re.compile(r"\s*(?:$|[-*+] |\d+\. |[#|<>`]|---|\*\*|[^\W\d][\w ]{0,30}:)")
_NOTHING_YET = re.compile(r"\W*(?:none|nothing)(?: yet)?\W*$", re.IGNORECASE)
# An editor wraps at about this width; below a shorter line, a new line is a new thought.
_WRAP_WIDTH = 70


def with_field(document: Document, section: str, label: str, value: str) -> Document:
    """Sets the field, and adds it if the file lacks it."""
    found = document.section(_HEADINGS[section])
    if _edited(document, label, str, *((found.line, found.end) if found else (0, len(document.lines)))):
        return with_existing_field(document, section, label, lambda _: value)
    if found is None:
        return with_section(document, section, [f"{label}: {value}"])
    document = with_existing_field(document, section, label, lambda _: value)
    fields = (at for at in range(found.line + 1, found.end) if re.match(r"[\w *]{1,30}:", document.prose[at]))
    at = next(fields, None)
    while at is not None and at < len(document.lines) and document.lines[at].strip()[:1] not in ("", "#"):
        at += 1
    if at is None:
        return document.inserted(found.line + 1, ["", f"{label}: {value}"])
    return document.inserted(at, [f"{label}: {value}"])


def with_existing_field(document: Document, section: str, label: str, edit: Callable[[str], str | None]) -> Document:
    """None from `edit` removes the field. Older positions may be quoted further down, and stay as they are."""
    found = document.section(_HEADINGS[section])
    if found is None:
        return _edited(document, label, edit, 0, len(document.lines)) or document
    document = _edited(document, label, edit, found.line, found.end) or document
    # GSD reads the first one in the file, so a summary at the top has to agree with the section.
    above = _edited(document, label, edit, 0, found.line) if section == POSITION else None
    return above or document


def _edited(document: Document, label: str, edit: Callable[[str], str | None], start: int, end: int) -> Document | None:
    if found := lists.field(document, label, start, end):
        value, line = edit(found.value), document.lines[found.line]
        if value == found.value:
            return document
        lead = line[: found.column] if found.value else line.rstrip() + " "
        hard_break = line[found.column + len(found.value) :]
        lines = [] if value is None else [lead + value + hard_break]
        return document.replaced(found.line, _field_end(document, found.line, end), lines)
    for table in tables(document, start, end):
        for row in table.rows if len(table.header.spans) == 2 else ():
            if re.fullmatch(label, plain(row.cell(0)).rstrip(":"), re.IGNORECASE):
                value = edit(row.cell(1))
                if value == row.cell(1):
                    return document
                lines = [] if value is None else [row.with_cell(1, value.replace("|", "\\|")).source]
                return document.replaced(row.line, row.line + 1, lines)
    return None


def _field_end(document: Document, line: int, limit: int) -> int:
    end = line + 1
    while (
        end < limit and len(document.prose[end - 1]) >= _WRAP_WIDTH and not _STARTS_A_BLOCK.match(document.prose[end])
    ):
        end += 1
    return end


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
        if row.cell(0).lstrip("0") == cells[0].lstrip("0"):
            return document.with_line(row.line, row.with_cell(1, cells[1]).source)
        if not "".join(row.cells).strip("-"):
            return document.with_line(row.line, row_line([*cells]))
    return document.inserted(table.end, [row_line([*cells])])
