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
    acquire, second, is_held_up = filelock.FileLock.acquire, [], threading.Event()

    def with_a_second_look(lock, *arguments, **options):
        is_owners = lock.lock_file.endswith(OWNER_LOCK)
        if second and not is_owners:
            is_held_up.set()
        held = acquire(lock, *arguments, **options)
        if is_owners and not second:
            second.append(None)
            second[0] = pool.submit(is_owned, tmp_path)
            second[0].add_done_callback(lambda _: is_held_up.set())
            is_held_up.wait()
        return held

    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(filelock.FileLock, "acquire", with_a_second_look)
        assert (is_owned(tmp_path), second[0].result()) == (False, False)
    with filelock.FileLock(tmp_path / OWNER_LOCK):
        assert is_owned(tmp_path)
