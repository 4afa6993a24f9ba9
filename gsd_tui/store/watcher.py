"""Telling the app which planning files changed, soon after they did, at no cost while nothing does."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.stamps import stamp_of

QUIET_SECONDS = 0.005
LONGEST_DELAY_SECONDS = 0.25
POLL_SECONDS = 0.5
# A scan of a large project waits this many times its own duration.
POLL_REST = 10
MAX_REPORTED_PATHS = 2_000

_LOCK_OR_TEMPORARY = re.compile(r"\.tmp\.\d|\.lock$|\.lock\.stale-")
_STRUCTURE: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]
_CONTENT = [*_STRUCTURE, events.FileModifiedEvent, events.FileAttribEvent, events.DirAttribEvent]


class Watcher:
    """Calls `on_change` from its own thread, with project-relative paths, or None if anything may have changed.

    `folders` lie directly in the root, and need not exist.
    """

    def __init__(self, root: Path, folders: Sequence[str], on_change: Callable[[set[str] | None], None]) -> None:
        self._files = ProjectFiles(root)
        self._folders = tuple(folders)
        self._on_change = on_change
        self._batch = _Batch()
        self._warnings = _Warnings(self._batch.add_everything)
        self._observer: BaseObserver | None = None
        self._stamps: dict[str, object] = {}
        self._stopped = threading.Event()
        self._switching = threading.Lock()

    def start(self) -> None:
        """Every change after this returns is reported."""
        self._watch()
        threading.Thread(target=self._run, name="gsd-tui watcher", daemon=True).start()

    def stop(self) -> None:
        """It does not wait for a call of `on_change` that is under way, which may itself be waiting for the caller."""
        self._stopped.set()
        self._batch.add_everything()
        with self._switching:
            self._unwatch()

    def _run(self) -> None:
        while self._observer:
            changed = self._batch.take()
            if changed is None:
                self._watch()
            self._report(changed if changed is None or len(changed) <= MAX_REPORTED_PATHS else None)
        rest = POLL_SECONDS
        while not self._stopped.wait(rest):
            began = time.monotonic()
            before, self._stamps = self._stamps, self._scan()
            rest = max(POLL_SECONDS, (time.monotonic() - began) * POLL_REST)
            if changed := {path for path, _ in before.items() ^ self._stamps.items()}:
                self._report(None if changed.intersection(self._folders) else changed)

    def _report(self, changed: set[str] | None) -> None:
        if not self._stopped.is_set():
            self._on_change(changed)

    def _watch(self) -> None:
        """From scratch, since a watch stays with a folder that was moved away. If the system refuses, we poll."""
        with self._switching:
            self._unwatch()
            if self._stopped.is_set():
                return
            logging.getLogger("watchdog").addHandler(self._warnings)
            for _ in range(3):
                try:
                    self._subscribe()
                    return
                except (OSError, RecursionError):
                    # The folder may just have vanished in the middle of a checkout, so one failure proves nothing.
                    self._unsubscribe()
            self._stamps = self._scan()

    def _subscribe(self) -> None:
        self._observer = Observer()
        self._observer.start()
        root = str(self._files.root)
        self._observer.schedule(_Paths(root, self._in_root), root, event_filter=_STRUCTURE)
        for folder, real in self._existing().items():
            handler = _Paths(real, self._in_folder, folder)
            self._observer.schedule(handler, real, recursive=True, event_filter=_CONTENT)

    def _unsubscribe(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None

    def _unwatch(self) -> None:
        self._unsubscribe()
        logging.getLogger("watchdog").removeHandler(self._warnings)

    def _existing(self) -> dict[str, str]:
        return {folder: str(self._files.locate(folder)) for folder in self._folders if self._files.is_folder(folder)}

    def _in_root(self, path: str) -> None:
        if not path or path in self._folders:
            self._batch.add_everything()

    def _in_folder(self, path: str) -> None:
        if path in self._folders:
            self._batch.add_everything()
        elif not _LOCK_OR_TEMPORARY.search(path.rpartition("/")[2]):
            self._batch.add(path)

    def _scan(self) -> dict[str, object]:
        stamps: dict[str, object] = {}
        waiting = list(self._existing().items())
        while waiting and not self._stopped.is_set():
            path, real = waiting.pop()
            # A folder's own times change with every lock, so only its presence counts.
            stamps[path] = None
            for entry in _listed(real):
                if entry.is_dir(follow_symlinks=False):
                    waiting.append((f"{path}/{entry.name}", entry.path))
                elif not _LOCK_OR_TEMPORARY.search(entry.name):
                    stamps[f"{path}/{entry.name}"] = _stamp(entry)
        return stamps


class _Batch:
    """The changes since the last report."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._paths: set[str] | None = set()
        self._latest = 0.0

    def add(self, path: str) -> None:
        with self._changed:
            self._latest = time.monotonic()
            if self._paths is not None:
                self._paths.add(path)
                if len(self._paths) == 1:
                    self._changed.notify()

    def add_everything(self) -> None:
        with self._changed:
            self._latest = time.monotonic()
            self._paths = None
            self._changed.notify()

    def take(self) -> set[str] | None:
        """Waits for a change, and then for a quiet moment, but not for ever."""
        with self._changed:
            self._changed.wait_for(lambda: self._paths is None or self._paths)
            deadline = time.monotonic() + LONGEST_DELAY_SECONDS
            while (seconds := min(self._latest + QUIET_SECONDS, deadline) - time.monotonic()) > 0:
                self._changed.wait(seconds)
            paths, self._paths = self._paths, set()
            return paths


class _Paths(events.FileSystemEventHandler):
    """Passes on the paths in a watch's events, with `name` in the place of the watched folder."""

    def __init__(self, watched: str, on_path: Callable[[str], None], name: str = "") -> None:
        self._watched = watched
        self._on_path = on_path
        self._name = name

    def dispatch(self, event: events.FileSystemEvent) -> None:
        # An atomic save names the real file only as the destination of a move.
        for path in filter(None, (event.src_path, event.dest_path)):
            below = os.fsdecode(path).removeprefix(self._watched).replace(os.sep, "/")
            self._on_path((self._name + below).lstrip("/"))


class _Warnings(logging.Handler):
    """When a new folder finds no inotify watch left, watchdog only logs it. Unhandled, that would hit the screen."""

    def __init__(self, on_warning: Callable[[], None]) -> None:
        super().__init__(logging.WARNING)
        self._on_warning = on_warning

    def emit(self, record: logging.LogRecord) -> None:
        self._on_warning()


def _listed(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _stamp(entry: os.DirEntry[str]) -> object:
    try:
        return stamp_of(entry.stat(follow_symlinks=False))
    except OSError:
        return None
