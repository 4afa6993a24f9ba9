"""Commands for the life of a .planning/ folder."""

from gsd_tui.commands.spec import JSON, YES, Command, Param, ParamKind, wire
from gsd_tui.model.actions.lifecycle import (
    AddPhase,
    AddTodo,
    Capture,
    CompleteMilestone,
    FinishTodo,
    ListTodos,
    NewMilestone,
    NewProject,
    Pause,
    Resume,
    Settle,
)
from gsd_tui.model.uat import SEVERITIES
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace

_GSD = ("gsd",)
_REQUIREMENTS = Param("requirements", "--requirement", "A requirement, as TEXT or ID: TEXT", ParamKind.MANY)
_PHASES = Param("phases", "--phase", "A phase, as TITLE or TITLE :: GOAL [IDS]", ParamKind.MANY)


def _new_project(workspace: Workspace, dialog: Dialog, action: NewProject) -> None:
    from gsd_tui.services.lifecycle.starting import new_project

    new_project(workspace, dialog, action)


def _new_milestone(workspace: Workspace, dialog: Dialog, action: NewMilestone) -> None:
    from gsd_tui.services.lifecycle.starting import new_milestone

    new_milestone(workspace, dialog, action)


def _add_phase(workspace: Workspace, dialog: Dialog, action: AddPhase) -> None:
    from gsd_tui.services.lifecycle.adding import add_phase

    add_phase(workspace, dialog, action)


def _capture(workspace: Workspace, dialog: Dialog, action: Capture) -> None:
    from gsd_tui.services.lifecycle.adding import capture

    capture(workspace, dialog, action)


def _add_todo(workspace: Workspace, dialog: Dialog, action: AddTodo) -> None:
    from gsd_tui.services.todos import add_todo

    add_todo(workspace, dialog, action)


def _list_todos(workspace: Workspace, dialog: Dialog, action: ListTodos) -> None:
    from gsd_tui.services.todos import list_todos

    list_todos(workspace, dialog, action)


def _finish_todo(workspace: Workspace, dialog: Dialog, action: FinishTodo) -> None:
    from gsd_tui.services.todos import finish_todo

    finish_todo(workspace, dialog, action)


def _settle(workspace: Workspace, dialog: Dialog, action: Settle) -> None:
    from gsd_tui.services.lifecycle.settling import settle

    settle(workspace, dialog, action)


def _complete_milestone(workspace: Workspace, dialog: Dialog, action: CompleteMilestone) -> None:
    from gsd_tui.services.lifecycle.shipping import complete_milestone

    complete_milestone(workspace, dialog, action)


def _pause(workspace: Workspace, dialog: Dialog, action: Pause) -> None:
    from gsd_tui.services.lifecycle.pausing import pause

    pause(workspace, dialog, action)


def _resume(workspace: Workspace, dialog: Dialog, action: Resume) -> None:
    from gsd_tui.services.lifecycle.resuming import resume

    resume(workspace, dialog, action)


