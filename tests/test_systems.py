"""What must work on every system, through the real command. `.ci/wine` runs these with Python for Windows.

They need no git, no link and no program but Python, and give bash one command at a time.
"""

import json
import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from gsd_tui.model.errors import GsdError
from gsd_tui.runners import shell
from gsd_tui.services.editor import open_editor
from gsd_tui.store import disk
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.settings import settings_file
from gsd_tui.store.spelling import ignores_case
from gsd_tui.store.state import write_atomically
from gsd_tui.store.transaction import commit
from tests.processes import is_alive
from tests.projects import gsd_project, plan, uat
from tests.scripted import acp_agent
from tests.support import read_files, run_cli, status, wait_until, write_files

PYTHON = shlex.quote(Path(sys.executable).as_posix())
FOLDER = "phases/01-catalog"
CHECK = "import os, sys\nsys.exit(not ({}))\n"


def project(tmp_path, files, check, source):
    """Its one plan lists `files`, and is done once `check` holds."""
    text = plan(files=files, test=f"{PYTHON} check.py")
    return gsd_project(
        tmp_path / "my shop", {f"{FOLDER}/01-01-PLAN.md": text}, source | {"check.py": CHECK.format(check)}
    )


def implementer(tmp_path, code):
    script = write_files(tmp_path, {"implementer.py": f"import os\n{code}\n"}) / "implementer.py"
    return f"{PYTHON} {shlex.quote(script.as_posix())}"


def succeed(root, *words):
    result = run_cli(root, *words)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def disk_that_ignores_case(tmp_path):
    if not ignores_case(write_files(tmp_path, {"probe": ""})):
        pytest.skip("this disk tells letter cases apart")


def test_status_a_write_and_its_undo(tmp_path):
    root = gsd_project(tmp_path / "café", {f"{FOLDER}/01-UAT.md": uat("[pending]").replace("\n", "\r\n")})
    before = read_files(root)
    assert [phase["id"] for phase in status(root)["phases"]] == ["1", "2"]
    succeed(root, "uat", "answer", "1", "1", "pass")
    assert b"result: pass\r\n" in read_files(root)[f".planning/{FOLDER}/01-UAT.md"]
    succeed(root, "undo")
    assert read_files(root) == before


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows keeps an open file from being replaced")
def test_a_write_waits_for_whoever_has_the_file_open_and_keeps_what_they_wrote(tmp_path, monkeypatch):
    files = ProjectFiles(write_files(tmp_path, {"notes.md": "old", "record": "old"}))
    with open(tmp_path / "notes.md", "a") as editor:
        monkeypatch.setattr(disk, "time", SimpleNamespace(sleep=lambda _: (editor.write(", theirs"), editor.close())))
        commit(files, "edit", lambda change: change.write("notes.md", change.read("notes.md") + ", ours"))
    with open(tmp_path / "record") as reader:
        monkeypatch.setattr(disk, "time", SimpleNamespace(sleep=lambda _: reader.close()))
        write_atomically(tmp_path / "record", b"new")
    assert read_files(tmp_path) == {"notes.md": b"old, theirs, ours", "record": b"new"}


def test_a_whole_task_edits_a_batch_file_and_is_proven(tmp_path):
    root = project(tmp_path, ["build.bat"], "'done' in open('build.bat').read()", {"build.bat": "rem\r\n"})
    work = implementer(tmp_path, "open('build.bat', 'ab').write(b'rem done\\r\\n')")
    assert "PROOF proven 01-01" in succeed(root, "do-next-task", "--exec", work, "--yes")
    assert (root / "build.bat").read_bytes() == b"rem\r\nrem done\r\n"


def test_an_agent_whose_path_is_typed_in_the_settings_does_a_task(tmp_path):
    root = project(tmp_path, ["app.py"], "open('app.py').read() == 'done'", {"app.py": ""})
    *_, agent, steps = acp_agent.command(["write", "app.py", "done"])
    start = f"import runpy, sys\nsys.argv[1:] = [{steps!r}]\nrunpy.run_path({agent!r}, run_name='__main__')\n"
    script = write_files(tmp_path, {"my agent.py": start}) / "my agent.py"
    write_files(settings_file().parent, {"config.toml": f"""[agents]\nmine = '"{sys.executable}" "{script}"'\n"""})
    assert "PROOF proven 01-01" in succeed(root, "do-next-task", "--agent", "mine", "--yes")
    assert (root / "app.py").read_text() == "done"


