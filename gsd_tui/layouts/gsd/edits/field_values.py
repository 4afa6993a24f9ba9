"""Giving a `Label: value` line or row another value."""

from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.fields import Field


def field_splice(document: Document, found: Field, value: str | None, *, whole: bool = True) -> Splice:
    """`value` is Markdown, and None removes the field. Unless `whole`, the lines that the old one wraps onto stay."""
    end = found.end if whole else found.line + 1
    if value is None:
        return Splice(found.line, end, [])
    if found.row:
        return Splice(found.line, end, [found.row.with_cell(1, value.replace("|", "\\|")).source])
    line = document.lines[found.line]
    lead = line[: found.column] if found.value else line.rstrip() + " "
    hard_break = line[found.column + len(found.value) :]
    return Splice(found.line, end, [lead + value + hard_break])