COMMANDS = (
    Command(
        "new-project",
        "New project",
        "Start a .planning/ folder here",
        wire(NewProject, _new_project),
        (
            Param("name", "--name", "The project's name; the folder's by default"),
            Param("about", "--about", "What it is, and for whom", ParamKind.LONG_TEXT),
            Param("core_value", "--core-value", "The one thing that must work"),
            _REQUIREMENTS,
            _PHASES,
            Param("customer", "--customer", "Business Context: who pays for it or uses it"),
            Param("revenue_model", "--revenue-model", "Business Context: how it earns money"),
            Param("success_metric", "--success-metric", "Business Context: the number that shows success"),
            Param("strategy_notes", "--strategy-notes", "Business Context: where the strategy is written down"),
            Param("code", "--code", "Capitals that start each phase folder, as in TS", metavar="CODE"),
        ),
        _GSD,
        needs_project=False,
    ),
    Command(
        "new-milestone",
        "New milestone",
        "Start the next milestone",
        wire(NewMilestone, _new_milestone),
        (
            Param("version", "VERSION", "Such as v1.1; the next one by default"),
            Param("name", "--name", "The milestone's name"),
            Param("goal", "--goal", "What is true once it has shipped", ParamKind.LONG_TEXT),
            _REQUIREMENTS,
            _PHASES,
        ),
        _GSD,
    ),
    Command(
        "add-phase",
        "Add a phase",
        "Add a phase to the roadmap, at the end or after another",
        wire(AddPhase, _add_phase),
        (
            Param("title", "TITLE", "The phase's title", ParamKind.WORDS, required=True),
            Param("after", "--after", "Insert it after this phase, with a decimal number", metavar="N"),
            Param("goal", "--goal", "What is true once it is done"),
            Param("requirements", "--requirements", "The ids that it covers, with commas", metavar="IDS"),
            Param("criteria", "--criteria", "A success criterion", ParamKind.MANY),
            Param("references", "--reference", "A document that its plans must follow", ParamKind.MANY, metavar="PATH"),
        ),
        _GSD,
    ),
    Command(
        "capture",
        "Capture an idea",
        "Add an idea to BACKLOG.md",
        wire(Capture, _capture),
        (Param("text", "TEXT", "The idea", ParamKind.WORDS, required=True),),
        _GSD,
    ),
    Command(
        "todo add",
        "Add a todo",
        "Note a small thing to do that belongs to no phase",
        wire(AddTodo, _add_todo),
        (
            Param("text", "TEXT", "What is to be done", ParamKind.WORDS, required=True),
            Param("area", "--area", "The part of the project, such as api; general by default", in_form=False),
            Param("severity", "--severity", "How much it matters", choices=SEVERITIES, in_form=False),
        ),
        _GSD,
    ),
    Command("todo list", "List todos", "Show the open todos", wire(ListTodos, _list_todos), (JSON,), _GSD),
    Command(
        "todo done",
        "Finish a todo",
        "Move a todo to the completed ones",
        wire(FinishTodo, _finish_todo),
        (
            Param(
                "todo",
                "TODO",
                "Its number in the list, its file, or words of its title",
                ParamKind.WORDS,
                required=True,
            ),
        ),
        _GSD,
    ),
    Command(
        "settle",
        "Settle a phase",
        "Decide a phase whose tick and files disagree, or that work has moved past",
        wire(Settle, _settle),
        (
            Param("phase", "PHASE", "The phase", ParamKind.PHASE, required=True),
            Param(
                "how",
                "HOW",
                "Take its tick back, keep it, defer the phase, or tick it on your word",
                required=True,
                choices=("reopen", "accept", "skip", "done"),
            ),
            Param("note", "--note", "Why, for the record"),
        ),
        _GSD,
    ),
    Command(
        "complete-milestone",
        "Complete the milestone",
        "Audit a milestone, archive it and add it to MILESTONES.md",
        wire(CompleteMilestone, _complete_milestone),
        (
            Param("version", "VERSION", "The milestone, such as v1.0", required=True),
            Param("name", "--name", "Its name, if not the roadmap's"),
            Param("force", "--force", "Ship with the audit's findings listed as known gaps", ParamKind.FLAG),
            YES,
        ),
        _GSD,
    ),
    Command(
        "pause",
        "Pause",
        "Write down where work stands, in HANDOFF.json and .continue-here.md",
        wire(Pause, _pause),
        (Param("note", "--note", "What you will want to know when you come back", ParamKind.LONG_TEXT),),
        _GSD,
    ),
    Command(
        "resume",
        "Resume",
        "Show the handoff, the jobs and the uncommitted files, and remove the handoff",
        wire(Resume, _resume),
        (Param("discard", "--discard", "Remove an old or broken handoff unread", ParamKind.FLAG, in_form=False),),
        _GSD,
    ),
)
