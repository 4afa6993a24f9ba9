"""What an agent says and does, as blocks. Its words stand behind a gutter, and ours do not."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gsd_tui.model import run_events as run
from gsd_tui.model.agent import AgentUpdate, UpdateKind
from gsd_tui.model.text import printable, without_escapes
from gsd_tui.services.runs.events import Cursor, events_since
from gsd_tui.ui.draw.blocks import Block, gap, paragraph, plain_lines, prose, ruled
from gsd_tui.ui.pages.output import GUTTER, LONGEST_LINE, MOST_LINES, Lines, unique

_TOOL_MARKS = {"completed": ("✓ ", "good"), "failed": ("✗ ", "bad"), "in_progress": ("◐ ", "active")}
_FARTHEST_UPDATE, _LINES_OF_A_FAILURE = 400, 12
_MOST_EVENTS = 50_000
_OWNERS = [("▎ ", "heading")]


class TranscriptWriter:
    def __init__(self) -> None:
        self._output = Lines()
        # What the tests have printed so far. Once they are over it makes way for the agent's words.
        self._printed: set[Block] = set()
        self._streams = {
            UpdateKind.MESSAGE: Lines(lambda line: prose(without_escapes(line), "", GUTTER, GUTTER)),
            UpdateKind.THOUGHT: Lines(lambda line: prose(without_escapes(line), "muted italic", GUTTER, GUTTER)),
        }

    def extended(self, before: Sequence[Block], happenings: Iterable[run.Happening]) -> list[Block]:
        blocks = list(before)
        for what in happenings:
            match what:
                case AgentUpdate() if what.key or what.kind in (UpdateKind.PLAN, UpdateKind.TOOL):
                    _put(blocks, what)
                case AgentUpdate(kind, text):
                    _stream(blocks, self._streams.get(kind, self._output), text)
                case run.Printed(text):
                    self._printed.update(_stream(blocks, self._output, text))
                case run.Tested(passed):
                    printed = [block for block in blocks if block in self._printed]
                    gone, self._printed = set(printed if passed else printed[:-_LINES_OF_A_FAILURE]), set()
                    blocks = [*(block for block in blocks if block not in gone), *_our_words(what, is_first=False)]
                case run.TurnStarted():
                    # Keys may come again in a new turn.
                    blocks[:] = map(unique, [*blocks, *_our_words(what, is_first=not blocks)])
                case _:
                    blocks += map(unique, _our_words(what, is_first=not blocks))
        blocks = blocks[-MOST_LINES:]
        self._printed.intersection_update(blocks)
        return blocks


class RunTranscript:
    """That of one run, from its event file. `read` may be slow, and is called from one thread at a time."""

    def __init__(self, root: Path, key: str) -> None:
        self._root, self._key = root, key
        self._cursor = Cursor()
        self._writer = TranscriptWriter()
        self._blocks: list[Block] = []

    def read(self) -> list[Block]:
        """The same list as before, if nothing was added."""
        events, cursor = events_since(self._root, self._key, self._cursor)
        if cursor.first_line != self._cursor.first_line:
            # The task has a new run.
            self._writer, self._blocks = TranscriptWriter(), []
        self._cursor = cursor
        if events:
            self._blocks = self._writer.extended(self._blocks, (event.what for event in events[-_MOST_EVENTS:]))
        return self._blocks


def _our_words(what: run.Happening, *, is_first: bool) -> list[Block]:
    match what:
        case run.TurnStarted(number, implementer):
            return [
                *([] if is_first else [gap()]),
                ruled([(f"Turn {number}", "heading"), (f"  {implementer}", "muted")]),
            ]
        case run.TurnEnded(error=error) if error:
            return plain_lines(error, "bad", [("✗ ", "bad")])
        case run.Said(text):
            lines = (paragraph((line, "bold"), first=_OWNERS, rest=_OWNERS) for line in printable(text).split("\n"))
            return [paragraph(("You", "heading"), first=_OWNERS), *lines]
        case run.Tested(passed):
            return [paragraph(("✓ The tests passed", "bold good") if passed else ("✗ The tests failed", "bold bad"))]
        case run.Asked(question):
            return [paragraph((question.title, "bold warn"), first=[("? ", "warn")])]
        case run.Noted(text):
            return plain_lines(text, "muted")
        case run.Completed():
            return [paragraph(("✓ The task is done", "bold good"))]
    return []


def _stream(blocks: list[Block], lines: Lines, text: str) -> list[Block]:
    replaces, new = lines.add(text, blocks[-1] if blocks else None)
    blocks[len(blocks) - replaces :] = new
    return new


def _put(blocks: list[Block], update: AgentUpdate) -> None:
    """In the place of the update with the same key, if there was one lately."""
    key = f"\0{update.kind} {update.key}"
    mark = ("≡ ", "heading") if update.kind is UpdateKind.PLAN else _TOOL_MARKS.get(update.status, ("○ ", "muted"))
    first, *rest = printable(update.text[:LONGEST_LINE]).rstrip().split("\n")
    status = f"  {update.status.replace('_', ' ')}" if update.status not in ("", "completed") else ""
    new = [paragraph((first, ""), (status, mark[1]), first=[*GUTTER, mark])]
    new += (paragraph((line, "muted"), first=[*GUTTER, ("  ", "")], rest=[*GUTTER, ("  ", "")]) for line in rest)
    for block in new:
        block.key = key
    recent = range(max(len(blocks) - _FARTHEST_UPDATE, 0), len(blocks) if update.key else 0)
    earlier = [at for at in recent if blocks[at].key == key]
    blocks[slice(earlier[0], earlier[-1] + 1) if earlier else slice(len(blocks), None)] = new
