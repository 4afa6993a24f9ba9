"""A UAT file: its tests and gaps, with the lines that each part lies on."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from gsd_tui.layouts.gsd.gap_status import is_closed
from gsd_tui.layouts.gsd.uat_lines import Entry, UatDocument
from gsd_tui.markdown.document import Heading
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.model.patterns import deferred
from gsd_tui.model.text import one_line, shortened, words
from gsd_tui.model.uat import Outcome, UatTest

_TEST_HEADING = deferred(
    r"(?:test #?)?(\d+[a-z]?(?:\.\d+)*|[A-Z]{1,8}-?\d+)(?:[.:)]| [—–-]|(?= )|$) *(.*)", re.IGNORECASE
)
_ITEM_FIELD = deferred(r"([-*] +| +)(?:\*\*)?([A-Za-z_][\w-]*):(?:\*\*)?(?:[ \t]+|$)")
_FIRST_WORD = deferred(r"(?!\[ \])[^\w~]*(?:(?<=\[)[xX]\]\W*)?_*((?i:issues? found\b)|[\w-]*)")
NAME_LENGTH = 80
# In the order in which they are written.
KEYS_AFTER_RESULT = ("reported", "severity", "blocked_by", "reason")
_AS_IN_A_TEST = {"truth": "expected", "reason": "reported", "severity": "severity"}
_OUTCOMES = {
    "pass": Outcome.PASS,
    "passed": Outcome.PASS,
    "issue": Outcome.ISSUE,
    "skipped": Outcome.SKIPPED,
    "blocked": Outcome.BLOCKED,
    "pending": Outcome.PENDING,
}
# People's words for an issue, which GSD does not read.
_FAILURES = ("fail", "failed", "fails", "issue-found", "issues-found")
_NO_FAILURE = deferred(r"^\W*(?:0|none)\W*$|\b(?:pass(?:e[sd])?|fixed|resolved)\b", re.IGNORECASE)
# "pass, 0 failed" and "pass, failed before the fix" take nothing back.
_NO_RESERVATION = deferred(
    r"\b(?:0|no|not|never|without|previously|earlier|first|initially|no longer|had|was)\W+(?:\w+ )?(?:fail|broken)\w*"
    r"|\bfail\w*\W+(?:0\b|before|earlier|at first)",
    re.IGNORECASE,
)
_FIX = deferred(r"[.;,—–(] ?fixed (?:in|by) (?:commit )?`?[\da-f]{7,40}\b", re.IGNORECASE)
_RESERVATION = deferred(
    r"\b(?:fail(?:s|ed|ing)?|broken|except|(?:but|however),? not|not working|does(?: not|n't) work)\b|[✗✘❌]",
    re.IGNORECASE,
)


class Item(NamedTuple):
    """A list item made of fields: a gap, or a deferred idea. `indent` is that of its fields."""

    line: int
    end: int
    indent: int
    fields: dict[str, Entry]

    def first_line(self, key: str) -> str:
        return self.fields[key].value.strip("\"'") if key in self.fields else ""

    @property
    def test(self) -> str | None:
        """Older gaps have no id, and some newer ones no `test`."""
        named = re.match(r"\W*(?:test )?(\w[\w.-]*)", self.first_line("test"), re.IGNORECASE)
        named = named or re.search(r"-(\d+)$", self.first_line("gap_id"))
        return number_key(named[1]) if named else None

    @property
    def is_resolved(self) -> bool:
        return is_closed(self.first_line("status"))


class Block(NamedTuple):
    """One test. `end` leaves out the blank lines and rules below it."""

    test: UatTest
    line: int
    end: int
    entries: dict[str, Entry]
    gaps: tuple[Item, ...] = ()


class UatFile:
    def __init__(self, text: str) -> None:
        self.document = UatDocument(text)

    @cached_property
    def status(self) -> str:
        return frontmatter(self.document).text("status").lower()

    @cached_property
    def gaps(self) -> list[Item]:
        return self.items("gaps")

    @cached_property
    def blocks(self) -> list[Block]:
        """Empty for a file with no `result:` line, which is just a document."""
        blocks = list(self._blocks())
        # Where a number repeats, a gap goes to the test that its truth quotes, or else to the first with an issue.
        owners: dict[tuple[str | None, str], int] = {}
        for at in sorted(range(len(blocks) if self.gaps else 0), key=lambda at: blocks[at].test.outcome != "issue"):
            test, expected = blocks[at].test, self.document.value(blocks[at].entries.get("expected"))
            for wording in ("", test.name, expected):
                owners.setdefault((number_key(test.number), words(wording)), at)
        for gap in self.gaps:
            truth = words(self.document.value(gap.fields.get("truth")))
            if (owner := owners.get((gap.test, truth), owners.get((gap.test, "")))) is not None:
                blocks[owner] = blocks[owner]._replace(gaps=(*blocks[owner].gaps, gap))
        return [self._with_resolution(block) for block in blocks]

    @cached_property
    def loose_gaps(self) -> list[Block]:
        """Each open gap that no test accounts for, as the failed test that it becomes once anyone deals with it."""
        owned = {gap.line for block in self.blocks for gap in block.gaps}
        is_loose = (gap for gap in self.gaps if gap.line not in owned and "truth" in gap.fields and not gap.is_resolved)
        gaps = list(is_loose) if self.status != "resolved" else []
        found = []
        for number, gap in enumerate(gaps, self.next_number):
            name = shortened(one_line(plain(self.document.value(gap.fields["truth"]))), NAME_LENGTH)
            test = UatTest(str(number), name, gap.line + 1, "issue", Outcome.ISSUE)
            entries = {ours: gap.fields[key] for key, ours in _AS_IN_A_TEST.items() if key in gap.fields}
            found.append(Block(test, gap.line, gap.end, entries, (gap,)))
        return found

    @property
    def all_blocks(self) -> list[Block]:
        return [*self.blocks, *self.loose_gaps]

    @property
    def next_number(self) -> int:
        numbers = [int(block.test.number) for block in self.blocks if re.fullmatch(r"\d{1,9}", block.test.number)]
        return max([len(self.blocks), *numbers]) + 1

    def items(self, section: str) -> list[Item]:
        found = self.document.titled(section)
        if found is None:
            return []
        prose = self.document.prose
        starts = [at for at in range(found.line, found.end) if prose[at].startswith(("- ", "* "))]
        return [self._item(start, self.document.value_end(start, end)) for start, end in pairwise([*starts, found.end])]

    def _item(self, start: int, end: int) -> Item:
        lines = self.document.lines
        indent = len(lines[start]) - len(lines[start][1:].lstrip())
        keys = [(at, match) for at in range(start, end) if (match := _ITEM_FIELD.match(lines[at]))]
        # People indent the fields below a bullet by any amount; the first of them sets it.
        indent = next((len(match[1]) for at, match in keys if at > start), indent)
        keys = [(at, match) for at, match in keys if at == start or len(match[1]) <= indent]
        fields: dict[str, Entry] = {}
        for (at, match), stop in zip(keys, [*(key[0] for key in keys[1:]), end], strict=False):
            entry = Entry(at, self.document.value_end(at, stop), lines[at][match.end() :].strip(), True)
            fields.setdefault(match[2].lower(), entry)
        return Item(start, end, indent, fields)

    def _with_resolution(self, block: Block) -> Block:
        """A gap that is still open outweighs a pass or a skip."""
        is_contradicted = self.status != "resolved" and any(
            "status" in gap.fields and not gap.is_resolved for gap in block.gaps
        )
        if block.test.outcome in (Outcome.PASS, Outcome.SKIPPED) and is_contradicted:
            return block._replace(test=block.test._replace(outcome=Outcome.ISSUE))
        if block.test.outcome is not Outcome.ISSUE:
            return block
        resolved = self.status == "resolved" or (bool(block.gaps) and all(gap.is_resolved for gap in block.gaps))
        return block._replace(test=block.test._replace(gap_resolved=resolved))

    def _blocks(self) -> Iterator[Block]:
        spans = [
            (heading, parent, self.document.entries(heading.line + 1, heading.end)) for heading, parent in self._spans()
        ]
        answered = {(heading.level, parent) for heading, parent, entries in spans if "result" in entries}
        count = 0
        for heading, parent, entries in spans:
            title = plain(heading.title)
            named = _TEST_HEADING.match(title)
            among_tests = (heading.level, parent) in answered or (bool(answered) and "expected" in entries)
            if "result" in entries or (named and among_tests):
                count += 1
                number, name = (named[1], named[2]) if named else (str(count), title)
                result = entries["result"].value if "result" in entries else ""
                test = UatTest(number, name, heading.line + 1, result, outcome_of(result))
                yield Block(test, heading.line, self.document.content_end(heading), entries)

    def _spans(self) -> Iterator[tuple[Heading, int]]:
        """The headings that may be tests, each with the line of the heading above it.

        A numbered one keeps its subheadings, unless they hold several results: then it is a group of tests.
        """
        headings = self.document.headings
        gaps = self.document.section(r"gaps\W*$")
        above: list[Heading] = []
        taken = 0
        for heading, next_line in zip(
            headings, [*(h.line for h in headings[1:]), len(self.document.lines)], strict=False
        ):
            above = [*(other for other in above if other.level < heading.level), heading]
            named = _TEST_HEADING.match(plain(heading.title))
            if heading.line < taken or (heading.level < 3 and not named) or (gaps in above and not named):
                continue
            parent = above[-2].line if above[1:] else -1
            if next_line == heading.end or (named and not self._is_group(heading, next_line)):
                taken = heading.end
                yield heading, parent
            elif "result" in self.document.entries(heading.line + 1, next_line):
                yield heading._replace(end=next_line), parent

    def _is_group(self, heading: Heading, first_subheading: int) -> bool:
        below = self.document.prose[first_subheading : heading.end]
        if any(line.startswith("#") and _TEST_HEADING.match(plain(line.lstrip("#"))) for line in below):
            return True
        return sum(key == "result" for _, key, _ in self.document.keys(heading.line + 1, heading.end)) > 1


def number_key(number: str) -> str:
    return number.rstrip(".").lstrip("0").lower() or "0"


def _first_word(result: str) -> tuple[str, str]:
    """With the rest of the result. There is none if it is struck out or stands beside an empty box."""
    word = _FIRST_WORD.match(result)
    return (re.sub("[ _]", "-", word[1].lower()).rstrip("-"), result[word.end() :]) if word else ("", result)


def outcome_of(result: str) -> Outcome:
    """The first word decides, unless the rest takes back its pass or its failure."""
    if not result.strip("[] \"'"):
        return Outcome.PENDING
    word, rest = _first_word(result)
    if word in _FAILURES:
        return Outcome.UNKNOWN if _NO_FAILURE.search(rest) else Outcome.ISSUE
    found = _OUTCOMES.get(word, Outcome.UNKNOWN)
    # A pass may tell how the test went before its fix.
    since_fix = _NO_RESERVATION.sub("", _FIX.split(result)[-1]) if found is Outcome.PASS else ""
    return Outcome.UNKNOWN if _RESERVATION.search(since_fix) else found


def is_failure(result: str) -> bool:
    return _first_word(result)[0] in _FAILURES


def report_in(result: str) -> str:
    """What an issue's result says after its first word."""
    said = _first_word(result)[1].lstrip("*_]").strip(" —–-:,.") if outcome_of(result) is Outcome.ISSUE else ""
    return re.sub(r"^\(([^()]*)\)$", r"\1", said) if any(map(str.isalnum, said)) else ""


def uat_tests(text: str) -> tuple[UatTest, ...]:
    return tuple(block.test for block in UatFile(text).all_blocks)
