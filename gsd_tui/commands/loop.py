"""Commands that run one task."""

from gsd_tui.commands.spec import (
    ACKNOWLEDGE,
    AGENT,
    CONFIRM,
    EXEC,
    JSON,
    PERMIT,
    YES,
    Call,
    Command,
    Param,
    ParamKind,
    wire,
)
from gsd_tui.model.actions.loop import (
    AbandonRun,
    AcceptRun,
    DropFiles,
    ListRuns,
    QuickTask,
    RecordDone,
    RejectRun,
    RevertRun,
    RunTask,
    ShowBrief,
    ShowRun,
    TakeRun,
    TryRun,
)
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace


def _do_next_task(workspace: Workspace, dialog: Dialog, action: RunTask) -> None:
    from gsd_tui.services.loop.flow import do_next_task

    do_next_task(workspace, dialog, action)


def _task_argv(call: Call) -> dict[str, object]:
    from gsd_tui.services.loop.request import given_argv

    return given_argv(call.action)


def _quick(workspace: Workspace, dialog: Dialog, action: QuickTask) -> None:
    from gsd_tui.services.loop.flow import quick

    quick(workspace, dialog, action)


def _show_brief(workspace: Workspace, dialog: Dialog, action: ShowBrief) -> None:
    from gsd_tui.services.loop.upkeep import show_brief

    show_brief(workspace, dialog, action.task)


def _abandon_run(workspace: Workspace, dialog: Dialog, action: AbandonRun) -> None:
    from gsd_tui.services.loop.upkeep import abandon_run

    abandon_run(workspace, dialog, action.task)


def _record_done(workspace: Workspace, dialog: Dialog, action: RecordDone) -> None:
    from gsd_tui.services.loop.upkeep import record_done

    record_done(workspace, dialog, action.task, action.attest)


def _list_runs(workspace: Workspace, dialog: Dialog, action: ListRuns) -> None:
    from gsd_tui.services.runs.reports import list_runs

    list_runs(workspace, dialog, as_json=action.as_json)


def _show_run(workspace: Workspace, dialog: Dialog, action: ShowRun) -> None:
    from gsd_tui.services.runs.receipts import receipt
    from gsd_tui.services.runs.reports import show_run

    show_run(workspace, dialog, receipt(workspace, action.task), action)


def _accept(workspace: Workspace, dialog: Dialog, action: AcceptRun) -> None:
    from gsd_tui.services.loop.answering import accept

    accept(workspace, dialog, action)


def _reject(workspace: Workspace, dialog: Dialog, action: RejectRun) -> None:
    from gsd_tui.services.runs.review import reject

    reject(workspace, dialog, action.task)


def _take(workspace: Workspace, dialog: Dialog, action: TakeRun) -> None:
    from gsd_tui.services.runs.review import take

    take(workspace, dialog, action.task)


def _try(workspace: Workspace, dialog: Dialog, action: TryRun) -> None:
    from gsd_tui.services.runs.review import try_in_shell

    try_in_shell(workspace, dialog, action.task)


def _drop(workspace: Workspace, dialog: Dialog, action: DropFiles) -> None:
    from gsd_tui.services.loop.answering import drop

    drop(workspace, dialog, action)


def _revert(workspace: Workspace, dialog: Dialog, action: RevertRun) -> None:
    from gsd_tui.services.consent import Consent
    from gsd_tui.services.runs.review import revert

    revert(workspace, dialog, action.task, Consent(action.yes, action.confirm))


def _option(name: str, text: str, kind: ParamKind = ParamKind.FLAG, metavar: str | None = None) -> Param:
    """One that the app asks about when it matters, and so leaves out of the form."""
    return Param(name, "--" + name.replace("_", "-"), text, kind, metavar=metavar, in_form=False)


_TASK = Param("task", "TASK_ID", "The task", ParamKind.TASK, required=True)
_SURFACES = ("web", "server", "data", "none")
_DRY_RUN = Param("dry_run", "--dry-run", "Stop once the task's files are prepared", ParamKind.FLAG)
_RUN_OPTIONS = (
    AGENT,
    EXEC,
    _option("model", "Let the agent use this model", ParamKind.TEXT, "MODEL"),
    PERMIT,
    Param("retries", "--retries", "Hand a failed test's log back this often", ParamKind.NUMBER, default=0),
    Param("test", "--test", "Test with this command, and not the task's", ParamKind.MANY, metavar="COMMAND"),
    _option("no_suite", "Do not run the project's whole test suite"),
    YES,
    CONFIRM,
    _option("attest", "Answer a checkpoint, accept held work, or say what you checked by hand", ParamKind.TEXT),
    _option("allow", "Accept a change to this unlisted path", ParamKind.MANY, "PATH"),
    _option("allow_all", "Accept the changes to all unlisted paths"),
    _option("drop", "Leave an agent's change to this path out", ParamKind.MANY, "PATH"),
    _option("notes_only", "The task needs no change to a file"),
    _option("prior_work", "Count work that was done before the run began"),
    Param("commit", "--commit", "Commit the task's files and its record", ParamKind.FLAG),
    _option("audit", "Append every marker to logs/run.log"),
    Param("raw", "", "", ParamKind.RAW, in_form=False),
)

