"""The one interface between a use case and whoever started it: events go out, and decisions come back."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from gsd_tui.model.actions import Remedy

if TYPE_CHECKING:
    from gsd_tui.model.agent import AgentUpdate
    from gsd_tui.model.command import ProjectCommand
    from gsd_tui.model.run_events import RunEvent


class Marker(NamedTuple):
    """One line that other programs match on."""

    text: str


def argv_marker(values: Mapping[str, object]) -> str:
    return "ARGV " + json.dumps(values, ensure_ascii=False, separators=(",", ":"))


class Hint(NamedTuple):
    """Advice and commentary, for people. No front end rewrites the text, which may quote the project."""

    text: str
    remedies: Sequence[Remedy] = ()


class Output(NamedTuple):
    """A piece of what a running command printed."""

    text: str


class Progress(NamedTuple):
    label: str
    done: int = 0
    total: int = 0


class Line(NamedTuple):
    """With a `path`, the app can jump to the place that it is about. `tone` is good, warn, bad, active or title."""

    text: str
    path: str | None = None
    line: int = 1
    tone: str = ""
    remedies: Sequence[Remedy] = ()


class Report(NamedTuple):
    """The answer that the user asked for."""

    title: str
    lines: Sequence[Line]


class Data(NamedTuple):
    """The answer as JSON, for scripts. An `Action` in it becomes its command line."""

    value: object


class Alert(NamedTuple):
    """Something has ended or waits, and the user may be looking elsewhere."""

    text: str


class Diff(NamedTuple):
    """A unified diff of what was written, or of what would be."""

    text: str


Event: TypeAlias = "Marker | Hint | Output | Progress | Line | Report | Data | Diff | Alert | AgentUpdate | RunEvent"


class Offer(NamedTuple):
    """A command to approve. `original` is the project's own text, where we offer it rewritten."""

    command: "ProjectCommand"
    original: str = ""
    # Not run unless the user picks it.
    optional: bool = False

    def edited(self, text: str) -> "Offer":
        """With the user's text, beside the project's own. No text changes nothing."""
        if text in ("", self.command.text):
            return self
        return self._replace(command=self.command.with_text(text), original=self.original or self.command.text)


class Approval(NamedTuple):
    title: str
    offers: Sequence[Offer]
    editable: bool = True
    # Said before the commands, where they deserve more care than a test.
    warning: str = ""


class Option(NamedTuple):
    """`key` is the single letter that picks it."""

    key: str
    label: str


class Question(NamedTuple):
    """`body` is plain text, unless it `is_markdown`. No option is ever picked by default."""

    title: str
    body: str
    options: Sequence[Option]
    diff: str = ""
    is_markdown: bool = False


class Prompt(NamedTuple):
    title: str
    body: str = ""
    multiline: bool = False
    # What the field starts with, where there is a field.
    text: str = ""


class Confirmation(NamedTuple):
    """A last look at what the user has asked for. `diff` is worked out only by a front end that shows it."""

    title: str
    # The words on the key that goes on, such as "Write it".
    verb: str
    body: str = ""
    diff: Callable[[], str] | None = None


class Dialog(Protocol):
    """Calls block until the user answers, and give None if they decline or nobody is there (`attended` is false).

    Texts may come from a project, so a front end makes every one of them safe to show.
    """

    attended: bool
    cancel: threading.Event

    def emit(self, event: Event) -> None: ...

    def approve(self, approval: Approval) -> "Sequence[ProjectCommand | None] | None":
        """For each offer, the command as the user saw or edited it, or None for an optional one that was left out."""

    def choose(self, question: Question) -> str | None:
        """The key of the option."""

    def confirm(self, confirmation: Confirmation) -> bool:
        """A typed command is its own confirmation, and a single key is not. An empty diff needs none."""

    def ask(self, prompt: Prompt) -> str | None: ...

    def edit(self, path: Path, line: int = 1) -> None:
        """Opens the user's editor, and returns when it closes."""

    def hand_over(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        """Gives the terminal to a program of the user's, and returns when it ends."""


class Relay:
    """A Dialog that passes everything on to another. With none, nobody is there."""

    def __init__(self, inner: Dialog | None, cancel: threading.Event) -> None:
        self._inner = inner
        self.attended = bool(inner and inner.attended)
        self.cancel = cancel

    def emit(self, event: Event) -> None:
        if self._inner:
            self._inner.emit(event)

    def approve(self, approval: Approval) -> "Sequence[ProjectCommand | None] | None":
        return self._inner.approve(approval) if self._inner else None

    def choose(self, question: Question) -> str | None:
        return self._inner.choose(question) if self._inner else None

    def confirm(self, confirmation: Confirmation) -> bool:
        return self._inner.confirm(confirmation) if self._inner else True

    def ask(self, prompt: Prompt) -> str | None:
        return self._inner.ask(prompt) if self._inner else None

    def edit(self, path: Path, line: int = 1) -> None:
        if self._inner:
            self._inner.edit(path, line)

    def hand_over(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        if self._inner:
            self._inner.hand_over(command, cwd, env)


YES = Option("y", "Yes")
NO = Option("n", "No")
