"""Commands that keep phases and their tasks in order."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
