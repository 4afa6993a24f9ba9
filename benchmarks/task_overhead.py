"""Our own share of an agent's task (copy, compare, apply, complete) on 5,000 files, against `cp -a`.

usage: python -m benchmarks.task_overhead

Start-up is the same command on a project of one file.
"""

import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import GSD_TUI, medians, seconds
from tests.projects import gsd_project, plan

FILES = 5_000
RUNS = 15


def make_project(root, count):
    dice = random.Random(1)
    source = {f"src/part{n // 50}/file{n}.py": dice.randbytes(dice.randrange(8_000)).hex() for n in range(count)}
    plans = {f"phases/01-catalog/01-{n:02}-PLAN.md": plan() for n in range(1, RUNS + 1)}
    gsd_project(root, plans, source | {"app.py": ""})
    for words in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *words], cwd=root, check=True)
    return root


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large, small = make_project(folder / "large", FILES), make_project(folder / "small", 1)
        environment = os.environ | {"XDG_STATE_HOME": str(folder / "state"), "XDG_CONFIG_HOME": str(folder / "config")}
        task = [*GSD_TUI, "do-next-task", "--exec", "echo done >> app.py", "--yes"]

        def copy():
            taken = seconds(["cp", "-a", large / "src", folder / "copy"])
            shutil.rmtree(folder / "copy")
            return taken

        whole, start_up, copying = medians(
            RUNS, lambda: seconds(task, large, environment), lambda: seconds(task, small, environment), copy
        )
    print(f"bubblewrap on PATH: {bool(shutil.which('bwrap'))}")
    print(f"task {whole:.2f} s, start-up {start_up:.2f} s, cp -a {copying:.2f} s: {(whole - start_up) / copying:.2f}x")


if __name__ == "__main__":
    main()
