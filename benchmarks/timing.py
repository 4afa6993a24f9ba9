"""Timing whole commands side by side."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

GSD_TUI = [str(Path(sys.executable).with_name("gsd-tui"))]


def seconds(command, cwd=None, env=None):
    started = time.perf_counter()
    subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return time.perf_counter() - started


def medians(runs, *measures):
    """Taken in turns, so that whatever else the machine does falls on all of them alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]
