"""The application: its theme, its keyboard and its terminal."""

import gc
from contextlib import nullcontext
from pathlib import Path

from textual import events
from textual.app import App

from gsd_tui.model.errors import GsdError
from gsd_tui.services.appearance import remembered_theme
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.ink import Ink
from gsd_tui.ui.themes import DARK, LIGHT, STYLES
from gsd_tui.ui.workbench import Workbench


class GsdApp(App[bool]):
    """It exits with True if the user asked for the demo."""

    TITLE = "gsd-tui"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, workspace: Workspace, *, watch: bool = True) -> None:
        super().__init__()
        self.bench = Workbench(workspace, watch=watch)
        self._ink: tuple[str, Ink] | None = None
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        remembered = remembered_theme()
        self.theme = remembered if remembered and remembered in self.usable_themes else DARK.name

    @property
    def usable_themes(self) -> list[str]:
        """Our tints are mixed from a theme's colours, which the terminal's own palette does not give away."""
        return sorted(name for name, theme in self.available_themes.items() if not theme.ansi)

    @property
    def ink(self) -> Ink:
        if self._ink is None or self._ink[0] != self.theme:
            self._ink = self.theme, Ink(self.get_css_variables(), colourless=self.no_color)
        return self._ink[1]

    def get_default_screen(self) -> Workbench:
        return self.bench

    def on_ready(self) -> None:
        if not gc.isenabled():
            gc.freeze()
            gc.enable()

    async def on_event(self, event: events.Event) -> None:
        """Our screens get each key before Textual passes it on, so that the next key finds what this one opened."""
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded and self.screen_stack
        press = getattr(self.screen, "press", None) if is_new_key else None
        if press is None or not await press(event):
            await super().on_event(event)

    def edit(self, path: Path, line: int = 1) -> None:
        """Gives the terminal to the user's editor until it closes."""
        from gsd_tui.services.editor import open_editor

        failure = None
        # An exception that left `suspend` would skip the resume, and hang the app.
        with nullcontext() if self.is_headless else self.suspend():
            try:
                open_editor(path, line)
            except GsdError as error:
                failure = error
        if failure:
            raise failure


def run_app(workspace: Workspace) -> None:
    # Starting makes much that lasts and little garbage, so looking for any only delays the first frame.
    gc.disable()
    app = GsdApp(workspace)
    wants_demo = app.run()
    if app.return_code:
        raise GsdError("the app ended with an error")
    if wants_demo:
        from gsd_tui.services.demo import demo_project

        with demo_project("gsd") as root:
            run_app(Workspace(root))
