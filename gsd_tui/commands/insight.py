"""Commands that check and explain a project."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
