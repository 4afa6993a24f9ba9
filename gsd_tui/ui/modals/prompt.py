"""Asking for a line of text, or for several."""

from collections.abc import Iterator

from textual import events
from textual.widgets import Input, TextArea

from gsd_tui.model.text import printable
from gsd_tui.services.dialog import Prompt
from gsd_tui.ui.draw.blocks import plain_lines
from gsd_tui.ui.modals.popup import Guarded, Popup, key_clock
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.bar import Chip, key_chip
from gsd_tui.ui.panes.fields import line_field
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.worker import caught_up


def text_field(text: str = "") -> TextArea:
    field = TextArea(printable(text), compact=True, highlight_cursor_line=False)
    field.cursor_blink = False
    field.cursor_location = field.document.end
    return field


class PromptPopup(Guarded[str]):
    """One that the user `asked_for` with a key is no surprise, and takes their typing at once."""

    def __init__(self, prompt: Prompt, *, asked_for: bool = False) -> None:
        self._field: Input | TextArea = text_field(prompt.text) if prompt.multiline else line_field(prompt.text)
        body = [Pager(plain_lines(prompt.body))] if prompt.body else []
        super().__init__(prompt.title, *body, self._field)
        self._submit = "ctrl+s" if prompt.multiline else "enter"
        self._asked_for = asked_for
        self._opened_at = key_clock()

    def on_mount(self) -> None:
        self.set_focus(self._field)

    def keys(self) -> Iterator[Chip]:
        yield key_chip(self._submit, "done", enabled=self.is_armed)
        yield key_chip("escape", "cancel")

    async def press(self, event: events.Key) -> bool:
        """Typing may start at once, since it can be seen and changed. It is only submitting that has to wait."""
        is_early = event.time < self._opened_at or (event.key == self._submit and not self.is_armed)
        return (is_early and not self._asked_for) or await Popup.press(self, event)

    async def take(self, key: str) -> bool:
        if key in ("pageup", "pagedown") and self.pager:
            self.pager.move(MOTION_BY_KEY[key])
        elif key == self._submit:
            await caught_up(self._field)
            self.dismiss((self._field.value if isinstance(self._field, Input) else self._field.text).strip() or None)
        else:
            return False
        return True
