import json
import os
import subprocess
import sys

import pytest

from gsd_tui.model.errors import GsdError
from gsd_tui.store import locks
from gsd_tui.store.locks import LockTimeout, gsd_locks, own_lock, process_is_alive
from tests.clocks import StillClock

BOTH = pytest.mark.parametrize("name", [".lock", "STATE.md.lock"])


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "time", StillClock())
    monkeypatch.setattr(locks, "GSD_LOCKS", [lock._replace(wait_seconds=0.3) for lock in locks.GSD_LOCKS])


@pytest.fixture(scope="module")
def dead_pid():
    with subprocess.Popen([sys.executable, "-c", ""]) as process:
        return process.pid


def plant(path, pid, age=0):
    path.write_text(json.dumps({"pid": pid}) if path.name == ".lock" else str(pid))
    os.utime(path, (locks.time.time() - age,) * 2)


def assert_taken(folder):
    with gsd_locks(folder):
        assert json.loads((folder / ".lock").read_text())["pid"] == os.getpid()
        assert (folder / "STATE.md.lock").read_text() == str(os.getpid())
    assert os.listdir(folder) == []


def test_liveness(dead_pid):
    assert process_is_alive(os.getpid())
    assert not any(map(process_is_alive, [dead_pid, 0, -1, 10**30]))


@BOTH
def test_a_dead_owners_lock_is_taken(tmp_path, name, dead_pid):
    plant(tmp_path / name, dead_pid)
    assert_taken(tmp_path)


@BOTH
def test_a_live_owners_lock_holds_for_a_minute(tmp_path, name):
    plant(tmp_path / name, os.getppid(), age=30)
    with pytest.raises(LockTimeout, match=f"{name} is held by process {os.getppid()}"):
        assert_taken(tmp_path)
    assert os.listdir(tmp_path) == [name]
    plant(tmp_path / name, os.getppid(), age=61)
    assert_taken(tmp_path)


@pytest.mark.parametrize("content", ["", "{", "[]", '{"pid": "1"}', '{"pid": true}', "[" * 5000])
def test_an_unparsable_planning_lock_is_taken_at_once(tmp_path, content):
    (tmp_path / ".lock").write_text(content)
    assert_taken(tmp_path)


def test_an_empty_state_lock_holds_for_a_second(tmp_path):
    plant(tmp_path / "STATE.md.lock", "", age=-0.5)
    with pytest.raises(LockTimeout):
        assert_taken(tmp_path)
    plant(tmp_path / "STATE.md.lock", "", age=2)
    assert_taken(tmp_path)


def test_a_pipe_or_a_folder_as_a_lock_hangs_nothing(tmp_path):
    os.mkfifo(tmp_path / ".lock")
    assert_taken(tmp_path)
    (tmp_path / ".lock").mkdir()
    with pytest.raises(GsdError, match="is a folder"):
        assert_taken(tmp_path)


def test_a_file_system_without_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    assert_taken(tmp_path)


def test_a_lock_that_was_stolen_from_us_is_not_released(tmp_path):
    with gsd_locks(tmp_path):
        plant(tmp_path / ".lock", os.getppid())
    assert os.listdir(tmp_path) == [".lock"]


def test_our_own_lock_excludes_and_stays_out_of_the_project(tmp_path):
    with own_lock(tmp_path), pytest.raises(LockTimeout, match="another gsd-tui"), own_lock(tmp_path, seconds=0):
        pass
    assert os.listdir(tmp_path) == []
