"""Commands that keep phases and their tasks in order."""

from gsd_tui.commands.spec import CONFIRM, YES, Command, Param, ParamKind

_PHASE = Param("phase", "N", "The phase; by default the current one", ParamKind.PHASE)
_PRIORITY = Param("priority", "--priority", "Higher goes first", choices=("high", "medium", "low", "none"))

COMMANDS = (
    Command(
        "refresh-roadmap",
        "Refresh the roadmap",
        "Bring the roadmap's headings, links and ticks into line with the files",
        "phases.refresh:refresh_roadmap",
        (YES,),
        announces=True,
    ),
    Command(
        "review-phase",
        "Review a phase",
        "Run the project's type check, lint and tests, and look through the tasks' files",
        "phases.review:review_phase",
        (_PHASE, Param("quick", "--quick", "Skip the type check, lint and tests", ParamKind.FLAG), YES, CONFIRM),
        announces=True,
    ),
    Command(
        "complete-phase",
        "Complete a phase",
        "Close a phase whose tasks are closed and whose review checks pass",
        "phases.closing:complete_phase",
        (_PHASE, Param("attest", "--attest", "What you saw by hand, in place of the review checks"), YES, CONFIRM),
        announces=True,
    ),
    Command(
        "set-task",
        "Set a task's status or priority",
        "Change a task's status or priority; only evidence completes one",
        "phases.task_editing:set_task",
        (
            Param("task", "TASK_ID", "The task", ParamKind.TASK, required=True),
            Param("status", "--status", "Its new status", choices=("pending", "in_progress", "blocked", "skipped")),
            _PRIORITY,
        ),
        layouts=("dalton",),
    ),
    Command(
        "add-task",
        "Add a task",
        "Add a task to a phase",
        "phases.task_editing:add_task",
        (
            Param("title", "TITLE", "What is to be done", required=True),
            Param("phase", "--phase", _PHASE.help, ParamKind.PHASE, metavar="N"),
            Param(
                "acceptance", "--acceptance", "What must hold, one criterion a line", ParamKind.LONG_TEXT, required=True
            ),
            _PRIORITY,
        ),
        layouts=("dalton",),
    ),
)
