"""A command with nobody at the terminal, in this process."""

from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Data, Report
from tests.services.dialogs import ScriptedDialog


class Ran(NamedTuple):
    code: int
    events: list

    @property
    def data(self):
        (value,) = (event.value for event in self.events if isinstance(event, Data))
        return value

    @property
    def lines(self):
        return [line for event in self.events if isinstance(event, Report) for line in event.lines]


def run(root, *words):
    dialog = ScriptedDialog()
    dialog.attended = False
    try:
        dialog.run(root, *words)
    except GsdError as error:
        return Ran(error.exit_status, dialog.events)
    return Ran(0, dialog.events)
