"""The shape of a command, and running one."""

import json
from collections.abc import Callable, Mapping
from enum import Enum, auto
from importlib import import_module
from typing import Any, NamedTuple

from gsd_tui.model.errors import SpecGap
from gsd_tui.services.dialog import Dialog, Marker
from gsd_tui.services.workspace import Workspace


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
    # Not typed by the user: the whole argument text.
    RAW = auto()


class Param(NamedTuple):
    """`name` is the service's keyword. `spelling` is `--option`, or `NAME` for a positional argument."""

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

    @property
    def is_positional(self) -> bool:
        return not self.spelling.startswith("-")

    @property
    def unset(self) -> object:
        return {ParamKind.FLAG: False, ParamKind.MANY: []}.get(self.kind, self.default)


class Command(NamedTuple):
    """`service` is `module:function` under `gsd_tui.services`, imported when it is run.

    It is called as `function(workspace, dialog, **params)`, and raises a GsdError for any exit status but 0.
    """

    name: str
    title: str
    help: str
    service: str
    params: tuple[Param, ...] = ()
    layouts: tuple[str, ...] = ("gsd", "dalton")
    needs_project: bool = True
    # Whether ARGV comes before its output and DONE after it.
    announces: bool = False
    in_palette: bool = True
    # Whether its report is the project's own words, which a view must not take for advice and reword.
    quotes: bool = False

    def function(self) -> Callable[..., None]:
        module, _, name = self.service.partition(":")
        function: Callable[..., None] = getattr(import_module(f"gsd_tui.services.{module}"), name)
        return function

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

    def run(self, workspace: Workspace, dialog: Dialog) -> None:
        command = self.command
        if command.announces:
            dialog.emit(Marker("ARGV " + json.dumps({"raw": self.raw}, ensure_ascii=False, separators=(",", ":"))))
        if reason := command.unavailable(workspace):
            raise SpecGap(reason)
        if command.needs_project:
            workspace.require_project()
        values = {
            param.name: self.raw if param.kind is ParamKind.RAW else self.values.get(param.name, param.unset)
            for param in command.params
        }
        command.function()(workspace, dialog, **values)
        if command.announces:
            dialog.emit(Marker(f"DONE {command.name}"))


YES = Param("yes", "--yes", "Approve the test and check commands, or the diff, unseen", ParamKind.FLAG, in_form=False)
CONFIRM = Param(
    "confirm", "--confirm", "Approve the command with this digest", ParamKind.MANY, metavar="DIGEST", in_form=False
)
JSON = Param("as_json", "--json", "Print one JSON object", ParamKind.FLAG, in_form=False)
ACKNOWLEDGE = Param(
    "acknowledge", "--acknowledge", "Say that you have read the blocking anti-patterns", ParamKind.FLAG, in_form=False
)
AGENT = Param("agent", "--agent", "Let this coding agent do the work, in a scratch copy", metavar="NAME")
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
