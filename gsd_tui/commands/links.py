"""The command that agrees to a linked planning folder."""

from gsd_tui.commands.spec import Command, wire
from gsd_tui.model.actions.links import FollowLink
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace


def _follow_link(workspace: Workspace, dialog: Dialog, action: FollowLink) -> None:
    from gsd_tui.services.planning_link import follow_link

    follow_link(workspace, dialog)


COMMANDS = (
    Command(
        "follow-link",
        "Follow the planning folder's link",
        "Agree to read and write a planning folder that is a link to a folder elsewhere",
        wire(FollowLink, _follow_link),
        needs_project=False,
        asks_about_link=False,
    ),
)
