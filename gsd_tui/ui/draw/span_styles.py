"""The styles that the roles of a span stand for, in one theme."""

from collections.abc import Mapping

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.strip import Strip

from gsd_tui.ui.draw.lines import Spans, safe


class SpanStyles:
    def __init__(self, variables: Mapping[str, str], *, colourless: bool) -> None:
        def colour(name: str) -> Color:
            return Color.parse(variables[name])

        def tint(name: str, strength: float) -> str:
            return colour("background").blend(colour(name), strength).hex6

        def text(name: str) -> str:
            return tint(f"text-{name}", 1)

        self._roles = {
            "": Style(color=tint("foreground", 1), bgcolor=tint("background", 1)),
            "muted": Style(color=tint("foreground", 0.66)),
            "faint": Style(color=tint("foreground", 0.28)),
            "bold": Style(bold=True),
            "italic": Style(italic=True),
            "strike": Style(strike=True),
            "title": Style(color=text("primary"), bold=True),
            "heading": Style(color=text("secondary"), bold=True),
            "key": Style(color=text("accent"), bold=True),
            "link": Style(color=text("primary"), underline=True),
            "code": Style(color=text("accent")),
            "good": Style(color=text("success")),
            "warn": Style(color=text("warning")),
            "bad": Style(color=text("error")),
            "active": Style(color=text("primary")),
            "keyword": Style(color=text("secondary")),
            "name": Style(color=text("primary")),
            "string": Style(color=text("success")),
            "number": Style(color=text("accent")),
            "comment": Style(color=tint("foreground", 0.58), italic=True),
            "added": Style(bgcolor=tint("success", 0.11)),
            "removed": Style(bgcolor=tint("error", 0.11)),
            "added_part": Style(bgcolor=tint("success", 0.3), underline=colourless),
            "removed_part": Style(bgcolor=tint("error", 0.3), underline=colourless),
            "danger": Style(color=text("error"), bgcolor=tint("error", 0.16), bold=True, underline=True),
            "chart": Style(color=tint("success", 0.55)),
            "shaded": Style(bgcolor=tint("foreground", 0.06)),
            "chip": Style(bgcolor=tint("foreground", 0.14)),
            "cursor": Style(bgcolor=tint("primary", 0.26), bold=colourless),
            "resting": Style(bgcolor=tint("foreground", 0.09)),
            "match": Style(color=text("warning"), reverse=True),
        }
        self._styles: dict[tuple[str, str], Style] = {}

    def strip(self, spans: Spans, width: int, under: str = "") -> Strip:
        """`under` holds roles for the whole row. No text reaches the terminal but through here, and so made safe."""
        segments = [Segment(text, self._style(under, roles)) for text, roles in safe(spans)]
        return Strip(segments).adjust_cell_length(width, self._style(under, ""))

    def _style(self, under: str, roles: str) -> Style:
        if (under, roles) not in self._styles:
            names = ["", *under.split(), *roles.split()]
            self._styles[under, roles] = Style.combine(self._roles[name] for name in names if name in self._roles)
        return self._styles[under, roles]
