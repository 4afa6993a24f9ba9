"""The log: each command, its steps folded under what they were for, and in them the markers and the output.

Only a marker starts at the edge of its fold. What another program prints stands behind a gutter on every row, and an
agent has a pane of its own, so neither can pass for one.
"""

import time
from collections.abc import Iterator, Sequence

from gsd_tui.model.actions import Remedy
from gsd_tui.model.errors import GsdError
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.pages.folds import FAILED, Fold, error_blocks
from gsd_tui.ui.panes.chooser import Chooser

MOST_ENTRIES = 100


class Log(Chooser):
    """It follows its end, unless the user has gone up."""

    def __init__(self) -> None:
        super().__init__(id="log")
        self.entries: list[Fold] = []
        self.has_keys = False
        self.placeholder = "What a command does appears here."
        self._following = True
        # For each block, the fold that it heads or else lies in, and that fold's entry.
        self._owners: list[tuple[Fold, Fold]] = []
        self._offers: Sequence[Remedy] = ()

    @property
    def entry(self) -> Fold | None:
        """The one under the cursor."""
        return self._owners[self.cursor][1] if self._owners else None

    @property
    def ends_in_failure(self) -> bool:
        return bool(self.entries) and self.entries[-1].glyph is FAILED

    def begin(self, new: Fold) -> None:
        """Those before it fold away, unless they go on or are being read."""
        for entry in self.entries:
            entry.is_open = entry.is_open and (entry.ended_at is None or not self._following)
        self.entries = [*self.entries[1 - MOST_ENTRIES :], new]
        self._following = self._following or not self.has_keys
        self.update()

    def note(self, title: str, glyph: tuple[str, str], blocks: Sequence[Block] = ()) -> None:
        """An entry for what happened by itself. It folds no other."""
        entry = Fold(title, glyph=glyph, parts=list(blocks), ended_at=time.time())
        self.entries = [*self.entries[1 - MOST_ENTRIES :], entry]
        self.update()

    def note_error(self, error: GsdError) -> None:
        self.note("In the background", FAILED, error_blocks(error))

    def show_offers(self, offers: Sequence[Remedy]) -> None:
        """A remedy's row shows its key only while that key works."""
        if offers != self._offers:
            self._offers = offers
            self.update()

    def update(self) -> None:
        """After an entry has changed."""
        rows = [(block, fold, entry) for entry in self.entries for block, fold in entry.shown(self._offers)]
        self._owners = [(fold, entry) for _, fold, entry in rows]
        blocks = [block for block, _, _ in rows]
        if self._following:
            self.show(blocks, len(blocks))
            self.scroll_to_end()
        else:
            self.revise(blocks)

    def fold(self, *, opened: bool | None = None) -> None:
        """Closing a fold that is closed closes its entry."""
        if not self._owners:
            return
        fold, entry = self._owners[self.cursor]
        fold = entry if opened is False and not fold.is_open else fold
        fold.is_open = not fold.is_open if opened is None else opened
        if not fold.is_open:
            self.choose(next(at for at, (owner, _) in enumerate(self._owners) if owner is fold))
        self._following = False
        self.choose(self.cursor)
        self.update()
        self._following = self.cursor == len(self.blocks) - 1

    def find(self, text: str, step: int = 0) -> str:
        """Opens the folds that hide a match, and starts from the newest."""
        for fold in self._folds() if text and not step else ():
            fold.is_open = fold.is_open or fold.holds(text.casefold())
        self._following = self._following and not text
        self.update()
        return super().find(text, step)

    def first_match(self, matches: Sequence[int]) -> int:
        return len(matches) - 1

    def move(self, motion: str) -> None:
        super().move(motion)
        self._following = self.cursor >= len(self.blocks) - 1

    def scroll_rows(self, rows: int) -> None:
        super().scroll_rows(rows)
        self._following = self.at_end

    def resized(self) -> None:
        if self._following:
            self.top = (len(self.blocks), 0)
        else:
            super().resized()

    def under(self, index: int) -> str:
        return super().under(index) if self.has_keys else ""

    def _folds(self) -> Iterator[Fold]:
        for entry in self.entries:
            yield from (entry, *(part for part in entry.parts if isinstance(part, Fold)))
