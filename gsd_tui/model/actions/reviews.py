"""Actions for what needs a person: UAT and async jobs."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action, ScreenAction


class ListUat(Action):
    as_json: bool = False
    archived: bool = False


class StartUat(Action):
    phase: str
    extend: bool = False


class AnswerUat(Action):
    phase: str
    test: str
    result: str
    note: str | None = None
    severity: str | None = None
    blocked_by: str | None = None
    file: str | None = None


class AcceptPhase(Action):
    phase: str
    force: bool = False


class ListJobs(Action):
    as_json: bool = False


class VerifyJob(Action):
    plan: str
    confirm: Sequence[str] = ()
    yes: bool = False


class ResumeJob(Action):
    plan: str
    confirm: Sequence[str] = ()
    yes: bool = False


class ResubmitJob(Action):
    plan: str
    confirm: Sequence[str] = ()
    yes: bool = False


class AbortJob(Action):
    plan: str


class SkipJob(Action):
    plan: str


class OpenUat(ScreenAction):
    """With no phase, the open tests of all phases. `path` names the session to start in."""

    phase: str | None = None
    path: str | None = None

    def in_shell(self) -> Action:
        return ListUat()
