"""Ending a command together with everything that it started."""

import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

RUN_ID_VARIABLE = "GSD_RUN_ID"
_GRACE_SECONDS = 1.0
_KILL_SECONDS = 5.0


def run_token() -> str:
    """The value for `RUN_ID_VARIABLE`, by which a child that left its process group is still found."""
    return secrets.token_hex(16)


def end_all(process_id: int, token: str) -> None:
    """Asks the process group and every carrier of the token to end, then kills what is left. It reaps nothing."""
    _signal_all(process_id, token, force=False)
    deadline = time.monotonic() + _GRACE_SECONDS
    while _carriers(token) and time.monotonic() < deadline:
        time.sleep(0.02)
    # A process may fork between being found and being killed.
    deadline = time.monotonic() + _KILL_SECONDS
    while _signal_all(process_id, token, force=True) and time.monotonic() < deadline:
        time.sleep(0.02)


@contextmanager
def supervised(process_id: int, token: str) -> Iterator[threading.Event]:
    """Calls `end_all` when the block is left or, except on Windows, when this process is killed inside it.

    Setting the event that it gives spares the processes when the block is left.
    """
    watcher = None
    spared = threading.Event()
    try:
        watcher = None if sys.platform == "win32" else _start_watcher(process_id, token)
        yield spared
    finally:
        if not spared.is_set():
            end_all(process_id, token)
        if watcher:
            watcher.kill()
            watcher.communicate()


def _start_watcher(process_id: int, token: str) -> subprocess.Popen[bytes]:
    """A shell that waits for its stdin to close, which the system does for us however we die."""
    sweep = [sys.executable, "-P", "-m", __name__, str(process_id), token]
    return subprocess.Popen(
        ["/bin/sh", "-c", 'read -r line; exec "$@"', "sh", *sweep],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={name: value for name, value in os.environ.items() if name != RUN_ID_VARIABLE},
        start_new_session=True,
    )


def _signal_all(process_id: int, token: str, *, force: bool) -> bool:
    """Whether any process still carried the token."""
    number = signal.SIGTERM
    if sys.platform != "win32":
        number = signal.SIGKILL if force else signal.SIGTERM
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process_id, number)
    carriers = _carriers(token)
    for carrier in carriers:
        with suppress(OSError):
            os.kill(carrier, number)
    return bool(carriers)


def _carriers(token: str) -> list[int]:
    import psutil

    found = []
    for process_id in psutil.pids():
        with suppress(psutil.Error, OSError):
            if psutil.Process(process_id).environ().get(RUN_ID_VARIABLE) == token:
                found.append(process_id)
    return found


if __name__ == "__main__":
    end_all(int(sys.argv[1]), sys.argv[2])
