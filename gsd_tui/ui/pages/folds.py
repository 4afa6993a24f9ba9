"""The rows of the log: titled folds, with markers and other blocks in them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gsd_tui.model.actions import Remedy
from gsd_tui.model.errors import GsdError, Waiting
from gsd_tui.model.text import duration
from gsd_tui.ui.draw.blocks import Block, indented, paragraph, plain_lines
from gsd_tui.ui.draw.lines import Span, Spans, spread

UNDER_WAY, DONE, FAILED, WAITS = ("◐", "active"), ("✓", "good"), ("✗", "bad"), ("◌", "warn")
_MARKER_TONES = {
    "good": ("COMPLETE", "TEST pass", "PROOF proven", "PROOF checked", "APPLIED", "NORMALIZED", "DRAFT_READY"),
    "bad": ("SPEC_GAP", "IO_VIOLATION", "TEST fail"),
    "warn": ("WAITING", "CONFIRM", "PROOF held"),
}


class MarkerLine(Block):
    __slots__ = ()

    def __init__(self, text: str) -> None:
        super().__init__(paragraph((text, _tone_of(text))).rows, text)


@dataclass(eq=False)
class Fold:
    title: str
    parts: "list[Block | Fold | Remedy]" = field(default_factory=list)
    glyph: Span = UNDER_WAY
    is_open: bool = True
    began_at: float = field(default_factory=time.time)
    ended_at: float | None = None
    # The marker that says how it went, which stays in sight when it is folded.
    outcome: str = ""

    def end(self, glyph: Span) -> None:
        self.glyph, self.ended_at = glyph, time.time()

    def blocks(self) -> Iterator[Block]:
        """All that it holds, folded or not."""
        for part in self.parts:
            if isinstance(part, Fold):
                yield from part.blocks()
            elif isinstance(part, Block):
                yield part

    def holds(self, needle: str) -> bool:
        return any(needle in block.text.casefold() for block in self.blocks())

    def shown(self, offers: Sequence[Remedy], depth: int = 0) -> "Iterator[tuple[Block, Fold]]":
        """Each block with the fold that it heads or lies in."""
        yield self._heading(depth), self
        for part in self.parts if self.is_open else ():
            if isinstance(part, Fold):
                yield from part.shown(offers, depth + 1)
            elif isinstance(part, Block):
                yield indented(part, 2 * depth + 2), self
            elif any(part is offer for offer in offers):
                yield indented(paragraph((part.key, "key"), (f" {part.label}", "bold")), 2 * depth + 2), self

    def _heading(self, depth: int) -> Block:
        arrow = "  " if not self.parts else "▾ " if self.is_open else "▸ "
        glyph, tone = self.glyph
        left = [("  " * depth + arrow, "muted"), (f"{glyph} ", tone), (self.title, "" if depth else "bold")]
        left += [] if self.is_open else [(f"  {self.outcome}", _tone_of(self.outcome))]
        took = (self.ended_at or self.began_at) - self.began_at
        clock = time.strftime("%H:%M:%S", time.localtime(self.began_at))
        right: Spans = [(f"{duration(took)}  " * (took >= 1) + clock, "muted")]
        return Block(lambda width: [spread(left, right, width)], self.title, key=f"\0fold {id(self)}")


def _tone_of(marker: str) -> str:
    return next((tone for tone, starts in _MARKER_TONES.items() if marker.startswith(starts)), "muted")


def error_blocks(error: GsdError) -> list[Block]:
    tone = "warn" if isinstance(error, Waiting) else "bad"
    return [paragraph((f"{error.title}: ", f"bold {tone}"), (error.message, tone)), *plain_lines(error.hint)]
