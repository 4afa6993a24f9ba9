"""A row or two of text whose pieces can be clicked: the header, the footer, and a popup's keys."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from textual import events
from textual.geometry import Size
from textual.keys import key_to_character
from textual.strip import Strip

from gsd_tui.ui.draw.blocks import keycap
from gsd_tui.ui.draw.lines import Spans, fit, width_of, wrap
from gsd_tui.ui.panes.canvas import Canvas

_KEY_LABELS = {
    "escape": "Esc",
    "enter": "Enter",
    "tab": "Tab",
    "shift+tab": "Shift+Tab",
    "space": "Space",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "home": "Home",
    "end": "End",
}


class Chip(NamedTuple):
    """A click on it presses `key`."""

    spans: Spans
    key: str = ""


Rows = Sequence[Sequence[Chip]]


def key_label(key: str) -> str:
    if key.startswith("ctrl+"):
        return f"Ctrl+{key.removeprefix('ctrl+').upper()}"
    return _KEY_LABELS.get(key, key)


def key_name(event: events.Key) -> str:
    """The character for a key that types one, such as `?`, and else Textual's name for it."""
    return event.character if event.character and event.is_printable and event.key != "space" else event.key


def key_chip(key: str, label: str, *, enabled: bool = True) -> Chip:
    spans = keycap(key_label(key), label) if enabled else [(f"{key_label(key)} {label}", "faint")]
    return Chip([(" ", ""), *spans, (" ", "")], key)


def chips_width(chips: Iterable[Chip]) -> int:
    return sum(width_of(chip.spans) for chip in chips)


def flowed(chips: Iterable[Chip], width: int) -> Rows:
    rows: list[list[Chip]] = [[]]
    for chip in chips:
        if chips_width([*rows[-1], chip]) <= width:
            rows[-1].append(chip)
        else:
            rows += ([Chip(spans, chip.key)] for spans in wrap(chip.spans, width, rest=[]))
    return [row for row in rows if row]


class Bar(Canvas):
    def __init__(self, *, id: str | None = None, under: str = "") -> None:
        super().__init__(id=id)
        self._under = under
        self._arrange: Callable[[int], Rows] = lambda width: ()
        self._arranged: tuple[int, Rows] = (-1, ())

    def show(self, arrange: Callable[[int], Rows]) -> None:
        """`arrange` gives the rows for a width."""
        (width, before), self._arrange = self._arranged, arrange
        self._arranged = (width, arrange(width) if width > 0 else ())
        if self._arranged[1] != before:
            self.refresh(layout=len(before) != len(self._arranged[1]))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render_line(self, y: int) -> Strip:
        spans = [span for chip in self._row(y) for span in chip.spans]
        return self.span_styles.strip(fit(spans, self.size.width), self.size.width, self._under)

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for chip in self._row(event.y):
            edge += width_of(chip.spans)
            if event.x < edge:
                if chip.key:
                    self.app.post_message(events.Key(chip.key, key_to_character(chip.key)))
                return

    def _row(self, y: int) -> Sequence[Chip]:
        rows = self._rows(self.size.width)
        return rows[y] if 0 <= y < len(rows) else ()

    def _rows(self, width: int) -> Rows:
        if self._arranged[0] != width:
            self._arranged = (width, self._arrange(width))
        return self._arranged[1]
