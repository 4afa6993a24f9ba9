"""Text within one line: reading through its markup, and writing a user's text so that it stays text."""

import re

from gsd_tui.model.patterns import deferred
from gsd_tui.model.text import one_line

_LINK = deferred(r"!?\[([^\[\]]*)\]\([^()]*\)")
_COMMENT = deferred(r"<!--[^<>]*-->")
_MARKS = deferred(r"\*\*|~~|`|</?(?:b|strong|em|i|s|del)>")
_ESCAPED = deferred(r"\\([\\`*_{}\[\]()#+.!|<>~-])")
_BLOCK_START = deferred(r"[#>`~|=+*-]")


def plain(text: str) -> str:
    """The words without emphasis, code marks, link targets and comments."""
    text = _MARKS.sub("", _LINK.sub(r"\1", _COMMENT.sub("", text))).replace("\u00a0", " ").strip()
    if len(text) > 2 and text[0] == text[-1] and text[0] in "*_":
        text = text[1:-1]
    return _ESCAPED.sub(r"\1", text).replace("&lt;", "<").strip()


def as_text(text: str) -> str:
    """One line that opens no block, tag or comment wherever it is put."""
    text = _without_tags(text)
    return "\\" + text if _BLOCK_START.match(text) else text


def as_cell(text: str) -> str:
    return re.sub(r"(?<!\\)(\\*)\|", r"\1\1\\|", _without_tags(text))


def _without_tags(text: str) -> str:
    return re.sub(r"<(?=[!/A-Za-z])", "&lt;", one_line(text))


def fenced(text: str, language: str = "") -> list[str]:
    """The lines of a code block that the text cannot close."""
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return [fence + language, *text.splitlines(), fence]
