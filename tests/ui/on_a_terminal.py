"""The real app in a process of its own, on a pseudo-terminal."""

import os
import select
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import GSD_TUI, wait_until

pty = pytest.importorskip("pty")


@contextmanager
def app_to_kill(root):
    """Gives a function that types keys and returns once the terminal has been sent a text. It ends with `kill -9`."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"}
    app = subprocess.Popen([*GSD_TUI, "-C", root], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def type_until(keys, text):
        shown = bytearray()

        def is_shown():
            # Unread output would fill the terminal and stop the app.
            while select.select([ours], [], [], 0)[0]:
                shown.extend(os.read(ours, 65536))
            return text.encode() in shown

        os.write(ours, keys.encode())
        wait_until(is_shown, 90)

    try:
        type_until("", "Next:")
        yield type_until
    finally:
        app.kill()
        app.wait()
        os.close(ours)
        os.close(theirs)