def test_the_projects_absolute_path_and_its_packages_lead_to_the_tree_under_test(tmp_path):
    path = (tmp_path / "my shop/app.py").as_posix()
    check = f"open({path!r}).read() == 'done' and os.path.exists('node_modules/left/package.json')"
    root = project(tmp_path, ["app.py"], check, {"app.py": "", "node_modules/left/package.json": "{}"})
    work = implementer(tmp_path, "open('app.py', 'w').write('done')")
    assert "PROOF proven 01-01" in succeed(root, "do-next-task", "--exec", work, "--yes")


def test_a_plan_may_spell_a_file_in_another_case(tmp_path, disk_that_ignores_case):
    root = project(tmp_path, ["readme.md"], "open('README.md').read() == 'done'", {"README.md": ""})
    succeed(root, "do-next-task", "--exec", implementer(tmp_path, "open('readme.md', 'w').write('done')"), "--yes")
    assert read_files(root)["README.md"] == b"done"


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_rename_to_another_case_lands(tmp_path, by_hand):
    root = project(tmp_path, ["Shop.py", "shop.py"], "'shop.py' in os.listdir()", {"Shop.py": "code"})
    # Wine does nothing when it is asked for this in one step.
    rename = "os.rename('Shop.py', 'between'); os.rename('between', 'shop.py')"
    if by_hand:
        assert run_cli(root, "do-next-task").returncode == 5
        (root / "Shop.py").rename(root / "between").rename(root / "shop.py")
    work = [] if by_hand else ["--exec", implementer(tmp_path, rename)]
    assert "CHANGED 2" in succeed(root, "do-next-task", *work, "--yes")
    assert {"Shop.py", "shop.py"}.intersection(os.listdir(root)) == {"shop.py"}
    succeed(root, "undo")
    assert read_files(root)["shop.py" if by_hand else "Shop.py"] == b"code"


def test_a_detached_run_lands_its_task(tmp_path):
    root = project(tmp_path, ["app.py"], "open('app.py').read() == 'done'", {"app.py": ""})
    work = implementer(tmp_path, "open('app.py', 'w').write('done')")
    succeed(root, "run", "1", "--exec", work, "--yes", "--no-commit", "--detach")
    succeed(root, "runs", "wait")
    assert [run["state"] for run in json.loads(succeed(root, "runs", "list", "--json"))["runs"]] == ["landed"]
    assert (root / "app.py").read_text() == "done"


def test_the_editor_may_have_a_space_in_its_path(tmp_path, monkeypatch):
    editor = write_files(tmp_path, {"my editor.py": "import sys\nopen(sys.argv[1], 'w').write('edited')"})
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{editor / "my editor.py"}"')
    open_editor(tmp_path / "notes.md")
    assert (tmp_path / "notes.md").read_text() == "edited"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has batch files")
def test_an_editor_that_is_a_batch_file_is_found_and_gets_no_name_that_it_would_run(tmp_path, monkeypatch):
    write_files(tmp_path, {"edit.cmd": "@echo edited> %1\r\n"})
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("EDITOR", "edit")
    open_editor(tmp_path / "notes.md")
    assert (tmp_path / "notes.md").read_text() == "edited\n"
    with pytest.raises(GsdError, match="cannot be opened through"):
        open_editor(tmp_path / "a&calc.md")


def test_a_command_reaches_bash_as_it_was_written(tmp_path):
    output = []
    command = r"""printf '%s|' 'C:\\Users\me' "a  b" '*' é"""
    shell.run(command, cwd=tmp_path, on_output=output.append, cancel=threading.Event(), time_limit=120)
    assert "".join(output).endswith(r"C:\\Users\me|a  b|*|é|")


def test_what_a_command_leaves_running_is_ended(tmp_path):
    sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
    code = (
        "import subprocess\nos.environ.pop('GSD_RUN_ID')\n"
        f"child = subprocess.Popen({sleeper!r}, stdout={subprocess.DEVNULL}, stderr={subprocess.DEVNULL})\n"
        "print(child.pid)"
    )
    outcome = shell.run(
        implementer(tmp_path, code), cwd=tmp_path, on_output=print, cancel=threading.Event(), time_limit=120
    )
    left = int(outcome.tail.split()[-1])
    wait_until(lambda: not is_alive(left))
