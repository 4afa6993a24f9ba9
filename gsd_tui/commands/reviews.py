"""Commands for what needs a person: UAT and async jobs."""

from gsd_tui.commands.spec import CONFIRM, JSON, Command, Param, ParamKind
from gsd_tui.model.uat import BLOCKERS, SEVERITIES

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

COMMANDS = tuple(
    command._replace(layouts=("gsd",))
    for command in (
        Command(
            "uat list",
            "List UAT sessions",
            "Show the UAT sessions and the tests that have not passed",
            "uat.listing:list_sessions",
            (JSON, Param("archived", "--all", "Add archived phases", ParamKind.FLAG, in_form=False)),
        ),
        Command(
            "uat start",
            "Start UAT",
            "Build a phase's UAT session",
            "uat.steps:start_session",
            (
                _PHASE,
                Param("extend", "--extend", "Add the verification's checks that its session lacks", ParamKind.FLAG),
            ),
        ),
        Command(
            "uat answer",
            "Answer a UAT test",
            "Record the result of one UAT test",
            "uat.steps:answer_test",
            _ANSWER,
            in_palette=False,
        ),
        Command(
            "uat accept",
            "Accept a phase",
            "Pass a verification that waited for UAT, once every test has passed",
            "uat.steps:accept_phase",
            (
                _PHASE,
                Param("force", "--force", "Do without the security review that config.json asks for", ParamKind.FLAG),
            ),
        ),
        Command("jobs list", "List jobs", "Show the async jobs", "jobs.listing:list_jobs", (JSON,)),
        Command(
            "jobs verify",
            "Verify a job",
            "Check a finished job's output and close its plan",
            "jobs.steps:verify_job",
            _RUNS_A_COMMAND,
        ),
        Command(
            "jobs resume",
            "Reconcile a job",
            "Go on from a job that has ended, by its resume command",
            "jobs.steps:resume_job",
            _RUNS_A_COMMAND,
        ),
        Command(
            "jobs resubmit",
            "Resubmit a job",
            "Run an ended job's submit command again",
            "jobs.steps:resubmit_job",
            _RUNS_A_COMMAND,
        ),
        Command("jobs abort", "Abort a job", "Stop here and leave the plan waiting", "jobs.steps:abort_job", (_PLAN,)),
        Command("jobs skip", "Skip a job", "Give up on a job and halt its plan", "jobs.steps:skip_job", (_PLAN,)),
    )
)
