"""A three-way merge that lets two changes touch, where git's would call that a conflict.

It is for taking the owner's edit back out of a file that a task has changed since. The two changes have stood side by
side already, so that they touch is no sign of trouble.
"""

from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from gsd_tui.runners.three_way import merge

# Comparing lines takes quadratic time at worst.
_MAX_LINES = 20_000


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


def merged_closely(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None if both sides changed the same line, or added lines at the same place."""
    if (merged := merge(base, ours, theirs)).is_clean:
        return merged.data
    if any(b"\0" in text or text.count(b"\n") > _MAX_LINES for text in (base, ours, theirs)):
        return None
    lines = base.splitlines(keepends=True)
    hunks = sorted({*_hunks(lines, ours), *_hunks(lines, theirs)})
    if any(second.start < first.end or first[:2] == second[:2] for first, second in pairwise(hunks)):
        return None
    for hunk in reversed(hunks):
        lines[hunk.start : hunk.end] = hunk.lines
    return b"".join(lines) if all(line.endswith(b"\n") for line in lines[:-1]) else None


def _hunks(base: list[bytes], text: bytes) -> list[_Hunk]:
    lines = text.splitlines(keepends=True)
    steps = SequenceMatcher(None, base, lines).get_opcodes()
    return [_Hunk(start, end, tuple(lines[first:last])) for step, start, end, first, last in steps if step != "equal"]
