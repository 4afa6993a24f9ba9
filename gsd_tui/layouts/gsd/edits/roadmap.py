"""What ROADMAP.md says of a phase's plans and of its state, in whichever spellings it uses."""

import re
from collections.abc import Callable, Iterable, Iterator

from gsd_tui.layouts.gsd.edits.field_values import field_splice
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap_spans import item_end, section_end, wrapped_end
from gsd_tui.layouts.gsd.roadmap import Roadmap, RoadmapPhase
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN, reopened_phase, says_done, says_dropped
from gsd_tui.layouts.gsd.roadmap_scopes import reopened_milestone
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Heading, Splice
from gsd_tui.markdown.fields import Field, field
from gsd_tui.markdown.inline import as_text, plain
from gsd_tui.markdown.tables import Row, Table
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import counted
from gsd_tui.store.change import Change

PLANS_COLUMN = r"plans?(?: complete(?:d)?| done)?|pläne"
DATE_COLUMN = r"completed|date|completed? (?:on|date)|abgeschlossen"
_PLAN_COUNT = re.compile(r"(?:\d+/)?\d+ plans?(?: (?:executed|completed?|planned)\b)?|\d+/\d+(?: complete\b)?|TBD$")
_COUNT_CELL = re.compile(r"\d+ ?/ ?(?:\d+|\?|TBD)|(?:TBD|[-—–?]|)$")
_OPEN_STATUS = re.compile(r"\W*(?:not started|planned|planning|pending|ready|in progress|executing|)", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DONE_TAG = re.compile(
    r" ?(?:[(\[](?:completed?|done|shipped)\b[^()\[\]]{0,80}[)\]]|[✅✓]\ufe0f?"
    r"|[—–-] (?:\*\*)?(?:completed?|done|shipped)(?: \d{4}-\d\d-\d\d)?(?:\*\*)?(?= *$| [—–(-]))",
    re.IGNORECASE,
)


class RoadmapEdit:
    """Collects edits for any number of phases over one reading; `text` is the result. Show a phase's plans once."""

    def __init__(self, text: str) -> None:
        self.roadmap = Roadmap(text)
        self._document = self.roadmap.document
        self._lines: dict[int, list[str]] = {}
        self._rows: dict[int, Row] = {}
        self._added: list[Splice] = []

    @property
    def text(self) -> str:
        lines = self._lines | {at: [row.source] for at, row in self._rows.items()}
        return self._document.edited([*self._added, *(Splice(at, at + 1, new) for at, new in lines.items())]).text

    def show_plans(self, phase: Phase) -> None:
        """Lists every plan, ticks the completed ones, and sets the counts. It unticks nothing."""
        entry = self._entry(phase)
        tasks = [task for task in phase.tasks if task.state is not TaskState.SKIPPED]
        if entry is None or not tasks:
            return
        self._list_plans(entry, phase, tasks)
        done, total = len(phase.completed_tasks), len(tasks)
        if entry.heading:
            self._count_plans(entry.heading, done, total, closed=phase.claimed and done == total)
        for at in (mention.line for mention in entry.mentions if mention.item):
            self._lines[at] = [re.sub(r"(?<=\()\d+/\d+(?= plans?\b)", f"{done}/{total}", self._line(at))]
        for table, row in self._table_rows(entry):
            cell = row.cell(table.column(PLANS_COLUMN))
            if count := _COUNT_CELL.match(cell):
                self._set_cell(table, row, PLANS_COLUMN, f"{done}/{total}{cell[count.end() :]}")
            if not (phase.claimed or phase.dropped) and _OPEN_STATUS.fullmatch(row.cell(table.column(STATUS_COLUMN))):
                self._set_cell(table, row, STATUS_COLUMN, _open_status(phase))

    def untick_plan(self, phase: Phase, task: Task) -> None:
        entry = self._entry(phase)
        if entry and (row := self.roadmap.plan_row(entry, task)):
            self._lines[row.item.line] = [lists.with_tick(self._line(row.item.line), False)]

    def close(self, phase: Phase, date: str) -> None:
        """An empty `date` is one that nobody knows."""
        entry = self._entry(phase)
        if entry is None:
            return
        for item in (mention.item for mention in entry.mentions if mention.item and not mention.done):
            ticked = re.sub(r"^(\W{0,8}?)[🚧📋⬜]", r"\1✅", self._line(item.line))
            self._lines[item.line] = [lists.with_tick(ticked, True)]
            if date and not _DONE_TAG.search(item.text):
                self._append(wrapped_end(self._document, item) - 1, f" (completed {date})")
        for table, row in self._table_rows(entry):
            if not says_done(row.cell(table.column(STATUS_COLUMN))):
                self._set_cell(table, row, STATUS_COLUMN, "Complete")
            if date and not row.cell(table.column(DATE_COLUMN)).strip("-—– "):
                self._set_cell(table, row, DATE_COLUMN, date)
        status = self._field(entry, "status")
        if not (says_done(status.value) if status else entry.ticked or self._has_marks(entry)):
            self.set_field(phase, "Status", f"Complete ({date})" if date else "Complete")

    def close_all(self, phases: Iterable[Phase]) -> None:
        for phase in phases:
            self.close(phase, "")

    def reopen(self, phase: Phase) -> None:
        """Takes back every claim that the phase is done or dropped, the mark of its milestone included."""
        entry = self._entry(phase)
        if entry is None:
            return
        for mention in (mention for mention in entry.mentions if (mention.done or mention.dropped) and not mention.row):
            line = self._line(mention.line)
            if mention.item:
                line = lists.with_tick(line if mention.item.mark else line.replace("✅", "🚧", 1), False)
            self._lines[mention.line] = [reopened_phase(line)]
            last = wrapped_end(self._document, mention.item) - 1 if mention.item else mention.line
            self._lines[last] = [_DONE_TAG.sub("", self._line(last))]
        for at in self.roadmap.scopes.marked_at.get(entry.milestone or "", ()):
            self._lines[at] = [lists.with_tick(reopened_milestone(self._line(at)), False)]
        for table, row in self._table_rows(entry):
            if row.cell(0).startswith("~~"):
                self._rows[row.line] = row.with_cell(0, reopened_phase(row.cell(0)))
            if _says_closed(row.cell(table.column(STATUS_COLUMN))):
                self._set_cell(table, row, STATUS_COLUMN, _open_status(phase))
                self._set_cell(table, row, DATE_COLUMN, "-")
        if (status := self._field(entry, "status")) and _says_closed(status.value):
            self.set_field(phase, "Status", _open_status(phase))

    def defer(self, phase: Phase, date: str) -> None:
        entry = self._entry(phase)
        if entry is None or entry.dropped:
            return
        for item in (mention.item for mention in entry.mentions if mention.item):
            self._append(item.line, f" (deferred {date})")
        for table, row in self._table_rows(entry):
            self._set_cell(table, row, STATUS_COLUMN, "Deferred")
        self.set_field(phase, "Status", f"Deferred ({date})")

    def set_field(self, phase: Phase, label: str, value: str) -> None:
        """A labelled line in the phase's section, if it has one. `value` is Markdown."""
        entry = self._entry(phase)
        if entry is None or entry.heading is None:
            return
        if found := self._field(entry, label):
            self._lines |= {at: [] for at in range(found.line, found.end)}
            self._lines[found.line] = [*field_splice(self._document, found, value).lines]
            return
        heading = entry.heading
        at = heading.line + 1
        if at + 1 < section_end(self.roadmap, heading) and not self._document.lines[at].strip():
            at += 1
        self._added.append(Splice(at, at, [f"**{label}:** {value}"]))

    def _entry(self, phase: Phase) -> RoadmapPhase | None:
        """Numbering may restart with a milestone, so a shipped phase must not be taken for the new one."""
        entry = self.roadmap.phase(phase.id)
        if entry is None or phase.roadmap_line is None or (phase.shipped and entry.line + 1 != phase.roadmap_line):
            return None
        return entry

    def _has_marks(self, entry: RoadmapPhase) -> bool:
        return any(mention.item for mention in entry.mentions) or any(self._table_rows(entry))

    def _field(self, entry: RoadmapPhase, label: str) -> Field | None:
        if entry.heading is None:
            return None
        start, end = entry.heading.line + 1, section_end(self.roadmap, entry.heading)
        end = next((at for at in range(start, end) if self._document.prose[at].startswith("#")), end)
        return field(self._document, label, start, end)

    def _list_plans(self, entry: RoadmapPhase, phase: Phase, tasks: list[Task]) -> None:
        missing, listed = [], []
        for task in tasks:
            row = self.roadmap.plan_row(entry, task)
            if row is None:
                missing.append(task)
                continue
            listed.append(row.item)
            if not task.is_open and not row.item.ticked:
                self._lines[row.item.line] = [lists.with_tick(self._line(row.item.line), True)]
        if entry.heading and missing:
            start, end = entry.heading.line, section_end(self.roadmap, entry.heading)
            leads = [plain(line).lstrip("-*|[]xX ") for line in self._document.prose[start:end]]
            unnamed = [task for task in missing if not any(_starts_with_id(lead, task) for lead in leads)]
            rows = [_plan_row(task) for task in unnamed]
            if rows:
                self._add_plan_rows(rows, [item for item in listed if start < item.line < end], start, end)

    def _add_plan_rows(self, rows: list[str], listed: list[lists.Item], start: int, end: int) -> None:
        items = lists.items(self._document, start, end)
        placeholder = next((item for item in items if item.mark == " " and re.match(r"TBD(?: \(|$)", item.text)), None)
        label = next((at for at in range(start, end) if plain(self._document.prose[at]) == "Plans:"), None)
        if listed:
            last = max(listed)
            at, rows = item_end(self._document, last), [" " * last.indent + row for row in rows]
        elif placeholder:
            self._lines[placeholder.line] = rows
            return
        elif label is not None:
            at = label + 1
        else:
            at, rows = end, ["", "Plans:", *rows]
        self._added.append(Splice(at, at, rows))

    def _count_plans(self, heading: Heading, done: int, total: int, *, closed: bool) -> None:
        found = field(self._document, "plans", heading.line + 1, section_end(self.roadmap, heading))
        old = _PLAN_COUNT.match(found.value) if found and not found.row else None
        if found is None or old is None or (closed and re.match(rf"{done}/{total}\b.*complete", old[0])):
            return
        count = f"{done}/{total} plans {'complete' if closed else 'executed'}" if done else counted(total, "plan")
        line = self._line(found.line)
        self._lines[found.line] = [line[: found.column] + count + line[found.column + old.end() :]]

    def _table_rows(self, entry: RoadmapPhase) -> Iterator[tuple[Table, Row]]:
        """Not those whose cells have slipped: there, a heading no longer says what its column holds."""
        for table, row in (mention.row for mention in entry.mentions if mention.row):
            row = self._rows.get(row.line, row)
            if len(row.spans) == len(table.header.spans) and not _DATE.fullmatch(row.cell(table.column(STATUS_COLUMN))):
                yield table, row

    def _set_cell(self, table: Table, row: Row, column: str, value: str) -> None:
        at, row = table.column(column), self._rows.get(row.line, row)
        if at is not None and row.cell(at).lower() != value.lower():
            self._rows[row.line] = row.with_cell(at, value.replace("|", "\\|"))

    def _line(self, at: int) -> str:
        return self._lines[at][0] if at in self._lines else self._document.lines[at]

    def _append(self, at: int, words: str) -> None:
        line = self._line(at)
        self._lines[at] = [line.rstrip() + words + line[len(line.rstrip()) :]]


def edit_roadmap(change: Change, root: str, make: Callable[[RoadmapEdit], None]) -> None:
    def edited(text: str) -> str:
        edit = RoadmapEdit(text)
        make(edit)
        return edit.text

    rewrite(change, f"{root}/ROADMAP.md", edited)


def _says_closed(status: str) -> bool:
    return says_done(status) or says_dropped(status)


def _open_status(phase: Phase) -> str:
    return "In Progress" if phase.completed_tasks else "Planned" if phase.tasks else "Not started"


def _starts_with_id(text: str, task: Task) -> bool:
    return text.startswith(task.path.rpartition("/")[2]) or bool(re.match(rf"{re.escape(task.id)}(?![\w.])", text))


def _plan_row(task: Task) -> str:
    name = task.path.rpartition("/")[2]
    return f"- [{' ' if task.is_open else 'x'}] {as_text(name)}" + (
        "" if task.title == name else f" — {as_text(task.short_title)}"
    )
