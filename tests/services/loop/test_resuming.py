"""Runs that are interrupted, undone, abandoned or overtaken."""

import os
import shutil
import signal
import subprocess

import pytest

from gsd_tui.services.demo import demo_project
from gsd_tui.services.run_index import run_folder, runs_folder
from tests.processes import is_alive
from tests.projects import plan, roadmap, summary
from tests.services.loop.driving import FOLDER, LOCK, PLAN, SUMMARY, project, run, worked
from tests.services.shell import run_command
from tests.support import GSD_TUI, read_files, status, wait_until, write_files


@pytest.mark.parametrize(("ending", "exit_status"), [("SIGINT", 5), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_run_that_is_ended_leaves_no_child_and_no_lock_in_the_way(tmp_path, ending, exit_status):
    worked(tmp_path, plan(test="sleep 600 & echo $! > logs/child.log; wait $!"))
    process = subprocess.Popen([*GSD_TUI, "-C", tmp_path, "do-next-task", "--yes"], stdin=subprocess.DEVNULL)
    note = tmp_path / "logs/child.log"
    child = wait_until(lambda: note.exists() and note.read_text())
    assert run(tmp_path, "--yes", expect=3)[-1] == "SPEC_GAP: cache locked 01-01"
    process.send_signal(getattr(signal, ending))
    assert process.wait() == exit_status
    assert (tmp_path / LOCK).exists() == (ending == "SIGKILL")
    wait_until(lambda: not is_alive(child))
    run(tmp_path, "--yes", "--test", "grep -q done app.py", expect=0)


def test_undo_takes_the_completion_back_unless_a_file_has_changed(tmp_path):
    before = read_files(worked(tmp_path) / ".planning")
    run(tmp_path, "--yes", expect=0)
    written = (tmp_path / SUMMARY).read_bytes()
    write_files(tmp_path, {SUMMARY: written + b"My note\n"})
    assert run_command(tmp_path, "undo").returncode == 3
    assert run_command(write_files(tmp_path, {SUMMARY: written}), "undo").returncode == 0
    assert read_files(tmp_path / ".planning") == before


def test_a_run_can_be_abandoned_and_a_ticked_plan_recorded(tmp_path):
    worked(tmp_path)
    assert run_command(tmp_path, "abandon-run", "01-01").returncode == 0
    write_files(tmp_path, {".planning/ROADMAP.md": roadmap("Catalog") + "- [x] 01-01-PLAN.md\n"})
    assert [item["kind"] for item in status(tmp_path)["inbox"]] == ["conflict"]
    assert run_command(tmp_path, "record-done", "01-01").returncode == 5
    assert run_command(tmp_path, "record-done", "01-01", "--attest", "Shipped in May").returncode == 0
    assert (status(tmp_path)["inbox"], "Shipped in May" in (tmp_path / SUMMARY).read_text()) == ([], True)


APPEND = ("--exec", "echo done >> app.py")


def killed(root, note, *arguments):
    """A run that dies as soon as `note` exists."""
    process = subprocess.Popen([*GSD_TUI, "-C", root, "do-next-task", *arguments], stdin=subprocess.DEVNULL)
    wait_until(note.exists)
    process.kill()
    process.wait()


def test_the_lock_of_a_killed_run_is_free_before_anyone_has_waited_for_it(tmp_path):
    command = [*GSD_TUI, "-C", project(tmp_path), "do-next-task", "--exec", "sleep 600"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        wait_until((tmp_path / LOCK).exists)
        process.kill()
        wait_until(lambda: not is_alive(process.pid))
        run(tmp_path, "--dry-run", expect=0)


def test_what_a_killed_test_left_behind_does_not_stop_an_agents_run(tmp_path):
    root, note = tmp_path / "project", tmp_path / "note"
    killed(project(root, plan(test=f"touch report.txt {note}; sleep 600")), note, *APPEND, "--yes")
    assert "CHANGED 1" in run(root, *APPEND, "--yes", "--test", "grep -q done app.py", expect=0)
    assert ((root / "app.py").read_text(), (root / "report.txt").exists()) == ("todo\ndone\n", False)


@pytest.mark.skipif(bool(shutil.which("bwrap")), reason="bubblewrap prevents the write")
def test_a_killed_turns_write_to_the_real_project_is_reported_until_it_is_taken_back(tmp_path):
    stray = project(tmp_path) / "stray.py"
    killed(tmp_path, stray, "--exec", f"touch {stray}; sleep 600")
    assert run(tmp_path, *APPEND, "--yes", expect=4)[-1] == "IO_VIOLATION stray.py"
    stray.unlink()
    run(tmp_path, *APPEND, "--yes", expect=0)


def test_a_command_that_was_killed_halfway_does_not_leave_its_work_twice(tmp_path):
    root, note = project(tmp_path / "project"), tmp_path / "note"
    arguments = ("--exec", f"echo done >> app.py; test -e {note} || {{ touch {note}; sleep 600; }}", "--yes")
    killed(root, note, *arguments)
    run(root, *arguments, expect=0)
    assert (root / "app.py").read_text() == "todo\ndone\n"


def test_an_agents_work_that_was_undone_is_done_again_at_once(tmp_path):
    run(project(tmp_path), *APPEND, "--yes", expect=0)
    assert run_command(tmp_path, "undo").returncode == 0
    run(tmp_path, *APPEND, "--yes", expect=0)
    assert (tmp_path / "app.py").read_text() == "todo\ndone\n"


def test_a_rewritten_task_is_handed_out_again_but_not_for_a_new_test(tmp_path):
    run(project(tmp_path), *APPEND, expect=5)
    run(write_files(tmp_path, {PLAN: plan(test="test -s app.py")}), *APPEND, expect=5)
    run(write_files(tmp_path, {PLAN: plan("Write it twice")}), *APPEND, "--yes", expect=0)
    assert (tmp_path / "app.py").read_text() == "todo\ndone\ndone\n"


def test_undoing_the_start_of_a_dalton_task_ends_its_run():
    with demo_project("dalton") as root:
        before = status(root)["phases"]
        pending = next(task["id"] for phase in before for task in phase["tasks"] if task["state"] == "pending")
        run(root, pending, expect=5)
        assert run_command(root, "undo").returncode == 0
        assert status(root)["phases"] == before


def test_an_old_run_is_forgotten_only_if_its_task_is_closed_or_gone(tmp_path):
    plans = {f"phases/01-catalog/01-0{number}-PLAN.md": plan() for number in (2, 3, 4)}
    project(tmp_path, planning=plans)
    for task in ("01-01", "01-02", "01-03"):
        run(tmp_path, task, "--exec", "echo x > a.py", expect=4)
    (write_files(tmp_path, {SUMMARY: summary()}) / FOLDER / "01-02-PLAN.md").unlink()
    folders = list(runs_folder(tmp_path).glob("*/"))
    run(tmp_path, "01-04", expect=5)
    assert all(folder.exists() for folder in folders)
    for folder in folders:
        os.utime(folder, (1, 1))
    run(tmp_path, "01-04", expect=3)
    assert [folder for folder in folders if folder.exists()] == [run_folder(tmp_path, f"{FOLDER}/01-03-PLAN.md#01-03")]
