"""Every command, in the order of the help."""

from gsd_tui.commands import drafts, insight, lifecycle, loop, phases, reviews, standing
from gsd_tui.commands.spec import Command

COMMANDS: dict[str, Command] = {
    command.name: command
    for area in (standing, loop, drafts, phases, reviews, lifecycle, insight)
    for command in area.COMMANDS
}
