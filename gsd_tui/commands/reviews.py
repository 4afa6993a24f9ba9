"""Commands for what needs a person: UAT and async jobs."""

from gsd_tui.commands.spec import CONFIRM, JSON, Command, Param, ParamKind, wire
from gsd_tui.model.actions.reviews import (
    AbortJob,
    AcceptPhase,
    AnswerUat,
    ListJobs,
    ListUat,
    ResubmitJob,
    ResumeJob,
    SkipJob,
    StartUat,
    VerifyJob,
)
from gsd_tui.model.uat import BLOCKERS, SEVERITIES
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace

_PHASE = Param("phase", "PHASE", "The phase", ParamKind.PHASE, required=True)
_PLAN = Param("plan", "PLAN_ID", "The plan that the job's manifest names", ParamKind.TASK, required=True)
_RUNS_A_COMMAND = (
    _PLAN,
    CONFIRM,
    Param("yes", "--yes", "Never approves a job's command", ParamKind.FLAG, in_form=False),
)
_ANSWER = (
    _PHASE,
    Param("test", "TEST", "The test's number", required=True),
    Param("result", "RESULT", "The answer", required=True, choices=("pass", "issue", "skipped", "blocked", "pending")),
    Param("note", "--note", "What you saw, or why the test is skipped or blocked", ParamKind.LONG_TEXT),
    Param("severity", "--severity", "Of an issue; major if not given", choices=SEVERITIES),
    Param("blocked_by", "--blocked-by", "What a blocked test waits for; other if not given", choices=BLOCKERS),
    Param("file", "--file", "The session, in a phase that has several", metavar="F"),
)


def _list_sessions(workspace: Workspace, dialog: Dialog, action: ListUat) -> None:
    from gsd_tui.services.uat.listing import list_sessions

    list_sessions(workspace, dialog, as_json=action.as_json, archived=action.archived)


def _start_session(workspace: Workspace, dialog: Dialog, action: StartUat) -> None:
    from gsd_tui.services.uat.steps import start_session

    start_session(workspace, dialog, action)


def _answer_test(workspace: Workspace, dialog: Dialog, action: AnswerUat) -> None:
    from gsd_tui.services.uat.steps import answer_test

    answer_test(workspace, dialog, action)


def _accept_phase(workspace: Workspace, dialog: Dialog, action: AcceptPhase) -> None:
    from gsd_tui.services.uat.steps import accept_phase

    accept_phase(workspace, dialog, action)


def _list_jobs(workspace: Workspace, dialog: Dialog, action: ListJobs) -> None:
    from gsd_tui.services.jobs.listing import list_jobs

    list_jobs(workspace, dialog, as_json=action.as_json)


def _verify_job(workspace: Workspace, dialog: Dialog, action: VerifyJob) -> None:
    from gsd_tui.services.jobs.steps import verify_job

    verify_job(workspace, dialog, plan=action.plan, confirm=action.confirm, yes=action.yes)


def _resume_job(workspace: Workspace, dialog: Dialog, action: ResumeJob) -> None:
    from gsd_tui.services.jobs.steps import resume_job

    resume_job(workspace, dialog, plan=action.plan, confirm=action.confirm, yes=action.yes)


def _resubmit_job(workspace: Workspace, dialog: Dialog, action: ResubmitJob) -> None:
    from gsd_tui.services.jobs.steps import resubmit_job

    resubmit_job(workspace, dialog, plan=action.plan, confirm=action.confirm, yes=action.yes)


def _abort_job(workspace: Workspace, dialog: Dialog, action: AbortJob) -> None:
    from gsd_tui.services.jobs.steps import abort_job

    abort_job(workspace, dialog, plan=action.plan)


def _skip_job(workspace: Workspace, dialog: Dialog, action: SkipJob) -> None:
    from gsd_tui.services.jobs.steps import skip_job

    skip_job(workspace, dialog, plan=action.plan)


COMMANDS = tuple(
    command._replace(layouts=("gsd",))
    for command in (
        Command(
            "uat list",
            "List UAT sessions",
            "Show the UAT sessions and the tests that have not passed",
            wire(ListUat, _list_sessions),
            (JSON, Param("archived", "--all", "Add archived phases", ParamKind.FLAG, in_form=False)),
        ),
        Command(
            "uat start",
            "Start UAT",
            "Build a phase's UAT session",
            wire(StartUat, _start_session),
            (
                _PHASE,
                Param("extend", "--extend", "Add the verification's checks that its session lacks", ParamKind.FLAG),
            ),
        ),
        Command(
            "uat answer",
            "Answer a UAT test",
            "Record the result of one UAT test",
            wire(AnswerUat, _answer_test),
            _ANSWER,
            in_palette=False,
        ),
        Command(
            "uat accept",
            "Accept a phase",
            "Pass a verification that waited for UAT, once every test has passed",
            wire(AcceptPhase, _accept_phase),
            (
                _PHASE,
                Param("force", "--force", "Do without the security review that config.json asks for", ParamKind.FLAG),
            ),
        ),
        Command("jobs list", "List jobs", "Show the async jobs", wire(ListJobs, _list_jobs), (JSON,)),
        Command(
            "jobs verify",
            "Verify a job",
            "Check a finished job's output and close its plan",
            wire(VerifyJob, _verify_job),
            _RUNS_A_COMMAND,
        ),
        Command(
            "jobs resume",
            "Reconcile a job",
            "Go on from a job that has ended, by its resume command",
            wire(ResumeJob, _resume_job),
            _RUNS_A_COMMAND,
        ),
        Command(
            "jobs resubmit",
            "Resubmit a job",
            "Run an ended job's submit command again",
            wire(ResubmitJob, _resubmit_job),
            _RUNS_A_COMMAND,
        ),
        Command(
            "jobs abort", "Abort a job", "Stop here and leave the plan waiting", wire(AbortJob, _abort_job), (_PLAN,)
        ),
        Command("jobs skip", "Skip a job", "Give up on a job and halt its plan", wire(SkipJob, _skip_job), (_PLAN,)),
    )
)
