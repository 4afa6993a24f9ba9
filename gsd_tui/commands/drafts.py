"""Commands that draft a document."""

from gsd_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
