"""Which milestone each line of a roadmap belongs to, and which milestones have shipped."""

import re
from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from gsd_tui.layouts.gsd.roadmap_mentions import DROPPED_WORDS, without_tags
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.lists import Item
from gsd_tui.model.ids import PHASE_ID, VERSION, OrderKey, order
from gsd_tui.model.patterns import deferred
from gsd_tui.model.project import Milestone

MILESTONES = "milestones|meilensteine"
_LEADING_VERSION = deferred(rf"\W*(?:(?:current |active |next )?milestone\W+)?({VERSION.pattern})", re.IGNORECASE)
_NAMED_MILESTONE = deferred(r"\W*+(?:([\w-]+) milestone \(|milestone ([A-Z]?\d[\w.]*))", re.IGNORECASE)
# The first mark decides, since what follows it may speak of single phases.
_MARK = deferred(
    r"(?P<open>[🔄🟡⏸]|(?i:\bin.progress\b|\b(?:not|not yet|partially|partly|to be) (?:shipped|closed|archived)"
    r"|(?:[(\[—–,]| -) ?(?:planned|paused|active|current)(?! \w)))"
    r"|✅|\b(?:SHIPPED|ARCHIVED|CLOSED|FAILED)\b(?!-| BETA)"
    r"|(?i:(?:[(\[—–,]| -) ?(?:shipped|archived|closed|completed?|released)\b"
    r"(?!-[a-z]| (?!(?:on|in|as|at|and|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|v\d+)\b)[a-z]))"
)
# What follows a milestone's name: a bracket, its phases, its state or a count.
_AFTER_NAME = deferred(
    r"(?:^| )[(\[]| ✅| (?:[—–-]|--) (?=phase|shipped|tbd)"
    r"|(?:^| (?:[—–-]|--) |[,:] )\d{1,4}(?:(?:/| of )\d{1,4})? (?:phase|plan)s?\b",
    re.IGNORECASE,
)
_ACTIVE = deferred(r"[🚧🔄]|in.progress|\(active|\bcurrent\b", re.IGNORECASE)
_SHIPPED = r"(?:shipped|archived|past|previous|completed) milestones?\b"
_SHIPPED_SECTION = deferred(rf"\W*{_SHIPPED}", re.IGNORECASE)
_SPAN = rf"({PHASE_ID})(?: ?(?:[-–—]|to|through) ?({PHASE_ID}))?"
_RANGES = deferred(
    rf"\b(?:phase[sn]?|fases?|фаз[аы]) (?P<all>{_SPAN}(?:(?:,| \+| and) {_SPAN}(?= ?(?:[,+()—–;]|and|$))){{0,20}})",
    re.I,
)
# Every phase is held against each range, so their number needs a bound.
_MAX_RANGES = 1000
_PART = deferred(r"(?:phases|phase details|progress)$", re.IGNORECASE)
_SUMMARY = deferred(r"<summary>(.*)", re.IGNORECASE)


class Scope(NamedTuple):
    version: str | None = None
    closed: bool = False
    backlog: bool = False
    dropped: bool = False


