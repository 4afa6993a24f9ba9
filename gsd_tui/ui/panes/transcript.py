"""The pane that shows what an agent says and does."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.panes.pager import Pager

if TYPE_CHECKING:
    from gsd_tui.model.run_events import Happening
    from gsd_tui.ui.pages.transcript import TranscriptWriter


class Transcript(Pager):
    """It follows its end, unless the user has scrolled up."""

    def __init__(self) -> None:
        super().__init__(id="agent")
        self._following = True
        # Whether its work has landed, so that it takes room only when asked for.
        self.is_past = False
        self._writer: TranscriptWriter | None = None

    def clear(self) -> None:
        self._following, self.sought, self.is_past = True, "", False
        self.name_pane("5 Agent")
        self.show([])

    def record(self, happenings: "Iterable[Happening]") -> None:
        from gsd_tui.ui.pages.transcript import TranscriptWriter

        self._writer = self._writer or TranscriptWriter()
        self.grow_to(self._writer.extended(self.blocks, happenings))

    def grow_to(self, blocks: Sequence[Block]) -> None:
        if self._following:
            self.show(blocks, len(blocks))
        else:
            self.revise(blocks)

    def scrolled(self) -> None:
        self._following = not self.area.height or self.at_end

    def resized(self) -> None:
        if self._following:
            self.top = (len(self.blocks), 0)
