"""Every command, in the order of the help."""

from gsd_tui.commands import drafts, insight, lifecycle, loop, phases, reviews, status
from gsd_tui.commands.spec import Command

COMMANDS: dict[str, Command] = {
    command.name: command
    for area in (status, loop, drafts, phases, reviews, lifecycle, insight)
    for command in area.COMMANDS
}
