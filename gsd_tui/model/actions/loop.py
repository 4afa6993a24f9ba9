"""Actions that run a task."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action


class RunTask(Action):
    task: str | None = None
    only: str | None = None
    dry_run: bool = False
    whole_phase: bool = False
    agent: str | None = None
    command: str | None = None
    permit: Sequence[str] = ()
    retries: int = 0
    test: Sequence[str] = ()
    yes: bool = False
    confirm: Sequence[str] = ()
    attest: str | None = None
    allow: Sequence[str] = ()
    allow_all: bool = False
    drop: Sequence[str] = ()
    notes_only: bool = False
    prior_work: bool = False
    acknowledge: bool = False
    force: bool = False
    commit: bool = False
    audit: bool = False
    raw: str = ""


class ShowBrief(Action):
    task: str | None = None


class CommitTask(Action):
    task: str | None = None


class AbandonRun(Action):
    task: str


class RecordDone(Action):
    task: str
    attest: str | None = None
