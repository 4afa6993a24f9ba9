"""Commands for what needs a person: UAT and async jobs."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
