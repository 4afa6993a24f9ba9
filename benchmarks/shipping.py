"""Times how long shipping a large milestone holds GSD's locks. GSD's tool waits 10 seconds for them.

usage: python -m benchmarks.shipping [PHASES]

The milestone is the live quarter of the big project: by default 100 phases, in 2,100 files.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import big_project


def main(phases: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        big_project.main(root, phases)
        files = sum(path.is_file() for path in (root / ".planning/phases").rglob("*"))
        command = [sys.executable, "-m", "gsd_tui", "-C", str(root), "complete-milestone", "v99.0", "--force", "--yes"]
        environment = {**os.environ, "XDG_STATE_HOME": str(Path(folder, "state"))}
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        started = last_free = time.monotonic()
        longest = 0.0
        while process.poll() is None:
            if (root / ".planning/.lock").exists():
                longest = max(longest, time.monotonic() - last_free)
            else:
                last_free = time.monotonic()
            time.sleep(0.005)
        if process.returncode or not longest:
            sys.exit(f"the milestone did not ship: exit {process.returncode}")
        print(f"{files} files: longest hold {longest:.2f} s, of {time.monotonic() - started:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
