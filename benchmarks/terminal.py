"""A program on a pseudo-terminal, timed from outside by what it writes. It needs a Unix."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress

import psutil

COLUMNS, ROWS = 120, 40


class Terminal:
    def __init__(self, command, home):
        self._screen, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        environment = {"HOME": str(home), "PATH": os.defpath, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.started = time.perf_counter()
        self._child = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, start_new_session=True
        )
        os.close(theirs)
        self.process = psutil.Process(self._child.pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.kill()
        self._child.wait()
        os.close(self._screen)

    def wait_for(self, text=""):
        """The time at which the text or pattern was written; with none, of any output. A frame is written at once."""
        pattern = re.compile(re.escape(text).encode()) if isinstance(text, str) else text
        seen, deadline = b"", time.monotonic() + 60
        while not seen or not pattern.search(seen):
            if not select.select([self._screen], [], [], max(deadline - time.monotonic(), 0))[0]:
                raise TimeoutError(f"the screen never showed {text!r}")
            seen = seen[-1000:] + os.read(self._screen, 1 << 16)
        return time.perf_counter()

    def discard(self, seconds):
        """All that is written for so long, by a program that may never fall quiet."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self._screen], [], [], left)[0]:
                os.read(self._screen, 1 << 16)

    def drain(self, quiet_seconds):
        while select.select([self._screen], [], [], quiet_seconds)[0]:
            os.read(self._screen, 1 << 16)

    def settle(self):
        """Returns when it has neither drawn nor computed for a while."""
        before = -1
        while self.cpu_seconds() - before > 0.02:
            before = self.cpu_seconds()
            self.drain(0.5)

    def type(self, keys):
        os.write(self._screen, keys.encode())
        return time.perf_counter()

    def cpu_seconds(self):
        """With that of its children."""
        seconds = sum(self.process.cpu_times()[:4])
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                seconds += sum(child.cpu_times()[:4])
        return seconds

    def megabytes(self):
        return self.process.memory_info().rss / 2**20

    def wake_ups(self):
        """Of all its threads so far. Only Linux tells."""
        return sum(psutil.Process(thread.id).num_ctx_switches().voluntary for thread in self.process.threads())
