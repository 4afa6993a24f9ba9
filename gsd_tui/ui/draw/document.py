"""A file as blocks, each with its place in the source.

One quick pass takes out what is not CommonMark: frontmatter, a plan's `<task>` tags, and tables, in which the parser
would drop whatever follows a stray pipe. The Markdown between them is cut into chunks, and none is parsed before it
comes on screen.
"""

import re
from collections.abc import Iterator
from functools import partial

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.tables import tables
from gsd_tui.model.text import printable
from gsd_tui.ui.draw.blocks import Block, Place, paragraph, plain_lines, verbatim
from gsd_tui.ui.draw.code import Source
from gsd_tui.ui.draw.inline import styled
from gsd_tui.ui.draw.lines import Span, Spans, chop, wrap
from gsd_tui.ui.draw.markdown import Chunk, indent_of
from gsd_tui.ui.draw.tables import table_blocks

# A chunk ends where a block starts after so many characters; or, after the larger number, at any line of prose.
_CHUNK, _LARGEST_CHUNK = 1_500, 8_000
_LONGEST_LINE = 20_000
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(\s[^<>]{0,400})?>")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]{0,40})>")
_YAML_KEY = re.compile(r"[\w\"'./-]{1,80}:(?= |$)")
_HTML_WRAPPERS = ("details", "div", "p")
_HTML_INLINE = ("b", "strong", "em", "i", "sub", "sup", "kbd", "a")
_LITERAL_TAGS = ("automated", "files")
_DEEPEST_GUTTER, _DEEPEST_NESTING = 3, 32


def document_blocks(path: str, text: str) -> list[Block]:
    document = Document(text)
    if path.lower().endswith((".md", ".markdown")):
        found = _Cutter(document).blocks()
    else:
        found = _numbered(document.lines, path)
    return [block.at(Place(path, line + 1)) for line, block in found]


