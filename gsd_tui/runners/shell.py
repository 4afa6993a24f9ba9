"""Running one approved command under bash, with live output, a time limit and no survivors."""

import codecs
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.processes import RUN_ID_VARIABLE, run_token, supervised
from gsd_tui.runners.programs import find_bash
from gsd_tui.store.state import writing

MAX_OUTPUT_CHARACTERS = 2_000_000
TAIL_CHARACTERS = 8_000
_BATCH_SECONDS = 0.05
_DRAIN_SECONDS = 2.0


class Ending(StrEnum):
    EXITED = "exited"
    SIGNALLED = "signalled"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Outcome:
    """`status` is None unless the command exited by itself."""

    status: int | None
    ending: Ending
    tail: str
    seconds: float

    @property
    def passed(self) -> bool:
        return self.ending is Ending.EXITED and self.status == 0

    @property
    def summary(self) -> str:
        return {
            Ending.EXITED: f"exit {self.status}",
            Ending.SIGNALLED: "ended by a signal",
            Ending.TIMED_OUT: f"timed out after {round(self.seconds, 1):g} s",
            Ending.CANCELLED: "cancelled",
        }[self.ending]


def run(
    command: str,
    *,
    cwd: Path,
    on_output: Callable[[str], None],
    cancel: threading.Event,
    time_limit: float,
    stdin: bytes | None = None,
    env: Mapping[str, str] | None = None,
    wrapper: Sequence[str] = (),
    keep_children: bool = False,
) -> Outcome:
    """`env` replaces the environment, and `wrapper` goes before bash. `on_output` is called in the caller's thread.

    With `keep_children`, what the command started in the background lives on if the command exits by itself.
    """
    if cancel.is_set():
        return Outcome(None, Ending.CANCELLED, "", 0.0)
    token = run_token()
    started = time.monotonic()
    environment = {**(os.environ if env is None else env), RUN_ID_VARIABLE: token}
    argv = [*wrapper, _bash(), "-c", "--", command]
    with supervised(lambda: _start(argv, cwd, environment, stdin), token) as (process, spared):
        assert process.stdout
        output = _Output(process.stdout, on_output)
        ending = _watch(process, output, cancel, started + time_limit)
        seconds = time_limit if ending is Ending.TIMED_OUT else time.monotonic() - started
        if keep_children and ending is Ending.EXITED:
            spared.set()
    return Outcome(process.returncode if ending is Ending.EXITED else None, ending, output.finish(), seconds)


def _bash() -> str:
    if path := find_bash():
        return path
    package = "Git for Windows, which has one" if sys.platform == "win32" else "it"
    raise GsdError("bash was not found", f"Commands run under bash. Install {package}, or put it on PATH.")


def _start(argv: list[str], cwd: Path, environment: dict[str, str], stdin: bytes | None) -> subprocess.Popen[bytes]:
    try:
        # Unlike a pipe, a file cannot block us when the command does not read it.
        with ExitStack() as opened:
            with writing("a temporary file"):
                source = opened.enter_context(tempfile.TemporaryFile())
                source.write(stdin or b"")
                source.seek(0)
            return subprocess.Popen(
                _windows_line(argv) if sys.platform == "win32" else argv,
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL if stdin is None else source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                start_new_session=True,
            )
    except (OSError, ValueError) as error:
        raise GsdError(f"the command could not be started: {error}") from error


def _windows_line(argv: list[str]) -> str:
    """Windows hands a program one line of text, and Git's bash splits that by rules of its own.

    It takes every backslash for an escape, except in a word that starts with a drive. The space rules that out.
    """
    command = argv[-1].replace("\\", "\\\\").replace('"', '\\"')
    return f'{subprocess.list2cmdline(argv[:-1])} " {command}"'


class _Output:
    """Drains the pipe in a thread, keeping only what is still to be passed on and the tail."""

    def __init__(self, pipe: IO[bytes], on_output: Callable[[str], None]) -> None:
        self._on_output = on_output
        self._lock = threading.Lock()
        self._pending: list[str] = []
        self._total = 0
        self._tail = ""
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    def _read(self, pipe: IO[bytes]) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with pipe:
            while data := pipe.read(65536):
                self._keep(decoder.decode(data))
        self._keep(decoder.decode(b"", final=True))

    def _keep(self, text: str) -> None:
        with self._lock:
            if (room := MAX_OUTPUT_CHARACTERS - self._total) > 0:
                self._pending.append(text[:room])
            self._total += len(text)
            self._tail = (self._tail + text)[-TAIL_CHARACTERS:]

    def flush(self) -> None:
        with self._lock:
            text, self._pending = "".join(self._pending), []
        if text:
            self._on_output(text)

    def finish(self) -> str:
        """Passes on the rest, and returns the tail."""
        # The pipe stays open if a child left the process group and cleared its environment.
        self._reader.join(_DRAIN_SECONDS)
        self.flush()
        with self._lock:
            withheld, tail = self._total - MAX_OUTPUT_CHARACTERS, self._tail
        if withheld > len(tail):
            self._on_output(f"\n[{withheld - len(tail):,} characters of output left out]\n{tail}")
        elif withheld > 0:
            self._on_output(tail[-withheld:])
        return tail


def _watch(process: subprocess.Popen[bytes], output: _Output, cancel: threading.Event, deadline: float) -> Ending:
    while True:
        with suppress(subprocess.TimeoutExpired):
            return Ending.EXITED if process.wait(_BATCH_SECONDS) >= 0 else Ending.SIGNALLED
        output.flush()
        if cancel.is_set():
            return Ending.CANCELLED
        if time.monotonic() >= deadline:
            return Ending.TIMED_OUT
