"""The real app in a terminal, killed outright."""

import os
import select
import subprocess
from contextlib import contextmanager

import pytest

from gsd_tui.layouts.gsd.uat import uat_tests
from tests.reviews import FOLDER, UAT, pending, uat_project
from tests.support import GSD_TUI, run_cli, wait_until

pty = pytest.importorskip("pty")


@contextmanager
def killed_at_the_end(root):
    """Gives a function that types keys and returns once the terminal has been sent a text."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"}
    app = subprocess.Popen([*GSD_TUI, "-C", root], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def type_until(keys, text):
        shown = bytearray()

        def is_shown():
            while select.select([ours], [], [], 0)[0] and text.encode() not in shown:
                shown.extend(os.read(ours, 65536))
            return text.encode() in shown

        os.write(ours, keys.encode())
        wait_until(is_shown, 90)

    try:
        type_until("", "Next:")
        type_until("u", "Wrap-up")
        yield type_until
    finally:
        app.kill()
        app.wait()
        os.close(ours)
        os.close(theirs)


def results(root):
    return [test.outcome for test in uat_tests((root / UAT).read_text())]


def test_an_answer_that_the_screen_has_moved_on_from_is_never_lost(tmp_path):
    uat_project(tmp_path, pending(30))
    with killed_at_the_end(tmp_path) as type_until:
        type_until("iToo slow\x13", "Test 2 of 30")
    assert results(tmp_path)[:2] == ["issue", "pending"]
    with killed_at_the_end(tmp_path) as type_until:
        type_until("p", "Test 3 of 30")
        type_until("p" * 25, "Saved test")
    passed = results(tmp_path).count("pass")
    assert passed >= 1 and results(tmp_path) == ["issue", *["pass"] * passed, *["pending"] * (29 - passed)]
    assert run_cli(tmp_path, "uat", "answer", "1", "30", "skipped").returncode == 0
    assert results(tmp_path).count("pass") >= passed
    assert 'reported: "Too slow"' in (tmp_path / UAT).read_text()
    assert sorted(path.name for path in (tmp_path / FOLDER).glob("*UAT*")) == ["01-UAT.md"]
