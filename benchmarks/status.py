"""`status --json` against GSD's `planning inspect`.

usage: python -m benchmarks.status PROJECT...      Give copies: GSD's tool may write into a project.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import GSD_TUI, medians, seconds
from tests.support import GSD_TOOLS, NODE

RUNS = 7


def compare(root, environment):
    ours = [*GSD_TUI, "status", "--json"]
    workstream = json.loads(subprocess.check_output(ours, cwd=root, env=environment))["workstream"]
    theirs = [NODE, GSD_TOOLS, "planning", "inspect", *(["--ws", workstream] if workstream else [])]
    return medians(RUNS, lambda: seconds(ours, root, environment), lambda: seconds(theirs, root, environment))


def main(roots):
    ratios = []
    with tempfile.TemporaryDirectory() as home:
        for root in roots:
            ours, theirs = compare(root, {"HOME": home, "PATH": os.defpath})
            ratios.append(ours / theirs)
            print(f"{root.name:<40} {ours * 1000:6.0f} ms  GSD {theirs * 1000:6.0f} ms  {ratios[-1]:.2f}x")
    print(f"median {statistics.median(ratios):.2f}x")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
