"""Opening the app, in the order that gets the first frame on screen soonest."""

import gc
import io
import sys
from typing import Any

from gsd_tui.model.errors import GsdError
from gsd_tui.services.preloading import start_quick_reading
from gsd_tui.services.workspace import Workspace


class _Terminal(io.FileIO):
    """A write that failed as the terminal closed would end Textual's writer, and the app would wait for it for ever."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def run_app(workspace: Workspace) -> None:
    if sys.platform != "win32":
        # Textual draws on this stream.
        terminal = io.BufferedWriter(_Terminal(sys.stderr.fileno(), "w", closefd=False))
        sys.__stderr__ = io.TextIOWrapper(terminal, "utf-8", "replace")  # type: ignore[misc]
    # Starting makes much that lasts and little garbage. The app collects again once it is on screen.
    gc.disable()
    # A thread that reads would otherwise hold up each step of drawing a frame by 5 ms.
    sys.setswitchinterval(0.001)
    reading = start_quick_reading(workspace)
    from gsd_tui.ui.app import GsdApp

    app = GsdApp(workspace, reading)
    wants_demo = app.run()
    if app.return_code:
        raise GsdError("the app ended with an error")
    if wants_demo:
        from gsd_tui.services.demo import demo_project

        with demo_project("gsd") as root:
            run_app(Workspace(root))
