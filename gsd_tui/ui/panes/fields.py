"""A line to type in."""

from textual.widgets import Input

from gsd_tui.model.text import single_line


def line_field(text: str = "", placeholder: str = "") -> Input:
    field = Input(single_line(text), placeholder, compact=True, select_on_focus=False)
    # A blinking cursor would wake the app twice a second.
    field.cursor_blink = False
    return field
