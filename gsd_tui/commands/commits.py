"""Commands about commits, and about what has happened."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
