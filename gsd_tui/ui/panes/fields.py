"""A line to type in."""

import asyncio

from textual.widget import Widget
from textual.widgets import Input

from gsd_tui.model.text import single_line


def line_field(text: str = "", placeholder: str = "") -> Input:
    field = Input(single_line(text), placeholder, compact=True, select_on_focus=False)
    # A blinking cursor would wake the app twice a second.
    field.cursor_blink = False
    return field


async def caught_up(widget: Widget | None) -> None:
    """Returns once the widget has taken the keys that were sent to it, so that Enter sees all of a quick line."""
    done = asyncio.Event()
    if widget and widget.call_later(done.set):
        await done.wait()
