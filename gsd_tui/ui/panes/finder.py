"""The line at the bottom that filters a list, or finds in a page."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.widget import Widget

from gsd_tui.ui.panes.bar import Bar, Chip, key_chip
from gsd_tui.ui.panes.grid import PaneGrid
from gsd_tui.ui.panes.outline import Outline
from gsd_tui.ui.worker import caught_up

if TYPE_CHECKING:
    from textual.widgets import Input


class Finder(Widget):
    """`on_change` is called when it has moved a cursor, opened or closed."""

    def __init__(self, grid: PaneGrid, on_change: Callable[[], None]) -> None:
        super().__init__()
        self._grid = grid
        self._on_change = on_change
        self._field: Input | None = None
        self._keys = Bar(under="shaded")
        self._applied = ""

    @property
    def is_open(self) -> bool:
        return self.has_class("-open")

    async def open(self) -> None:
        from gsd_tui.ui.panes.fields import line_field

        if self._field is None:
            self._field = line_field()
            await self.mount(self._field, self._keys)
        self._field.value = self._applied = self._grid.active.sought
        self._field.cursor_position = len(self._applied)
        self._field.placeholder = "Filter the list" if isinstance(self._grid.active, Outline) else "Find in this pane"
        self.add_class("-open")
        self.screen.set_focus(self._field)
        self._report("")

    def close(self) -> None:
        if self.is_open:
            self.screen.set_focus(None)
            self.remove_class("-open")
            self._on_change()

    def apply(self, text: str, step: int = 0) -> None:
        self._applied = text
        self._report(self._grid.active.find(text, step))

    async def take(self, key: str) -> bool:
        """False leaves the key to the field."""
        if self._field is None or key not in ("enter", "escape", "ctrl+c", "up", "down", "tab"):
            return False
        await caught_up(self._field)
        self.on_input_changed()
        if key in ("escape", "ctrl+c"):
            self._field.value = ""
            self.apply("")
        if key in ("up", "down"):
            self.apply(self._applied, 1 if key == "down" else -1)
        else:
            self.close()
        return True

    def on_input_changed(self) -> None:
        if self._field and self.is_open and self._field.value != self._applied:
            self.apply(self._field.value)

    def _report(self, count: str) -> None:
        chips = [
            Chip([(f"{count} ", "bold")]),
            key_chip("down", "next"),
            key_chip("enter", "keep"),
            key_chip("escape", "clear"),
        ]
        self._keys.show(lambda width: [chips])
        self._on_change()
