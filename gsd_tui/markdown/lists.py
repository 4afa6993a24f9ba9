"""List items and their checkboxes."""

import re
from typing import NamedTuple

from gsd_tui.markdown.document import Document

_ITEM = re.compile(r"([ \t]*)(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[([^\]]?)\](?:[ \t]+|$))?")


class Item(NamedTuple):
    """`mark` is the character in its checkbox, or None without one. `text` is its first line, after the checkbox."""

    line: int
    indent: int
    mark: str | None
    text: str

    @property
    def ticked(self) -> bool:
        return self.mark in ("x", "X", "✓", "✔")


def items(document: Document, start: int = 0, end: int | None = None) -> list[Item]:
    return [
        Item(at, len(match[1]), match[2], line[match.end() :].rstrip())
        for at, line in enumerate(document.prose[start:end], start)
        if (match := _ITEM.match(line))
    ]


def whole_text(document: Document, item: Item) -> str:
    """The item with the lines that it wraps onto."""
    parts = [item.text]
    for at in range(item.line + 1, len(document.prose)):
        line = document.prose[at]
        if not line.strip() or not line[0].isspace() or _ITEM.match(line):
            break
        parts.append(line.strip())
    return " ".join(parts)


def with_tick(line: str, ticked: bool) -> str:
    """The list item's line with its checkbox set; a line without one is returned as it is."""
    match = _ITEM.match(line.replace("\u00a0", " "))
    if not match or match[2] is None:
        return line
    return line[: match.start(2)] + ("x" if ticked else " ") + line[match.end(2) :]
