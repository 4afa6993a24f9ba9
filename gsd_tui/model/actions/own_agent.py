"""The action that takes a slash command to the user's own agent."""

from gsd_tui.model.actions import Action, ScreenAction
from gsd_tui.model.actions.status import ShowStatus


class AskOwnAgent(ScreenAction):
    """`slash_command` is one that we worded, and never a project's text."""

    slash_command: str

    def in_shell(self) -> Action:
        return ShowStatus()
