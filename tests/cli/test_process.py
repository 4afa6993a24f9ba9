"""The command with streams that are closed or full, and at a terminal's prompts."""

import os
import select
import shlex
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.projects import plan
from tests.services.loop.driving import LOCK, SUMMARY, project, worked
from tests.support import GSD_TUI, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a pseudo-terminal")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("status --json >&-", 0),
        ("do-next-task >/dev/full", 1),
        ("do-next-task 01-09 2>/dev/full", 3),
        ("do-next-task --exec 'echo noise; echo done > app.py' --yes <&- 2>&-", 0),
    ],
)
def test_a_closed_or_full_stream_gives_no_traceback_and_no_hint_among_the_markers(tmp_path, arguments, status):
    line = f"{shlex.join(GSD_TUI)} {arguments}"
    result = subprocess.run(["bash", "-c", line], cwd=project(tmp_path), capture_output=True, text=True)
    assert (result.returncode, "Error" in result.stderr, "\n " in result.stdout) == (status, False, False)


def test_a_user_with_no_home_is_told_so(tmp_path):
    program = "import pwd, runpy; pwd.getpwuid = {}.__getitem__; runpy.run_module('gsd_tui', run_name='__main__')"
    environment = {name: value for name, value in os.environ.items() if not name.endswith("HOME")}
    command = [sys.executable, "-c", program, "-C", project(tmp_path), "status"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr.splitlines()[0]) == (1, "gsd-tui: there is no home folder")


def at_a_terminal(root, *steps):
    """Each step is a prompt to wait for, and the bytes to type or the signal to send. Gives the exit status."""
    ours, theirs = os.openpty()
    process = subprocess.Popen([*GSD_TUI, "do-next-task"], cwd=root, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    for prompt, answer in steps:
        shown = b""
        while prompt not in shown:
            shown += os.read(ours, 4096)
        if isinstance(answer, bytes):
            os.write(ours, answer + b"\n")
        else:
            process.send_signal(answer)
    rest = b""

    def has_ended():
        # Unread output would fill the terminal and stop the command.
        nonlocal rest
        with suppress(OSError):
            rest += os.read(ours, 4096) if select.select([ours], [], [], 0)[0] else b""
        return process.poll() is not None

    try:
        wait_until(has_ended, 90)
    finally:
        process.kill()
        print(rest.decode(errors="replace"))
    status = process.wait()
    os.close(ours)
    return status


@pytest.mark.parametrize(("answer", "status"), [(b"", 5), (b"\xff", 5), (signal.SIGTERM, 143), (b"y", 0)])
def test_only_a_yes_approves(tmp_path, answer, status):
    record = [(b"leave it empty.\r\n> ", b"")] * (status == 0)
    assert at_a_terminal(worked(tmp_path), (b"[y/N", answer), *record) == status
    assert ((tmp_path / SUMMARY).exists(), (tmp_path / LOCK).exists()) == (status == 0, False)


def test_a_quoted_command_can_be_edited_as_it_is_picked(tmp_path):
    worked(tmp_path, plan(tasks="<task><verify>Run `grep -q typo app.py`.</verify><done>Works</done></task>"))
    steps = (b"[none]", b"1"), (b"[as it is]", b"grep -q done app.py"), (b"[y/N", b"y")
    assert at_a_terminal(tmp_path, *steps, (b"leave it empty.\r\n> ", b"")) == 0
