"""Commands about where the project stands, and about our own writes."""

from gsd_tui.commands.spec import JSON, Command, Param, ParamKind, wire
from gsd_tui.model.actions.status import ListProjects, Recover, ShowStatus, Undo
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace


def _show_status(workspace: Workspace, dialog: Dialog, action: ShowStatus) -> None:
    from gsd_tui.services.status_report import show_status

    show_status(workspace, dialog, as_json=action.as_json, archived=action.archived)


def _list_projects(workspace: Workspace, dialog: Dialog, action: ListProjects) -> None:
    from gsd_tui.services.projects_report import show_projects

    show_projects(workspace, dialog, action.folder, as_json=action.as_json)


def _undo_last(workspace: Workspace, dialog: Dialog, action: Undo) -> None:
    from gsd_tui.services.history import undo_last

    undo_last(workspace, dialog)


def _recover(workspace: Workspace, dialog: Dialog, action: Recover) -> None:
    from gsd_tui.services.history import recover

    recover(workspace, dialog)


COMMANDS = (
    Command(
        "status",
        "Status",
        "Show the phases, the next step and the inbox",
        wire(ShowStatus, _show_status),
        (
            JSON,
            Param(
                "archived", "--all", "Add archived phases, and the inbox's older items and leftovers", ParamKind.FLAG
            ),
        ),
        asks_about_link=False,
        in_palette=False,
    ),
    Command(
        "projects",
        "Projects",
        "List the projects in a folder and the recent ones, most urgent first",
        wire(ListProjects, _list_projects),
        (Param("folder", "DIR", "List only the projects in this folder"), JSON),
        needs_project=False,
        asks_about_link=False,
        in_palette=False,
    ),
    Command("undo", "Undo", "Take the last write back", wire(Undo, _undo_last), needs_project=False),
    Command(
        "recover",
        "Recover",
        "Finish or take back a write that was interrupted",
        wire(Recover, _recover),
        needs_project=False,
    ),
)
