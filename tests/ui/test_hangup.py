"""The real app, in a terminal that is then closed."""

import os
import signal
import subprocess
import sys

import pytest

from tests.projects import gsd_project
from tests.support import GSD_TUI, wait_until

# Only the leader of a session that has the terminal for its own is told when that closes.
IN_ITS_OWN_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_app_ends_when_its_terminal_is_closed(tmp_path):
    window, terminal = os.openpty()
    command = [sys.executable, "-c", IN_ITS_OWN_TERMINAL, *GSD_TUI, "-C", gsd_project(tmp_path, {})]
    app = subprocess.Popen(command, stdin=terminal, env={**os.environ, "COLUMNS": "100", "LINES": "30"})
    os.close(terminal)
    try:
        with open(window, "rb", buffering=0) as screen:
            shown = b""
            while b"Roadmap" not in shown:
                shown += screen.read(65536)
        wait_until(lambda: app.poll() is not None, 60)
        assert app.returncode == 0
    finally:
        app.send_signal(signal.SIGKILL)
        app.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a pseudo-terminal")
def test_the_app_can_end_though_its_drawing_can_no_longer_be_written(tmp_path):
    window, terminal = os.openpty()
    with open("/dev/full", "wb") as full:
        command = [*GSD_TUI, "-C", gsd_project(tmp_path, {})]
        app = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=full)
    try:
        os.write(window, b"q")
        assert app.wait(60) == 0
    finally:
        app.kill()
        app.wait()
        os.close(window)
        os.close(terminal)
