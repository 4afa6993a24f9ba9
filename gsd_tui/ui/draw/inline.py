"""The marks within a line of Markdown. Every pattern is bounded, and a mark that does not close stays text."""

import re

from gsd_tui.ui.draw.lines import Span

_MARK = re.compile(
    r"""
      \\(?P<escaped>[!-/:-@\[-`{-~])
    | (?P<ticks>`{1,2})(?P<code>[^`]{1,600})(?P=ticks)
    | \*\*(?=[^\s*/])(?P<bold>(?:[^*]|\*(?!\*)){1,600}+)\*\*
    | (?<![\w*/])\*(?=[^\s*./])(?P<italic>[^*`]{1,300}+)(?<!\s)\*(?![\w*])
    | (?<!\w)_(?=[^\s_])(?P<underscored>[^_`]{1,300}+)(?<!\s)_(?!\w)
    | ~~(?P<strike>[^~]{1,600}+)~~
    | (?<!\w)!?\[(?P<link>[^\[\]]{1,300}+)\]\([^()\s]{1,600}+\)
    | &(?P<entity>lt|gt|amp|quot|nbsp);
    | (?P<html></?(?:b|strong|em|i|sub|sup|kbd)>|<br\ ?/?>)
    """,
    re.VERBOSE,
)
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "nbsp": " "}
_ROLES = {"bold": "bold", "italic": "italic", "underscored": "italic", "strike": "strike", "link": "link"}


def styled(text: str, roles: str = "") -> list[Span]:
    spans: list[Span] = []
    done = 0
    for match in _MARK.finditer(text):
        spans += [(text[done : match.start()], roles), *_marked(match.lastgroup or "", match, roles)]
        done = match.end()
    return [*spans, (text[done:], roles)]


def _marked(kind: str, match: re.Match[str], roles: str) -> list[Span]:
    inner = match[kind]
    if kind in _ROLES:
        return styled(inner, f"{roles} {_ROLES[kind]}")
    if kind == "code":
        return [(inner, f"{roles} code")]
    if kind == "html":
        return [(" ", roles)] if inner.startswith("<br") else []
    return [(_ENTITIES[inner] if kind == "entity" else inner, roles)]
