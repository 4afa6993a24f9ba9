"""A program's coloured output as spans, in the theme's own colours so that it can be read on any background."""

from rich.ansi import AnsiDecoder
from rich.color import ColorSystem
from rich.style import Style

from gsd_tui.ui.draw.lines import Span

# By the terminal's colour numbers, of which the next eight are the bright forms.
_ROLES = ("muted", "bad", "good", "warn", "active", "keyword", "name", "")


def ansi_spans(line: str) -> list[Span]:
    """Of a line that was redrawn after a carriage return, only the last form is left."""
    if "\x1b" not in line:
        return [(line.rstrip("\r").rpartition("\r")[2], "")]
    text = AnsiDecoder().decode_line(line.rstrip("\r"))
    spans, done = [], 0
    for start, end, style in text.spans:
        spans += [(text.plain[done:start], ""), (text.plain[start:end], _roles(style))]
        done = end
    return [*spans, (text.plain[done:], "")]


def _roles(style: Style | str) -> str:
    assert isinstance(style, Style)
    # A badge such as FAIL is told by its background, which becomes the colour of its letters.
    colour = style.bgcolor if style.bgcolor and not style.bgcolor.is_default else style.color
    number = colour.downgrade(ColorSystem.STANDARD).number if colour else None
    role = "muted" if style.dim else "" if number is None else _ROLES[number % len(_ROLES)]
    return f"{role} bold" if style.bold else role
