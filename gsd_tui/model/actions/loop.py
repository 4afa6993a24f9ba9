"""Actions that run a task."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action, ScreenAction


class RunTask(Action):
    task: str | None = None
    only: str | None = None
    dry_run: bool = False
    whole_phase: bool = False
    agent: str | None = None
    command: str | None = None
    model: str | None = None
    permit: Sequence[str] = ()
    retries: int = 0
    test: Sequence[str] = ()
    no_suite: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()
    attest: str | None = None
    allow: Sequence[str] = ()
    allow_all: bool = False
    drop: Sequence[str] = ()
    notes_only: bool = False
    prior_work: bool = False
    go_on: bool = False
    acknowledge: bool = False
    force: bool = False
    commit: bool = False
    audit: bool = False
    raw: str = ""


class ShowBrief(Action):
    task: str | None = None


class AbandonRun(Action):
    task: str


class RecordDone(Action):
    task: str
    attest: str | None = None


class QuickTask(Action):
    text: str
    dry_run: bool = False
    agent: str | None = None
    command: str | None = None
    model: str | None = None
    permit: Sequence[str] = ()
    retries: int = 0
    test: Sequence[str] = ()
    no_suite: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()
    attest: str | None = None
    allow: Sequence[str] = ()
    allow_all: bool = False
    drop: Sequence[str] = ()
    notes_only: bool = False
    prior_work: bool = False
    acknowledge: bool = False
    commit: bool = False
    audit: bool = False
    raw: str = ""


class ListRuns(Action):
    as_json: bool = False


class ShowRun(Action):
    task: str
    diff: bool = False
    transcript: bool = False


class AcceptRun(Action):
    task: str
    note: str | None = None
    yes: bool = False
    confirm: Sequence[str] = ()


class RejectRun(Action):
    task: str


class TakeRun(Action):
    task: str


class TryRun(Action):
    task: str


class DropFiles(Action):
    task: str
    paths: Sequence[str]
    yes: bool = False
    confirm: Sequence[str] = ()


class RevertRun(Action):
    task: str
    yes: bool = False
    confirm: Sequence[str] = ()


class ReviewRuns(ScreenAction):
    task: str | None = None

    def in_shell(self) -> Action:
        return ShowRun(self.task) if self.task else ListRuns()
