"""The markers that git leaves in a file when a merge does not go through."""

import re

# A line of equal signs alone also underlines a heading, so only the outer markers count. Either will do: people
# delete one and forget the other.
_MARKER = re.compile(r"^\ufeff?(?:<{7}|>{7})(?: [^\r\n]*)?\r?$", re.MULTILINE)


def conflict_line(text: str) -> int | None:
    """The line of the first marker, counted from 1. Git puts them anywhere, so one in a code block counts too."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return None
    marker = _MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None
