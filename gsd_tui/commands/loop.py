"""Commands that run a task."""

from gsd_tui.commands.spec import (
    ACKNOWLEDGE,
    AGENT,
    CONFIRM,
    EXEC,
    PERMIT,
    YES,
    Command,
    Param,
    ParamKind,
    wire,
)
from gsd_tui.model.actions.loop import AbandonRun, CommitTask, RecordDone, RunTask, ShowBrief
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace

_TASK = Param("task", "TASK_ID", "The task", ParamKind.TASK, required=True)


def _option(name: str, text: str, kind: ParamKind = ParamKind.FLAG, metavar: str | None = None) -> Param:
    """One that the app asks about when it matters, and so leaves out of the form."""
    return Param(name, "--" + name.replace("_", "-"), text, kind, metavar=metavar, in_form=False)


def _do_next_task(workspace: Workspace, dialog: Dialog, action: RunTask) -> None:
    from gsd_tui.services.loop.flow import do_next_task

    do_next_task(workspace, dialog, **vars(action))


def _show_brief(workspace: Workspace, dialog: Dialog, action: ShowBrief) -> None:
    from gsd_tui.services.loop.upkeep import show_brief

    show_brief(workspace, dialog, task=action.task)


def _commit_task(workspace: Workspace, dialog: Dialog, action: CommitTask) -> None:
    from gsd_tui.services.loop.completing import commit_task

    commit_task(workspace, dialog, task=action.task)


def _abandon_run(workspace: Workspace, dialog: Dialog, action: AbandonRun) -> None:
    from gsd_tui.services.loop.upkeep import abandon_run

    abandon_run(workspace, dialog, task=action.task)


def _record_done(workspace: Workspace, dialog: Dialog, action: RecordDone) -> None:
    from gsd_tui.services.loop.upkeep import record_done

    record_done(workspace, dialog, task=action.task, attest=action.attest)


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
            Param("only", "--only", "Keep the files of one surface", choices=("web", "server", "data", "none")),
            Param("dry_run", "--dry-run", "Stop once the task's files are prepared", ParamKind.FLAG),
            Param("whole_phase", "--all", "Go on through the phase's ready tasks", ParamKind.FLAG),
            AGENT,
            EXEC,
            PERMIT,
            Param("retries", "--retries", "Hand a failed test's log back this often", ParamKind.NUMBER, default=0),
            Param("test", "--test", "Test with this command, and not the task's", ParamKind.MANY, metavar="COMMAND"),
            YES,
            CONFIRM,
            _option("attest", "Answer a checkpoint, or say that you checked each criterion by hand", ParamKind.TEXT),
            _option("allow", "Accept a change to this unlisted path", ParamKind.MANY, "PATH"),
            _option("allow_all", "Accept the changes to all unlisted paths"),
            _option("drop", "Leave an agent's change to this path out", ParamKind.MANY, "PATH"),
            _option("notes_only", "The task needs no change to a file"),
            _option("prior_work", "Count work that was done before the run began"),
            ACKNOWLEDGE,
            _option("force", "Run a named task before its dependencies; never one that a job holds"),
            Param("commit", "--commit", "Commit the task's files and its record", ParamKind.FLAG),
            _option("audit", "Append every marker to logs/run.log"),
            Param("raw", "", "", ParamKind.RAW, in_form=False),
        ),
        # It prints ARGV before it looks for the project.
        needs_project=False,
    ),
    Command(
        "brief",
        "Show the brief",
        "Print what an implementer is told",
        wire(ShowBrief, _show_brief),
        (_TASK._replace(required=False),),
        quotes=True,
    ),
    Command(
        "commit-task",
        "Commit the completed task",
        "Commit the files and the record of the task that was completed last",
        wire(CommitTask, _commit_task),
        (Param("task", "TASK_ID", "Refuse unless it is this task", in_form=False),),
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
)
