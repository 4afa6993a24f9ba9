"""Every command, in the order of the help."""

from gsd_tui.commands import commits, drafts, insight, lifecycle, links, loop, phases, reviews, status, unattended
from gsd_tui.commands.spec import Call, Command
from gsd_tui.model.actions import Action, Retry, ScreenAction

COMMANDS: dict[str, Command] = {
    command.name: command
    for area in (status, loop, unattended, commits, drafts, phases, reviews, lifecycle, insight, links)
    for command in area.COMMANDS
}
_BY_ACTION = {command.service.action: command for command in COMMANDS.values()}


def call_for(action: Action, stopped: Call | None = None) -> Call | None:
    """The command that does it. `stopped` is the call that a `Retry` repeats; only a `Retry` may have no command."""
    if isinstance(action, Retry):
        return stopped.again(action) if stopped else None
    if isinstance(action, ScreenAction):
        action = action.in_shell()
    return Call.of(_BY_ACTION[type(action)], vars(action))
