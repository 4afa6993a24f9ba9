import os
import subprocess
import sys
import threading

import pytest

from gsd_tui.model.errors import GsdError
from gsd_tui.runners import shell
from gsd_tui.runners.programs import windows_bash
from gsd_tui.runners.shell import Ending
from tests.processes import is_alive
from tests.support import wait_until, write_files

# One child stays in the process group, one leaves it, and one ignores the request to end.
CHILDREN = (
    "sleep 300 & echo $! >pids; set -m; sleep 300 & echo $! >>pids; "
    "(trap '' TERM; sleep 300) & echo $! >>pids; echo ready"
)


def run(folder, command, **options):
    seen = []
    defaults = {"on_output": seen.append, "cancel": threading.Event(), "time_limit": 60}
    return shell.run(command, cwd=folder, **defaults | options), "".join(seen)


def survivors(folder):
    children = [int(line) for line in (folder / "pids").read_text().split()]
    assert len(children) == 3
    return list(filter(is_alive, children))


def test_output_is_merged_and_the_status_kept(tmp_path):
    outcome, seen = run(tmp_path, "echo one; echo two >&2; exit 3")
    assert (seen, outcome.tail) == ("one\ntwo\n", "one\ntwo\n")
    assert (outcome.passed, outcome.summary) == (False, "exit 3")


def test_a_character_split_between_writes_stays_whole(tmp_path):
    first = threading.Event()

    def go_on(text):
        first.set()
        (tmp_path / "go").touch()

    outcome, _ = run(tmp_path, r"printf 'a\xc3'; until [ -e go ]; do :; done; printf '\xa4\xff'", on_output=go_on)
    assert first.is_set() and outcome.tail == "aä\ufffd"


def test_there_is_no_input_and_no_terminal(tmp_path):
    outcome, _ = run(tmp_path, "! read -r line && ! (: </dev/tty)")
    assert outcome.passed


def test_input_environment_and_wrapper(tmp_path):
    options = {"stdin": b"x" * 500_000, "env": {**os.environ, "A": "1"}, "wrapper": ["env", "B=2"]}
    assert run(tmp_path, 'echo "$A$B"; wc -c', **options)[1].split() == ["12", "500000"]
    assert run(tmp_path, "true", **options)[0].passed


def test_a_signal_is_no_pass(tmp_path):
    outcome, _ = run(tmp_path, "kill -9 $$")
    assert (outcome.ending, outcome.status, outcome.passed) == (Ending.SIGNALLED, None, False)


def test_a_command_that_exits_well_when_stopped_has_still_timed_out(tmp_path):
    outcome, _ = run(tmp_path, "trap 'exit 0' TERM; sleep 300 & wait", time_limit=0.2)
    assert (outcome.passed, outcome.summary) == (False, "timed out after 0.2 s")


def test_children_end_with_the_command(tmp_path):
    assert run(tmp_path, CHILDREN)[0].passed
    wait_until(lambda: not survivors(tmp_path))


def test_cancel_ends_the_children(tmp_path):
    cancel = threading.Event()
    outcome, _ = run(tmp_path, CHILDREN + "; wait", cancel=cancel, on_output=lambda _: cancel.set())
    assert outcome.ending is Ending.CANCELLED
    wait_until(lambda: not survivors(tmp_path))


def test_an_interrupt_ends_the_children(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, CHILDREN + "; wait", on_output=interrupt)
    wait_until(lambda: not survivors(tmp_path))


def test_children_end_when_we_are_killed(tmp_path):
    script = (
        "import sys, threading; from gsd_tui.runners import shell;"
        "shell.run(sys.argv[1], cwd='.', on_output=print, cancel=threading.Event(), time_limit=60)"
    )
    command = [sys.executable, "-u", "-c", script, CHILDREN + "; wait"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"ready\n"
        parent.kill()
    wait_until(lambda: not survivors(tmp_path))


def test_children_end_when_we_are_killed_just_as_the_command_starts(tmp_path):
    script = """
import os, sys, threading
from gsd_tui.runners import shell
start = shell._start
shell._start = lambda *arguments: (start(*arguments).stdout.readline(), os._exit(9))
shell.run(sys.argv[1], cwd=".", on_output=print, cancel=threading.Event(), time_limit=60)
"""
    assert subprocess.run([sys.executable, "-c", script, CHILDREN + "; wait"], cwd=tmp_path).returncode == 9
    wait_until(lambda: not survivors(tmp_path))


def test_a_flood_is_cut_in_the_middle(tmp_path):
    outcome, seen = run(tmp_path, "echo first; yes | head -c 30000000; echo last")
    assert seen.startswith("first\n") and seen.endswith("last\n") and "characters of output left out" in seen
    assert len(seen) < shell.MAX_OUTPUT_CHARACTERS + shell.TAIL_CHARACTERS + 100
    assert len(outcome.tail) == shell.TAIL_CHARACTERS


def test_a_command_that_cannot_start_is_a_clear_error(tmp_path):
    with pytest.raises(GsdError, match="could not be started"):
        run(tmp_path, "echo \0")


@pytest.mark.parametrize("found", ["Git/bin", "Program Files/Git/bin", "msys/bin"])
def test_on_windows_gits_bash_comes_before_the_launcher_of_wsl(tmp_path, found):
    write_files(tmp_path, {f"{folder}/bash.exe": "" for folder in ("System32", "WindowsApps", "msys/bin", found)})
    write_files(tmp_path, {"Git/cmd/git.exe": ""})
    folders = [str(tmp_path / folder) for folder in ("System32", "WindowsApps", "msys/bin", "Git/cmd")]
    environment = {"PATH": os.pathsep.join(folders), "PROGRAMFILES": str(tmp_path / "Program Files")}
    assert windows_bash(environment) == str(tmp_path / found / "bash.exe")
