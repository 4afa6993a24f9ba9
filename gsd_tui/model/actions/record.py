"""Actions about a task's brief, its record and its commits, and about what has happened."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action


class CommitTask(Action):
    task: str | None = None
    message: str | None = None
    with_my_edits: bool = False
    dry_run: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()


class CommitPlanning(Action):
    message: str | None = None
    dry_run: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()


class ShowActivity(Action):
    since: str | None = None
    as_json: bool = False
