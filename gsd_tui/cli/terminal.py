"""The Dialog of the shell: markers and answers on stdout, everything else on stderr."""

import json
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from gsd_tui.cli.indenting import indented
from gsd_tui.model.actions import Remedy
from gsd_tui.model.errors import GsdError
from gsd_tui.model.text import printable, single_line, without_escapes
from gsd_tui.services.dialog import (
    Alert,
    Approval,
    Confirmation,
    Data,
    Diff,
    Event,
    Hint,
    Line,
    Marker,
    Output,
    Progress,
    Prompt,
    Question,
    Report,
)

if TYPE_CHECKING:
    from gsd_tui.cli.wording import Wording
    from gsd_tui.model.agent import AgentUpdate
    from gsd_tui.model.command import ProjectCommand
    from gsd_tui.model.run_events import RunEvent

_COLOURS = {"title": "1", "good": "32", "warn": "33", "bad": "31", "active": "36"}
# Set before every line of another program's, so that none can pass for a marker where the two streams are merged.
_GUTTER = "  │ "
# People and scripts take Python's own heading on our stderr for our crash. A run's log keeps it as it was.
_PYTHON_STACK = ("Traceback (most recent call last):", "[the command's Python stack, most recent call last]")


class Terminal:
    def __init__(self) -> None:
        self.attended = sys.stdin.isatty() and sys.stderr.isatty()
        self.cancel = threading.Event()
        # Set once the command is known.
        self.wording: Wording | None = None
        self._mid_line = False
        self._last_tool = ("", "")

    def emit(self, event: Event) -> None:
        match event:
            case Marker(text):
                self._print(single_line(text), sys.stdout)
            case Line(text, tone=tone, remedies=remedies):
                self._print(single_line(text), sys.stdout, tone)
                self._advise(remedies, sys.stdout)
            case Report(_, lines):
                for line in lines:
                    self.emit(line)
            case Data(value):
                spell = self.wording.command_line if self.wording else None
                print(json.dumps(value, indent=2 if sys.stdout.isatty() else None, default=spell), flush=True)
            case Diff(text):
                self.show_diff(text)
            case Hint(text, remedies):
                if text:
                    self._print(indented(text), sys.stderr)
                self._advise(remedies, sys.stderr)
            case Progress(label, done, total):
                if total or self.attended:
                    self._print(single_line(f"[{done}/{total}] {label}" if total else f"{label}…"), sys.stderr)
            case Alert(text):
                self._alert(single_line(text))
            case Output(text):
                self._stream(text)
            case _:
                self._show_work(event)

    def _show_work(self, event: "RunEvent | AgentUpdate") -> None:
        from gsd_tui.model.run_events import RunEvent

        if isinstance(event, RunEvent):
            if event.marker:
                self.emit(Marker(event.marker))
        elif event.kind in ("plan", "tool"):
            if (event.key, event.status + event.text) != self._last_tool:
                self._last_tool = (event.key, event.status + event.text)
                self._stream("\n" * self._mid_line + f"[{event.status or event.kind}] {event.text}\n")
        elif event.kind != "thought":
            self._stream(event.text)

    def show_error(self, error: GsdError) -> None:
        for marker in error.markers:
            self.emit(Marker(marker))
        if not error.markers:
            self._print(f"gsd-tui: {indented(error.message).lstrip()}", sys.stderr)
        self.emit(Hint(error.hint, error.remedies))

    def show_diff(self, diff: str) -> None:
        for line in printable(diff).splitlines():
            self._print(line, sys.stderr, {"+": "good", "-": "bad", "@": "active"}.get(line[:1], ""))

    def approve(self, approval: Approval) -> "Sequence[ProjectCommand | None] | None":
        from gsd_tui.cli.prompts import approve

        return approve(approval) if self._ready_to_ask() else None

    def choose(self, question: Question) -> str | None:
        from gsd_tui.cli.prompts import choose

        if not self._ready_to_ask():
            return None
        self.show_diff(question.diff)
        return choose(question)

    def confirm(self, confirmation: Confirmation) -> bool:
        return True

    def ask(self, prompt: Prompt) -> str | None:
        from gsd_tui.cli.prompts import ask

        return ask(prompt) if self._ready_to_ask() else None

    def edit(self, path: Path, line: int = 1) -> None:
        from gsd_tui.services.editor import open_editor

        if self._ready_to_ask():
            open_editor(path, line)

    def hand_over(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        from gsd_tui.services.interactive import run_in_terminal

        self._end_line()
        run_in_terminal(command, cwd, env)

    def _alert(self, text: str) -> None:
        """The bell, a desktop notification where the terminal has them, and the window's title."""
        if sys.stderr.isatty():
            print(f"\a\x1b]9;gsd-tui: {text}\a\x1b]2;{text}\a", end="", file=sys.stderr, flush=True)

    def _advise(self, remedies: Sequence[Remedy], stream: TextIO) -> None:
        for advice in self.wording.advice(remedies) if self.wording else ():
            self._print(indented(advice), stream)

    def _ready_to_ask(self) -> bool:
        self._end_line()
        return self.attended

    def _stream(self, text: str) -> None:
        for piece in without_escapes(text).replace(*_PYTHON_STACK).splitlines(keepends=True):
            sys.stderr.write(piece if self._mid_line else _GUTTER + piece)
            self._mid_line = not piece.endswith("\n")
        sys.stderr.flush()

    def _end_line(self) -> None:
        if self._mid_line:
            print(file=sys.stderr, flush=True)
            self._mid_line = False

    def _print(self, text: str, stream: TextIO, tone: str = "") -> None:
        self._end_line()
        if tone in _COLOURS and stream.isatty() and not os.environ.get("NO_COLOR"):
            text = f"\x1b[{_COLOURS[tone]}m{text}\x1b[0m"
        print(text, file=stream, flush=True)
