"""The `projects` command: every project as JSON, or as lines for people."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gsd_tui.model.errors import UsageError
from gsd_tui.model.text import shortened
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.projects import ProjectRow, find_projects, summarise
from gsd_tui.services.workspace import Workspace

_NAME_WIDTH = 30


def show_projects(workspace: Workspace, dialog: Dialog, folder: str | None, *, as_json: bool) -> None:
    """A folder that the user names is all that they ask about, so the recent projects are left out."""
    start = workspace.start / Path(folder).expanduser() if folder else workspace.root
    if not start.is_dir():
        raise UsageError(f"{folder} is not a folder")
    rows = sorted(map(summarise, find_projects(start, with_recent=not folder)), key=lambda row: row.urgency)
    if as_json:
        dialog.emit(Data({"schema": 1, "projects": [_row_json(row) for row in rows]}))
    else:
        dialog.emit(Report("Projects", list(_lines(rows)) or [Line(f"There is no project in {start.resolve()}.")]))


def _row_json(row: ProjectRow) -> dict[str, object]:
    step = row.next.step if row.next else None
    return {
        "path": str(row.root),
        "name": row.name,
        "layout": row.layout or None,
        "milestone": row.milestone,
        "progress": {"done": row.progress[0], "total": row.progress[1]},
        "next": step and {"action": step.kind, "phase": step.phase, "task": step.task, "reason": step.reason},
        "runs": [{"task": run.task, "state": run.state} for run in row.runs],
        "inbox": row.inbox,
        "error": row.error or None,
    }


def _lines(rows: list[ProjectRow]) -> Iterator[Line]:
    for row in rows:
        done, total = row.progress
        runs = (f"{count} {state}" for state, count in Counter(run.state for run in row.runs).items())
        facts = (row.milestone, total and f"{done}/{total} phases", row.inbox and f"inbox {row.inbox}", *runs)
        heading = "  ".join(map(str, filter(None, (shortened(row.name, _NAME_WIDTH), *facts))))
        yield Line(heading, tone="warn" if row.stopping else "title")
        yield Line(f"  {row.root}")
        yield Line(f"  {row.error or (row.next.step.reason if row.next else row.idle_reason)}")
