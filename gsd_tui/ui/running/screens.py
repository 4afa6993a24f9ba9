"""The screen that each screen action opens. A screen closes with the action to launch next, if any."""

from textual.screen import Screen

from gsd_tui.model.actions import Action, ScreenAction
from gsd_tui.model.actions.loop import ReviewRuns
from gsd_tui.model.actions.reviews import OpenUat
from gsd_tui.model.actions.unattended import OpenRunSheet
from gsd_tui.services.workspace import Workspace


def screen_for(workspace: Workspace, action: ScreenAction) -> Screen[Action | None]:
    match action:
        case OpenUat():
            from gsd_tui.ui.uat.screen import UatScreen

            return UatScreen(workspace, phase=action.phase, path=action.path)
        case ReviewRuns():
            from gsd_tui.ui.runs.review import ReviewScreen

            return ReviewScreen(workspace.reopened(), action.task)
        case OpenRunSheet():
            from gsd_tui.ui.runs.sheet import RunSheetScreen

            return RunSheetScreen(workspace.reopened(), action)
    raise NotImplementedError(action)
