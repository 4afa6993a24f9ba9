"""The `activity` command: what has happened, as JSON or as lines for people."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.record import CommitPlanning, CommitTask, ShowActivity
from gsd_tui.model.errors import UsageError
from gsd_tui.model.text import ago, counted, shortened
from gsd_tui.runners import git_log
from gsd_tui.services.activity.happenings import MAX_COMMITS, Activity, Happening, HappeningKind, read_activity
from gsd_tui.services.activity.last_look import LastLook, last_look
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.status import Status, read_status
from gsd_tui.services.workspace import Workspace

_UNITS = {"s(?:ec(?:ond)?s?)?": 1, "m(?:in(?:ute)?s?)?": 60, "h(?:ours?|rs?)?": 3600, "d(?:ays?)?": 86400}
_UNITS |= {"w(?:eeks?)?": 7 * 86400, "months?": 30 * 86400, "y(?:ears?)?": 365 * 86400}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_SHOWN_FILES = 10
_LINE_LIMIT = 160


def show_activity(workspace: Workspace, dialog: Dialog, action: ShowActivity) -> None:
    """Only the app counts as a look, so a script can ask as often as it likes."""
    look = LastLook(_moment(workspace, action.since)) if action.since else last_look(workspace)
    status = read_status(workspace)
    activity = read_activity(workspace, status, look)
    if action.as_json:
        dialog.emit(Data(_as_json(status, activity)))
    else:
        dialog.emit(Report("Activity", [*_heading(status, activity), *_lines(activity, look)]))


def _moment(workspace: Workspace, text: str) -> float:
    words = text.strip()
    for unit, seconds in _UNITS.items():
        if match := re.fullmatch(rf"(\d{{1,6}})[ .]?{unit}(?:[ .]ago)?", words, re.IGNORECASE):
            return max(0, time.time() - int(match[1]) * seconds)
    if words.lower() in _DAYS_BACK:
        words = (date.today() - timedelta(days=_DAYS_BACK[words.lower()])).isoformat()
    with suppress(ValueError, OverflowError, OSError):
        return max(0, datetime.fromisoformat(words).timestamp())
    if named := git_log.log(workspace.root, "--max-count=1", "--end-of-options", words, "--"):
        return named[0].at + 1
    hint = "Give a span such as 2h, 3d or 1w, a date such as 2026-03-01, today, yesterday, or a tag or commit."
    raise UsageError(f'"{text}" is not a time', hint)


def _heading(status: Status, activity: Activity) -> Iterator[Line]:
    files, position = activity.uncommitted, status.project.position
    if activity.branch or files:
        state = counted(len(files), "uncommitted file") if files else "nothing uncommitted"
        yield Line(f"On {activity.branch or 'no branch'}, {state}", tone="title")
    yield from (Line(f"  {code} {path}", path) for code, path in files[:_SHOWN_FILES])
    if len(files) > _SHOWN_FILES:
        yield Line(f"  and {len(files) - _SHOWN_FILES} more")
    if activity.uncommitted_tasks:
        remedy = Remedy("commit them", CommitTask(), "c")
        yield Line(f"Done and not committed: {', '.join(activity.uncommitted_tasks)}", tone="warn", remedies=[remedy])
    elif activity.can_commit_planning:
        yield Line("Planning files are uncommitted", remedies=[Remedy("commit them", CommitPlanning(), "c")])
    said = {"Last activity": position.last_activity, "Stopped at": position.stopped_at}
    yield from (Line(f"{label}: {text}") for label, text in said.items() if text)


def _lines(activity: Activity, look: LastLook) -> Iterator[Line]:
    when = f"{datetime.fromtimestamp(activity.since):%Y-%m-%d %H:%M}"
    yield Line("")
    yield Line(f"Since {when}" if look.inbox is None else f"Since you last looked, {when}", tone="title")
    now = time.time()
    for happening in activity.happenings:
        is_one_commit = happening.task is None and len(happening.commits) == 1
        lead = f"{happening.commits[0].short} " if is_one_commit else ""
        if happening.kind is HappeningKind.INBOX:
            lead = f"Needs you in phase {happening.phase}: " if happening.phase else "Needs you: "
        yield Line(
            f"{ago(now - happening.at):>12}  {lead}{shortened(happening.text, _LINE_LIMIT)}",
            happening.path,
            happening.line,
            happening.tone,
        )
        for commit in () if is_one_commit else happening.commits:
            yield Line(f"{'':16}{commit.short} {commit.subject}")
    if not activity.happenings:
        yield Line("  Nothing has happened.")
    if activity.is_cut:
        yield Line(f"Only the newest {MAX_COMMITS:,} commits were read.", tone="warn")


def _as_json(status: Status, activity: Activity) -> dict[str, object]:
    return {
        "schema": 1,
        "since": _stamp(activity.since),
        "branch": activity.branch or None,
        "uncommitted": [{"status": code, "path": path} for code, path in activity.uncommitted],
        "uncommitted_tasks": activity.uncommitted_tasks,
        "last_activity": status.project.position.last_activity or None,
        "stopped_at": status.project.position.stopped_at or None,
        "events": [_event(happening) for happening in activity.happenings],
        "truncated": activity.is_cut,
    }


def _event(happening: Happening) -> dict[str, object]:
    return {
        "kind": happening.kind,
        "at": _stamp(happening.at),
        "text": happening.text,
        "task": happening.task,
        "phase": happening.phase,
        "path": happening.path,
        "commits": [{"hash": one.hash, "at": _stamp(one.at), "subject": one.subject} for one in happening.commits],
    }


def _stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
