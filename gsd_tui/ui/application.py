"""The application: its theme, its keyboard and its terminal."""

import gc
from contextlib import nullcontext
from pathlib import Path

from textual import events
from textual.app import App

from gsd_tui.model.errors import GsdError
from gsd_tui.services.appearance import remembered_theme
from gsd_tui.services.status import Status
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.ink import Ink
from gsd_tui.ui.themes import DARK, LIGHT, STYLES
from gsd_tui.ui.workbench import Workbench


class GsdApp(App[bool]):
    """It exits with True if the user asked for the demo."""

    TITLE = "gsd-tui"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, workspace: Workspace, status: Status | None = None, *, watch: bool = True) -> None:
        """`status` is for the first frame, if it has been read already."""
        super().__init__()
        self.bench = Workbench(workspace, status, watch=watch)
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
        # `run_app` paused the collector. What was made since then lasts, and later collections need not look at it.
        if not gc.isenabled():
            gc.freeze()
            gc.enable()

    async def on_event(self, event: events.Event) -> None:
        """Our screens get each key before Textual passes it on, so that the next key finds what this one opened."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            if not self.screen_stack:
                # It was typed while the app was closing.
                return
            self.app_focus = True
            press = getattr(self.screen, "press", None)
            if (press and await press(event)) or await self._edit_field(event):
                return
        await super().on_event(event)

    async def _edit_field(self, event: events.Key) -> bool:
        """Textual would act on a key such as Backspace only after the keys that were typed right behind it."""
        bound = self.active_bindings.get(event.key) if self.focused and not event.is_printable else None
        if bound is None or bound.node is not self.focused:
            return False
        from gsd_tui.ui.panes.fields import caught_up

        await caught_up(self.focused)
        return await self.run_action(bound.binding.action, bound.node)

    def on_app_focus(self) -> None:
        """A run in another terminal, or an edit of the code, changes what we show but nothing that we watch."""
        self.bench.reload()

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
