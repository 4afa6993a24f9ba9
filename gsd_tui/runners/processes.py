"""Ending a command together with everything that it started."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

RUN_ID_VARIABLE = "GSD_RUN_ID"
_GRACE_SECONDS = 1.0
_KILL_SECONDS = 5.0


def run_token() -> str:
    """The value for `RUN_ID_VARIABLE`, by which a child that left its process group is still found."""
    return secrets.token_hex(16)


def end_all(process_id: int, token: str) -> None:
    """Ends the command, which leads a session of its own, and all that it started. It reaps nothing."""
    deadline = time.monotonic() + _KILL_SECONDS
    # A process may fork between being found and being ended. What is still there afterwards gets no more grace.
    grace = _GRACE_SECONDS
    while (found := members(process_id, token)) and time.monotonic() < deadline:
        end_these(found, grace)
        grace = 0


def members(process_id: int, token: str) -> set[int]:
    """The processes that `end_all` would end now.

    A Mac hides the environment of many programs, so the token is not enough. The session that the command leads holds
    what only left its process group, and a process's children are found while it lives.
    """
    import psutil

    found, children = set(), defaultdict(list)
    for number in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(number)
            if process.status() != psutil.STATUS_ZOMBIE and process.pid != os.getpid():
                children[process.ppid()].append(process.pid)
                if _session_of(process.pid) == process_id or process.environ().get(RUN_ID_VARIABLE) == token:
                    found.add(process.pid)
    # Windows keeps the number of a parent that has ended, and may have given that number to another process.
    pending = [] if sys.platform == "win32" else list(found)
    while pending:
        below = children.pop(pending.pop(), [])
        found.update(below)
        pending += below
    return found


def _carriers(token: str) -> set[int]:
    return members(-1, token)


def _session_of(process_id: int) -> int | None:
    return None if sys.platform == "win32" else os.getsid(process_id)


def end_these(process_ids: Iterable[int], grace: float = _GRACE_SECONDS) -> None:
    """Asks them to end, then kills those that are left."""
    import psutil

    processes = []
    for process_id in process_ids:
        with suppress(psutil.Error):
            processes.append(psutil.Process(process_id))
    for send, seconds in ((psutil.Process.terminate, grace), (psutil.Process.kill, _KILL_SECONDS)):
        for process in processes:
            with suppress(psutil.Error):
                send(process)
        deadline = time.monotonic() + seconds
        while (processes := [each for each in processes if _is_at_work(each)]) and time.monotonic() < deadline:
            time.sleep(0.01)


def _is_at_work(process: "Process") -> bool:
    """Waiting for it would reap it, and its exit status belongs to whoever started it."""
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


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


if __name__ == "__main__":
    end_all(int(sys.argv[1]), sys.argv[2])
