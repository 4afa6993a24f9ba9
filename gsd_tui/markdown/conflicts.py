"""What makes a file unsafe to believe or to edit: the markers of a merge that did not go through, and UTF-16."""

import re

from gsd_tui.model.patterns import deferred

# A line of equal signs alone also underlines a heading, so only the outer markers count. Either will do: people
# delete one and forget the other.
_MARKER = deferred(r"^\ufeff?(?:<{7}|>{7})(?: [^\r\n]*)?\r?$", re.MULTILINE)
_WIDE_LETTERS = deferred(r"(?:[^\x00]\x00){4}")


def is_utf16(text: str) -> bool:
    """Of text that was decoded as UTF-8. A stray NUL byte, which some editors leave, hides nothing."""
    return text.startswith(("\udcff\udcfe", "\udcfe\udcff")) or ("\0" in text and bool(_WIDE_LETTERS.search(text)))


def conflict_line(text: str) -> int | None:
    """The line of the first marker, counted from 1. Git puts them anywhere, so one in a code block counts too."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return None
    marker = _MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None
