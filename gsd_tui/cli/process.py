"""What our own process starts with: its streams, its signals, its collector and its home."""

import atexit
import gc
import io
import os
import signal
import sys

from gsd_tui.model.errors import GsdError, UsageError


def prepare_streams() -> None:
    """A closed stream is None, and `print` would send what is meant for a closed stderr to stdout."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def collect_rarely() -> None:
    """A command keeps nearly all that it makes until it ends, so a search for garbage is mostly wasted."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def require_home() -> None:
    if os.path.expanduser("~") == "~":
        raise GsdError("there is no home folder", "Set HOME. Runs, undo and settings are kept below it.")


def drop_unwritten() -> None:
    """Python would try a stream that failed once more at exit, complain, and change the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def interrupt_on_signals(received: list[int]) -> None:
    """SIGTERM and SIGHUP unwind as Ctrl+C does, so that a write rolls back and locks are released."""

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        # A closing terminal sends two, and the second must not cut the cleaning up short.
        if len(received) == 1:
            raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP"):
        # Under `nohup` it is ignored, and stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the app needs a terminal", "In a script, use a command such as `gsd-tui status --json`.")
