"""A line that takes what the shell takes."""

import shlex
from collections.abc import Iterator, Sequence

from textual.widgets import Input

from gsd_tui.commands.parsing import find_command, parse, parser_for
from gsd_tui.commands.spec import Call
from gsd_tui.commands.table import COMMANDS
from gsd_tui.model.errors import UsageError
from gsd_tui.ui.draw.blocks import Block, paragraph, row
from gsd_tui.ui.modals.popup import Popup
from gsd_tui.ui.panes.bar import Chip, key_chip
from gsd_tui.ui.panes.fields import line_field
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.worker import caught_up

_MOST_SUGGESTIONS = 8


class CommandBar(Popup[Call]):
    def __init__(self, history: Sequence[str]) -> None:
        self._advice = Pager(_advice(""))
        self._field = line_field(placeholder="do-next-task --dry-run")
        super().__init__("Command", self._advice, self._field, classes="-bottom -wide")
        self._history = history
        self._recalled = len(history)
        self._advised = ""

    def on_mount(self) -> None:
        self.set_focus(self._field)

    def keys(self) -> Iterator[Chip]:
        yield from (key_chip("enter", "run"), key_chip("tab", "complete"))
        yield from (key_chip("up", "history", enabled=bool(self._history)), key_chip("escape", "close"))

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._field.value != self._advised:
            self._advise(_advice(_bare(self._field.value)))

    async def take(self, key: str) -> bool:
        if key not in ("enter", "tab", "up", "down"):
            return False
        await caught_up(self._field)
        line = self._field.value
        if key == "enter":
            self._submit(line)
        elif key == "tab":
            self._fill(next((f"{name} " for name in COMMANDS if name.startswith(_bare(line))), line))
        else:
            self._recalled = max(0, min(self._recalled + (1 if key == "down" else -1), len(self._history)))
            self._fill([*self._history, ""][self._recalled])
        return True

    def _submit(self, line: str) -> None:
        try:
            words = _words(line)
            call = parse(words) if words else None
        except UsageError as error:
            hint = "" if "--help" in error.hint else f" {error.hint}"
            self._advise([paragraph((f"{error.message}.{hint}", "bad")), *_advice(_bare(line))])
            return
        self.dismiss(call)

    def _fill(self, line: str) -> None:
        self._field.value = line
        self._field.cursor_position = len(line)

    def _advise(self, blocks: Sequence[Block]) -> None:
        self._advised = self._field.value
        self._advice.show(blocks)
        self.fit_box()


def _bare(line: str) -> str:
    """A line that was copied from a shell may start with our own name."""
    return line.lstrip().removeprefix("gsd-tui ").lstrip().removeprefix("/").lstrip()


def _words(line: str) -> list[str]:
    name, _, rest = _bare(line).strip().partition(" ")
    try:
        # JSON is one argument, and needs no quotes here.
        return [name, rest] if rest.lstrip().startswith("{") and rest.endswith("}") else shlex.split(_bare(line))
    except ValueError as error:
        raise UsageError(str(error)) from error


def _advice(line: str) -> list[Block]:
    starting = [command for name, command in COMMANDS.items() if name.startswith(line)]
    if starting and line not in COMMANDS:
        return [row([(f"{each.name:<20}", "active"), (each.help, "muted")]) for each in starting[:_MOST_SUGGESTIONS]]
    try:
        command = find_command(line.split())[0]
    except UsageError:
        return []
    usage = " ".join(parser_for(command).format_usage().split()[2:])
    return [paragraph((command.help, "")), paragraph((usage, "muted"))]
