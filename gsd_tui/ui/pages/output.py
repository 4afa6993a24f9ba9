"""What a command prints, as it arrives in pieces."""

from collections.abc import Callable
from itertools import count

from gsd_tui.model.patterns import deferred
from gsd_tui.model.text import without_escapes
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.lines import Spans, chop

MOST_LINES = 3000
LONGEST_LINE = 2000
GUTTER = [("│ ", "faint")]
# Most runners leave out their colours when they print to a pipe. These only tint a line, and decide nothing.
_TONES = (
    ("bad", deferred(r"^\W*(?:FAIL|ERROR|E {3}|not ok|Traceback|\w*(?:Error|error)\b)|[✗✕×]|\b[1-9]\d* fail")),
    ("good", deferred(r"^\W*(?:PASS|OK\b|ok\b)|[✓✔]|\bPASSED\b|\b[1-9]\d* pass|\.\.\. ok$")),
)
_RULE = deferred(r"={8,}|-{8,}|_{8,}|[─━⎯]{8,}")
_serial = count()


def unique(block: Block) -> Block:
    """Equal lines are common here, and a pane finds its place again by a block's key."""
    block.key = f"\0{next(_serial)}"
    return block


def output_line(line: str) -> Block:
    def draw(width: int) -> list[Spans]:
        from gsd_tui.ui.draw.ansi import ansi_spans

        spans = ansi_spans(_fitted(line, width - len(GUTTER[0][0])))
        if "\x1b" not in line:
            spans = [(spans[0][0], next((tone for tone, pattern in _TONES if pattern.search(spans[0][0])), ""))]
        return chop(spans, width, GUTTER, GUTTER)

    return Block(draw, without_escapes(line.rstrip("\r").rpartition("\r")[2]))


def _fitted(line: str, room: int) -> str:
    """Runners draw their rules for a wider screen. They are shortened, where they would otherwise wrap."""
    excess, rules = len(without_escapes(line)) - room, len(_RULE.findall(line))
    if excess <= 0 or not rules:
        return line
    return _RULE.sub(lambda rule: rule[0][: max(len(rule[0]) + -excess // rules, 3)], line)


class Lines:
    """Turns pieces of text into lines. The last line may be unfinished, and is then made again with the next piece."""

    def __init__(self, make: Callable[[str], Block] = output_line) -> None:
        self._make = make
        self._unfinished = ""
        self._last: Block | None = None

    def add(self, text: str, before: object) -> tuple[bool, list[Block]]:
        """Says whether the blocks replace `before`, which is whatever now stands last."""
        goes_on = before is self._last and bool(self._unfinished)
        *lines, self._unfinished = (self._unfinished * goes_on + text).split("\n")[-MOST_LINES:]
        self._unfinished = self._unfinished[:LONGEST_LINE]
        blocks = [unique(self._make(line[:LONGEST_LINE])) for line in (*lines, *filter(None, [self._unfinished]))]
        self._last = blocks[-1] if blocks else None
        return goes_on, blocks