class _Cutter:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._lines = document.lines
        self._closed_somewhere = set(_CLOSING_TAG.findall(document.text)).difference(_HTML_INLINE)
        # The open tags, each with the indent of what it holds.
        self._open: list[tuple[str, int]] = []
        self._chunk: Chunk | None = None

    def blocks(self) -> Iterator[tuple[int, Block]]:
        resume, blanks, ends_blank = self._document.body_start, 0, False
        yield from _frontmatter(self._lines[:resume])
        tables_at = {table.header.line: table for table in tables(self._document)}
        for at, (line, prose) in enumerate(zip(self._lines, self._document.prose, strict=True)):
            blanks = 0 if line.strip() else blanks + 1
            # A closing tag has no row, so the blank lines around it would add up.
            if at < resume or blanks > 2 or (blanks and self._chunk is None and ends_blank):
                continue
            ends_blank = bool(blanks) or (ends_blank and bool(_CLOSING_TAG.fullmatch(line.strip())))
            if table := tables_at.get(at):
                resume, self._chunk = table.end, None
                yield from table_blocks(table, self._gutter)
            elif len(line) > _LONGEST_LINE:
                yield from _pieces(at, line, self._gutter)
            elif not prose:
                # It is blank, or within a fence or a comment, which no cut may part.
                yield at, self._markdown(line)
            elif "<" in prose:
                yield from ((at, block) for block in self._perhaps_tagged(at, prose))
            else:
                yield at, self._text(at, prose)

    @property
    def _gutter(self) -> list[Span]:
        depth = sum(name not in _HTML_WRAPPERS for name, _ in self._open)
        return [("│ " * min(depth, _DEEPEST_GUTTER), "faint")]

    @property
    def _margin(self) -> int:
        return self._open[-1][1] if self._open else 0

    def _markdown(self, line: str) -> Block:
        self._chunk = self._chunk or Chunk(self._gutter, self._margin)
        return self._chunk.add(line)

    def _text(self, at: int, line: str) -> Block:
        if self._open and self._open[-1][0] in _LITERAL_TAGS:
            self._chunk = None
            return paragraph((line.strip(), "code"), first=self._gutter, rest=self._gutter)
        if self._chunk and self._chunk.size > _CHUNK:
            is_apart = not self._lines[at - 1].strip() or line.lstrip().startswith(("#", "- "))
            if (is_apart and indent_of(line) <= self._margin) or self._chunk.size > _LARGEST_CHUNK:
                self._chunk = None
        return self._markdown(line)

    def _perhaps_tagged(self, at: int, line: str) -> Iterator[Block]:
        text = line.strip()
        if tag := self._tag_at(text):
            self._close(tag[2])
            rest = text[tag.end() :].strip()
            if tag[1]:
                yield from [self._text(at, rest)] if rest else []
            else:
                yield from self._opened(at, tag, rest)
        elif self._open and text.endswith(closer := f"</{self._open[-1][0]}>"):
            yield self._text(at, line.rstrip().removesuffix(closer))
            self._close(self._open[-1][0])
        else:
            yield self._text(at, line)

    def _tag_at(self, text: str) -> re.Match[str] | None:
        """A `<T>` or `<placeholder>` that is closed nowhere is just text."""
        tag = _TAG.match(text)
        is_tag = tag and tag[2] in self._closed_somewhere and (tag[1] or len(self._open) < _DEEPEST_NESTING)
        return tag if is_tag else None

    def _close(self, name: str) -> None:
        """A second opening tag also ends the first, which its writer forgot to close."""
        names = [name for name, _ in self._open]
        del self._open[names.index(name) if name in names else len(names) :]
        self._chunk = None

    def _opened(self, at: int, tag: re.Match[str], rest: str) -> Iterator[Block]:
        name, gutter = tag[2], self._gutter
        attributes = ((tag[3] or "").replace('"', ""), "muted")
        label = [] if name in _HTML_WRAPPERS else [(name.replace("_", " "), "heading"), attributes]
        label = [("▾", "heading")] if name == "summary" and "details" in dict(self._open) else label
        if f"</{name}>" in rest:
            yield self._on_one_line([*label, ("  " * bool(label), "")], name, rest.replace(f"</{name}>", ""))
            return
        yield from [paragraph(*label, first=gutter, rest=gutter)] if label else []
        self._open.append((name, indent_of(next(filter(str.strip, self._lines[at + 1 : at + 3]), ""))))
        yield from [self._text(at, " " * self._margin + rest)] if rest else []

    def _on_one_line(self, label: list[Span], name: str, text: str) -> Block:
        """`<verify><automated>…</automated></verify>` is often written so."""
        inner, gutter = self._tag_at(text), self._gutter
        if inner and text.endswith(closer := f"</{inner[2]}>"):
            label, name = [*label, (f"{inner[2]}  ", "heading")], inner[2]
            text = text[inner.end() :].removesuffix(closer)

        def draw(width: int) -> list[Spans]:
            roles = "bold" if name in ("name", "summary") else ""
            body = [(text, "code")] if name in _LITERAL_TAGS else styled(text, roles)
            return wrap([*label, *body], width, gutter, gutter)

        return Block(draw, f"{name} {text}")


def _numbered(lines: list[str], path: str) -> Iterator[tuple[int, Block]]:
    source = Source(lines, path)

    def draw(at: int, lead: Spans, width: int) -> list[Spans]:
        return chop(source.spans(at), width, lead)

    for at, line in enumerate(lines):
        lead = [(f"{at + 1:>4} ", "muted")]
        yield from (
            _pieces(at, line, lead) if len(line) > _LONGEST_LINE else [(at, Block(partial(draw, at, lead), line))]
        )


def _pieces(at: int, line: str, lead: Spans) -> Iterator[tuple[int, Block]]:
    """A block is wrapped as a whole, so a line of megabytes is several."""
    for start in range(0, len(line) or 1, _LONGEST_LINE):
        yield at, verbatim(line[start : start + _LONGEST_LINE], first=lead)


def _frontmatter(lines: list[str]) -> Iterator[tuple[int, Block]]:
    for at, line in enumerate(lines):
        text = line.lstrip().removeprefix("- ")
        dash, hang = (("• ", "muted"), ("  ", "")) if line.lstrip().startswith("- ") else (("", ""), ("", ""))
        key = match[0] if (match := _YAML_KEY.match(text)) else ""
        lead = [("▎ ", "heading"), (" " * indent_of(line), "")]
        if text.rstrip() not in ("---", ""):
            yield at, paragraph((key, "active"), (text[len(key) :], ""), first=[*lead, dash], rest=[*lead, hang])


def text_blocks(text: str, *, is_markdown: bool) -> list[Block]:
    """The body of a question."""
    return list(document_blocks("question.md", printable(text)) if is_markdown else plain_lines(text))
