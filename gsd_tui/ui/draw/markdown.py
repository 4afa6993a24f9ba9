"""A document as blocks, each with its place in the source.

One pass sorts the lines, and styling waits until a block is on screen. A CommonMark parser would stall on a large
roadmap, and would take the indented text of a plan's `<task>` for code.
"""

import re
from collections.abc import Iterator

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.tables import tables
from gsd_tui.ui.draw.blocks import Block, Place, gap, paragraph, prose, ruled, verbatim
from gsd_tui.ui.draw.inline import styled
from gsd_tui.ui.draw.lines import Span, Spans, chop, padded
from gsd_tui.ui.draw.tables import table_blocks

_HEADING = re.compile(r"(#{1,6})[ \t]+")
_ITEM = re.compile(r"([-*+]|\d{1,9}[.)])[ \t]+(?:\[([ xX~-])\](?:[ \t]+|$))?")
_RULE = re.compile(r"(?:-{3,}|\*{3,}|_{3,}|={3,})$")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(\s[^<>]{0,400})?>")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]{0,40})>")
_LABEL = re.compile(r"\*\*[^*]{1,60}(?::\*\*|\*\*:)|[\w -]{1,24}: |@")
_YAML_KEY = re.compile(r"[\w\"'./-]{1,80}:(?= |$)")
_BOXES = {" ": ("○ ", "muted"), "x": ("✓ ", "good"), "X": ("✓ ", "good"), "~": ("– ", "muted"), "-": ("– ", "muted")}
_HTML_WRAPPERS = ("details", "div", "p")
_HTML_INLINE = ("b", "strong", "em", "i", "sub", "sup", "kbd", "a")
_LITERAL_TAGS = ("automated", "files")
_DEEPEST_GUTTER, _DEEPEST_NESTING = 3, 32
# A shorter line was ended on purpose, and is not joined to the next.
_WRAPPED_LINE = 50


def document_blocks(path: str, text: str) -> list[Block]:
    document = Document(text)
    if path.lower().endswith((".md", ".markdown")):
        found = _Scanner(document).blocks()
    else:
        found = enumerate(verbatim(line, first=[(f"{at:>4} ", "muted")]) for at, line in enumerate(document.lines, 1))
    return [block.at(Place(path, line + 1)) for line, block in found]


