"""A clock for tests of time limits, which must hold however long the machine takes."""

import time


class StillClock:
    """Put it in the place of a module's `time`. It moves only by `sleep`."""

    def __init__(self):
        self._now = time.time()

    def time(self):
        return self._now

    monotonic = time

    def sleep(self, seconds):
        self._now += seconds


class ClockAfter:
    """Put it in the place of a module's `time`. It starts once the file exists, so a slow start uses up no limit."""

    def __init__(self, path):
        self._path = path
        self._started_at = None

    def monotonic(self):
        if self._started_at is None:
            if not self._path.exists():
                return 0
            self._started_at = time.monotonic()
        return time.monotonic() - self._started_at
