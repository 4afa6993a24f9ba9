"""A small chart of how many tasks were done, over time."""

import time
from bisect import bisect_right
from collections.abc import Sequence

from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.lines import Spans, spread

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_ROWS, _WIDEST = 4, 60
_DAY = 86_400


def progress_chart(finished: Sequence[float], total: int) -> list[Block]:
    """`finished` holds the times in order, and the top of the chart is `total`. One moment makes no chart."""
    if len(set(finished)) < 2:
        return []
    first, last, top = finished[0], finished[-1], max(total, len(finished))
    label = len(str(top))
    form = "%d %b" if last - first > 2 * _DAY else "%d %b %H:%M"

    def draw(width: int) -> list[Spans]:
        columns = max(min(width - label - 2, _WIDEST), 2)
        moments = [first + (last - first) * column / (columns - 1) for column in range(columns - 1)]
        heights = [max(bisect_right(finished, at) * 8 * _ROWS // top, 1) for at in (*moments, last)]
        rows: list[Spans] = []
        for level in reversed(range(_ROWS)):
            number = {_ROWS - 1: top, 0: 0}.get(level, "")
            bars = "".join(_EIGHTHS[max(min(height - 8 * level, 8), 0)] for height in heights)
            rows.append([(f"{number:>{label}} ", "muted"), ("▏", "faint"), (bars, "chart")])
        start, end = (time.strftime(form, time.localtime(at)) for at in (first, last))
        return [*rows, spread([(" " * (label + 2) + start, "muted")], [(end, "muted")], label + 2 + columns)]

    return [Block(draw, key="chart")]
