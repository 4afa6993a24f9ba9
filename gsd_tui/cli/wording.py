"""Remedies as the shell says them: a command to type, or options to add."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gsd_tui.commands.spec import Call
from gsd_tui.commands.table import call_for
from gsd_tui.model.actions import Action, Remedy, Retry
from gsd_tui.model.actions.own_agent import AskOwnAgent


class Wording(NamedTuple):
    """Ids recur in each workstream, so a command line repeats the `options` that chose the layout and workstream."""

    running: Call
    options: Sequence[str]

    def command_line(self, action: Action) -> str:
        return (call_for(action, self.running) or self.running).line(self.options)

    def advice(self, remedies: Sequence[Remedy]) -> Iterator[str]:
        for label, action, _ in remedies:
            if isinstance(action, AskOwnAgent):
                yield f"To {label}: {action.slash_command}"
            elif not isinstance(action, Retry):
                yield f"To {label}: {self.command_line(action)}"
            elif added := Call(self.running.command, {}).again(action):
                yield f"To {label}, add: {added.raw}" if added.raw else f"To {label}, run this command again."
