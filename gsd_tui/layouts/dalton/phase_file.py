"""Reading phase_<n>.md: its tasks, in tables, checklists or both, and the sections around them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from gsd_tui.layouts.dalton.details import Detail, detail_at
from gsd_tui.layouts.dalton.names import split_title
from gsd_tui.layouts.dalton.spellings import says_nothing
from gsd_tui.layouts.dalton.task_entry import LEADING_ID, ROW_ID, TaskEntry, item_entry, row_entry
from gsd_tui.layouts.dalton.task_table import TaskTable, task_table
from gsd_tui.markdown.damage import damage
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.lists import Item, items, whole_text
from gsd_tui.markdown.tables import Row, tables
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.status import ShowStatus
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.text import one_line

ACTIVE_TASKS = r"(?:active |open )?tasks\b"
COMPLETED = r"(?:completed?|done)(?: tasks)?\W*(?:\([^()]*\))?$"
_OTHER = r"scope|(?:key )?decisions|risks|interfaces|performance|definition of done|out of scope"
_ANCHOR = re.compile(
    r"\s*(?:#{1,6} +|[-*+] +)?[*_`]{0,2}(?P<noun>(?:task|record of) +)?(?P<id>[\w.-]{0,39}[^\W_])[*_`]{0,2}", re.I
)


class Part(Enum):
    """What the section that a line is in holds."""

    TASKS = auto()
    COMPLETED = auto()
    NO_TASKS = auto()
    UNKNOWN = auto()


class PhaseFile:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.problems: list[tuple[int, str]] = []
        self.tables: list[TaskTable] = []
        self._parts = _parts(self.document)
        found = sorted([*self._row_entries(), *self._item_entries()], key=lambda entry: entry.line)
        # Every mention of a task, in file order. `tasks` has each id once.
        self.entries = found
        self._by_id: dict[str, list[TaskEntry]] = {}
        for entry in found:
            self._by_id.setdefault(entry.id.lower(), []).append(entry)
        # For a row, the first of the details that belong to it only because they follow it.
        self.unanchored: dict[int, TaskEntry] = {}
        self._attach_details()
        self._report_tasks()
        self._report_headless_rows()

    @property
    def title(self) -> str:
        titles = (split_title(plain(heading.title)) for heading in self.document.headings[:2])
        return next((named[1] for named in titles if named), "")

    @cached_property
    def tasks(self) -> list[TaskEntry]:
        """Of the entries that share an id, an open one stands for them all."""
        return [max(entries, key=lambda entry: entry.is_open) for entries in self._by_id.values()]

    def points_of(self, section: str) -> tuple[str, ...]:
        """The items of a section or, where it is no list, its lines."""
        heading = self.document.section(section)
        if heading is None:
            return ()
        listed = [whole_text(self.document, item) for item in items(self.document, heading.line, heading.end)]
        lines = (line.strip() for line in self.document.prose[heading.line + 1 : heading.end])
        return tuple(text for text in listed or lines if not says_nothing(text))

    def task(self, task_id: str, name: str) -> TaskEntry:
        """The one task with this id, to act on. `name` is the file's, for the message."""
        entries = self._by_id.get(task_id.lower())
        if not entries:
            raise SpecGap(f"task {task_id} not found in {name}", "", Remedy("list the tasks", ShowStatus()))
        if _clash(entries):
            hint = f"It is on lines {_lines(entries)}. Give each task an id of its own."
            raise SpecGap(f"duplicate task id {task_id} in {name}", hint)
        return entries[0]

    def heading_of(self, part: Part) -> Heading | None:
        found = (heading for heading in self.document.headings if _part_of(heading) is part)
        return next((heading for heading in found if not _is_comment(self.document, heading)), None)

    def part_at(self, line: int) -> Part:
        return self._parts[bisect_right(self._parts, line, key=lambda part: part[0]) - 1][1]

    def _row_entries(self) -> Iterator[TaskEntry]:
        found = tables(self.document)
        for table, following in zip(found, [*found[1:], None], strict=False):
            part = self.part_at(table.header.line)
            tasks = task_table(table, closed=part is Part.COMPLETED) if part is not Part.NO_TASKS else None
            if tasks is None or (part is Part.UNKNOWN and not tasks.is_unmistakable):
                if part in (Part.TASKS, Part.COMPLETED) and table.rows:
                    self.problems.append(
                        (table.header.line, "this table has no ID and Task columns, so it is not read")
                    )
                continue
            self.tables.append(tasks)
            strays = self._stray_rows(tasks, following.header.line if following else len(self.document.lines))
            for row in [*table.rows, *strays]:
                if tasks.is_placeholder(row):
                    continue
                if entry := row_entry(tasks, row):
                    yield entry
                else:
                    self.problems.append((row.line, "this row has no task id such as p1-2, so it is not read"))

    def _stray_rows(self, tasks: TaskTable, limit: int) -> Iterator[Row]:
        prose = self.document.prose
        for at in range(tasks.table.end, limit):
            if prose[at].lstrip().startswith("|") and self.part_at(at) is self.part_at(tasks.table.end - 1):
                row = tasks.stray_row(prose, at)
                if row and ROW_ID.fullmatch(plain(row.cell(tasks.id))):
                    yield row

    def _item_entries(self) -> Iterator[TaskEntry]:
        for item in items(self.document):
            part = self.part_at(item.line)
            if part is Part.NO_TASKS or (item.mark is None and (part is not Part.COMPLETED or item.indent)):
                continue
            if entry := item_entry(item, self.document.lines[item.line], closed=part is Part.COMPLETED):
                yield entry

    def _attach_details(self) -> None:
        """A detail belongs to the task that was last named above it, in the same section."""
        starts = {entry.line: entry for entry in self.entries}
        anchors = {at: entry for at in range(len(self.document.lines)) if (entry := self._anchor(at))}
        sections = {heading.line for heading in self.document.headings if not self._is_label(heading)}
        stops = sorted({*starts, *anchors, *sections, len(self.document.lines)})
        boxes = {item.line: item for item in items(self.document) if item.mark is not None}
        owner, follows_row, at = None, False, 0
        while at < len(self.document.lines):
            detail = None
            if at in starts or at in anchors or at in sections:
                owner = starts.get(at) or anchors.get(at)
                follows_row = at in starts and starts[at].row is not None
            elif self.document.prose[at]:
                detail = detail_at(self.document.lines, at, stops[bisect_right(stops, at)])
            if detail:
                self._attach(detail, owner, follows_row)
                follows_row = follows_row and bool(detail.task)
            elif at in boxes and at not in starts:
                self._report_box(boxes[at])
            at = detail.end if detail else at + 1

    def _is_label(self, heading: Heading) -> bool:
        lines = self.document.lines
        return _is_comment(self.document, heading) or detail_at(lines, heading.line, heading.line + 1) is not None

    def _anchor(self, at: int) -> TaskEntry | None:
        """The task that a line such as `### p1-2 Title` or `**p1-2**` brings up again."""
        line = self.document.prose[at]
        match = _ANCHOR.match(line)
        if match is None or match["id"].lower() not in self._by_id or self.part_at(at) is Part.NO_TASKS:
            return None
        is_sentence = re.match(r" +[a-z]|'|/", line[match.end() :]) and not line.startswith("#")
        looks_like_id = match["noun"] or LEADING_ID.match(match["id"])
        return self._by_id[match["id"].lower()][0] if looks_like_id and not is_sentence else None

    def _attach(self, detail: Detail, owner: TaskEntry | None, follows_row: bool) -> None:
        if detail.task:
            owner = next(iter(self._by_id.get(detail.task.lower(), ())), None)
        elif owner and follows_row:
            self.unanchored[detail.line] = owner
        if owner:
            self._by_id[owner.id.lower()][0].details.append(detail)

    def _report_box(self, item: Item) -> None:
        if self.part_at(item.line) is Part.TASKS and not item.indent and not says_nothing(item.text):
            self.problems.append((item.line, "this item has no task id such as p1-2, so it is not read"))

    def _report_tasks(self) -> None:
        for entries in self._by_id.values():
            if _clash(entries):
                self.problems.append(
                    (entries[1].line, f"duplicate task id {entries[0].id}, on lines {_lines(entries)}")
                )
        for entry in self.entries:
            if entry.has_unknown_status:
                self.problems.append((entry.line, f'{entry.id} has the unknown status "{entry.status_text}"'))
        if found := damage(self.document.text):
            self.problems.append((found.line - 1, found.message))

    def _report_headless_rows(self) -> None:
        seen = {*(entry.line for entry in self.entries), *(line for line, _ in self.problems)}
        seen.update(row.line for table in tables(self.document) for row in table.rows)
        for at, line in enumerate(self.document.prose):
            is_row = line.startswith("|") and LEADING_ID.match(line.lstrip("| "))
            if is_row and at not in seen and self.part_at(at) in (Part.TASKS, Part.COMPLETED):
                self.problems.append((at, "this row has no table header above it, so it is not read"))


