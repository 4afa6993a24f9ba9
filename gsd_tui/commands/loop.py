"""Commands that run a task."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
