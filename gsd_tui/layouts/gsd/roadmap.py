"""ROADMAP.md: its phases, each once however often it is mentioned, with the lines that speak of it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from gsd_tui.layouts.gsd.names import likeness, same_title
from gsd_tui.layouts.gsd.requirement_ids import requirement_ids
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN, Mention, mentions, names_phases, says_done, says_dropped
from gsd_tui.layouts.gsd.roadmap_scopes import Scope, Scopes
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.fields import Field
from gsd_tui.markdown.fields import field as labelled
from gsd_tui.markdown.inline import plain
from gsd_tui.model.ids import PHASE_ID, VERSION, is_backlog, order, phase_id
from gsd_tui.model.patterns import deferred
from gsd_tui.model.task import Task

_PLAN_ROW = deferred(rf"(?:plan )?({PHASE_ID})-(\d{{1,9}}[a-z]?)(?![\w.])[^\s:]*\W*(.*)", re.IGNORECASE)
_FILE_ROW = deferred(r"([\w.-]{0,200}PLAN\.md)\W*(.*)")
_LABEL = deferred(r" {0,3}\*\*[^*]{1,60}(?::\*\*|\*\*[^:]{0,40}:)|Plans:")


class PlanRow(NamedTuple):
    item: lists.Item
    title: str


@dataclass
class RoadmapPhase:
    id: str
    mentions: list[Mention] = field(default_factory=list)
    milestone: str | None = None
    shipped: bool = False
    # Only a range such as `Phases 1-4` puts it in its milestone.
    by_range: bool = False
    in_backlog: bool = True
    ticked: bool = False
    dropped: bool = False
    goal: str = ""
    requirements: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()

    @property
    def heading(self) -> Heading | None:
        return next((mention.heading for mention in self.mentions if mention.heading), None)

    @property
    def title(self) -> str:
        best_first = sorted(self.mentions[:64], key=lambda mention: (not mention.heading, not mention.item))
        return next((mention.title for mention in best_first if mention.title), "")

    @property
    def line(self) -> int:
        return self.heading.line if self.heading else self.mentions[0].line


class Roadmap:
    """`plan_rows` are by phase id, plan number and whether they lie in a shipped milestone."""

    def __init__(self, text: str) -> None:
        self.document = document = Document(text)
        self.problems: list[tuple[int, str]] = []
        self._items = lists.items(document)
        found = mentions(document, self._items)
        self.scopes = Scopes(document, self._items, {mention.line for mention in found if mention.heading})
        self._by_id: dict[str, list[RoadmapPhase]] = defaultdict(list)
        for mention in found:
            self._add(mention)
        self.phases = sorted((p for same in self._by_id.values() for p in same), key=lambda phase: order(phase.id))
        for phase in self.phases:
            self._finish(phase)
        self.plan_rows = self._plan_rows()
        self._rows_by_file: dict[int, dict[str, PlanRow]] = {}

    def phase(self, identifier: str) -> RoadmapPhase | None:
        """The one that has not shipped, if there is one."""
        return min(self._by_id.get(identifier, ()), key=lambda phase: phase.shipped, default=None)

    def plan_row(self, phase: RoadmapPhase, task: Task) -> PlanRow | None:
        """The checkbox of a plan: by its numbers, else by its file's name."""
        # Where its number is in use again, the rows outside the shipped part are the new phase's.
        parts = [True, False] if (self.phase(phase.id) or phase).shipped else [phase.shipped]
        rows = (self.plan_rows.get((phase.id, task.number, shipped)) for shipped in parts)
        return next(filter(None, rows), None) or self._rows_named(phase).get(task.path.rpartition("/")[2])

    def is_set_apart(self, phase: RoadmapPhase, version: str | None) -> bool:
        """Whether it is listed under a heading of its own, beside the milestone's list of phases."""
        line = next((mention.line for mention in phase.mentions if mention.item), None)
        if line is None or version not in self._with_checklist:
            return False
        heading = self.document.heading_above(line)
        is_general = heading is None or heading.level == 1 or names_phases(heading.title)
        return not is_general and self.scopes.at(line).version is None

    @cached_property
    def _with_checklist(self) -> set[str]:
        lines = (mention.line for phase in self.phases for mention in phase.mentions if mention.item)
        return {version for line in lines if (version := self.scopes.at(line).version)}

    def _rows_named(self, phase: RoadmapPhase) -> dict[str, PlanRow]:
        """The checkboxes of its section that start with a file's name, which need not hold the phase's number."""
        if (heading := phase.heading) is None:
            return {}
        if heading.line not in self._rows_by_file:
            found = lists.items(self.document, heading.line, min(heading.end, heading.line + 200))
            rows = [(item, _FILE_ROW.match(plain(item.text))) for item in found if item.mark is not None]
            self._rows_by_file[heading.line] = {m[1]: PlanRow(item, m[2]) for item, m in reversed(rows) if m}
        return self._rows_by_file[heading.line]

    def _scope_of(self, mention: Mention) -> Scope:
        scope = self.scopes.at(mention.line)
        if named := VERSION.search(mention.version):
            scope = Scope(named[0].lower())
        elif mention.heading and self.scopes.ends_before(scope.version, mention.id):
            # GSD adds a heading at the end of the file, whichever milestone's section that is.
            ranged = self.scopes.version_by_range(mention.id)
            scope = Scope(ranged) if ranged and not self.scopes.is_shipped(ranged) else scope
        return scope._replace(closed=scope.closed or self.scopes.is_shipped(scope.version))

    def _add(self, mention: Mention) -> None:
        scope = self._scope_of(mention)
        same_id = self._by_id[mention.id]
        if scope.backlog and any(not known.in_backlog for known in same_id) and same_id[0].shipped:
            return
        fitting = [known for known in same_id[:64] if _is_same_phase(known, mention, scope)]
        if len(fitting) > 1:
            fitting.sort(key=lambda known: _distance(known, mention, scope))
        phase = fitting[0] if fitting else RoadmapPhase(mention.id)
        if not fitting:
            same_id.append(phase)
        elif _is_namesake(phase, mention, scope):
            both = f"{phase.milestone} and {scope.version} both have a phase {mention.id}"
            self.problems.append((mention.line, f"{both}; they are read as one until either is marked shipped"))
        phase.mentions.append(mention)
        if scope.closed and not phase.shipped:
            phase.shipped, phase.milestone = True, scope.version
        phase.milestone = phase.milestone or scope.version
        phase.in_backlog &= scope.backlog
        phase.ticked |= mention.done
        phase.dropped |= mention.dropped or (scope.dropped and not phase.ticked and phase.milestone == scope.version)
        if mention.row and re.fullmatch(r"\d{4}-\d\d-\d\d", mention.row[1].cell(mention.row[0].column(STATUS_COLUMN))):
            self.problems.append(
                (mention.line, f"phase {mention.id} has a date in the Status column: its cells have slipped")
            )

    def _finish(self, phase: RoadmapPhase) -> None:
        if phase.milestone is None and not is_backlog(phase.id):
            version = self.scopes.version_by_range(phase.id)
            renumbered = any(other.milestone == version for other in self._by_id[phase.id] if other is not phase)
            if version and not renumbered:
                phase.milestone, phase.by_range = version, True
                phase.shipped |= self.scopes.is_shipped(version)
        if heading := phase.heading:
            self._read_section(phase, heading)

    def _read_section(self, phase: RoadmapPhase, heading: Heading) -> None:
        document = self.document
        # The labelled lines come first; a long section is notes, and the next phase may be a level below.
        start, end = heading.line + 1, min(heading.end, heading.line + 60)
        end = next((at for at in range(start, end) if document.prose[at].startswith("#")), end)
        if goal := labelled(document, "goal|ziel|objectif|objetivo|目标", start, end):
            phase.goal = plain(" ".join(self._with_list(goal, end)))
        if is_backlog(phase.id):
            return
        if status := labelled(document, "status", start, end):
            phase.ticked |= says_done(status.value)
            phase.dropped |= says_dropped(status.value)
        if requirements := labelled(document, "requirements?", start, end):
            named = (name for line in self._with_list(requirements, end) for name in requirement_ids(plain(line)))
            phase.requirements = tuple(dict.fromkeys(named))
        if criteria := labelled(document, r"success criteria(?: \([^()]*\))?", start, end):
            stop = next((at for at in range(criteria.line + 1, end) if _LABEL.match(document.prose[at])), end)
            found = [item for item in lists.items(document, criteria.line + 1, stop) if not _PLAN_ROW.match(item.text)]
            phase.criteria = tuple(
                plain(lists.whole_text(document, item)) for item in found if item.indent <= found[0].indent
            )

    def _with_list(self, found: Field, end: int) -> list[str]:
        """A label with nothing after it may head a list. Below a value, a bullet is a note."""
        if found.whole:
            return [found.whole]
        below = takewhile(lambda line: line.strip() and not _LABEL.match(line), self.document.prose[found.end : end])
        return [line.strip() for line in below]

    def _plan_rows(self) -> dict[tuple[str, str, bool], PlanRow]:
        rows: dict[tuple[str, str, bool], PlanRow] = {}
        for item in self._items:
            if item.mark is not None and (match := _PLAN_ROW.match(plain(item.text))):
                scope = self.scopes.at(item.line)
                key = (phase_id(match[1]), phase_id(match[2]), scope.closed or self.scopes.is_shipped(scope.version))
                rows.setdefault(key, PlanRow(item, match[3]))
        return rows


