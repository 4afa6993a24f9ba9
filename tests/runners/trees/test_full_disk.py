import subprocess
import sys

import pytest

from tests.runners.repositories import repository
from tests.scripted.offline import BWRAP
from tests.support import REPOSITORY

EVERY_STEP = """
import sys, threading
from pathlib import Path
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.store.state import DiskFull, state_home

root, folder = Path(sys.argv[1]), state_home() / "run"
try:
    step = "start"
    start = Start.keep(root, folder)
    step = "copy"
    copy = WorkingCopy.create(start)
    step = "tree"
    tree = Testbed(root, folder, copy).compose(start, copy.work())
    step = "test"
    tree.run("head -c 9000000 /dev/zero > out", on_output=len, cancel=threading.Event(), time_limit=60)
except DiskFull:
    print(step)
"""


@pytest.mark.external
@pytest.mark.parametrize(("kilobytes", "step"), [(500, "start"), (1500, "copy"), (2700, "tree"), (5000, "test")])
def test_a_full_disk_is_told_from_any_other_failure(tmp_path, own_home, kilobytes, step):
    root = repository(tmp_path / "project", {f"{number}.txt": "x" * 100_000 for number in range(10)})
    small_disk = [BWRAP, "--dev-bind", "/", "/", "--size", str(kilobytes * 1024), "--tmpfs", own_home / "state"]
    command = [*small_disk, sys.executable, "-c", EVERY_STEP, root]
    result = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=240)
    assert (result.stdout, result.stderr) == (f"{step}\n", "")
