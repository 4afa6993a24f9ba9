"""The quick reading of a project, which the app shows until its own full reading is done.

On a large project the full reading takes seconds. The quick one skims finished phases and leaves archived ones out.
It gives the status for the first frame, and then a new one at every change, until it is closed.

On Linux it runs in a process of its own: the first status is read on a second core while the app is imported, and
the later ones do not take turns with the full reading. Elsewhere it runs in whichever thread asks.
"""

import os
import pickle
import queue
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from gsd_tui.model.paths import PLANNING_FOLDERS
from gsd_tui.services.status import Status, read_status
from gsd_tui.services.workspace import Workspace


class QuickReading:
    """`next_status` may be called from one thread and `close` from another."""

    def __init__(self, workspace: Workspace) -> None:
        self._changes: queue.SimpleQueue[set[str] | None] = queue.SimpleQueue()
        self._is_closed = False
        self._statuses = self._read(workspace.reopened())

    @cached_property
    def first(self) -> Status | None:
        return self.next_status()

    def next_status(self) -> Status | None:
        """Waits for it. None once closed, and after any failure, which the full reading will meet and report."""
        with suppress(Exception):
            return next(self._statuses)
        return None

    def close(self) -> None:
        self._is_closed = True
        self._changes.put(None)

    def _read(self, workspace: Workspace) -> Iterator[Status]:
        if not workspace.exists:
            return
        workspace.layout.skims = True
        shown = read_status(workspace, changed=set())
        yield shown
        from gsd_tui.store.watcher import Watcher

        watcher = Watcher(workspace.root, PLANNING_FOLDERS, self._changes.put)
        watcher.start()
        try:
            # Nobody was watching until now.
            changed: set[str] | None = None
            while not self._is_closed and workspace.exists:
                status = read_status(workspace, changed=PLANNING_FOLDERS if changed is None else changed)
                if status != shown:
                    yield (shown := status)
                changed = self._changes.get()
        finally:
            watcher.stop()


class _QuickReadingAside(QuickReading):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._socket, theirs = socket.socketpair()
        self._child = _fork()
        if not self._child:
            self._socket.close()
            self._serve(theirs)
        theirs.close()
        self._statuses = self._receive()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _receive(self) -> Iterator[Status]:
        try:
            with self._socket, self._socket.makefile("rb") as stream:
                while True:
                    yield pickle.load(stream)
        finally:
            os.waitpid(self._child, 0)

    def _serve(self, connection: socket.socket) -> None:
        """In the child, which ends when the app closes the connection or dies."""

        def end_with_the_app() -> None:
            with suppress(OSError):
                connection.recv(1)
            os._exit(0)

        try:
            threading.Thread(target=end_with_the_app, daemon=True).start()
            for status in self._statuses:
                connection.sendall(pickle.dumps(status))
        finally:
            os._exit(0)


def _fork() -> int:
    """The test is for mypy on Windows, where nothing calls this."""
    if sys.platform != "win32":
        return os.fork()
    raise NotImplementedError


def start_quick_reading(workspace: Workspace) -> QuickReading:
    # Windows cannot fork, and on macOS or beside another thread it is not safe to.
    can_fork = sys.platform == "linux" and threading.active_count() == 1 and workspace.exists
    return _QuickReadingAside(workspace) if can_fork else QuickReading(workspace)
