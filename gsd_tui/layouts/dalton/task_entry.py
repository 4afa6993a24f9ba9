"""One task as a phase file spells it: a row of a table or an item of a checklist, and the details under it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from gsd_tui.layouts.dalton.details import Detail, Label, paths_in, split_cell
from gsd_tui.layouts.dalton.spellings import is_blank, priority_in, status_in, status_of_mark
from gsd_tui.layouts.dalton.task_table import TaskTable
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.lists import Item
from gsd_tui.markdown.tables import Row
from gsd_tui.model.task import Priority, TaskState

# An id names files, so it holds nothing that could lead out of a folder.
ROW_ID = re.compile(r"(?=\D*\d)[A-Za-z0-9][A-Za-z0-9_.-]{0,39}")
# Outside a table nothing says that the first word is an id, so it has to look like one.
LEADING_ID = re.compile(
    r"[*_`~\[]{0,3}(?P<id>[A-Za-z]{1,8}\d{0,9}[-.]\d{1,9}[a-z]?(?:[-.]\d{1,9}){0,3})(?![\w/-])[*_`~\]]{0,3}"
)
_QUOTED = re.compile(r"[\"“](.*)[\"”](?! +[^\W_])")
_TAG_GROUP = re.compile(r"[(\[]([^()\[\]]{1,200})[)\]]")
_TAG = re.compile(r"\s*(?:(?:status|priority) ?: *)?([^,;]+)", re.IGNORECASE)


class Span(NamedTuple):
    """Where a value is written."""

    line: int
    start: int
    end: int
    text: str


@dataclass
class TaskEntry:
    """Exactly one of `row` (with its `table`) and `item` is set. `closed` is whether it stands under Completed."""

    id: str
    title: str
    line: int
    closed: bool
    row: Row | None = None
    table: TaskTable | None = None
    item: Item | None = None
    struck: bool = False
    tags: list[Span] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)

    def values(self, label: Label) -> tuple[str, ...]:
        return tuple(value for detail in self.details if detail.label is label for value in detail.values)

    @property
    def status_span(self) -> Span | None:
        return self._span(Label.STATUS, self.table.status if self.table else None)

    @property
    def priority_span(self) -> Span | None:
        return self._span(Label.PRIORITY, self.table.priority if self.table else None)

    def _span(self, label: Label, column: int | None) -> Span | None:
        if self.row and column is not None and column < len(self.row.spans):
            return Span(self.line, *self.row.spans[column], self.row.cell(column))
        for detail in self.details:
            if detail.label is label and detail.values:
                return Span(detail.line, detail.column, detail.column + len(detail.values[0]), detail.values[0])
        reads = status_in if label is Label.STATUS else priority_in
        return next((tag for tag in self.tags if reads(tag.text)), None)

    @property
    def status_text(self) -> str:
        span = self.status_span
        return span.text if span else ""

    @property
    def has_unknown_status(self) -> bool:
        return self.state is TaskState.BLOCKED and not is_blank(self.status_text) and not status_in(self.status_text)

    @property
    def state(self) -> TaskState:
        """A status that we cannot read may be a reason to stop, so it blocks the task."""
        mark = self.item.mark if self.item else None
        said = status_in(self.status_text) or status_of_mark(mark or "")
        if (self.item and self.item.ticked) or (self.closed and mark is None):
            return TaskState.SKIPPED if said is TaskState.SKIPPED else TaskState.COMPLETED
        if self.struck and said is not TaskState.COMPLETED:
            return TaskState.SKIPPED
        return said or (TaskState.PENDING if is_blank(self.status_text) else TaskState.BLOCKED)

    @property
    def is_open(self) -> bool:
        return self.state not in (TaskState.COMPLETED, TaskState.SKIPPED)

    @property
    def priority(self) -> Priority:
        span = self.priority_span
        return (priority_in(span.text) if span else None) or Priority.UNSET

    @property
    def acceptance(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.in_cells[0] + self.values(Label.ACCEPTANCE)))

    @property
    def manifest(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.in_cells[1] + self.values(Label.MANIFEST)))

    @property
    def in_cells(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The acceptance and the manifest that the row itself holds."""
        if self.row is None or self.table is None:
            return (), ()
        acceptance, manifest = split_cell(self.row.cell(self.table.acceptance))
        return acceptance, manifest + tuple(paths_in(self.row.cell(self.table.manifest)))

    @property
    def has_evidence(self) -> bool:
        return any(map(self.values, (Label.VERDICT, Label.CHECKED, Label.ATTESTED)))


def row_entry(table: TaskTable, row: Row) -> TaskEntry | None:
    """None for a row with no usable id."""
    row = table.fitted(row)
    identifier, title = row.cell(table.id), row.cell(table.title)
    if not ROW_ID.fullmatch(plain(identifier)):
        return None
    struck = any(cell.startswith("~~") and cell.endswith("~~") for cell in (identifier, title))
    return TaskEntry(plain(identifier), plain(title), row.line, table.closed, row, table, struck=struck)


def item_entry(item: Item, line: str, *, closed: bool) -> TaskEntry | None:
    """`- [ ] p1-1 "Title" (High, blocked)`. None for an item that does not start with an id."""
    match = LEADING_ID.match(item.text)
    if match is None:
        return None
    rest = item.text[match.end() :].lstrip(" :—–-")
    offset = len(line.rstrip()) - len(rest)
    quoted = _QUOTED.match(rest)
    groups = [
        (group, _tags(group, item.line, offset)) for group in _TAG_GROUP.finditer(rest, quoted.end() if quoted else 0)
    ]
    groups = _trailing(rest, groups) if quoted is None else groups
    title = quoted[1] if quoted else rest[: groups[0][0].start() if groups else None]
    tags = [tag for _, found in groups for tag in found]
    struck = item.text.startswith("~~")
    return TaskEntry(match["id"], plain(title), item.line, closed, item=item, struck=struck, tags=tags)


def _tags(group: re.Match[str], line: int, offset: int) -> list[Span]:
    """Empty unless each part is a status or a priority. `(open source)` and `(new API)` are part of a title."""
    start = offset + group.start(1)
    tags = [Span(line, start + tag.start(1), start + tag.end(1), tag[1]) for tag in _TAG.finditer(group[1])]
    return tags if all(map(_is_tag, (tag.text for tag in tags))) else []


def _is_tag(text: str) -> bool:
    head = re.split(r":|\d{4}-", text)[0].strip().lower().removesuffix(" priority")
    is_whole = " " not in head or head in ("in progress", "on hold", "not started", "to do")
    return is_whole and bool(status_in(head) or priority_in(head))


def _trailing(text: str, groups: list[tuple[re.Match[str], list[Span]]]) -> list[tuple[re.Match[str], list[Span]]]:
    """In a title with no quotes, only tags at the end are tags."""
    end, count = len(text), 0
    for group, tags in reversed(groups):
        if not tags or text[group.end() : end].strip():
            break
        end, count = group.start(), count + 1
    return groups[len(groups) - count :]
