"""A table of tasks, whose columns may come in any order and among any others."""

from typing import NamedTuple

from gsd_tui.layouts.dalton.spellings import priority_in, says_nothing, status_in
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.tables import Row, Table, tables


class TaskTable(NamedTuple):
    """The column of each field. The tasks of a `closed` table are completed."""

    table: Table
    closed: bool
    id: int
    title: int
    priority: int | None
    status: int | None
    acceptance: int | None
    manifest: int | None
    date: int | None

    @property
    def width(self) -> int:
        return len(self.table.header.spans)

    @property
    def is_unmistakable(self) -> bool:
        """Whether it holds tasks even under a heading that does not say so."""
        return self.closed or self.status is not None or self.acceptance is not None

    def fitted(self, row: Row) -> Row:
        """A pipe that nobody escaped splits a cell. The cell is the one whose joining leaves the others readable."""
        extra = len(row.spans) - self.width
        if extra <= 0:
            return row
        candidates = [_joined(row, column, extra) for column in (self.acceptance, self.title) if column is not None]
        return max(candidates, key=self._readable_cells)

    def _readable_cells(self, row: Row) -> int:
        return bool(status_in(row.cell(self.status))) + bool(priority_in(row.cell(self.priority)))

    def is_placeholder(self, row: Row) -> bool:
        """A row that only says that there is nothing yet, as the one in Dalton's template for Completed does."""
        is_undated = not row.cell(self.title) and row.cell(self.date).upper() == "YYYY-MM-DD"
        return is_undated or all(map(says_nothing, row.cells))

    def stray_row(self, lines: list[str], at: int) -> Row | None:
        """A row that other lines have cut off from this table."""
        first = self.table.header.line
        found = tables(Document("\n".join([*lines[first : first + 2], lines[at]])))
        return found[0].rows[0]._replace(line=at) if found and found[0].rows else None


def task_table(table: Table, *, closed: bool) -> TaskTable | None:
    """None for a table of something else."""
    identifier = table.column(r"(?:task[ _-]?)?id|#")
    title = table.column(r"tasks?|(?:task )?(?:title|name)")
    if title is None:
        title = table.column(r"(?:task )?description|summary")
    if identifier is None or title is None:
        return None
    acceptance = table.column(r".{0,20}(?:acceptance|criteria).{0,30}|done when")
    status = table.column(r"status|state")
    date = table.column(r"(?:date )?(?:completed?|done)(?: on| at| date)?\W*|(?:completion )?date")
    # Whatever its heading, a table with no status and a date of completion in every row is the Completed one.
    days = [row.cell(table.column(r"completed\W*")) for row in table.rows]
    is_dated = status is None and bool(days) and all(any(map(str.isdigit, day)) for day in days)
    return TaskTable(
        table,
        closed or is_dated,
        identifier,
        title,
        priority=table.column(r"priority.{0,10}|prio?\.?|p"),
        status=status,
        acceptance=table.column("notes?") if acceptance is None else acceptance,
        manifest=table.column(r"(?:context )?manifest"),
        date=date,
    )


def _joined(row: Row, column: int, extra: int) -> Row:
    spans = row.spans
    return row._replace(
        spans=(*spans[:column], (spans[column][0], spans[column + extra][1]), *spans[column + extra + 1 :])
    )
