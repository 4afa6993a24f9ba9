import subprocess
import sys

import pytest

from tests.projects import gsd_project, plan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads aside")

# In a process of its own, since one that has threads reads nothing aside.
SCRIPT = """
import pathlib, sys
from gsd_tui.services import preloading, status, workspace
project = workspace.Workspace(pathlib.Path(sys.argv[1]))
if sys.argv[2:]:
    preloading.read_status = lambda project: 1 / 0
aside = preloading.status_read_aside(project)()
print(aside and aside == status.read_status(project))
"""


@pytest.mark.parametrize(("arguments", "printed"), [([], "True\n"), (["failing"], "None\n")])
def test_the_status_is_the_same_and_a_failure_is_left_to_the_caller(tmp_path, arguments, printed):
    gsd_project(tmp_path, {"phases/01-catalog/01-01-PLAN.md": plan()})
    result = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path, *arguments], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == (printed, "")
