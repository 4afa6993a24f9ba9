import subprocess
import sys

import pytest

from tests.projects import gsd_project, plan

# In a process of its own, since one that has threads does not fork.
SCRIPT = """
import pathlib, sys
from gsd_tui.services import preloading, status, workspace
project = workspace.Workspace(pathlib.Path(sys.argv[1]))
if sys.argv[3:]:
    preloading.read_status = lambda *_, **__: 1 / 0
reading = getattr(preloading, sys.argv[2])(project)
if first := reading.next_status():
    print(first == status.read_status(project)._replace(is_skimmed=True))
    for name in ("Barn", "Hut"):
        (project.root / ".planning/PROJECT.md").write_text(f"# {name}")
        while reading.next_status().project.name != name:
            pass
        print(name)
reading.close()
print(reading.next_status())
"""


@pytest.mark.parametrize("start", ["start_quick_reading", "QuickReading"])
@pytest.mark.parametrize(("arguments", "printed"), [([], "True Barn Hut None"), (["failing"], "None")])
def test_it_follows_changes_until_closed_and_leaves_a_failure_to_the_caller(tmp_path, start, arguments, printed):
    gsd_project(tmp_path, {"phases/01-catalog/01-01-PLAN.md": plan()})
    command = [sys.executable, "-c", SCRIPT, tmp_path, start, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.stdout.split(), result.stderr) == (printed.split(), "")
