"""The base of every widget that draws spans."""

from typing import TYPE_CHECKING, cast

from textual.content import Content
from textual.widget import Widget

from gsd_tui.model.text import single_line
from gsd_tui.ui.draw.ink import Ink

if TYPE_CHECKING:
    from gsd_tui.ui.application import GsdApp


def literal(text: str) -> Content:
    """For Textual's own widgets and titles, which would take a plain string for markup."""
    return Content(single_line(text))


class Canvas(Widget):
    ALLOW_SELECT = False
    _titles = ("", "")

    @property
    def ink(self) -> Ink:
        return cast("GsdApp", self.app).ink

    def name_pane(self, title: str, note: str = "") -> None:
        if (title, note) != self._titles:
            self._titles = title, note
            self.border_title = literal(title)
            self.border_subtitle = literal(note) if note else None
