"""A quick task: small work outside the roadmap, which leaves a folder in `quick/` and a row in STATE."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import state, summary
from gsd_tui.layouts.gsd.edits.dates import day
from gsd_tui.layouts.gsd.edits.folders import name_for
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.markdown.blocks import file_text, new_row, with_section
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import flow_list
from gsd_tui.markdown.inline import as_cell, as_text
from gsd_tui.markdown.tables import Row, Table, row_line, tables
from gsd_tui.model.commits import Commit
from gsd_tui.model.errors import UsageError
from gsd_tui.model.task import Task
from gsd_tui.model.text import one_line
from gsd_tui.model.work import Evidence, Part, TaskSpec
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles

_TITLE = "Quick Tasks Completed"
_COLUMNS = ("#", "Description", "Date", "Commit", "Directory")
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_NO_COMMIT = "—"


def new_quick_task(files: ProjectFiles, root: str, text: str, now: datetime) -> Task:
    """GSD's id is the local date, and the time of day in steps of two seconds, in base 36."""
    if not (title := one_line(text)):
        raise UsageError("a quick task needs a few words that say what to do")
    taken = {entry.name[:10] for entry in files.entries(f"{root}/quick")}
    step = (now.hour * 3600 + now.minute * 60 + now.second) // 2
    while (name := f"{now:%y%m%d}-" + "".join(_DIGITS[step // 36**place % 36] for place in (2, 1, 0))) in taken:
        step += 1
    folder = f"{name}-{name_for(title)[:40].strip('-') or 'task'}"
    return Task(id=name, phase="", title=title, path=f"{root}/quick/{folder}/{name}-PLAN.md")


def is_quick(task: Task) -> bool:
    return not task.phase


def quick_spec(task: Task) -> TaskSpec:
    return TaskSpec(acceptance=(task.title,), parts=(Part("What to do", task.title),))


def complete_quick_task(change: Change, root: str, task: Task, evidence: Evidence) -> None:
    now = datetime.now(UTC)

    def recorded(text: str) -> str:
        document = _with_row(Document(text), task, now, evidence.commits)
        return state.with_activity(document, f"Completed quick task {task.id}: {as_text(task.title)}", now).text

    change.create(task.path, file_text(_plan(task, evidence)))
    rewrite(change, f"{root}/STATE.md", recorded)
    lines = summary.completed_summary(None, task, quick_spec(task), evidence, now)
    change.create(summary.summary_path(task), file_text(lines))


def remove_quick_task(change: Change, root: str, task: Task) -> None:
    """For one whose work has been taken back."""
    _edit_row(change, root, task, lambda table, row: [])
    change.delete(task.path)
    change.delete(summary.summary_path(task))


def name_commit_in_row(change: Change, root: str, task: Task, commit: Commit) -> None:
    def named(table: Table, row: Row) -> list[str]:
        column = table.column("commit")
        return [row.source if column is None else row.with_cell(column, commit.short).source]

    _edit_row(change, root, task, named)


def _edit_row(change: Change, root: str, task: Task, edit: Callable[[Table, Row], list[str]]) -> None:
    path = f"{root}/STATE.md"
    document = Document(change.read(path) or "")
    table = _table(document)
    if table and (row := next((row for row in table.rows if row.cell(0) == task.id), None)):
        text = document.replaced(row.line, row.line + 1, edit(table, row)).text
        rewrite(change, path, lambda _: text, ours=[row.source])


def _plan(task: Task, evidence: Evidence) -> list[str]:
    return [
        *["---", f"phase: quick-{task.id}", "plan: 01", "type: execute"],
        *[f"files_modified: {flow_list([*evidence.created, *evidence.modified, *evidence.deleted])}", "---", ""],
        *["<objective>", as_text(task.title), "</objective>"],
    ]


def _table(document: Document) -> Table | None:
    section = document.section(_TITLE)
    return next(iter(tables(document, section.line, section.end)), None) if section else None


def _with_row(document: Document, task: Task, now: datetime, commits: Sequence[Commit]) -> Document:
    folder = task.path.split("/")[-2]
    cells = {
        "#|id$|quick": task.id,
        "description|task|name": as_cell(task.title),
        "date|completed": day(now),
        "commit": commits[-1].short if commits else _NO_COMMIT,
        "directory|dir|folder": f"[{folder}](./quick/{folder}/)",
    }
    if table := _table(document):
        return document.inserted(table.end, [new_row(table, cells)])
    lines = [row_line([*_COLUMNS]), row_line(["---"] * len(_COLUMNS)), row_line([*cells.values()])]
    if section := document.section(re.escape(_TITLE)):
        return document.inserted(document.content_end(section), ["", *lines])
    if above := document.section("blockers") or document.section("accumulated context"):
        return document.inserted(document.content_end(above), ["", f"### {_TITLE}", "", *lines])
    return with_section(document, "Accumulated Context", [f"### {_TITLE}", "", *lines])