COMMANDS = (
    Command(
        "do-next-task",
        "Run a task",
        "Select, prepare, implement, test and complete a task, or go on with one",
        wire(RunTask, _do_next_task),
        (
            Param(
                "task",
                "TASK_ID",
                'A task, or JSON with "task_id", "only" and "dry_run"; by default the next',
                ParamKind.TASK,
            ),
            Param("only", "--only", "Keep the files of one surface", choices=_SURFACES, checks_choices=False),
            _DRY_RUN,
            Param("whole_phase", "--all", "Go on through the phase's ready tasks", ParamKind.FLAG),
            *_RUN_OPTIONS,
            _option("go_on", "Let the implementer go on from the commits that the task has already"),
            ACKNOWLEDGE,
            _option("force", "Run a named task before its dependencies; never one that a job holds"),
        ),
        # It checks its values before it looks for the project.
        needs_project=False,
        own_argv=_task_argv,
    ),
    Command(
        "quick",
        "Do a quick task",
        "Do a small job that has no plan, with the same proof as any task",
        wire(QuickTask, _quick),
        (Param("text", "TEXT", "What to do", ParamKind.WORDS, required=True), _DRY_RUN, *_RUN_OPTIONS, ACKNOWLEDGE),
        layouts=("gsd",),
        needs_project=False,
        own_argv=lambda call: {"raw": call.raw},
    ),
    Command(
        "brief",
        "Show the brief",
        "Print what an implementer is told",
        wire(ShowBrief, _show_brief),
        (_TASK._replace(required=False),),
    ),
    Command(
        "abandon-run",
        "Abandon a run",
        "Forget a task's run; the project's files stay",
        wire(AbandonRun, _abandon_run),
        (_TASK,),
    ),
    Command(
        "record-done",
        "Record a task as done",
        "Record, on your word, a task that was done elsewhere",
        wire(RecordDone, _record_done),
        (_TASK, _option("attest", "How you know that it is done", ParamKind.TEXT)),
    ),
    Command("runs list", "List the runs", "List the latest run of each task", wire(ListRuns, _list_runs), (JSON,)),
    Command(
        "runs show",
        "Show a run's receipt",
        "Show a run's verdict, reasons, experiments, files, attempts and cost",
        wire(ShowRun, _show_run),
        (
            _TASK,
            Param("diff", "--diff", "Show the diff too", ParamKind.FLAG),
            Param("transcript", "--transcript", "Show the whole transcript, and not only its end", ParamKind.FLAG),
        ),
    ),
    Command(
        "runs accept",
        "Accept a run's work",
        "Say yes to what a run waits for and land it, or mark landed work as reviewed",
        wire(AcceptRun, _accept),
        (_TASK, Param("note", "--note", "Your answer, or why you accept it; the record quotes it"), YES, CONFIRM),
    ),
    Command(
        "runs reject",
        "Reject a run's work",
        "End a run without landing its work, or refuse its agent's request",
        wire(RejectRun, _reject),
        (_TASK,),
    ),
    Command(
        "runs take",
        "Take a run's work over",
        "Bring held or failed work into the project, to finish it by hand",
        wire(TakeRun, _take),
        (_TASK,),
    ),
    Command("runs try", "Try a run's work", "Open a shell in a tree with a run's work", wire(TryRun, _try), (_TASK,)),
    Command(
        "runs drop",
        "Leave files out of a run",
        "Leave files out of a run's work, and test the rest",
        wire(DropFiles, _drop),
        (_TASK, Param("paths", "PATH", "A file, a folder or a glob", ParamKind.MANY, required=True), YES, CONFIRM),
    ),
    Command(
        "runs revert",
        "Revert landed work",
        "Take a task's landed work and its record back, and keep what was done since",
        wire(RevertRun, _revert),
        (_TASK, YES, CONFIRM),
    ),
)
