import ctypes
import errno
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from gsd_tui.store import watcher
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.transaction import commit
from tests.support import REPOSITORY, read_files, wait_until, write_files

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify")


class Mirror:
    """What a screen would show: a copy of the folder that is updated only when the watcher says so."""

    def __init__(self, root):
        self.root = root
        self.reports = []
        self.shown = self._read_all()
        self.watcher = watcher.Watcher(root, [".planning", "planning"], self._on_change)
        self.watcher.start()

    def _read_all(self):
        return {path: self._read(path) for path in ProjectFiles(self.root).walk(".planning")}

    def _read(self, path):
        try:
            return (self.root / path).read_bytes() if (self.root / path).is_file() else None
        except FileNotFoundError:
            return None

    def _on_change(self, paths):
        self.shown = self._read_all() if paths is None else self.shown | {path: self._read(path) for path in paths}
        self.reports.append(paths)

    def sees(self, path, data):
        write_files(self.root, {path: data})
        wait_until(lambda: self.shown.get(path) == data)

    def catches_up(self):
        expected = {f".planning/{path}": data for path, data in read_files(self.root / ".planning").items()}
        wait_until(lambda: {path: data for path, data in self.shown.items() if data is not None} == expected)


def refuse(*_arguments, **_options):
    raise OSError(errno.EMFILE, "inotify instance limit reached")


@pytest.fixture
def watch(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.02)
    write_files(tmp_path, {".planning/STATE.md": "old", ".planning/phases/01/PLAN.md": "plan"})
    mirrors = []
    yield lambda: mirrors.append(Mirror(tmp_path)) or mirrors[-1]
    for mirror in mirrors:
        mirror.watcher.stop()


@pytest.fixture(params=["events", "polling"])
def mirror(request, watch, monkeypatch):
    if request.param == "polling":
        monkeypatch.setattr(watcher, "Observer", refuse)
    return watch()


def test_only_the_written_file_is_reported_not_reads_locks_or_source_files(mirror):
    read_files(mirror.root)
    write_files(mirror.root, {"src/app.py": "x", "README.md": "x", ".planning/.lock.stale-1-2": "x"})
    path = ".planning/STATE.md"
    commit(ProjectFiles(mirror.root), "edit", lambda change: change.write(path, "new"), gsd_root=".planning")
    mirror.sees(".planning/last.md", b"x")
    wait_until(lambda: set().union(*mirror.reports) == {path, ".planning/last.md"})


def test_new_moved_and_deleted_folders(mirror):
    mirror.sees(".planning/phases/02/deep/PLAN.md", b"1")
    (mirror.root / ".planning/phases/02").rename(mirror.root / ".planning/archived")
    mirror.sees(".planning/archived/deep/PLAN.md", b"2")
    shutil.rmtree(mirror.root / ".planning/phases")
    mirror.catches_up()


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: path.rename(path.with_name("away"))])
def test_the_folder_can_be_replaced(mirror, remove):
    remove(mirror.root / ".planning")
    mirror.sees(".planning/phases/01/PLAN.md", b"replaced")
    mirror.catches_up()
    mirror.sees(".planning/phases/01/PLAN.md", b"and edited")


def test_a_folder_that_appears_later_is_watched(mirror):
    (mirror.root / "planning").mkdir()
    wait_until(lambda: None in mirror.reports)
    mirror.sees("planning/tasks.md", b"x")


def test_a_loop_and_a_pipe_hang_nothing(mirror):
    os.mkfifo(mirror.root / ".planning/pipe.md")
    (mirror.root / ".planning/loop").symlink_to(".")
    (mirror.root / "planning").symlink_to("planning")
    mirror.sees(".planning/STATE.md", b"new")


def test_a_linked_folder_is_reported_by_its_own_name(tmp_path, watch):
    (tmp_path / ".planning").rename(tmp_path / "plans")
    (tmp_path / ".planning").symlink_to("plans")
    watch().sees(".planning/STATE.md", b"new")


def test_a_storm_is_coalesced_and_ends_right(mirror):
    write_files(mirror.root, {f".planning/phases/{n % 50}/{n}.md": str(n) for n in range(5000)})
    mirror.catches_up()
    assert len(mirror.reports) < 500


def test_changes_that_never_pause_are_still_reported(watch, monkeypatch):
    monkeypatch.setattr(watcher, "QUIET_SECONDS", 3600)
    watch().sees(".planning/STATE.md", b"new")


@pytest.fixture
def threads_of_earlier_tests():
    return set(threading.enumerate())


def test_stop_ends_the_thread_even_before_start(tmp_path, threads_of_earlier_tests, mirror):
    def ours():
        return {
            thread for thread in threading.enumerate() if thread.name == "gsd-tui watcher"
        } - threads_of_earlier_tests

    assert ours()
    mirror.watcher.stop()
    early = watcher.Watcher(tmp_path, [".planning"], mirror.reports.append)
    early.stop()
    early.start()
    wait_until(lambda: not ours())
    assert mirror.reports == []


@on_linux
@pytest.mark.parametrize("late", [False, True])
def test_running_out_of_watches_still_gives_updates(watch, monkeypatch, capfd, late):
    from watchdog.observers import inotify_c

    mirror = watch() if late else None
    monkeypatch.setattr(inotify_c, "inotify_add_watch", lambda *_: (ctypes.set_errno(errno.ENOSPC), -1)[1])
    mirror = mirror or watch()
    mirror.sees(".planning/phases/02/PLAN.md", b"1")
    mirror.sees(".planning/phases/02/PLAN.md", b"2")
    assert capfd.readouterr().err == ""


def child(root, body):
    prelude = "import sys\nfrom tests.store.test_watcher import *\nmirror = Mirror(Path(sys.argv[1]))\n"
    command = [sys.executable, "-c", prelude + body, root]
    return subprocess.Popen(command, cwd=REPOSITORY, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@on_linux
def test_an_overflow_of_the_kernel_queue_loses_nothing(tmp_path):
    import signal

    write_files(tmp_path, {".planning/a.md": "", ".planning/b.md": ""})
    with child(tmp_path, "print(flush=True); input(); mirror.catches_up(); assert None in mirror.reports") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        for count in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 100):
            os.utime(tmp_path / ".planning" / ("a.md", "b.md")[count % 2])
        write_files(tmp_path, {".planning/new/lost.md": "after the overflow"})
        process.send_signal(signal.SIGCONT)
        process.communicate(b"\n")
    assert process.returncode == 0


@on_linux
def test_no_thread_wakes_while_nothing_changes(tmp_path):
    def switches():
        statuses = [path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/status")]
        return [line for status in statuses for line in status.splitlines() if "ctxt_switches" in line]

    def sleeps_through_a_second():
        before = switches()
        time.sleep(1.2)
        return switches() == before

    write_files(tmp_path, {".planning/STATE.md": ""})
    with child(tmp_path, "mirror.sees('.planning/STATE.md', b'x'); print(flush=True); sys.stdin.read()") as process:
        process.stdout.readline()
        wait_until(sleeps_through_a_second, 10)
