"""The Dialog that a run hands to the services that it calls."""

import threading
from collections.abc import Callable

from gsd_tui.model.agent import AgentUpdate
from gsd_tui.model.run_events import Doing, Happening, Noted, Printed
from gsd_tui.services.dialog import Dialog, Event, Hint, Line, Output, Progress, Relay


class RunDialog(Relay):
    """What they say becomes an event of the run. All of it, and their questions, also go to a `foreground`."""

    def __init__(self, log: Callable[[Happening], None], foreground: Dialog | None, cancel: threading.Event) -> None:
        super().__init__(foreground, cancel)
        self._log = log

    def emit(self, event: Event) -> None:
        match event:
            case Hint(text) | Line(text) if text:
                self._log(Noted(text))
            case Progress(label):
                self._log(Doing(label))
            case Output(text):
                self._log(Printed(text))
            case AgentUpdate():
                self._log(event)
        super().emit(event)
