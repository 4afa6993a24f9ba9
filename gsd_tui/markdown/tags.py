"""XML-like tags in text that is seldom well-formed XML."""

import re
from typing import NamedTuple


class Tag(NamedTuple):
    """`start` and `end` are offsets that take in both tags; `inner` is where `body` starts."""

    attributes: str
    body: str
    start: int
    inner: int
    end: int
    closed: bool

    @property
    def text(self) -> str:
        from textwrap import dedent

        return dedent(self.body.replace("\r\n", "\n")).strip()

    def attribute(self, name: str) -> str:
        match = re.search(rf"""\b{name} *= *["']?([^"'\s]*)""", self.attributes, re.IGNORECASE)
        return match[1] if match else ""


def tags(text: str, name: str) -> list[Tag]:
    """Every `<name>` block. One that is never closed runs to the next, if it starts its line; a mention is none."""
    found = []
    opener: re.Match[str] | None = None
    for match in re.finditer(rf"<(?<!`<)(?:/{name}\s{{0,8}}|{name}(\s[^<>]{{0,400}})?)>", text, re.IGNORECASE):
        if match[0].endswith("/>"):
            continue
        if match[0].startswith("</"):
            if opener:
                found.append(_tag(text, opener, match.start(), match.end()))
            opener = None
        elif opener is None or not _starts_line(text, opener):
            opener = match
        elif _starts_line(text, match):
            found.append(_tag(text, opener, match.start(), match.start()))
            opener = match
    if opener and _starts_line(text, opener):
        found.append(_tag(text, opener, len(text), len(text)))
    return found


def tag_text(text: str, name: str) -> str:
    """The text of the first such block, or nothing."""
    return next((tag.text for tag in tags(text, name)), "")


def _tag(text: str, opener: re.Match[str], stop: int, end: int) -> Tag:
    return Tag(opener[1] or "", text[opener.end() : stop], opener.start(), opener.end(), end, stop < end)


def _starts_line(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 40) : match.start()].rstrip(" \t\ufeff")
    return not before or before[-1] in "\r\n"