class Scopes:
    def __init__(self, document: Document, bullets: list[Item], phase_headings: set[int]) -> None:
        self.milestones: dict[str, Milestone] = {}
        self.active: str | None = None
        # Those whose mark is a word such as "shipped", and more than a tick.
        self.called_shipped: set[str] = set()
        # For each milestone, the lines that mark it as shipped.
        self.marked_at: dict[str, list[int]] = {}
        # The lines that call something shipped and give it no version.
        self._shipped_unversioned: list[str] = []
        self._ranges: list[tuple[str, OrderKey, OrderKey]] = []
        self._starts = [0]
        self._scopes = [Scope()]
        self._read_list(document, bullets)
        self._read_sections(document, phase_headings)
        self.listed = {*self.milestones}
        self.titled = self._read_title(document)

    def at(self, line: int) -> Scope:
        return self._scopes[bisect_right(self._starts, line) - 1]

    def is_shipped(self, version: str | None) -> bool:
        return version in self.milestones and self.milestones[version].shipped

    def spelling_of(self, name: str) -> str:
        """STATE's `M2` or `v2` is the roadmap's "Milestone M2" or "Milestone 2"."""
        return next((each for each in (name.lower(), name.removeprefix("v")) if each in self.milestones), name)

    def is_shipped_by_name(self, name: str) -> bool:
        """Of a milestone that has a name where others have a version."""
        starts = re.compile(rf"\W*{re.escape(name)}(?![\w-])", re.IGNORECASE)
        return any(map(starts.match, self._shipped_unversioned))

    def version_by_range(self, phase: str) -> str | None:
        """From `Phases 1-4` beside a milestone. Where numbering restarts, the open milestone wins."""
        whole = order(phase)[:1]
        found = [version for version, low, high in self._ranges[:_MAX_RANGES] if low <= whole <= high]
        return min(found, key=self.is_shipped, default=None)

    def ends_before(self, version: str | None, phase: str) -> bool:
        """Whether the milestone states its range of phases, and this one lies above it."""
        ends = [high for named, _, high in self._ranges[:_MAX_RANGES] if named == version]
        return bool(ends) and max(ends) < order(phase)[:1]

    def _note(self, version: str, text: str, closed: bool, line: int) -> None:
        if closed:
            self.marked_at.setdefault(version, []).append(line)
        known = self.milestones.get(version, Milestone(version, "", False))
        after = text[text.lower().find(version.lower()) + len(version) :]
        name = _AFTER_NAME.split(after.strip(" —–-:"), maxsplit=1)[0]
        name = "" if re.match(r"milestone$|phase[sn]? \d", name, re.IGNORECASE) else name.strip(" —–-:+")
        self.milestones[version] = Milestone(version, known.name or name, known.shipped or closed)
        if closed and re.search("shipped|archived|released", text, re.IGNORECASE):
            self.called_shipped.add(version)
        if listed := _RANGES.search(text):
            spans = re.findall(_SPAN, listed["all"], re.IGNORECASE)
            self._ranges += [(version, order(low)[:1], order(high or low)[:1]) for low, high in spans]
        if not closed and self.active is None and _ACTIVE.search(text):
            self.active = version

    def _read_title(self, document: Document) -> str | None:
        """A first roadmap may name its version only there: "Roadmap: Apiary — First season (v1.0)"."""
        title = document.title
        found = list(VERSION.finditer(title))
        if len(found) != 1:
            return None
        version, before, after = found[0][0].lower(), title[: found[0].start()], title[found[0].end() :]
        known = self.milestones.get(version, Milestone(version, "", False))
        name = re.split(r"[()\[\]]", after)[0].strip(" —–-:") or "".join(re.split(" [—–-] ", before)[1:][-1:])
        name = re.sub(r"^(?:milestone|roadmap)\b|\b(?:milestone|roadmap)$", "", name.strip(" (["), flags=re.I)
        self.milestones[version] = known._replace(name=known.name or name.strip(" —–-:"))
        return version

    def _read_list(self, document: Document, bullets: list[Item]) -> None:
        section, past = document.section(MILESTONES), document.section(_SHIPPED)
        listed = range(section.line, section.end) if section else range(0)
        # Below a subheading, a bullet that starts with a version is prose.
        shipped = range(past.line, min([past.end, *(h.line for h in document.subheadings(past))])) if past else range(0)
        for item in bullets:
            if item.line in listed or item.line in shipped or item.text.startswith(("✅", "🚧", "📋")):
                text = plain(item.text)
                if match := _LEADING_VERSION.match(text):
                    closed = item.ticked or _is_closed(text) or (item.line in shipped and not _MARK.search(text))
                    self._note(match[1].lower(), text, closed, item.line)
                elif _is_closed(text):
                    self._shipped_unversioned.append(text)

    def _read_sections(self, document: Document, phase_headings: set[int]) -> None:
        headings = {heading.line: heading for heading in document.headings}
        sections: list[tuple[int, Scope]] = [(0, Scope())]
        folds: list[Scope | None] = []
        uses = Counter(heading.title for heading in document.headings)
        phase_level = 7
        for at, line in enumerate(document.prose):
            if at in phase_headings:
                phase_level = headings[at].level
                while sections[-1][0] > phase_level:
                    sections.pop()
            elif at in headings and headings[at].level <= phase_level:
                heading, phase_level = headings[at], 7
                # Whole roadmaps set below each other repeat their parts, each at the level of its milestone's heading.
                if heading.level == sections[-1][0] and uses[heading.title] > 1 and _PART.match(heading.title):
                    continue
                while sections[-1][0] >= heading.level:
                    sections.pop()
                if scope := self._heading_scope(heading):
                    sections.append((heading.level, scope))
            elif not (line.lstrip().startswith("<") and self._follow_fold(line, at, folds)):
                continue
            self._starts.append(at)
            self._scopes.append(next((fold for fold in reversed(folds[-8:]) if fold), sections[-1][1]))

    def _follow_fold(self, line: str, at: int, folds: list[Scope | None]) -> bool:
        lowered = line.lower()
        if "<details" in lowered:
            folds.append(None)
        if folds and (summary := _SUMMARY.search(line)):
            text = plain(summary[1].partition("</summary>")[0])
            version = VERSION.search(text)
            if version or _is_closed(text):
                folds[-1] = self._scope(version[0] if version else None, text, at)
        if folds and "</details" in lowered:
            folds.pop()
        return "details" in lowered or "<summary" in lowered

    def _heading_scope(self, heading: Heading) -> Scope | None:
        title = plain(heading.title)
        if re.match(r"\W*backlog\b", title, re.IGNORECASE):
            return Scope(backlog=True)
        if _SHIPPED_SECTION.match(title):
            named_one = VERSION.search(title)
            return Scope(named_one[0].lower() if named_one else None, closed=True)
        if match := _LEADING_VERSION.match(title):
            return self._scope(match[1], title, heading.line)
        version = VERSION.search(title)
        if version and heading.level > 1 and re.search(r"[✅🚧📋]|milestone|phase details", title, re.IGNORECASE):
            return self._scope(version[0], title, heading.line)
        named = _NAMED_MILESTONE.match(title)
        return self._scope(named[1] or named[2], title, heading.line) if named and _is_closed(title) else None

    def _scope(self, version: str | None, text: str, line: int) -> Scope:
        closed = _is_closed(text)
        if version:
            version = version.lower()
            # "Phase 10 of v2.0 - shipped" closes that phase, not its milestone.
            self._note(version, text, closed and not re.match(r"\W*phase \d", text, re.IGNORECASE), line)
        return Scope(version, closed, dropped=_is_dropped(text))


def reopened_milestone(line: str) -> str:
    """A line that names a milestone, without the marks that say that it has shipped."""
    return without_tags(line.replace("✅", "🚧", 1), _MARK, keeping="open")


def _is_closed(text: str) -> bool:
    mark = _MARK.search(text)
    return bool(mark and not mark["open"]) and not ("🚧" in text or "📋" in text)


def _is_dropped(text: str) -> bool:
    """Only a tag that ends the title: `(deferred from v1.0)` and `(deferred: export)` are notes on live work."""
    tag = re.search(rf"(?:[(\[—–]| -) ?(?:{DROPPED_WORDS})(?: [\d-]+| (?:by|to) [^()]*)?[)\]]?$", text[-200:], re.I)
    return bool(tag) and not _ACTIVE.search(text)
