"""Commands about commits, and about what has happened."""

from gsd_tui.commands.spec import CONFIRM, JSON, YES, Command, Param, ParamKind, wire
from gsd_tui.model.actions.record import CommitPlanning, CommitTask, ShowActivity
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace

_MESSAGE = Param("message", "--message", "Use these words in place of the usual ones", in_form=False)
_DRY_RUN = Param(
    "dry_run", "--dry-run", "Show the commits and their diffs, and make none", ParamKind.FLAG, in_form=False
)
_YES = YES._replace(help="Approve the repository's hooks, and commit without a question")


def _commit_task(workspace: Workspace, dialog: Dialog, action: CommitTask) -> None:
    from gsd_tui.services.record.commit_commands import commit_task

    commit_task(workspace, dialog, action)


def _commit_planning(workspace: Workspace, dialog: Dialog, action: CommitPlanning) -> None:
    from gsd_tui.services.record.commit_commands import commit_planning

    commit_planning(workspace, dialog, action)


def _show_activity(workspace: Workspace, dialog: Dialog, action: ShowActivity) -> None:
    from gsd_tui.services.activity.report import show_activity

    show_activity(workspace, dialog, action)


COMMANDS = (
    Command(
        "commit-task",
        "Commit the done tasks",
        "Commit a done task's work, and then its record",
        wire(CommitTask, _commit_task),
        (
            Param("task", "TASK_ID", "The task; by default each one that is waiting", in_form=False),
            _MESSAGE,
            Param(
                "with_my_edits",
                "--with-my-edits",
                "Where your own edit cannot be told apart from the task's, commit both",
                ParamKind.FLAG,
                in_form=False,
            ),
            _DRY_RUN,
            _YES,
            CONFIRM,
        ),
    ),
    Command(
        "commit-planning",
        "Commit the planning files",
        "Commit whatever is uncommitted in the planning folder",
        wire(CommitPlanning, _commit_planning),
        (_MESSAGE, _DRY_RUN, _YES, CONFIRM),
    ),
    Command(
        "activity",
        "What happened",
        "Show commits under their plans, finished plans, verdicts, UAT answers, runs and new inbox items",
        wire(ShowActivity, _show_activity),
        (
            Param(
                "since",
                "--since",
                "Such as 2h, 3d, yesterday, a date or a tag; by default your last look",
                metavar="WHEN",
            ),
            JSON,
        ),
    ),
)
