"""Running one command in the shell."""

from collections.abc import Sequence
from itertools import takewhile

from gsd_tui.cli.options import Arguments
from gsd_tui.cli.terminal import Terminal
from gsd_tui.cli.wording import Wording
from gsd_tui.commands.parsing import find_command, group, joined, parse, parser_for
from gsd_tui.commands.spec import Call, Command
from gsd_tui.model.errors import UsageError
from gsd_tui.services.workspace import Workspace


def run(arguments: Arguments, terminal: Terminal) -> None:
    words = arguments.words
    if commands := _help_wanted(words):
        print("\n".join(parser_for(command).format_help() for command in commands))
        return
    command, given = find_command(words)
    call = Call(command, {}, " ".join(given))
    try:
        call = parse(words)
        workspace = Workspace(arguments.folder, arguments.layout, arguments.workstream)
    except UsageError:
        call.announce(terminal)
        raise
    terminal.wording = Wording(call, workspace.options)
    call.run(workspace, terminal)


def _help_wanted(words: Sequence[str]) -> list[Command]:
    if words[1:2] in (["-h"], ["--help"]) and (members := group(words[0])):
        return members
    command, arguments = find_command(words)
    options = takewhile(lambda word: word != "--", joined(command, arguments))
    return [command] if {"-h", "--help"}.intersection(options) else []