def _clash(entries: list[TaskEntry]) -> bool:
    """A finished task is often listed twice: where it was planned, and under Completed."""
    return len(entries) > 1 and (any(entry.is_open for entry in entries) or len({e.closed for e in entries}) == 1)


def _lines(entries: list[TaskEntry]) -> str:
    return " and ".join(str(entry.line + 1) for entry in entries[:5])


def _part_of(heading: Heading) -> Part | None:
    patterns = {Part.TASKS: ACTIVE_TASKS, Part.COMPLETED: COMPLETED, Part.NO_TASKS: _OTHER}
    title = one_line(plain(heading.title))
    return next((part for part, words in patterns.items() if re.match(rf"\W*(?:{words})", title, re.I)), None)


def _is_comment(document: Document, heading: Heading) -> bool:
    """A manifest's own comments look like headings of the first level."""
    if heading.level > 1 or heading is document.headings[0]:
        return False
    return not _part_of(heading) or (heading.title[:1].islower() and bool(document.lines[heading.line - 1].strip()))


def _parts(document: Document) -> list[tuple[int, Part]]:
    """The line at which each part starts. A heading that says nothing of its own continues the one above it."""
    parts = [(0, Part.UNKNOWN)]
    above: list[tuple[int, Part]] = []
    for heading in document.headings:
        own = _part_of(heading)
        if _is_comment(document, heading):
            continue
        above = [(level, part) for level, part in above if level < heading.level]
        above.append((heading.level, own or (above[-1][1] if above else Part.UNKNOWN)))
        parts.append((heading.line, above[-1][1]))
    return parts
