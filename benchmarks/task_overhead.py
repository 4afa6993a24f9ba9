"""Our own share of an agent's task, against `cp -a`: the start, the copy, the trees of its experiments, and landing.

usage: python -m benchmarks.task_overhead [FILES...]

It measures 5,000 files unless told otherwise. `10000 100000` also shows how the overhead grows. Start-up, which is the
same task in a project of one file, is subtracted. Put bubblewrap on PATH, or keep it off, to measure either way.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import GSD_TUI, medians, seconds
from tests.projects import gsd_project, plan
from tests.support import wait_until

FILES = 5_000
MOST_RUNS, FEWEST_RUNS = 15, 3
IDENTITY = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]


def make_project(root, count):
    dice = random.Random(1)
    source = {f"src/part{n // 50}/file{n}.py": dice.randbytes(dice.randrange(8_000)).hex() for n in range(count)}
    # Each task's command fails on its start, so the control runs and the task completes.
    numbers = [f"01-{n:02}" for n in range(1, MOST_RUNS + 1)]
    plans = {f"phases/01-catalog/{number}-PLAN.md": plan(test=f"grep -q {number} app.py") for number in numbers}
    gsd_project(root, plans, source | {"app.py": ""})
    for words in (["init", "-q"], ["add", "-A"], [*IDENTITY, "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], cwd=root, check=True)
    return root


def overhead(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large, small = make_project(folder / "large", count), make_project(folder / "small", 1)
        environment = os.environ | {"XDG_STATE_HOME": str(folder / "state"), "XDG_CONFIG_HOME": str(folder / "config")}

        def task(root):
            command = [*GSD_TUI, "do-next-task", "--exec", 'echo "$GSD_TASK_ID" >> app.py', "--yes"]
            taken = seconds(command, root, environment)
            # Large trees are removed in the background, which would slow whatever is timed next.
            wait_until(lambda: not any(folder.glob("state/gsd-tui/copies/*")), 600)
            return taken

        def copy():
            taken = seconds(["cp", "-a", large / "src", folder / "copy"])
            shutil.rmtree(folder / "copy")
            return taken

        runs = max(FEWEST_RUNS, min(MOST_RUNS, MOST_RUNS * FILES // count))
        whole, start_up, copying = medians(runs, lambda: task(large), lambda: task(small), copy)
    taken = f"task {whole:.2f} s, start-up {start_up:.2f} s, cp -a {copying:.2f} s"
    print(f"{count:,} files, median of {runs}: {taken}: {(whole - start_up) / copying:.2f}x", flush=True)
    return whole - start_up, copying


def main():
    print(f"bubblewrap on PATH: {bool(shutil.which('bwrap'))}")
    counts = [int(word) for word in sys.argv[1:]] or [FILES]
    overheads = [overhead(count) for count in counts]
    if len(counts) > 1:
        ours, copying = (last / first for first, last in zip(overheads[0], overheads[-1], strict=True))
        print(f"from {counts[0]:,} to {counts[-1]:,} files it grows {ours:.1f}x (target 12x), and cp -a {copying:.1f}x")


if __name__ == "__main__":
    main()
