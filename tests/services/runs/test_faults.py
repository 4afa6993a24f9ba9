"""A run that is killed at any of its writes, or that finds the disk full."""

import errno
import itertools
import os
import signal
import sys

import pytest

from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.runs import engine
from gsd_tui.services.workspace import Workspace
from tests.projects import plan
from tests.runners.repositories import git
from tests.services.runs.money import HONEST, SUMMARY, advance, away, cli, enqueue, money_project, writing
from tests.services.shell import run_command
from tests.support import write_files

STRIDE = 5


def dies(renames, root, words):
    """Whether the command got as far as this many renames, at which it is killed. One writes each of our records."""
    if not (child := os.fork()):
        counter, replace = itertools.count(), os.replace
        os.replace = lambda *paths: (
            os.kill(os.getpid(), signal.SIGKILL) if next(counter) == renames else replace(*paths)
        )
        try:
            run_command(root, *words)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_after_a_kill_at_any_step_the_task_is_done_once(tmp_path):
    for renames in itertools.count(0, STRIDE):
        root = money_project(tmp_path / f"project-{renames}", plan(test="grep -q done app.py"), source={"app.py": ""})
        turns = tmp_path / f"turns-{renames}"
        work = f"echo done >> app.py; echo >> {turns}"
        words = ("do-next-task", "01-01", "--exec", work, "--yes", "--commit", "--no-suite")
        if not dies(renames, root, words):
            break
        had_finished = any(run.proof for run in read_run_index(root).runs.values())
        result = run_command(root, *words)
        assert result.returncode == 0 or result.stdout.endswith("already completed\n"), (renames, result)
        assert ((root / "app.py").read_text(), git(root, "status", "--porcelain")) == ("done\n", ""), renames
        assert [run.state for run in read_run_index(root).runs.values()] == ["landed"], renames
        assert git(root, "log", "--format=%s").count("feat(01-01)") == 1, renames
        assert len(turns.read_text()) <= (1 if had_finished else 2), renames
    assert renames > 20


def test_a_kill_in_the_middle_of_a_merge_loses_no_work(tmp_path, monkeypatch):
    root = money_project(tmp_path)
    key = away(root, writing(HONEST), review=True).key
    write_files(root, {"notes.txt": "x"})
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("gsd_tui.runners.trees.copy.WorkingCopy._fill", lambda *_, **__: sys.exit())
        advance(root, key)
    assert "+    return round" in cli(root, "runs", "show", "01-01", "--diff").stdout
    run = away(root, writing(HONEST))
    assert (run.state, run.attempts) == ("landed", 1)


def test_a_full_disk_parks_the_run(tmp_path, monkeypatch):
    root = money_project(tmp_path)
    key, replace = enqueue(root, command=writing(HONEST)), os.replace

    def full(source, target, **options):
        if str(target).endswith("money.py"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, target, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        run = advance(root, key)
    assert (run.state, run.question, git(root, "status", "--porcelain")) == ("held", "disk", "")
    cli(root, "runs", "accept", "01-01")
    assert ((root / SUMMARY).exists(), read_run_index(root).runs[key].attempts) == (True, 1)


def test_two_processes_never_take_one_task(tmp_path):
    root = money_project(tmp_path)
    key = enqueue(root, command=writing(HONEST))

    def on_event(event):
        if event.marker == "CHANGED 1":
            assert cli(root, "do-next-task", "01-01", expect=3).stdout.endswith("cache locked 01-01\n")
            with pytest.raises(engine.RunOwned):
                engine.advance(Workspace(root), key, on_event=print, cancel=None)

    assert advance(root, key, on_event).state == "landed"
