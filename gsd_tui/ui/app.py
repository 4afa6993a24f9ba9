"""The application, which opens on the workbench."""

import asyncio
import gc
import os
import signal
import sys

from gsd_tui.services.appearance import remembered_theme
from gsd_tui.services.preloading import QuickReading
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import BaseApp
from gsd_tui.ui.themes import DARK, LIGHT, STYLES
from gsd_tui.ui.workbench import Workbench

_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class GsdApp(BaseApp):
    """It exits with True if the user asked for the demo."""

    TITLE = "gsd-tui"
    CSS_PATH = STYLES / "app.tcss"

    def __init__(self, workspace: Workspace, reading: QuickReading | None = None, *, watch: bool = True) -> None:
        super().__init__()
        self.bench = Workbench(workspace, reading, watch=watch)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        # Setting the theme would have the styles parsed a second time. Textual starts out dark, as this one is.
        self.set_reactive(BaseApp.theme, DARK.name)
        self.stylesheet.set_variables(self.get_css_variables())
        if (remembered := remembered_theme()) and remembered in self.usable_themes:
            self.theme = remembered

    def get_default_screen(self) -> Workbench:
        return self.bench

    def on_ready(self) -> None:
        # `run_app` paused the collector. What was made since then lasts, and later collections need not look at it.
        if not gc.isenabled():
            gc.freeze()
            # Reading a large project makes millions of objects, and a full collection stops the screen too.
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            gc.enable()

    def on_mount(self) -> None:
        """A terminal that is closed ends the app as `q` does, so that its commands end and the look is noted."""
        if sys.platform != "win32" and not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGTERM, self.exit)
            signal.signal(signal.SIGHUP, lambda *_: self._hang_up(loop))

    def _hang_up(self, loop: asyncio.AbstractEventLoop) -> None:
        """At once, and not from the loop, so that nothing more is written to the closed terminal."""
        with open(os.devnull, "wb") as nowhere:
            for descriptor in (1, 2):
                os.dup2(nowhere.fileno(), descriptor)
        # The system sends this next, and Textual would answer by setting the terminal up again.
        signal.signal(signal.SIGCONT, lambda *_: None)
        if not loop.is_closed():
            loop.call_soon_threadsafe(self.exit)

    def on_app_blur(self) -> None:
        self.bench.state.write(self.bench.state.note_look)

    def on_app_focus(self) -> None:
        """A run in another terminal, or an edit of the code, changes what we show but nothing that we watch."""
        self.bench.state.reload()
        self.bench.runs.look()
