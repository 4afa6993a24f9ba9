"""Time and memory of reading a project that is ten times as large. Start-up, which would flatter both, is left out.

usage: python -m benchmarks.growth
"""

import tempfile
import time
import tracemalloc
from pathlib import Path

from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, summary, uat

RUNS = 9
PROSE = "A retry of the same entry leaves **one** row, and the `totals` still balance.\n"
FIRST = "phases/01-part/01"


def many_plans(scale):
    phases = range(1, 40 * scale + 1)
    files = {"ROADMAP.md": roadmap(*(f"Part {n}" for n in phases))}
    for stem in (f"phases/{phase:02}-part/{phase:02}-{n:02}" for phase in phases for n in range(1, 9)):
        files |= {f"{stem}-PLAN.md": plan() + PROSE * 150, f"{stem}-SUMMARY.md": summary()}
    return files


def chained_plans(scale):
    return {f"{FIRST}-{n:02}-PLAN.md": plan(depends_on=[f"{n - 1:02}"]) for n in range(1, 200 * scale)}


SHAPES = {
    "320 and 3,200 plans": many_plans,
    "200 and 2,000 plans in one chain": chained_plans,
    "a roadmap of 0.4 and 4 MB": lambda scale: {
        "ROADMAP.md": "".join(f"### Phase {n}: Part\n**Goal**: Post\n\n{PROSE * 50}" for n in range(100 * scale))
    },
    "a UAT file of 500 and 5,000 tests": lambda scale: {f"{FIRST}-UAT.md": uat(*["pass"] * 500 * scale)},
}


def seconds(root):
    started = time.process_time()
    read_status(Workspace(root), archived=True)
    return time.process_time() - started


def peak_bytes(root):
    tracemalloc.start()
    seconds(root)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    for name, files in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            roots = [gsd_project(Path(folder, str(scale)), files(scale)) for scale in (1, 10)]
            small, large = map(min, zip(*([seconds(root) for root in roots] for _ in range(RUNS)), strict=True))
            memory = peak_bytes(roots[1]) / peak_bytes(roots[0])
        taken = f"{small * 1000:5.0f} and {large * 1000:5.0f} ms"
        print(f"{name:<36} {taken}: {large / small:4.1f}x time, {memory:4.1f}x memory")


if __name__ == "__main__":
    main()
