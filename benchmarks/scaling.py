"""Looks for text on which a parser is superlinear: each fragment and pair of fragments, repeated, after each opening.

usage: python -m benchmarks.scaling
"""

import itertools
import random
import sys
import time
import timeit

from benchmarks.parsers import FRAGMENTS, PARSERS

SMALL_BYTES = 4_000
LIMIT = 12
# Below this the clock's noise is larger than the signal.
FLOOR_SECONDS = 0.02
OPENINGS = [
    *("", "# ", "### Phase 1: ", "- [ ] Phase 1: ", "## v1.0 ", "| Phase | Status |\n|-|-|\n| 1", "---\nk: "),
    *("### Phase 1: A\n**Requirements**: ", "### Blockers\n- ", "Status: ", "<task><files>", "<objective>"),
    *("### 1. A\nresult: ", "## Gaps\n- ", "- [ ] **A-01**: ", "## Active Phase\n", "## Active Tasks\n- [ ] p1-1 "),
]
CLOSING = "x\n---\n</files></task>\n"


def seconds(parse, text, runs=1):
    # timeit turns the collector off, whose pauses would pass for growth.
    return min(timeit.repeat(lambda: parse(text), timer=time.process_time, number=1, repeat=runs))


def main():
    pairs = ["".join(pair) for pair in itertools.product(FRAGMENTS, repeat=2)]
    dice = random.Random(1)
    shapes = [
        *itertools.product(OPENINGS, FRAGMENTS),
        *((dice.choice(OPENINGS), unit) for unit in dice.sample(pairs, 1500)),
    ]
    found = 0
    for (opening, unit), (name, parse) in itertools.product(shapes, PARSERS.items()):
        small, large = (opening + unit * (SMALL_BYTES * scale // len(unit)) + CLOSING for scale in (1, 10))
        first = seconds(parse, small)
        if first < FLOOR_SECONDS / 40 or seconds(parse, large) < max(FLOOR_SECONDS, 2 * LIMIT * first):
            continue
        ratio = seconds(parse, large, 3) / seconds(parse, small, 3)
        if ratio > 2 * LIMIT:
            found += 1
            print(f"{name}: {ratio:.0f}x the time for 10x of {unit!r} after {opening!r}", flush=True)
    print(f"{len(shapes)} shapes of text, {len(PARSERS)} parsers: {found} superlinear")
    return found > 0


if __name__ == "__main__":
    sys.exit(main())
