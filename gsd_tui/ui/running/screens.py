"""The screen that each screen action opens. A screen closes with the action to launch next, if any."""

from typing import Any

from textual.screen import Screen

from gsd_tui.model.actions import ScreenAction
from gsd_tui.model.actions.reviews import OpenUat
from gsd_tui.services.workspace import Workspace


def screen_for(workspace: Workspace, action: ScreenAction) -> Screen[Any]:
    match action:
        case OpenUat():
            from gsd_tui.ui.uat.screen import UatScreen

            return UatScreen(workspace, phase=action.phase, path=action.path)
    raise NotImplementedError(action)
