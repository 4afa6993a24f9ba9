"""Commands for the life of a .planning/ folder."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
