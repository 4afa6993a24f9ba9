"""A few dozen lines of Markdown, parsed by markdown-it-py when the first of them comes on screen."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from gsd_tui.ui.draw.blocks import Block, gap, paragraph, prose, ruled
from gsd_tui.ui.draw.code import Source
from gsd_tui.ui.draw.inline import styled
from gsd_tui.ui.draw.lines import Span, Spans, chop, padded

# Only a fence or a comment can make a chunk this large. It is shown as it was written.
_LARGEST_PARSED = 48_000
# The parser drops what lies deeper than this.
_DEEPEST_NESTING = 100
# A shorter line was ended on purpose, and is not joined to the next. Nor is a line that starts with a label.
_WRAPPED_LINE = 50
_LABEL = re.compile(r"\*\*[^*]{1,60}(?::\*\*|\*\*:)|[^\W\d][\w -]{0,23}: |(?:\d{1,9}[.)]|[-*+]) |[@|<]")
_BOXES = {"[ ]": ("○ ", "muted"), "[x]": ("✓ ", "good"), "[~]": ("– ", "muted"), "[-]": ("– ", "muted")}
_QUOTE = ("▎ ", "muted")


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Any other HTML block would swallow the lists and headings below it."""
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


# Plans indent their prose, put `---` right below a paragraph, and write `[x]: done` without meaning a link.
_PARSER = MarkdownIt("commonmark", {"maxNesting": _DEEPEST_NESTING}).disable(
    ["inline", "code", "lheading", "reference"]
)
_PARSER.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


class Chunk:
    """`gutter` leads each row, and `margin` is the indent that the lines have for lying within a tag."""

    def __init__(self, gutter: Spans, margin: int) -> None:
        self.lines: list[str] = []
        self.size = 0
        self._gutter = gutter
        self._margin = margin

    def add(self, line: str) -> "SourceLine":
        self.lines.append(line)
        self.size += len(line) + 1
        return SourceLine(self, len(self.lines) - 1)

    def blocks_at(self, at: int) -> Sequence[Block]:
        """There are none for a fence's marks and for a line that was joined to the one above."""
        line = self.lines[at]
        if self.size > _LARGEST_PARSED:
            return [_code(Source([line], ""), 0, self._gutter, self._gutter)]
        if at in self._parsed or line.strip("> \t"):
            return self._parsed.get(at, ())
        is_repeated = at > 0 and not self.lines[at - 1].strip()
        return [] if is_repeated else [gap([*self._gutter, *[_QUOTE] * (">" in line)])]

    def rows_at(self, at: int, width: int) -> list[Spans]:
        return [row for block in self.blocks_at(at) for row in block.rows(width)]

    @cached_property
    def _parsed(self) -> dict[int, list[Block]]:
        found = defaultdict(list)
        lines = [line[min(indent_of(line), self._margin) :] for line in self.lines]
        tokens = _PARSER.parse("\n".join(lines) + "\n")
        leads = _Leads(self._gutter)
        for at, token in enumerate(tokens):
            if token.level == 0 and token.map:
                leads = _Leads([*self._gutter, (" " * indent_of(lines[token.map[0]]), "")])
            for line, block in _drawn(token, tokens[at - 1], tokens[at + 1 : at + 3], leads):
                found[line].append(block)
        return found


class SourceLine(Block):
    """One line of a chunk. It has the rows of whatever starts on it."""

    __slots__ = ("_at", "_chunk")

    def __init__(self, chunk: Chunk, at: int) -> None:
        super().__init__(partial(chunk.rows_at, at), chunk.lines[at])
        self._chunk, self._at = chunk, at

    @property
    def is_hidden(self) -> bool:
        return not self._chunk.blocks_at(self._at)


class _Leads:
    """What the open quotes and list items put before a row. An item's mark is shown once."""

    def __init__(self, gutter: Spans) -> None:
        self._gutter = gutter
        self.marks: list[Span] = []

    @property
    def roles(self) -> str:
        return "italic" if _QUOTE in self.marks else ""

    def take(self) -> tuple[Spans, Spans]:
        """For the first row, and for the others."""
        first = [*self._gutter, *self.marks]
        self.marks = [mark if mark == _QUOTE else (" " * len(mark[0]), "") for mark in self.marks]
        return first, [*self._gutter, *self.marks]


def _drawn(token: Token, before: Token, after: Sequence[Token], leads: _Leads) -> Iterator[tuple[int, Block]]:
    line = token.map[0] if token.map else 0
    match token.type:
        case "blockquote_open":
            leads.marks.append(_QUOTE)
        case "list_item_open":
            leads.marks.append(_item_mark(token, after[-1]))
            yield from [(line, prose("", "", *leads.take()))] if after[0].type == "list_item_close" else []
        case "blockquote_close" | "list_item_close":
            leads.marks.pop()
        case "inline" if before.type == "heading_open":
            yield line, _heading(len(before.markup), token.content, leads.take()[0])
        case "inline":
            for at, text in _joined(token.content.split("\n")):
                first, rest = leads.take()
                indent = (" " * indent_of(text), "")
                yield line + at, prose(text.strip(), leads.roles, [*first, indent], [*rest, indent])
        case "hr":
            yield line, ruled((), lead=leads.take()[0])
        case "fence":
            lines = token.content.removesuffix("\n").split("\n")
            source = Source(lines, token.info.strip().partition(" ")[0])
            for at in range(len(lines)):
                yield line + bool(token.content) + at, _code(source, at, *leads.take())
        case "html_block":
            for at, text in enumerate(token.content.removesuffix("\n").split("\n"), line):
                first, rest = leads.take()
                yield at, paragraph((text.strip(), "muted italic"), first=first, rest=rest)


def _item_mark(item: Token, text: Token) -> Span:
    """A checkbox is taken out of the item's text, and stands for the bullet."""
    if text.type == "inline" and (box := _BOXES.get(text.content[:4].lower().rstrip())):
        text.content = text.content[3:].lstrip(" ")
        return box
    return f"{item.info}{item.markup} " if item.info else "• ", "active"


def _joined(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A paragraph's lines, with those that were wrapped by hand made one again."""
    start = 0
    for at, line in enumerate(lines, 1):
        is_wrapped = len(line) >= _WRAPPED_LINE and not line.endswith("  ")
        if at == len(lines) or not is_wrapped or _LABEL.match(lines[at].lstrip()):
            yield start, " ".join([lines[start], *map(str.strip, lines[start + 1 : at])])
            start = at


def _heading(level: int, title: str, lead: Spans) -> Block:
    if level > 2:
        return prose(title, "title" if level == 3 else "bold", lead, lead)
    return ruled(styled(title, "title" if level == 1 else "heading"), "━" if level == 1 else "─", lead)


def _code(source: Source, number: int, first: Spans, rest: Spans) -> Block:
    def draw(width: int) -> list[Spans]:
        spans = [(text, f"shaded {roles}") for text, roles in source.spans(number)]
        rows = chop(spans, width, [*first, (" ", "shaded")], [*rest, (" ", "shaded")])
        return [padded(row, width, "shaded") for row in rows]

    return Block(draw)
