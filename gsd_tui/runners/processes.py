"""Ending a command together with everything that it started.

A command leads a session of its own, and has a token in its environment. What it started is found by either. An agent
gives each of its tools a new session, though, and a Mac hides the environment of the system's own programs. So the
children of a process count too, and so does one with no environment to show that was started in the command's tree.
"""

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from gsd_tui.runners.windows_job import put_in_job
from gsd_tui.store.state import copies_home

RUN_ID_VARIABLE = "GSD_RUN_ID"
_GRACE_SECONDS = 1.0
_KILL_SECONDS = 5.0
_REAP_SECONDS = 2.0
_EXEC_SECONDS = 0.5
# The number of a command that was not known yet. Its token still finds it.
_NO_LEADER = 0


class _Origin(NamedTuple):
    """The tree of ours in which a command started, and when."""

    tree: str
    started_at: float


_origins: dict[str, _Origin] = {}


def run_token() -> str:
    """The value for `RUN_ID_VARIABLE`."""
    return secrets.token_hex(16)


@contextmanager
def supervised(
    start: Callable[[], subprocess.Popen[bytes]], token: str
) -> Iterator[tuple[subprocess.Popen[bytes], threading.Event]]:
    """Starts a command, and calls `end_all` when the block is left, or when this process is killed at any point.

    Setting the event that it gives spares the processes when the block is left.
    """
    spared = threading.Event()
    end_job: Callable[[], object] | None = None
    process = None
    watcher = None if sys.platform == "win32" else _start_watcher(token)
    try:
        process = start()
        if watcher:
            _note_origin(process.pid, token)
            _tell_watcher(watcher, process.pid, token)
        else:
            end_job = put_in_job(process.pid)
        yield process, spared
    finally:
        if not spared.is_set():
            if end_job is not None:
                end_job()
            end_all(process.pid if process else _NO_LEADER, token)
        _origins.pop(token, None)
        if watcher:
            watcher.kill()
            watcher.communicate()
        if process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_REAP_SECONDS)


def _note_origin(process_id: int, token: str) -> None:
    """In the real project, a process without our token may well be the user's."""
    with suppress(psutil.Error):
        leader = psutil.Process(process_id)
        if Path(folder := leader.cwd()).is_relative_to(copies_home().resolve()):
            _origins[token] = _Origin(folder, leader.create_time())


def _start_watcher(token: str) -> subprocess.Popen[bytes]:
    """A shell that waits for its stdin to close, which the system does for us however we die."""
    sweep = [sys.executable, "-P", "-m", __name__, token]
    return subprocess.Popen(
        ["/bin/sh", "-c", 'read -r leader; read -r end; exec "$@" "$leader"', "sh", *sweep],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={name: value for name, value in os.environ.items() if name != RUN_ID_VARIABLE},
        start_new_session=True,
    )


def _tell_watcher(watcher: subprocess.Popen[bytes], process_id: int, token: str) -> None:
    assert watcher.stdin
    with suppress(OSError):
        os.write(watcher.stdin.fileno(), json.dumps([process_id, *_origins.get(token, ())]).encode() + b"\n")


def end_all(process_id: int, token: str) -> None:
    """Ends the command and all that it started. It reaps nothing."""
    deadline, grace = time.monotonic() + _KILL_SECONDS, _GRACE_SECONDS
    # A process may fork between being found and being ended.
    while (found := members(process_id, token)) and time.monotonic() < deadline:
        end_these(found, grace)
        grace = 0


def members(process_id: int, token: str) -> set[int]:
    """The processes that `end_all` would end now."""
    found = set()
    children: dict[int, list[int]] = defaultdict(list)
    for number in psutil.pids():
        with suppress(psutil.Error, OSError):
            if number == os.getpid() or _is_in_an_older_session(number):
                continue
            process = psutil.Process(number)
            with process.oneshot():
                if _is_zombie(process):
                    continue
                # Windows keeps the number of a parent that has ended, and may give it to another process.
                if sys.platform != "win32":
                    children[process.ppid()].append(number)
                if _is_member(process, process_id, token):
                    found.add(number)
    pending = list(found)
    while pending:
        below = children.pop(pending.pop(), [])
        found.update(below)
        pending += below
    return found


def _is_in_an_older_session(number: int) -> bool:
    """No process can join one, so these are not a command's. The kernel's threads, which are many, are among them."""
    return sys.platform != "win32" and os.getsid(number) in (0, 1)


def _is_member(process: psutil.Process, leader: int, token: str) -> bool:
    if sys.platform != "win32" and os.getsid(process.pid) == leader:
        return True
    environment = _environment(process)
    if sys.platform == "win32" or environment or token not in _origins:
        return environment.get(RUN_ID_VARIABLE) == token
    tree, started_at = _origins[token]
    # One with a terminal is the user's, who is looking around in the tree.
    return process.create_time() >= started_at and Path(process.cwd()).is_relative_to(tree) and not process.terminal()


def _environment(process: psutil.Process) -> dict[str, str]:
    """On Linux, a process that is changing to another program shows neither this nor a command line for a moment."""
    deadline = time.monotonic() + (_EXEC_SECONDS if sys.platform == "linux" else 0)
    with suppress(psutil.AccessDenied):
        while not (environment := process.environ()) and time.monotonic() < deadline and not process.cmdline():
            time.sleep(0.001)
        return environment or process.environ()
    return {}


def end_these(process_ids: Iterable[int], grace: float = _GRACE_SECONDS) -> None:
    """Asks them to end, then kills those that are left."""
    processes = []
    for process_id in process_ids:
        with suppress(psutil.Error):
            processes.append(psutil.Process(process_id))
    for send, seconds in ((psutil.Process.terminate, grace), (psutil.Process.kill, _KILL_SECONDS)):
        for process in processes:
            with suppress(psutil.Error):
                send(process)
        deadline = time.monotonic() + seconds
        while (processes := list(filter(_is_running, processes))) and time.monotonic() < deadline:
            time.sleep(0.01)


def _is_running(process: psutil.Process) -> bool:
    """Waiting for it would reap it, and its exit status belongs to whoever started it."""
    try:
        return process.is_running() and not _is_zombie(process)
    except psutil.Error:
        return False


def _is_zombie(process: psutil.Process) -> bool:
    """Windows has none, and looks at every process to say so."""
    return sys.platform != "win32" and process.status() == psutil.STATUS_ZOMBIE


if __name__ == "__main__":
    leader, *origin = json.loads(sys.argv[2]) if sys.argv[2] else [_NO_LEADER]
    if origin:
        _origins[sys.argv[1]] = _Origin(*origin)
    end_all(leader, sys.argv[1])
