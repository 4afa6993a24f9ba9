"""The lines of a UAT file: which of them are structure, and the `key: value` entries that they hold."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.labels import label_pattern
from gsd_tui.model.patterns import deferred
from gsd_tui.model.text import words

_FENCES = ("```", "~~~")
_OPENERS = (*_FENCES, "<!--", "#")
_NUMBERED_HEADING = deferred(r"#{2,4} +\d")
_SECTION_HEADING = deferred(r" {0,3}#{2,6} ")
_KEY = deferred(
    r"(?P<indent>[ \t]*)(?P<bullet>[-*+] +)?"
    + label_pattern(r"(?P<key>[A-Za-z][\w-]{0,40}|blocked by|why human|expected results?)")
    + r"(?P<gap>[ \t]*)",
    re.IGNORECASE,
)
# Any other word before a colon starts a key only in the plain form, so `- Desktop: wide` stays a list item.
_KNOWN_KEYS = {"result", "expected", "reported", "severity", "reason", "blocked_by", "test", "why_human"}
_KNOWN_KEYS |= {"total", "passed", "issues", "pending", "skipped", "blocked"}
_BLOCK_SCALAR = deferred(r"[|>][+\d-]{0,2}")


class Entry(NamedTuple):
    """A `key: value` with the lines that continue it. `value` is the rest of its first line."""

    line: int
    end: int
    value: str
    # At column 0 and without markup, which is the only form that GSD reads.
    is_plain: bool


class UatDocument(Document):
    """An indented line belongs to a value, and a fence or comment that is left open ends with its test."""

    @cached_property
    def _indented_headings(self) -> set[int]:
        """Within a `key: |` value, only one that stands no further in than the file's first section."""
        found = set()
        margin = None
        value_indent: int | None = None
        for at, line in enumerate(self.lines):
            indent = len(line) - len(line.lstrip())
            if line.strip() and value_indent is not None and indent <= value_indent:
                value_indent = None
            if _SECTION_HEADING.match(line):
                margin = indent if margin is None else margin
                if indent and (value_indent is None or indent <= margin):
                    found.add(at)
                    value_indent = None
            elif (
                value_indent is None
                and (key := _KEY.match(line))
                and _BLOCK_SCALAR.fullmatch(line[key.end() :].strip())
            ):
                value_indent = indent
        return found

    @cached_property
    def _unnested(self) -> list[str]:
        return [
            line.lstrip() if at in self._indented_headings else "  …" if _opens_nested_block(line) else line
            for at, line in enumerate(self.lines)
        ]

    @cached_property
    def has_unclosed_block(self) -> bool:
        fences = sum(line.startswith(_FENCES) and "`" not in line.lstrip("`") for line in self.lines)
        return fences % 2 == 1 or sum(line.startswith("<!--") for line in self.lines) > self.text.count("-->")

    @cached_property
    def prose(self) -> list[str]:
        lines = self._unnested
        cuts = [at for at, line in enumerate(lines) if _NUMBERED_HEADING.match(line)] if self.has_unclosed_block else []
        parts = (lines[start:end] for start, end in pairwise([0, *cuts, len(lines)]))
        return [line for part in parts if part for line in Document("\n".join(part) + "\n").prose]

    def titled(self, pattern: str) -> Heading | None:
        """The section with just this title, which a note in brackets may follow."""
        return self.section(rf"(?:{pattern})\W*(?:\(.*\))?$")

    def part(self, pattern: str) -> Heading | None:
        """Like `titled`, but only up to the next heading of any level and without its trailing blank lines."""
        found = self.titled(pattern)
        if found is None:
            return None
        end = next((heading.line for heading in self.headings if heading.line > found.line), len(self.lines))
        return found._replace(end=self.content_end(found._replace(end=end)))

    def entries(self, start: int, end: int) -> dict[str, Entry]:
        """By key in lower case. Of two alike the first plain one counts, as it does for GSD."""
        found: dict[str, Entry] = {}
        for key, entry in self.every_entry(start, end):
            if key not in found or (entry.is_plain and not found[key].is_plain):
                found[key] = entry
        return found

    def every_entry(self, start: int, end: int) -> Iterator[tuple[str, Entry]]:
        keys = self.keys(start, end)
        for (at, key, match), stop in zip(keys, [*(key[0] for key in keys[1:]), end], strict=False):
            value, is_plain = self.lines[at][match.end() :].strip(), match[0].lower().rstrip() == f"{key}:"
            yield key, Entry(at, self.value_end(at, stop, wraps=key in ("expected", "test")), value, is_plain)

    def keys(self, start: int, end: int) -> list[tuple[int, str, re.Match[str]]]:
        found = []
        margin = None
        for at, line in enumerate(self.prose[start:end], start):
            if not (match := _KEY.match(line)):
                continue
            key = match["key"].lower().replace(" ", "_").replace("-", "_")
            key = "expected" if key.startswith("expected_result") else key
            indent = len(match["indent"])
            known = key in _KNOWN_KEYS
            if not known and (indent or match["bullet"] or not (match["gap"] or match.end() == len(line))):
                continue
            margin = indent if margin is None else margin
            if indent <= margin:
                found.append((at, key, match))
        return found

    def value_end(self, line: int, limit: int, *, wraps: bool = False) -> int:
        """A value goes on through indented lines. One that `wraps` also takes the rest of its paragraph."""
        end = line + 1
        for at in range(line + 1, limit):
            text = self._unnested[at]
            if not text.strip():
                continue
            if not (text[0].isspace() or (wraps and at == end and self.prose[at] and text[0] != "#" and text != "---")):
                break
            end = at + 1
        return end

    def value(self, entry: Entry | None) -> str:
        """The text that an entry stands for, without the quotes or the indent of its YAML form."""
        if entry is None:
            return ""
        from textwrap import dedent

        below = dedent("\n".join(self.lines[entry.line + 1 : entry.end]))
        if _BLOCK_SCALAR.fullmatch(entry.value):
            return below.strip("\n")
        return _unquoted(f"{entry.value}\n{below}".strip())


def _opens_nested_block(line: str) -> bool:
    return line[:1].isspace() and line.lstrip().startswith(_OPENERS)


def _unquoted(text: str) -> str:
    if len(text) < 2 or not text[0] == text[-1] == '"':
        return text
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        return text if '"' in text[1:-1] else text[1:-1]


def says(text: str, part: str) -> bool:
    """Whether all the words of `part` stand in `text`, in their order."""
    return f" {words(part)} " in f" {words(text)} " or not words(part)
