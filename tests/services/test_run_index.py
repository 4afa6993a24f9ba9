"""Looking at a run while its owner, or another who looks, is busy with it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import filelock

from gsd_tui.services import run_index
from gsd_tui.services.run_index import OWNER_LOCK, SUMMARY_FILE, is_owned, read_summary, run_folder
from tests.services.runs.money import enqueue, money_project


def test_a_run_that_ends_during_a_look_was_not_interrupted(tmp_path, monkeypatch):
    key = enqueue(money_project(tmp_path), command="true")
    path = run_folder(tmp_path, key) / SUMMARY_FILE
    queued = path.read_text()
    path.write_text(queued.replace('"queued"', '"testing"'))
    assert read_summary(path.parent).state == "stopped"

    def lands_first(folder):
        path.write_text(queued.replace('"queued"', '"landed"'))
        return is_owned(folder)

    monkeypatch.setattr(run_index, "is_owned", lands_first)
    assert read_summary(path.parent).state == "landed"


def test_those_who_look_at_once_do_not_take_each_other_for_the_owner(tmp_path, monkeypatch):
    monkeypatch.setattr(run_index, "_ASKING_SECONDS", 240)
    together = threading.Barrier(4)

    def look(_):
        together.wait()
        return [is_owned(tmp_path) for _ in range(50)]

    with ThreadPoolExecutor(4) as pool:
        assert not any(map(any, pool.map(look, range(4))))
    with filelock.FileLock(tmp_path / OWNER_LOCK):
        assert is_owned(tmp_path)
