"""The app against a bare Textual app, both on a pseudo-terminal of 120x40.

usage: python -m benchmarks.app [--only first,early,change,keys,streaming,projects,idle,reloads] PROJECT...

The projects are GSD projects, and are copied.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.terminal import Terminal
from benchmarks.timing import GSD_TUI
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan
from tests.runners.repositories import commit, repository
from tests.support import write_files

BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
STARTS, CHANGES, KEYS, RELOADS, IDLE_SECONDS = 9, 21, 100, 1000, 65
EARLY_SECONDS = (0, 0.2, 0.6, 1.2)
DOWN, UP = "\x1b[B", "\x1b[A"
# An agent that says fifty pieces a second, for ten minutes.
TALKER = [sys.executable, "-I", str(Path(__file__).with_name("talking_agent.py"))]
DOCUMENT_BYTES = 400_000


class Bench:
    """Each measure yields rows: a name, our figure, the bare app's, and their unit."""

    def __init__(self, root, home):
        self.home = home
        self.planning = root / ".planning"
        self.ours = [*GSD_TUI, "-C", str(root)]
        project = read_status(Workspace(root)).project
        self.roadmap = root / project.roadmap_path
        self.plan = root / [task.path for phase in project.phases for task in phase.tasks][-1]
        self.names = (f"Edition{number:05}" for number in itertools.count())

    def first(self):
        runs = [(self._start(self.ours), self._start(BARE)) for _ in range(STARTS)]
        for at, name in enumerate(("first frame", "first frame, processor time")):
            yield name, *(statistics.median(run[side][at] for run in runs) * 1000 for side in (0, 1)), "ms"

    def early(self):
        """A change so long after the first frame, while the project is still being read in full."""
        bare = statistics.median(self._start(BARE)[0] for _ in range(STARTS))
        for seconds in EARLY_SECONDS:
            delays = []
            for _ in range(STARTS):
                with Terminal(self.ours, self.home) as app:
                    app.wait_for("Roadmap")
                    time.sleep(seconds)
                    delays.append(self._change(app, self.plan))
            yield f"a change {seconds} s after the first frame", statistics.median(delays) * 1000, bare * 1000, "ms"

    def change(self):
        """The bare figure is its start-up."""
        bare = statistics.median(self._start(BARE)[0] for _ in range(STARTS))
        with self._open(self.ours) as app:
            for name, path in (("a plan", self.plan), ("the roadmap", self.roadmap)):
                delays = []
                for _ in range(CHANGES):
                    delays.append(self._change(app, path))
                    app.drain(0.1)
                yield f"{name} changes, to the screen", statistics.median(delays) * 1000, bare * 1000, "ms"

    def keys(self):
        text = self.roadmap.read_bytes()
        (self.planning / "large-document.md").write_bytes((text * (DOCUMENT_BYTES // len(text) + 1))[:DOCUMENT_BYTES])
        with self._open([*BARE, "tree"]) as tree, self._open(self.ours) as app:
            # With every plan listed there is a long way to go in any project, and each row has a page to draw.
            for name, keys in (("the tree", "/plan.md\r"), ("a 400 KB document", "\x1b/large-document\r\t")):
                for key in keys:
                    app.type(key)
                    app.drain(0.2)
                app.settle()
                delays = [(self._key(app, at), self._key(tree, at)) for at in range(KEYS)]
                p95 = (statistics.quantiles(side, n=20)[-1] * 1000 for side in zip(*delays, strict=True))
                yield f"key to frame in {name}, p95", *p95, "ms"

    def streaming(self):
        """In a small project of its own. The cursor moves among the three tasks, so each transcript is shown."""
        root = _three_plans(self.home / "streaming")
        run = [*GSD_TUI, "-C", str(root)]
        environment = {"HOME": str(self.home), "PATH": os.defpath}
        write_files(self.home, {".config/gsd-tui/config.toml": f"[agents]\ntalker = {json.dumps(TALKER)}\n"})
        subprocess.run(
            [*run, "run", "--agent", "talker", "--detach", "--yes"], env=environment, check=True, capture_output=True
        )
        try:
            with self._open([*BARE, "tree"]) as tree, Terminal(run, self.home) as app:
                app.wait_for("3 running")
                app.type("gjjj")
                app.wait_for("Task 01-01")
                delays = [(self._key_among_frames(app, at), self._key(tree, at)) for at in range(KEYS)]
                p95 = (statistics.quantiles(side, n=20)[-1] * 1000 for side in zip(*delays, strict=True))
                yield "key to frame, three agents streaming, p95", *p95, "ms"
        finally:
            subprocess.run([*run, "runs", "stop"], env=environment, check=False, capture_output=True)

    def projects(self):
        """The second figure is the first frame of one of them."""
        folder = self.home / "twenty"
        for number in range(20):
            shutil.copytree(self.planning, folder / f"project{number}" / ".planning")
        many = [*GSD_TUI, "-C", str(folder)]
        runs = [(self._start(many, "project0")[0], self._start(self.ours)[0]) for _ in range(STARTS)]
        yield (
            "twenty projects listed, and one opened",
            *(statistics.median(side) * 1000 for side in zip(*runs, strict=True)),
            "ms",
        )

    def idle(self):
        """For over a minute, since the app renews its times once a minute."""
        with self._open(self.ours) as app, self._open(BARE) as bare:
            before = [side.wake_ups() for side in (app, bare)]
            time.sleep(IDLE_SECONDS)
            rates = [(side.wake_ups() - count) / IDLE_SECONDS for side, count in zip((app, bare), before, strict=True)]
            yield "wake-ups while idle", *rates, "a second"
            yield "memory", app.megabytes(), bare.megabytes(), "MB"

    def reloads(self):
        """The second figure is our own memory after the first tenth of them."""
        with self._open(self.ours) as app:
            memory = []
            for at in range(RELOADS):
                self._change(app, self.plan if at % 10 else self.roadmap)
                memory.append(app.megabytes())
            yield f"memory after {RELOADS} reloads, and {RELOADS // 10}", memory[-1], memory[RELOADS // 10], "MB"

    def _start(self, command, text="Roadmap"):
        with Terminal(command, self.home) as app:
            return app.wait_for(text) - app.started, app.cpu_seconds()

    def _open(self, command):
        app = Terminal(command, self.home)
        app.wait_for("Roadmap")
        app.settle()
        return app

    def _change(self, app, path):
        """The project's title changes with the file, so that the header shows when the reload is on screen."""
        name, started = next(self.names), time.perf_counter()
        with path.open("a") as file:
            file.write("\n")
        (self.roadmap.parent / "PROJECT.md").write_text(f"# {name}\n")
        return app.wait_for(name) - started

    def _key(self, app, number):
        # Textual draws on a 60 Hz tick, so the keys must not fall in step with it.
        app.drain(0.1 + random.random() / 60)
        typed = app.type(DOWN if number % 100 < 60 else UP)
        seconds = app.wait_for() - typed
        app.drain(0.1)
        return seconds

    def _key_among_frames(self, app, number):
        """Frames come all the time, so only one that has the cursor on the next row counts."""
        app.discard(0.1 + random.random() / 3)
        row = ("01-02", "01-03", "01-02", "01-01")[number % 4]
        typed = app.type(DOWN if number % 4 < 2 else UP)
        # The cursor's edge, and the id before the next row begins with a move of the terminal's own cursor.
        return app.wait_for(re.compile(rf"▌(?:(?!\x1b\[\d+;\d+H)[^\n])*?{row}".encode())) - typed


def _three_plans(root):
    plans = {f"phases/01-catalog/01-0{n}-PLAN.md": plan(f"Part {n}", files=[f"part{n}.py"]) for n in (1, 2, 3)}
    return commit(gsd_project(repository(root), plans), {})


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--only", default="first,early,change,keys,streaming,projects,idle,reloads")
    parser.add_argument("projects", nargs="+", type=Path)
    arguments = parser.parse_args()
    for source in arguments.projects:
        print(f"{source.name:<46}{'ours':>9}{'bare':>9}")
        with tempfile.TemporaryDirectory() as folder:
            root = Path(shutil.copytree(source, Path(folder, "project"), copy_function=shutil.copyfile))
            for path in (root, *root.rglob("*/")):
                path.chmod(0o755)
            bench = Bench(root, Path(folder))
            for measure in arguments.only.split(","):
                for name, ours, bare, unit in getattr(bench, measure)():
                    print(f"  {name:<44}{ours:9.1f}{bare:9.1f} {unit:<9}{ours / bare:5.2f}x", flush=True)


if __name__ == "__main__":
    main()
