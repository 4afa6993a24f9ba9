"""The base of every widget that draws spans."""

from textual.content import Content
from textual.widget import Widget

from gsd_tui.model.text import single_line
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.draw.span_styles import SpanStyles


def literal(text: str) -> Content:
    """For Textual's own widgets and titles, which would take a plain string for markup."""
    return Content(single_line(text))


class Canvas(Widget):
    ALLOW_SELECT = False
    _titles = ("", "")

    @property
    def span_styles(self) -> SpanStyles:
        return app_of(self).span_styles

    def name_pane(self, title: str, note: str = "") -> None:
        if (title, note) != self._titles:
            self._titles = title, note
            self.border_title = literal(title)
            self.border_subtitle = literal(note) if note else None
