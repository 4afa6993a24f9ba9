"""Asking once whether a planning folder that is a link may be followed."""

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.links import FollowLink
from gsd_tui.model.errors import SpecGap
from gsd_tui.services.dialog import NO, Dialog, Line, Option, Question
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import links
from gsd_tui.store.links import PlanningLink

_WHAT_IT_MEANS = "gsd-tui would read and write the planning files there. A link can come with a cloned repository."


def link_to_ask_about(workspace: Workspace) -> PlanningLink | None:
    return links.unfollowed_link(workspace.root, workspace.layout.folder.partition("/")[0])


def require_followed(workspace: Workspace, dialog: Dialog) -> bool:
    """True if the user has agreed just now: the workspace must then be opened again."""
    link = link_to_ask_about(workspace)
    if link is None:
        return False
    title = f"{link.name} is a link to {link.target}"
    if dialog.choose(Question(title, _WHAT_IT_MEANS, (Option("f", "Follow it from now on"), NO))) != "f":
        raise SpecGap(title, _WHAT_IT_MEANS, Remedy("follow it from now on", FollowLink(), "F"))
    links.follow(workspace.root, link)
    return True


def follow_link(workspace: Workspace, dialog: Dialog) -> None:
    if link := link_to_ask_about(workspace):
        links.follow(workspace.root, link)
        dialog.emit(Line(f"{link.name} now leads to {link.target}", tone="good"))
    else:
        dialog.emit(Line("The planning folder is no link, or is followed already."))