class _Scanner:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._lines = document.lines
        self._tables = {table.header.line: table for table in tables(document)}
        self._closed_somewhere = set(_CLOSING_TAG.findall(document.text)).difference(_HTML_INLINE)
        # The open tags, each with the indent of what it holds.
        self._open: list[tuple[str, int]] = []
        self._at = 0

    def blocks(self) -> Iterator[tuple[int, Block]]:
        yield from self._frontmatter()
        after_gap = not self._at
        while self._at < len(self._lines):
            start = self._at
            if not self._lines[start].strip():
                self._at += 1
                yield from [] if after_gap else [(start, gap(self._gutter))]
                after_gap = True
                continue
            after_gap = False
            if table := self._tables.get(start):
                self._at = table.end
                yield from table_blocks(table, self._gutter)
            elif not self._document.prose[start]:
                yield from self._code_or_comment()
            else:
                self._at += 1
                yield from ((start, block) for block in self._line(self._lines[start]))

    @property
    def _gutter(self) -> list[Span]:
        depth = sum(name not in _HTML_WRAPPERS for name, _ in self._open)
        return [("│ " * min(depth, _DEEPEST_GUTTER), "faint")]

    def _frontmatter(self) -> Iterator[tuple[int, Block]]:
        self._at = self._document.body_start
        for at, line in enumerate(self._lines[: self._at]):
            text = line.lstrip().removeprefix("- ")
            dash, hang = (("• ", "muted"), ("  ", "")) if line.lstrip().startswith("- ") else (("", ""), ("", ""))
            key = match[0] if (match := _YAML_KEY.match(text)) else ""
            lead = [("▎ ", "heading"), (" " * _indent(line), "")]
            if text.rstrip() not in ("---", ""):
                yield at, paragraph((key, "active"), (text[len(key) :], ""), first=[*lead, dash], rest=[*lead, hang])

    def _code_or_comment(self) -> Iterator[tuple[int, Block]]:
        opener = self._lines[self._at]
        is_comment = opener.lstrip().startswith("<!--")
        fence = opener.strip()[: len(opener.strip()) - len(opener.strip().lstrip("`~"))]
        indent = _indent(opener)
        start = self._at
        for at in range(start, len(self._lines)):
            line, self._at = self._lines[at], at + 1
            if is_comment:
                yield at, paragraph((line.strip(), "muted italic"), first=self._gutter, rest=self._gutter)
                if "-->" in line:
                    return
            elif at > start and fence in line and not line.strip().strip(fence[:1]):
                return
            elif at > start:
                yield at, _code(line[min(indent, _indent(line)) :], self._lead(opener))

    def _lead(self, line: str) -> list[Span]:
        margin = self._open[-1][1] if self._open else 0
        return [*self._gutter, (" " * max(_indent(line) - margin, 0), "")]

    def _line(self, line: str) -> Iterator[Block]:
        text, lead = line.strip(), self._lead(line)
        if tag := self._tag_at(text):
            yield from self._tagged(tag, text[tag.end() :].strip())
        elif self._open and text.endswith(closer := f"</{self._open[-1][0]}>"):
            yield self._text(text.removesuffix(closer), lead, last=True)
            self._open.pop()
        elif _RULE.match(text):
            yield ruled((), lead=self._gutter)
        elif heading := _HEADING.match(text):
            yield _heading(len(heading[1]), text[heading.end() :], self._gutter)
        else:
            yield self._text(text, lead)

    def _text(self, text: str, lead: Spans, *, last: bool = False) -> Block:
        if self._open and self._open[-1][0] in _LITERAL_TAGS:
            return paragraph((text, "code"), first=lead, rest=lead)
        if text.startswith(">"):
            quoted = [*lead, ("▎ ", "muted")]
            return prose(text.lstrip("> "), "italic", quoted, quoted)
        mark: Span = ("", "")
        if item := _ITEM.match(text):
            mark = _BOXES.get(item[2]) or (f"{item[1]} " if item[1][0].isdigit() else "• ", "active")
            text = text[item.end() :]
        text = text if last else " ".join([text, *self._continuation()])
        return prose(text, "", [*lead, mark], [*lead, (" " * len(mark[0]), "")])

    def _continuation(self) -> Iterator[str]:
        while self._at < len(self._lines):
            before, text = self._lines[self._at - 1], self._document.prose[self._at].strip()
            starts_block = not text or text[0] in "#>|<" or "</" in text or self._at in self._tables
            if len(before) < _WRAPPED_LINE or before.endswith("  ") or starts_block:
                return
            if _ITEM.match(text) or _LABEL.match(text) or _RULE.match(text):
                return
            self._at += 1
            yield text

    def _tag_at(self, text: str) -> re.Match[str] | None:
        """A `<T>` or `<placeholder>` that is closed nowhere is just text."""
        tag = _TAG.match(text)
        is_tag = tag and tag[2] in self._closed_somewhere and (tag[1] or len(self._open) < _DEEPEST_NESTING)
        return tag if is_tag else None

    def _tagged(self, tag: re.Match[str], rest: str) -> Iterator[Block]:
        name = tag[2]
        names = [name for name, _ in self._open]
        if tag[1]:
            del self._open[names.index(name) if name in names else len(names) :]
            yield from [prose(rest, "", self._gutter, self._gutter)] if rest else []
            return
        # A second opening tag ends the first, which its writer forgot to close.
        del self._open[names.index(name) if name in names else len(names) :]
        gutter = self._gutter
        attributes = ((tag[3] or "").replace('"', ""), "muted")
        label = [] if name in _HTML_WRAPPERS else [(name.replace("_", " "), "heading"), attributes]
        label = [("▾", "heading")] if name == "summary" and "details" in names else label
        if f"</{name}>" in rest:
            body = self._inline_body(name, rest.replace(f"</{name}>", ""))
            yield paragraph(*label, ("  " if label else "", ""), *body, first=gutter, rest=gutter)
            return
        yield from [paragraph(*label, first=gutter, rest=gutter)] if label else []
        following = self._lines[self._at : self._at + 2]
        self._open.append((name, _indent(next(filter(str.strip, following), ""))))
        yield from [self._text(rest, self._gutter)] if rest else []

    def _inline_body(self, name: str, text: str) -> list[Span]:
        """`<verify><automated>…</automated></verify>` is often written on one line."""
        inner = self._tag_at(text)
        if inner and text.endswith(closer := f"</{inner[2]}>"):
            return [(f"{inner[2]}  ", "heading"), *_body(inner[2], text[inner.end() :].removesuffix(closer))]
        return _body(name, text)


def _body(tag: str, text: str) -> list[Span]:
    return [(text, "code")] if tag in _LITERAL_TAGS else styled(text, "bold" if tag in ("name", "summary") else "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _heading(level: int, title: str, lead: Spans) -> Block:
    if level > 2:
        return prose(title, "title" if level == 3 else "bold", lead, lead)
    return ruled(styled(title, "title" if level == 1 else "heading"), "━" if level == 1 else "─", lead)


def _code(line: str, lead: Spans) -> Block:
    def draw(width: int) -> list[Spans]:
        edge = [*lead, (" ", "shaded")]
        return [padded(row, width, "shaded") for row in chop([(line, "shaded")], width, edge, edge)]

    return Block(draw, line)
