"""The run sheet's list: its cursor stops only on what can be changed, and it knows which commands have been read."""

from collections.abc import Callable, Sequence

from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.modals.popup import Guarded, key_clock
from gsd_tui.ui.modals.reading import Reading
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.runs.sheet_rows import Field, SheetPage


class SheetList(Reading, Chooser):
    def __init__(self, on_read: Callable[[], None]) -> None:
        super().__init__(on_read)
        self._fields: dict[int, Field] = {}
        self._required: set[Block] = set()
        self._armed_at = 0.0

    @property
    def field(self) -> Field | None:
        return self._fields.get(self.cursor)

    @property
    def is_armed(self) -> bool:
        return self.was_seen_by(key_clock())

    def was_seen_by(self, moment: float) -> bool:
        """A key from before the sheet appeared, or from just after, was typed for something else."""
        return moment >= self._armed_at

    def set_page(self, page: SheetPage, to_read: Sequence[Block]) -> None:
        is_first, self._fields = not self.blocks, page.fields
        if is_first:
            self._armed_at = key_clock() + Guarded.QUIET_SECONDS
            self.show(page.blocks, min(page.fields))
        else:
            self.revise(page.blocks)
        self.require([block for block in to_read if block not in self._required])
        self._required = self._required.intersection(page.blocks).union(to_read)
        self.refresh()

    def move(self, motion: str) -> None:
        if motion in ("page_down", "page_up"):
            self.scroll_rows(self._distance(motion))
            return
        places = {"down": [at for at in self._fields if at > self.cursor][:1], "bottom": list(self._fields)}
        above = [at for at in self._fields if at < self.cursor]
        if found := places.get(motion, above if motion == "up" else above[:1]):
            self.choose(found[-1])
        if motion == "top" or (motion == "up" and not above):
            self.go_to((0, 0))

    def resized(self) -> None:
        """The top stays in view, since it says what is to run."""
        Reading.resized(self)

    def scrolled(self) -> None:
        """The cursor comes along, so that Enter never changes a row that is out of sight."""
        in_view = [at for at, row in self.visible_rows() if at in self._fields and row == 0]
        if in_view and self.cursor not in in_view:
            self.cursor = in_view[0]
            self._chosen = (self.blocks[self.cursor].key, self.cursor)
            self.redraw()
