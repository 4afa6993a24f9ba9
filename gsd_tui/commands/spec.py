"""The shape of a command, and running one."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from gsd_tui.model.actions import Action, Retry, Unanswered
from gsd_tui.model.errors import GsdError, SpecGap
from gsd_tui.services.dialog import Dialog, Marker, argv_marker
from gsd_tui.services.planning_link import require_followed
from gsd_tui.services.workspace import Workspace

A = TypeVar("A", bound=Action)


class ParamKind(Enum):
    """What the service gets when the user gave nothing: False for FLAG, [] for MANY, else the default or None."""

    TEXT = auto()
    LONG_TEXT = auto()
    # The app fills these two in from the selection.
    PHASE = auto()
    TASK = auto()
    NUMBER = auto()
    FLAG = auto()
    MANY = auto()
    # A positional text that takes all the remaining words, so that it needs no quotes.
    WORDS = auto()
    # Not typed by the user: the whole argument text.
    RAW = auto()


class Param(NamedTuple):
    """`name` is the field of the command's action. `spelling` is `--option`, or `NAME` for a positional argument."""

    name: str
    spelling: str
    help: str
    kind: ParamKind = ParamKind.TEXT
    required: bool = False
    choices: tuple[str, ...] = ()
    default: str | int | None = None
    metavar: str | None = None
    # Whether the app asks for it in the command's form. The command bar takes every parameter.
    in_form: bool = True
    # False where the service refuses a bad value itself, after a marker that has to come first.
    checks_choices: bool = True

    @property
    def is_positional(self) -> bool:
        return not self.spelling.startswith("-")

    @property
    def unset(self) -> object:
        return {ParamKind.FLAG: False, ParamKind.MANY: []}.get(self.kind, self.default)

    @property
    def placeholder(self) -> str:
        """What stands for the value in a usage line."""
        is_number = self.kind in (ParamKind.NUMBER, ParamKind.PHASE)
        word = self.spelling if self.is_positional else "N" if is_number else "TEXT"
        return "|".join(self.choices) or self.metavar or word

    def is_set(self, value: object) -> bool:
        return bool(value) if self.kind in (ParamKind.FLAG, ParamKind.MANY) else value not in (None, self.default)

    def words(self, value: Any) -> list[str]:
        """What gives it this value in a shell, quoted: a piece for each of several values."""
        if self.kind is ParamKind.RAW or not self.is_set(value):
            return []
        if self.kind is ParamKind.FLAG:
            return [self.spelling]
        values = value if self.kind is ParamKind.MANY else [value]
        texts = [self.placeholder if isinstance(each, Unanswered) else shlex.quote(str(each)) for each in values]
        if self.is_positional:
            return texts
        return [f"{self.spelling}{'=' if _looks_like_option(text) else ' '}{text}" for text in texts]


def _looks_like_option(quoted: str) -> bool:
    return quoted.removeprefix("'").startswith("-")


class Service(NamedTuple):
    action: type[Action]
    perform: Callable[[Workspace, Dialog, Any], None]


def wire(action: type[A], perform: Callable[[Workspace, Dialog, A], None]) -> Service:
    """`perform` imports its service when it is called, which keeps every service off the path of a start.

    It raises a GsdError for any exit status but 0.
    """
    return Service(action, perform)


class Command(NamedTuple):
    name: str
    title: str
    help: str
    service: Service
    params: tuple[Param, ...] = ()
    layouts: tuple[str, ...] = ("gsd", "dalton")
    needs_project: bool = True
    # Whether ARGV comes before its output and DONE after it.
    announces: bool = False
    # Where the service prints those two itself: what ARGV holds for a call that is refused before the service starts.
    own_argv: "Callable[[Call], Mapping[str, object]] | None" = None
    # False for one that says what there is to say about a linked planning folder, or does not read it.
    asks_about_link: bool = True
    in_palette: bool = True

    def unavailable(self, workspace: Workspace) -> str:
        """Why it cannot be run in this project at all, or nothing."""
        if workspace.layout.name not in self.layouts:
            return f"{self.name} is not part of the {workspace.layout.name} layout"
        return ""


