"""REQUIREMENTS.md: each requirement with its tick, and the traceability rows that map them to phases."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN
from gsd_tui.layouts.trace_format import Reach, Requirement
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import Row, Table, tables
from gsd_tui.model.ids import PHASE_ID, phase_id

_ID = r"[A-Z][A-Z0-9_]{0,30}(?:(?:-[A-Za-z0-9]{1,30}(?:\.\d{1,9})?){1,8}|\d)"
_NAMED = re.compile(rf"({_ID})(?![\w-]) ?[:：—–-]? *(.*)")
_PHASE_NAMED = re.compile(rf"(?<![\w.-])({PHASE_ID})(?:-\d+)?(?![\w-])")
_OUT_OF_SCOPE = re.compile(r"\W*(?:out[ -]of[ -]scope|non-goals|nicht im (?:scope|umfang))", re.IGNORECASE)
_LATER = re.compile(r"^\W*(?:future|deferred|later|backlog)\b|[(—–-] ?(?:future|deferred|backlog)\b", re.IGNORECASE)
_WHOLE_VERSION = re.compile(r"\W*v(\d{1,9})\+? requirements", re.IGNORECASE)
ID_COLUMN = r"(?:req(?:uirement)?s?|anforderung)(?:[ -]?id)?|id"
PHASE_COLUMN = r"phases?|phase\(s\)|plans?"


class TraceRow(NamedTuple):
    id: str
    phases: tuple[str, ...]
    status: str
    row: Row
    phase_column: int | None
    status_column: int | None

    @property
    def line(self) -> int:
        return self.row.line


class Requirements:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.rows = [row for table in tables(self.document) if is_trace_table(table) for row in _trace_rows(table)]
        self.all = list(self._listed())

    @property
    def current(self) -> list[Requirement]:
        return [requirement for requirement in self.all if requirement.reach is Reach.CURRENT]

    def _listed(self) -> Iterator[Requirement]:
        reaches = self._reaches()
        mapped = {row.id for row in self.rows if row.phases}
        seen: set[str] = set()
        # An id may be mentioned in a note before it is defined; the one with the checkbox is the definition.
        named = [(item, match) for item in lists.items(self.document) if (match := self._named(item))]
        with_box = {match[1] for item, match in named if item.mark is not None}
        for item, match in named:
            if match[1] in seen or (item.mark is None and match[1] in with_box):
                continue
            seen.add(match[1])
            reach = reaches[item.line]
            if item.text.startswith("~~"):
                reach = Reach.OUT_OF_SCOPE
            elif reach is Reach.LATER and item.mark is not None and match[1] in mapped:
                reach = Reach.CURRENT
            yield Requirement(match[1], match[2], item.line, None if item.mark is None else item.ticked, reach)

    def _named(self, item: lists.Item) -> re.Match[str] | None:
        match = _NAMED.match(plain(lists.whole_text(self.document, item)))
        if match is None:
            return None
        set_off = item.text.lstrip("~").startswith(f"**{match[1]}") or match.string[match.end(1) :].startswith(":")
        return match if set_off or (item.mark is not None and match[1][-1].isdigit()) else None

    def _reaches(self) -> list[Reach]:
        """For each line. "v2 Requirements" are for later only below those of an earlier version."""
        reaches = [Reach.CURRENT] * len(self.document.lines)
        has_current = False
        for heading in self.document.headings:
            title = plain(heading.title)
            version = _WHOLE_VERSION.match(title)
            if heading.level == 1:
                continue
            if _OUT_OF_SCOPE.match(title):
                reach = Reach.OUT_OF_SCOPE
            elif _LATER.search(title) or (version and int(version[1]) > 1 and has_current):
                reach = Reach.LATER
            else:
                has_current |= "requirements" in title.lower()
                continue
            reaches[heading.line : heading.end] = [reach] * (heading.end - heading.line)
        return reaches


def is_trace_table(table: Table) -> bool:
    return table.column(ID_COLUMN) is not None and table.column(f"{PHASE_COLUMN}|{STATUS_COLUMN}") is not None


def _trace_rows(table: Table) -> Iterator[TraceRow]:
    ids, phases, status = map(table.column, (ID_COLUMN, PHASE_COLUMN, STATUS_COLUMN))
    for row in table.rows:
        if match := _NAMED.match(plain(row.cell(ids))):
            named = map(phase_id, _PHASE_NAMED.findall(re.sub(r"\([^()]*\)", "", plain(row.cell(phases)))))
            yield TraceRow(match[1], tuple(dict.fromkeys(named)), plain(row.cell(status)), row, phases, status)
