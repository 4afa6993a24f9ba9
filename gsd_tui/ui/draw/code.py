"""Code, commands and JSON in colour. Pygments is imported when the first such row is drawn, and not before."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from gsd_tui.model.text import printable
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.lines import Span, Spans, chop, text_of

if TYPE_CHECKING:
    from pygments.lexer import Lexer

SHELL, JSON = "bash", "json"
# So many lines are coloured together. A string or a comment that crosses such a border is coloured as code after it.
_LINES_AT_ONCE = 300
# Some lexers take very long over a minified line.
_LONGEST_COLOURED_LINE = 1_000
# By the start of a token's type, the longest first.
_ROLES = {
    "Token.Comment.Preproc": "keyword",
    "Token.Comment": "comment",
    "Token.Keyword.Constant": "number",
    "Token.Keyword.Type": "name",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.Number": "number",
    "Token.Literal.String": "string",
    "Token.Name.Builtin": "name",
    "Token.Name.Class": "name",
    "Token.Name.Decorator": "keyword",
    "Token.Name.Function": "name",
    "Token.Name.Tag": "name",
    "Token.Name.Attribute": "number",
    "Token.Name.Variable": "number",
    "Token.Generic.Heading": "heading",
    "Token.Generic.Subheading": "heading",
    "Token.Generic.Inserted": "good",
    "Token.Generic.Deleted": "bad",
}


class Source:
    """Lines of one language, which is a name such as `python`, or a file's path. No character is added or lost."""

    def __init__(self, lines: Sequence[str], language: str) -> None:
        self._lines = lines
        self._language = language
        self._coloured: dict[int, list[Spans]] = {}

    def spans(self, number: int) -> Spans:
        part, at = divmod(number, _LINES_AT_ONCE)
        if part not in self._coloured:
            lines = self._lines[part * _LINES_AT_ONCE : (part + 1) * _LINES_AT_ONCE]
            self._coloured[part] = _coloured(lines, self._lexer)
        return self._coloured[part][at]

    @cached_property
    def _lexer(self) -> "Lexer | None":
        return _lexer_for(self._language.rpartition("/")[2])


def code_blocks(text: str, language: str, first: Spans = (), rest: Spans | None = None) -> list[Block]:
    """One block for each line. `first` leads the very first row, and `rest`, or as many spaces, all others."""
    lines = printable(text).removesuffix("\n").split("\n")
    source = Source(lines, language)
    rest = [(" " * len(text_of(first)), "")] if rest is None else rest

    def draw(number: int, width: int) -> list[Spans]:
        return chop(source.spans(number), width, rest if number else first, rest)

    return [Block(partial(draw, number), line) for number, line in enumerate(lines)]


def _coloured(lines: Sequence[str], lexer: "Lexer | None") -> list[Spans]:
    found: list[list[Span]] = [[]]
    text = "".join(f"{line if len(line) <= _LONGEST_COLOURED_LINE else ''}\n" for line in lines)
    for _, kind, value in lexer.get_tokens_unprocessed(text) if lexer else ():
        start, *others = value.split("\n")
        found[-1].append((start, _role(str(kind))))
        found += ([(piece, _role(str(kind)))] for piece in others)
    # What is on screen may be approved, so a line that a lexer changed is shown plain.
    return [
        found[at] if at < len(found) and text_of(found[at]) == line else [(line, "")] for at, line in enumerate(lines)
    ]


@cache
def _role(kind: str) -> str:
    return next((role for start, role in _ROLES.items() if kind.startswith(start)), "")


@cache
def _lexer_for(language: str) -> "Lexer | None":
    if not language:
        return None
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        return get_lexer_for_filename(language) if "." in language else get_lexer_by_name(language)
    except ClassNotFound:
        return None
