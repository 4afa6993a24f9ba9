import itertools
import json
import os
import subprocess
import sys

import pytest

from gsd_tui.model.errors import SpecGap
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.pending import interrupted
from gsd_tui.store.state import state_folder
from gsd_tui.store.transaction import commit, recover
from gsd_tui.store.undo import last_write, undo
from tests.store import faults
from tests.store.trees import tree
from tests.support import REPOSITORY, write_files

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="each fault strikes in a forked process")

PROJECT = {
    ".planning/ROADMAP.md": "open\r\n",
    ".planning/STATE.md": "working\n",
    ".planning/phases/01/PLAN.md": "plan\n",
    "run.sh": "true\n",
}


@pytest.fixture
def strike():
    command = [sys.executable, "-m", "tests.store.faults"]
    with subprocess.Popen(command, cwd=REPOSITORY, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def run(files, action, kind, at):
            print(json.dumps([str(files.root), action, kind, at]), file=server.stdin, flush=True)
            return int(server.stdout.readline())

        yield run


@pytest.fixture
def project(tmp_path):
    numbers = itertools.count()
    return lambda: ProjectFiles(write_files(tmp_path / str(next(numbers)), PROJECT))


@pytest.fixture
def killed_when(project, strike):
    """A project whose writer was killed at the first moment at which a file had been given this text."""

    def kill(path, text):
        for at in range(200):
            files = project()
            strike(files, "commit", "kill", at)
            if files.read_text(path) == text:
                return files, at
        raise AssertionError(f"{path} never changed")

    return kill


@pytest.mark.parametrize("kind", ["kill", "ctrl-c", "one failure", "disk full", "read-only"])
@pytest.mark.parametrize("action", ["commit", "undo"])
def test_a_fault_at_any_step_leaves_all_or_none(project, strike, action, kind):
    model = project()
    unwritten = tree(model.root)
    faults.ACTIONS["commit"](model)
    written = tree(model.root)
    start, goal = (unwritten, written) if action == "commit" else (written, unwritten)
    results = set()
    for at in itertools.count():
        files = project()
        if action == "undo":
            faults.ACTIONS["commit"](files)
        result = strike(files, action, kind, at)
        if result == faults.NO_FAULT:
            break
        results.add(result)
        if kind in ("one failure", "disk full") and result == faults.REFUSED:
            assert tree(files.root) == start or (kind == "disk full" and interrupted(files)), at
        if kind == "ctrl-c":
            assert tree(files.root) in (start, goal), at
        assert tree(files.root) in (start, goal) or "complete 01" in interrupted(files), at

        recover(files)

        assert tree(files.root) in ([goal] if result == faults.DONE else [start, goal]), at
        assert interrupted(files) is None
        assert (last_write(files) is not None) == (tree(files.root) == written), at
        assert not list(state_folder(files.root).glob("journal*")), at
    assert at > 25
    assert results - {faults.DONE} == {{"kill": faults.KILLED, "ctrl-c": faults.INTERRUPTED}.get(kind, faults.REFUSED)}


def test_recovery_can_itself_be_killed_at_any_step(project, strike, killed_when):
    start = tree(project().root)
    _, half_way = killed_when(".planning/phases/01/PLAN.md", None)
    for at in itertools.count():
        files = project()
        strike(files, "commit", "kill", half_way)
        result = strike(files, "recover", "kill", at)
        recover(files)
        assert tree(files.root) == start, at
        if result == faults.NO_FAULT:
            break
    assert at > 15


def test_a_killed_first_write_leaves_no_planning_folder(tmp_path):
    script = """
import os, sys, pathlib
from gsd_tui.store.transaction import ProjectFiles, commit
commit(ProjectFiles(pathlib.Path(sys.argv[1])), "start", lambda _: os._exit(9), gsd_root=".planning/workstreams/x")
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=REPOSITORY)
    files = ProjectFiles(tmp_path)
    assert sorted(os.listdir(tmp_path / ".planning/workstreams/x")) == [".lock", "STATE.md.lock"]
    assert interrupted(files) == "start"
    assert "no file half written" in recover(files)
    assert tree(tmp_path) == {}


def test_the_next_write_recovers_first(killed_when):
    files, _ = killed_when(".planning/ROADMAP.md", "ticked\n")
    assert commit(files, "look", lambda change: change.read(".planning/ROADMAP.md")) == "open\r\n"


def test_recovery_leaves_a_file_that_someone_changed_and_says_so(killed_when):
    files, _ = killed_when(".planning/archive/01/PLAN.md", "plan\n")
    write_files(files.root, {".planning/ROADMAP.md": "an agent's work"})
    assert recover(files).endswith("rolled back; changed by another program and left alone: .planning/ROADMAP.md")
    assert files.read_text(".planning/ROADMAP.md") == "an agent's work"
    assert not files.exists(".planning/archive")


def test_a_write_stops_once_to_report_a_rollback_that_was_not_whole(killed_when):
    files, _ = killed_when(".planning/ROADMAP.md", "ticked\n")
    write_files(files.root, {".planning/ROADMAP.md": "an agent's work"})
    with pytest.raises(SpecGap, match=r"ROADMAP\.md"):
        commit(files, "note", lambda change: change.write("note.md", "x"))
    commit(files, "note", lambda change: change.write("note.md", "x"))
    assert last_write(files).label == "note"


def test_a_write_that_had_landed_stays_although_its_last_file_was_edited_since(killed_when):
    files, _ = killed_when(".planning/STATE.md", "done\n")
    write_files(files.root, {".planning/STATE.md": "done\nand more\n"})
    assert "finished" in recover(files)
    assert files.read_text(".planning/ROADMAP.md") == "ticked\n"
    with pytest.raises(SpecGap, match=r"STATE\.md"):
        undo(files)


@pytest.mark.external
@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [("true", "No space left"), ("mount --bind -o ro .planning/phases .planning/phases", "Read-only")],
)
def test_a_really_full_or_read_only_disk(tmp_path, obstacle, reason):
    script = """
import pathlib, pytest
from tests.store.test_faults import *
from gsd_tui.model.errors import GsdError
files = ProjectFiles(pathlib.Path.cwd())
start = tree(files.root)
def build(change):
    change.write(".planning/STATE.md", "new")
    change.write(".planning/phases/big.md", "x" * 2_000_000)
with pytest.raises(GsdError, match="big.md cannot be written: " + sys.argv[1]):
    commit(files, "big", build, gsd_root=".planning")
assert tree(files.root) == start and interrupted(files) is None
"""
    if subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("user namespaces are not allowed here")
    shell = f"""mount -t tmpfs -o size=1m none "$1" && cd "$1" && shift && mkdir -p .planning/phases &&
        echo old > .planning/STATE.md && {obstacle} && exec "$@" """
    command = ["unshare", "-Urm", "sh", "-c", shell, "sh", tmp_path, sys.executable, "-c", script, reason]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(REPOSITORY)}, check=True)
