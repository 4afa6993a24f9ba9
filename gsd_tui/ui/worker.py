"""Work that would hold up the screen, done beside it."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from textual.message_pump import MessagePump

T = TypeVar("T")


class SerialWorker:
    """Does one job at a time in a thread, so no old result arrives after a newer one.

    Of the jobs that wait, it `skips` all but the newest. Results and exceptions come back on the owner's own turn.
    """

    def __init__(self, owner: MessagePump, failed: Callable[[BaseException], None], *, skips: bool = True) -> None:
        self._owner = owner
        self._failed = failed
        self._thread = ThreadPoolExecutor(1, "gsd-tui")
        self._waiting: deque[tuple[Callable[[], Any], Callable[[Any], None]]] = deque(maxlen=1 if skips else None)
        self._is_closed = False
        self.busy = False

    def submit(self, job: Callable[[], T], done: Callable[[T], None]) -> None:
        self._waiting.append((job, done))
        if not self.busy:
            self._start()

    def close(self, *, wait: bool = True) -> None:
        """No result is passed on after this. With `wait`, it returns once the job that is under way has ended."""
        self._is_closed = True
        self._thread.shutdown(wait)

    def _start(self) -> None:
        if self._waiting and not self._is_closed:
            (job, done), self.busy = self._waiting.popleft(), True
            self._thread.submit(job).add_done_callback(lambda ended: self._owner.call_later(self._finish, ended, done))

    def _finish(self, ended: Future[T], done: Callable[[T], None]) -> None:
        self.busy = False
        if self._is_closed:
            return
        if error := ended.exception():
            self._failed(error)
        else:
            done(ended.result())
        if not self.busy:
            self._start()


def call_after(seconds: float, owner: MessagePump, callback: Callable[[], object]) -> asyncio.TimerHandle:
    """On the owner's turn. Textual's `set_timer` never fires if the process is held up that long while it starts."""
    return asyncio.get_running_loop().call_later(seconds, owner.call_later, callback)


async def caught_up(widget: MessagePump | None) -> None:
    """Returns once the widget has taken the keys that were sent to it, so that Enter sees all of a quick line."""
    done = asyncio.Event()
    if widget and widget.call_later(done.set):
        await done.wait()
