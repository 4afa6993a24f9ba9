"""Commands that run a whole phase while its owner is away."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
