"""What makes a file unsafe to believe or to edit: UTF-16, a merge that did not go through, and colour codes."""

import re
from typing import NamedTuple

from gsd_tui.markdown.document import Document
from gsd_tui.model.patterns import deferred
from gsd_tui.model.text import without_escapes

# A line of equal signs alone also underlines a heading, so only the outer markers count. Either will do: people
# delete one and forget the other.
_MARKER = deferred(r"^\ufeff?(?:<{7}|>{7})(?: [^\r\n]*)?\r?$", re.MULTILINE)
_WIDE_LETTERS = deferred(r"(?:[^\x00]\x00){4}")
# A heading, a row of a table, a checkbox, the edge of frontmatter, or a field that decides a state.
_STRUCTURE = deferred(r" {0,3}(?:#{1,6} |\||[-*] \[.\]|---\s*$|(?:status|result):)")


class Damage(NamedTuple):
    """`line` counts from 1, and `message` follows the file's name."""

    line: int
    message: str
    hint: str

    @property
    def located(self) -> str:
        return self.message if self.line == 1 else f"{self.message} at line {self.line}"


def damage(text: str) -> Damage | None:
    if is_utf16(text):
        return Damage(1, "is not UTF-8 text", "Save it as UTF-8.")
    if line := conflict_line(text):
        return Damage(line, "has merge-conflict markers", "Resolve the merge first.")
    if line := _coloured_line(text):
        return Damage(line, "has terminal colour codes", "Take the codes out.")
    return None


def is_utf16(text: str) -> bool:
    """Of text that was decoded as UTF-8. A stray NUL byte, which some editors leave, hides nothing."""
    return text.startswith(("\udcff\udcfe", "\udcfe\udcff")) or ("\0" in text and bool(_WIDE_LETTERS.search(text)))


def conflict_line(text: str) -> int | None:
    """The line of the first marker, counted from 1. Git puts them anywhere, so one in a code block counts too."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return None
    marker = _MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None


def _coloured_line(text: str) -> int | None:
    """The first line whose structure the codes hide. Output that was pasted with its colours hides nothing."""
    if "\x1b" not in text:
        return None
    document = Document(text)
    lines = document.lines[: document.body_start] + document.prose[document.body_start :]
    coloured = (at for at, line in enumerate(lines, 1) if "\x1b" in line and _STRUCTURE.match(without_escapes(line)))
    return next(coloured, None)