class Call(NamedTuple):
    """`values` may leave out any parameter that is not required."""

    command: Command
    values: Mapping[str, Any]
    raw: str = ""

    @classmethod
    def of(cls, command: Command, values: Mapping[str, Any]) -> "Call":
        """With the argument text that says the same in a shell."""
        given = {param: values[param.name] for param in command.params if param.is_set(values.get(param.name))}
        words = {param: param.words(value) for param, value in given.items()}
        positionals = [word for param in words if param.is_positional for word in words[param]]
        if any(map(_looks_like_option, positionals)):
            ordered = [
                *(word for param in words if not param.is_positional for word in words[param]),
                "--",
                *positionals,
            ]
        else:
            ordered = [word for each in words.values() for word in each]
        return cls(command, {param.name: value for param, value in given.items()}, " ".join(ordered))

    @property
    def unanswered(self) -> list[Param]:
        """What the user must still give before it can run."""

        def is_open(param: Param) -> bool:
            value = self.values.get(param.name)
            each = value or () if param.kind is ParamKind.MANY else [value]
            return (param.required and value is None) or any(isinstance(text, Unanswered) for text in each)

        return [param for param in self.command.params if is_open(param)]

    def again(self, retry: Retry) -> "Call | None":
        """None if this command lacks a parameter that the retry adds: one gate may stop several commands."""
        added = {name: value for name, value in vars(retry).items() if value or isinstance(value, Unanswered)}
        params = {param.name: param for param in self.command.params}
        if added.keys() - params.keys():
            return None
        for name in added:
            if params[name].kind is ParamKind.MANY:
                added[name] = [*self.values.get(name, ()), *added[name]]
        return Call.of(self.command, {**self.values, **added})

    @property
    def action(self) -> Any:
        values = {
            param.name: self.raw if param.kind is ParamKind.RAW else self.values.get(param.name, param.unset)
            for param in self.command.params
        }
        return self.command.service.action(**values)

    def line(self, options: Sequence[str]) -> str:
        """As it is typed in a shell, with these global options."""
        return f"{shlex.join(['gsd-tui', *options])} {self.command.name} {self.raw}".rstrip()

    def announce(self, dialog: Dialog) -> None:
        """Prints ARGV, if the command has one."""
        own = self.command.own_argv
        if own or self.command.announces:
            dialog.emit(Marker(argv_marker(own(self) if own else {"raw": self.raw})))

    def run(self, workspace: Workspace, dialog: Dialog) -> None:
        command = self.command
        try:
            workspace = self._checked(workspace, dialog)
        except GsdError:
            self.announce(dialog)
            raise
        if command.announces:
            self.announce(dialog)
        command.service.perform(workspace, dialog, self.action)
        if command.announces:
            dialog.emit(Marker(f"DONE {command.name}"))

    def _checked(self, workspace: Workspace, dialog: Dialog) -> Workspace:
        if reason := self.command.unavailable(workspace):
            raise SpecGap(reason)
        if self.command.asks_about_link and require_followed(workspace, dialog):
            workspace = workspace.reopened()
        if self.command.needs_project:
            workspace.require_project()
        return workspace


YES = Param("yes", "--yes", "Approve the test and check commands, or the diff, unseen", ParamKind.FLAG, in_form=False)
CONFIRM = Param(
    "confirm", "--confirm", "Approve the command with this digest", ParamKind.MANY, metavar="DIGEST", in_form=False
)
JSON = Param("as_json", "--json", "Print one JSON object", ParamKind.FLAG, in_form=False)
ACKNOWLEDGE = Param(
    "acknowledge", "--acknowledge", "Say that you have read the blocking anti-patterns", ParamKind.FLAG, in_form=False
)
AGENT = Param("agent", "--agent", "Let this coding agent do the work, in a copy of the project", metavar="NAME")
EXEC = Param(
    "command", "--exec", "Let this shell command do it, with the brief on stdin", metavar="COMMAND", in_form=False
)
PERMIT = Param(
    "permit",
    "--permit",
    "Grant the agent's requests of this kind, such as edit or execute",
    ParamKind.MANY,
    metavar="KIND",
    in_form=False,
)
