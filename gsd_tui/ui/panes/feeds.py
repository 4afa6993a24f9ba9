"""The panes that grow while a command runs: our log, and what an agent says.

Only a Marker starts at the log's left edge. What another program prints stands behind a gutter on every row, and an
agent has a pane of its own, so neither can pass for a marker.
"""

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from textual.timer import Timer

from gsd_tui.model.errors import GsdError, Waiting
from gsd_tui.model.text import printable, without_escapes
from gsd_tui.services.dialog import Diff, Event, Hint, Line, Marker, Output
from gsd_tui.ui.advice import in_app
from gsd_tui.ui.draw.blocks import Block, Place, advice_lines, gap, paragraph, prose, ruled, verbatim
from gsd_tui.ui.draw.diff import diff_blocks
from gsd_tui.ui.panes.pager import Pager

if TYPE_CHECKING:
    from gsd_tui.model.agent import AgentUpdate

MOST_LINES = 3000
LONGEST_LINE = 2000
_GUTTER = [("  │ ", "faint")]
_INDENT = [("  ", "")]
_MARKER_TONES = {
    "bold good": ("COMPLETE", "TEST pass", "APPLIED", "VERIFY_OK", "NORMALIZED", "DRAFT_READY"),
    "bold bad": ("SPEC_GAP", "IO_VIOLATION", "TEST fail"),
    "bold warn": ("WAITING", "CONFIRM"),
    "muted": ("START ", "DONE ", "ARGV "),
}
_TOOL_MARKS = {"completed": ("✓ ", "good"), "failed": ("✗ ", "bad"), "in_progress": ("◐ ", "active")}


class Feed(Pager):
    """It follows its end, unless the user has scrolled up."""

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._following = True
        # The kind and the text of a last line that has had no line end yet.
        self._unfinished = ("", "")

    def extend(self, blocks: Iterable[Block]) -> None:
        self._unfinished = ("", "")
        self._replace([*self.blocks, *blocks])

    def stream(self, kind: str, text: str) -> None:
        kept = list(self.blocks)
        if self._unfinished[0] == kind and self._unfinished[1]:
            text = self._unfinished[1] + text
            kept.pop()
        *lines, last = (line[:LONGEST_LINE] for line in without_escapes(text).split("\n")[-MOST_LINES:])
        self._unfinished = (kind, last)
        self._replace([*kept, *(self.streamed(kind, line) for line in (*lines, *filter(None, [last])))])

    def streamed(self, kind: str, line: str) -> Block:
        return verbatim(line, "muted", _GUTTER, _GUTTER)

    def follow(self) -> None:
        self._following = True
        self.move("bottom")

    def scrolled(self) -> None:
        self._following = not self.area.height or self.at_end

    def resized(self) -> None:
        if self._following:
            self.top = (len(self.blocks), 0)

    def _replace(self, blocks: list[Block]) -> None:
        if self._following:
            self.show(blocks[-MOST_LINES:], MOST_LINES)
        else:
            self.revise(blocks[-MOST_LINES:])


class Log(Feed):
    def begin(self, title: str) -> None:
        self.follow()
        self.extend([*([gap()] if self.blocks else []), ruled([("▶ ", "active"), (title, "title")])])

    def record(self, events: Sequence[Event]) -> None:
        blocks: list[Block] = []
        for event in events:
            if isinstance(event, Output):
                if blocks:
                    self.extend(blocks)
                blocks = []
                self.stream("output", event.text)
            else:
                blocks += _entry(event)
        if blocks:
            self.extend(blocks)

    def conclude(self, error: GsdError) -> None:
        glyph, tone = ("◌ ", "active") if isinstance(error, Waiting) else ("✗ ", "bad")
        summary = paragraph((f"{error.title}: ", f"bold {tone}"), (error.message, tone), first=[(f"  {glyph}", tone)])
        self.extend([*map(_marker, error.markers), summary, *advice_lines(in_app(error.hint), "", [("    ", "")])])


def _entry(event: Event) -> list[Block]:
    match event:
        case Marker(text):
            return [_marker(text)]
        case Hint(text):
            return advice_lines(in_app(text), "italic", _INDENT)
        case Line(text, path, line, tone):
            return [paragraph((text, tone), first=_INDENT).at(Place(path, line) if path else None)]
        case Diff(text):
            return diff_blocks(text)
    return []


def _marker(text: str) -> Block:
    word, space, rest = text.partition(" ")
    tone = next((tone for tone, starts in _MARKER_TONES.items() if text.startswith(starts)), "")
    return paragraph((word, tone or "bold active"), (space + rest, tone), rest=_INDENT)


class AgentPane(Feed):
    def __init__(self) -> None:
        super().__init__(id="agent")
        self._heard = 0.0
        self._clock: Timer | None = None

    def record(self, updates: "Sequence[AgentUpdate]") -> None:
        if self._clock is None:
            self._clock = self.set_interval(1, self._tell_time)
        for update in updates:
            if update.key or update.kind in ("plan", "tool"):
                self._put(update)
            else:
                self.stream(update.kind, update.text)
        self._heard = time.monotonic()
        self._tell_time()

    def turn_to(self, task: str) -> None:
        """In the run of a phase, one task's messages are set apart from the last one's."""
        if self.blocks:
            self.extend([ruled([(task, "heading")])])

    def clear(self) -> None:
        self._unfinished = ("", "")
        self.show([])

    def finish(self) -> None:
        if self._clock:
            self._clock.stop()
            self._clock = None
            self.name_pane("5 Agent", "ended")

    def streamed(self, kind: str, line: str) -> Block:
        if kind == "output":
            return super().streamed(kind, line)
        return prose(line, "muted italic" if kind == "thought" else "", _GUTTER, _GUTTER)

    def _tell_time(self) -> None:
        seconds = int(time.monotonic() - self._heard)
        self.name_pane("5 Agent", f"last update {seconds} s ago" if seconds else "working")

    def _put(self, update: "AgentUpdate") -> None:
        """In the place of the update with the same key, if there was one."""
        key = f"\0{update.kind} {update.key}"
        mark = ("≡ ", "heading") if update.kind == "plan" else _TOOL_MARKS.get(update.status, ("○ ", "muted"))
        first, *rest = printable(update.text[:LONGEST_LINE]).rstrip().split("\n")
        status = f"  {update.status.replace('_', ' ')}" if update.status not in ("", "completed") else ""
        blocks = [paragraph((first, ""), (status, mark[1]), first=[*_INDENT, mark])]
        blocks += (paragraph((line, ""), first=_INDENT * 2) for line in rest)
        for block in blocks:
            block.key = key
        earlier = [at for at, block in enumerate(self.blocks) if block.key == key and update.key]
        if earlier:
            self._replace([*self.blocks[: earlier[0]], *blocks, *self.blocks[earlier[-1] + 1 :]])
        else:
            self.extend(blocks)
