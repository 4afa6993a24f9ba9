"""A UAT file: its tests and gaps, with the lines that each part lies on."""

import re
from typing import NamedTuple

from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.model.uat import Outcome, UatTest

_TEST_HEADING = re.compile(
    r"(?:test )?(\d+[a-z]?(?:\.\d+)*|[A-Z]{1,8}-?\d+)(?:[.:)]| [—–-]|(?= )|$) *(.*)", re.IGNORECASE
)
_KEY = re.compile(r"(?:\*\*)?([A-Za-z][\w-]*)(?::\*\*|\*\*:|:)(?:[ \t]+|$|(?=\[))")
_OUTCOMES = {
    "pass": Outcome.PASS,
    "passed": Outcome.PASS,
    "issue": Outcome.ISSUE,
    "skipped": Outcome.SKIPPED,
    "blocked": Outcome.BLOCKED,
    "pending": Outcome.PENDING,
}
_RESOLVED = ("resolved", "fixed", "closed")


class Entry(NamedTuple):
    """A `key: value` with the lines that continue it. `value` is the rest of its first line."""

    line: int
    end: int
    value: str


class TestBlock(NamedTuple):
    test: UatTest
    heading: Heading
    entries: dict[str, Entry]


class Gap(NamedTuple):
    line: int
    end: int
    test: str | None
    status: str


class UatFile:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.frontmatter = frontmatter(self.document)
        self.gaps = self._gaps()
        self.blocks = self._blocks()

    def entries(self, start: int, end: int) -> dict[str, Entry]:
        """The keys at column 0 of these lines, in lower case. Of two alike the first counts, as it does for GSD."""
        keys = [(at, match) for at in range(start, end) if (match := _KEY.match(self.document.prose[at]))]
        found: dict[str, Entry] = {}
        for (at, match), (stop, _) in zip(keys, [*keys[1:], (end, None)], strict=False):
            while stop > at + 1 and self.document.lines[stop - 1].strip() in ("", "---"):
                stop -= 1
            found.setdefault(match[1].lower(), Entry(at, stop, match.string[match.end() :].strip()))
        return found

    def _gaps(self) -> list[Gap]:
        section = self.document.section("gaps")
        if section is None:
            return []
        end = self.document.content_end(section)
        starts = [item.line for item in lists.items(self.document, section.line, end) if item.indent == 0]
        gaps = []
        for start, stop in zip(starts, [*starts[1:], end], strict=False):
            text = "\n".join(self.document.prose[start:stop])
            test = re.search(r"^[- ] test: *\W?(\w[\w.]*)", text, re.M) or re.search(
                r"^[- ] gap_id: *\S+-(\d+)", text, re.M
            )
            status = re.search(r"^[- ] status: *\W?(\w+)", text, re.MULTILINE)
            gaps.append(Gap(start, stop, test[1].lstrip("0") if test else None, status[1].lower() if status else ""))
        return gaps

    def _blocks(self) -> list[TestBlock]:
        headings = [heading for heading in self.document.headings if not self.document.lines[heading.line][0].isspace()]
        resolved = {gap.test for gap in self.gaps if gap.status in _RESOLVED}
        resolved -= {gap.test for gap in self.gaps if gap.status not in _RESOLVED}
        all_resolved = self.frontmatter.text("status").lower() == "resolved"
        blocks: list[TestBlock] = []
        for heading, end in zip(
            headings, [*(other.line for other in headings[1:]), len(self.document.lines)], strict=False
        ):
            entries = self.entries(heading.line + 1, end)
            title = plain(heading.title)
            named = _TEST_HEADING.match(title)
            if "result" not in entries or (heading.level < 3 and not named):
                continue
            number, name = (named[1], named[2]) if named else (str(len(blocks) + 1), title)
            result = entries["result"].value
            is_resolved = all_resolved or number.lstrip("0") in resolved
            test = UatTest(number, name, heading.line + 1, result, outcome(result), is_resolved)
            blocks.append(TestBlock(test, heading._replace(end=end), entries))
        return blocks


def outcome(result: str) -> Outcome:
    word = re.match(r"[\W_]*([^\W_]*)", result)
    return _OUTCOMES.get(word[1].lower(), Outcome.UNKNOWN) if word and word[1] else Outcome.PENDING


def uat_tests(text: str) -> tuple[UatTest, ...]:
    return tuple(block.test for block in UatFile(text).blocks)
