"""Telling the app that one of a few files outside the planning folder changed, at no cost while none does."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
]


class FileWatcher(events.FileSystemEventHandler):
    """Calls `on_change` from its own thread. Where the system refuses a watch, it stays silent."""

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._paths: set[str] = set()
        self._observer: BaseObserver | None = None

    def watch(self, paths: Collection[Path]) -> None:
        """These in place of any before. A file need not exist, but its folder must."""
        wanted = {str(path) for path in paths if path.parent.is_dir()}
        if wanted == self._paths:
            return
        self.stop()
        self._paths, self._observer = wanted, Observer()
        self._observer.start()
        for folder in set(map(os.path.dirname, wanted)):
            with suppress(OSError):
                self._observer.schedule(self, folder, event_filter=_WRITES)

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
        self._paths, self._observer = set(), None

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if not self._paths.isdisjoint(map(os.fsdecode, (event.src_path, event.dest_path))):
            self._on_change()