def _is_same_phase(known: RoadmapPhase, mention: Mention, scope: Scope) -> bool:
    """Numbering may restart with a milestone, so one number can be both a shipped phase and a new one."""
    if (scope.version and scope.version == known.milestone) or not (known.shipped or scope.closed):
        return True
    if known.shipped and scope.version and not mention.heading and (scope.closed or not mention.done):
        return known.milestone is None and same_title(known.title, mention.title)
    if scope.closed and known.milestone and (not known.ticked or (mention.item and not known.shipped)):
        return False
    if mention.item and known.mentions[0].item and mention.done != known.ticked:
        return likeness(known.title, mention.title) > 0.5
    return same_title(known.title, mention.title) or bool(mention.row and mention.done)


def _is_namesake(known: RoadmapPhase, mention: Mention, scope: Scope) -> bool:
    """Two open milestones may both count from 1, but one folder name and one id can serve only one of them."""
    in_another = mention.heading and known.milestone and scope.version and known.milestone != scope.version
    return bool(in_another) and not (known.shipped or scope.closed or same_title(known.title, mention.title))


def _distance(known: RoadmapPhase, mention: Mention, scope: Scope) -> tuple[bool, float, bool]:
    """Which of several phases with one number a mention means: by its milestone, its title, or else the open one."""
    elsewhere = bool(scope.version) and known.milestone != scope.version
    return elsewhere, -likeness(known.title, mention.title), known.shipped
