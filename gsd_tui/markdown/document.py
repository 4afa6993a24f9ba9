"""A Markdown file as lines, with its headings, and edits that leave every other byte alone.

Structure is found by one pass over the lines and not by a CommonMark parser: every start reads the roadmap,
and a heading below a `<details>` line or after a fence that never closes must still count.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gsd_tui.markdown.inline import plain
from gsd_tui.model.patterns import deferred

BOM = "\ufeff"
_LINE_END = deferred(r"\r\n|\r|\n")
_FENCE = deferred(r"(`{3,})[^`]*$|(~{3,})")
_HEADING = deferred(r" {0,3}(#{1,6})[ \t]+(.*)")
_LEAD = deferred(r"^[\s#*+\[\]xX\d.)-]*")
_LICENCE_LINE = deferred(r"(#|//) *(SPDX-|Copyright\b)", re.IGNORECASE)
_LOWER_KEY = deferred(r"[a-z][\w-]*:(?: |$)")
_YAML_LINE = deferred(r"[\w\"'-]+ *:|#(?!#)|$")


class Heading(NamedTuple):
    """`line` and `end` bound its section. Like every line number in this package, they count from 0."""

    level: int
    title: str
    line: int
    end: int


class Splice(NamedTuple):
    """Lines `start` up to `end` become `lines`, which carry no line ends."""

    start: int
    end: int
    lines: Sequence[str]


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, a form feed or U+2028 ends no line."""
    lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
    return lines if lines[-1] else lines[:-1]


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = split_lines(text.removeprefix(BOM))

    @cached_property
    def frontmatter_span(self) -> tuple[int, int | None] | None:
        """The lines of the opening and the closing `---`. The second is None in a half-written file."""
        in_comment = has_title = False
        for start, line in enumerate(self.lines):
            line = line.strip()
            if in_comment or line.startswith("<!--"):
                in_comment = "-->" not in line
            elif line == "---":
                return self._below_title(start) if has_title else self._frontmatter_from(start)
            elif line and not _LICENCE_LINE.match(line):
                if has_title or not line.startswith("# "):
                    break
                has_title = True
        return None

    def _below_title(self, start: int) -> tuple[int, int] | None:
        """There a `---` is most often a rule, so only a closed block of nothing but keys counts."""
        for at in range(start + 1, len(self.lines)):
            line = self.lines[at].rstrip()
            if line == "---":
                return (start, at) if at > start + 1 else None
            if not (_LOWER_KEY.match(line) or (at > start + 1 and line[:1] in " -")):
                break
        return None

    def _frontmatter_from(self, start: int) -> tuple[int, int | None] | None:
        below = range(start + 1, len(self.lines))
        first = next((self.lines[at].strip() for at in below if self.lines[at].strip()[:1] not in "#"), "")
        if first != "---" and not _YAML_LINE.match(first):
            return None
        return start, next((at for at in below if self.lines[at].rstrip() == "---"), None)

    @property
    def body_start(self) -> int:
        span = self.frontmatter_span
        return 0 if span is None or span[1] is None else span[1] + 1

    @cached_property
    def prose(self) -> list[str]:
        """The lines with frontmatter, fenced code and comments blanked, so that an example is never structure."""
        lines = self.lines
        prose = [""] * self.body_start + lines[self.body_start :]
        for at in range(self.frontmatter_span[0] if self.frontmatter_span else 0):
            prose[at] = lines[at] if lines[at].startswith("# ") and not _LICENCE_LINE.match(lines[at]) else prose[at]
        if "\u00a0" in self.text:
            # A no-break space, pasted or typed by accident, looks like the space after `#` or `-`.
            prose = [_LEAD.sub(lambda lead: lead[0].replace("\u00a0", " "), line, count=1) for line in prose]
        unclosed: set[str] = set()
        resume = 0
        for start, line in enumerate(prose):
            line = line.lstrip()
            if start < resume or not line.startswith(("```", "~~~", "<!--")):
                continue
            fence = _FENCE.match(line)
            opener = (fence[1] or fence[2]) if fence else line[:4]
            if (not fence and opener != "<!--") or any(opener.startswith(known) for known in unclosed):
                continue
            end = _closing_line(lines, start, opener)
            if end is None:
                unclosed.add(opener)
            else:
                resume = end + 1
                prose[start:resume] = [""] * (resume - start)
        return prose

    @cached_property
    def headings(self) -> list[Heading]:
        found = [
            (at, match) for at, line in enumerate(self.prose) if "#" in line[:4] and (match := _HEADING.match(line))
        ]
        headings = []
        ends = [len(self.lines)] * 7
        for at, match in reversed(found):
            level, title = len(match[1]), match[2].strip()
            bare = title.rstrip("#")
            headings.append(Heading(level, bare.rstrip() if bare.endswith(" ") else title, at, ends[level]))
            ends[level:] = [at] * (7 - level)
        return headings[::-1]

    def heading_above(self, line: int) -> Heading | None:
        above = bisect_left(self.headings, line, key=lambda heading: heading.line)
        return self.headings[above - 1] if above else None

    @property
    def title(self) -> str:
        return next((plain(heading.title) for heading in self.headings if heading.level == 1), "")

    @property
    def first_section_line(self) -> int:
        """Where the text below the title ends."""
        return next((heading.line for heading in self.headings if heading.level > 1), len(self.lines))

    def subheadings(self, section: Heading) -> list[Heading]:
        return [heading for heading in self.headings if section.line < heading.line < section.end]

    def section(self, pattern: str) -> Heading | None:
        """The first heading whose words start with a match of `pattern`, in any letter case and after any symbol."""
        return next(iter(self.sections(pattern)), None)

    def sections(self, pattern: str) -> list[Heading]:
        wanted = re.compile(rf"\W*(?:{pattern})", re.IGNORECASE)
        return [heading for heading in self.headings if wanted.match(plain(heading.title))]

    def content_end(self, heading: Heading) -> int:
        """Where to append to a section: before its trailing blank lines and rules."""
        end = heading.end
        while end > heading.line + 1 and self.lines[end - 1].strip() in ("", "---"):
            end -= 1
        return end

    def body(self, heading: Heading) -> str:
        return "\n".join(self.lines[heading.line + 1 : self.content_end(heading)]).strip("\n")

    def replaced(self, start: int, end: int, lines: Sequence[str]) -> "Document":
        return self.edited([Splice(start, end, lines)])

    def with_line(self, at: int, line: str) -> "Document":
        return self.replaced(at, at + 1, [line])

    def inserted(self, at: int, lines: Sequence[str]) -> "Document":
        return self.replaced(at, at, lines)

    def edited(self, splices: Iterable[Splice]) -> "Document":
        """Splices must not overlap. A new line takes the line end of the one that it replaces or follows."""
        endings = _LINE_END.findall(self.text)
        ends_open = len(endings) < len(self.lines)
        endings.append(endings[-1] if endings else "\n")
        pieces = [BOM if self.text.startswith(BOM) else ""]
        done = 0
        for start, end, lines in sorted(splices, key=lambda splice: splice[:2]):
            if start < done:
                raise ValueError("splices overlap")
            for at in range(done, start):
                pieces += self.lines[at], endings[at]
            for offset, line in enumerate(lines):
                pieces += line, endings[max(0, min(start + offset, end - 1))]
            done = end
        for at in range(done, len(self.lines)):
            pieces += self.lines[at], endings[at]
        return Document("".join(pieces[:-1] if ends_open and len(pieces) > 1 else pieces))


def _closing_line(lines: list[str], start: int, opener: str) -> int | None:
    if opener == "<!--":
        return next((at for at in range(start, len(lines)) if "-->" in lines[at]), None)
    for at in range(start + 1, len(lines)):
        if opener in lines[at] and not lines[at].strip().strip(opener[0]):
            return at
    return None
