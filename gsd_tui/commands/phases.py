"""Commands that keep phases and their tasks in order."""

from gsd_tui.commands.spec import CONFIRM, YES, Command, Param, ParamKind, wire
from gsd_tui.model.actions.phases import AddTask, CompletePhase, RefreshRoadmap, ReviewPhase, SetTask
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace

_PHASE = Param("phase", "N", "The phase; by default the current one", ParamKind.PHASE)
_PRIORITY = Param("priority", "--priority", "Higher goes first", choices=("high", "medium", "low", "none"))


def _refresh_roadmap(workspace: Workspace, dialog: Dialog, action: RefreshRoadmap) -> None:
    from gsd_tui.services.phases.refresh import refresh_roadmap

    refresh_roadmap(workspace, dialog, action)


def _review_phase(workspace: Workspace, dialog: Dialog, action: ReviewPhase) -> None:
    from gsd_tui.services.phases.review import review_phase

    review_phase(workspace, dialog, phase=action.phase, quick=action.quick, yes=action.yes, confirm=action.confirm)


def _complete_phase(workspace: Workspace, dialog: Dialog, action: CompletePhase) -> None:
    from gsd_tui.services.phases.closing import complete_phase

    complete_phase(workspace, dialog, action)


def _set_task(workspace: Workspace, dialog: Dialog, action: SetTask) -> None:
    from gsd_tui.services.phases.task_editing import set_task

    set_task(workspace, dialog, action)


def _add_task(workspace: Workspace, dialog: Dialog, action: AddTask) -> None:
    from gsd_tui.services.phases.task_editing import add_task

    add_task(workspace, dialog, action)


COMMANDS = (
    Command(
        "refresh-roadmap",
        "Refresh the roadmap",
        "Bring the roadmap's headings, links and ticks into line with the files",
        wire(RefreshRoadmap, _refresh_roadmap),
        (YES,),
        announces=True,
    ),
    Command(
        "review-phase",
        "Review a phase",
        "Run the project's type check, lint and tests, and look through the tasks' files",
        wire(ReviewPhase, _review_phase),
        (_PHASE, Param("quick", "--quick", "Skip the type check, lint and tests", ParamKind.FLAG), YES, CONFIRM),
        announces=True,
    ),
    Command(
        "complete-phase",
        "Complete a phase",
        "Close a phase whose tasks are closed and whose review checks pass",
        wire(CompletePhase, _complete_phase),
        (_PHASE, Param("attest", "--attest", "What you saw by hand, in place of the review checks"), YES, CONFIRM),
        announces=True,
    ),
    Command(
        "set-task",
        "Set a task's status or priority",
        "Change a task's status or priority; only evidence completes one",
        wire(SetTask, _set_task),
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
        wire(AddTask, _add_task),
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
