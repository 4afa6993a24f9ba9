"""The marks within a line of Markdown, as spans. A link keeps its words and never its target."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from gsd_tui.ui.draw.lines import Span

# A longer text is shown as it was written, since the parser is slow on some.
_LONGEST_TEXT = 12_000
_ROLES = {"strong": "bold", "em": "italic", "s": "strike", "a": "link"}
_HTML_MARK = re.compile(r"</?(?:b|strong|em|i|sub|sup|kbd)>")
_LINE_BREAK = re.compile(r"<br ?/?>")
# Globs, dunder names and subscripts, which plans often write without backticks.
_BARE_CODE = re.compile(r"(?<=/)\*{1,2}(?=[/.])|(?<!\S)\*\*(?=/\*)|__[a-z]{1,30}__|(?<=\w)\[", re.ASCII)
_FIRST_WIDE_CHARACTER = "\u2e80"


def _bare_code(state: StateInline, silent: bool) -> bool:
    match = _BARE_CODE.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after the `**` of `**目标：**内容`, and Chinese has none."""
    start, count = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and max(before, after) >= _FIRST_WIDE_CHARACTER:
        for delimiter in state.delimiters[count:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_PARSER.inline.ruler.at("emphasis", _emphasis)
_PARSER.inline.ruler.before("emphasis", "bare_code", _bare_code)


def styled(text: str, roles: str = "") -> list[Span]:
    if len(text) > _LONGEST_TEXT:
        return [(text, roles)]
    return list(_spans(_PARSER.parseInline(text)[0].children or (), [roles]))


def _spans(tokens: Sequence[Token], roles: list[str]) -> Iterator[Span]:
    for token in tokens:
        if token.nesting:
            roles = [*roles, _ROLES[token.tag]] if token.nesting > 0 else roles[:-1]
        elif token.type == "image":
            yield from _spans(token.children or (), [*roles, "link"])
        elif token.type == "code_inline":
            yield token.content, " ".join([*roles, "code"])
        else:
            yield _words(token), " ".join(roles)


def _words(token: Token) -> str:
    """What only looks like HTML, such as `List<T>`, stays."""
    is_html = token.type == "html_inline"
    if token.tag == "br" or (is_html and _LINE_BREAK.match(token.content)):
        return " "
    return "" if is_html and _HTML_MARK.match(token.content) else token.content
