"""What any of our screens and widgets may ask of the app: its styles, its keyboard and its terminal."""

import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import cast

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

from gsd_tui.model.errors import GsdError
from gsd_tui.model.text import one_line, shortened
from gsd_tui.ui.draw.span_styles import SpanStyles
from gsd_tui.ui.screen_roles import TakesKeys
from gsd_tui.ui.worker import caught_up

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"
_LONGEST_NOTIFICATION = 200


class BaseApp(App[bool]):
    ENABLE_COMMAND_PALETTE = False
    last_key = ""
    last_key_at = 0.0
    _window_title = ""
    _span_styles: tuple[str, SpanStyles] | None = None

    @property
    def usable_themes(self) -> list[str]:
        """Our tints are mixed from a theme's colours, which the terminal's own palette does not give away."""
        return sorted(name for name, theme in self.available_themes.items() if not theme.ansi)

    @property
    def span_styles(self) -> SpanStyles:
        if self._span_styles is None or self._span_styles[0] != self.theme:
            self._span_styles = self.theme, SpanStyles(self.get_css_variables(), colourless=self.no_color)
        return self._span_styles[1]

    async def on_event(self, event: events.Event) -> None:
        """Our screens get each key before Textual passes it on, so that the next key finds what this one opened."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            if not self.screen_stack or self.return_code is not None:
                # It was typed while the app was closing.
                return
            self.app_focus, self.last_key, self.last_key_at = True, event.key, time.monotonic()
            screen = self.screen
            if (isinstance(screen, TakesKeys) and await screen.press(event)) or await self._edit_field(event):
                return
        await super().on_event(event)

    def call_owner(self, message: str) -> None:
        """With the bell, and with a notification where the terminal makes one."""
        self.bell()
        self._send(_notification(shortened(one_line(message), _LONGEST_NOTIFICATION)))

    def name_window(self, title: str) -> None:
        """The terminal keeps the title that it had, and gets it back at the end."""
        if title != self._window_title:
            self._send(f"{'' if self._window_title else _SAVE_TITLE}\x1b]2;{one_line(title)}\x07")
            self._window_title = title

    def on_unmount(self) -> None:
        if self._window_title:
            self._send(_RESTORE_TITLE)

    def _send(self, sequence: str) -> None:
        """Through the driver, so that it cannot fall into the middle of a frame."""
        if self._driver:
            self._driver.write(sequence)

    def lend_terminal(self, program: Callable[[], object]) -> None:
        """Leaves the terminal to an editor, a shell or the like, until `program` returns."""
        failure = None
        # An exception that left `suspend` would skip the resume, and hang the app.
        with nullcontext() if self.is_headless else self.suspend():
            try:
                program()
            except (GsdError, OSError) as error:
                failure = error
        # The program may have named the window after itself.
        if self._window_title:
            self._send(f"\x1b]2;{one_line(self._window_title)}\x07")
        if failure:
            raise failure

    def edit(self, path: Path, line: int = 1) -> None:
        from gsd_tui.services.editor import open_editor

        self.lend_terminal(partial(open_editor, path, line))

    async def _edit_field(self, event: events.Key) -> bool:
        """Textual would act on a key such as Backspace only after the keys that were typed right behind it."""
        bound = self.active_bindings.get(event.key) if self.focused and not event.is_printable else None
        if bound is None or bound.node is not self.focused:
            return False
        await caught_up(self.focused)
        return await self.run_action(bound.binding.action, bound.node)


def _notification(message: str) -> str:
    """Terminals know one of two sequences, and some show both. tmux passes on only what is wrapped for it."""
    knows_777 = "VTE_VERSION" in os.environ or os.environ.get("TERM", "").startswith(("foot", "rxvt"))
    sequence = f"\x1b]777;notify;gsd-tui;{message}\x07" if knows_777 else f"\x1b]9;gsd-tui: {message}\x07"
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if os.environ.get("TMUX") else sequence


def app_of(part: MessagePump) -> BaseApp:
    return cast(BaseApp, part.app)
