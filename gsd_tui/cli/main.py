"""Running one command in the shell."""

import argparse
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from gsd_tui import __version__
from gsd_tui.cli.terminal import Terminal
from gsd_tui.commands.parsing import Parser, find_command, group, joined, parse, parser_for
from gsd_tui.commands.spec import Command
from gsd_tui.commands.table import COMMANDS
from gsd_tui.model.errors import GsdError, UsageError
from gsd_tui.services.workspace import Workspace

_GLOBAL_OPTIONS = ("-C", "--layout", "--workstream")


class Arguments(NamedTuple):
    folder: Path
    layout: str | None
    workstream: str | None
    words: list[str]


def _parser() -> Parser:
    width = max(map(len, COMMANDS))
    listed = {"demo": "Open the app on a temporary copy of a small project"} | {
        c.name: c.help for c in COMMANDS.values()
    }
    parser = Parser(
        prog="gsd-tui",
        usage="gsd-tui [-C DIR] [--layout gsd|dalton] [--workstream W] [COMMAND ...]",
        description="A workbench for projects planned with GSD Core or Dalton. With no command, it opens the app.",
        epilog="commands:\n" + "\n".join(f"  {name:<{width}}  {text}" for name, text in listed.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-C", dest="folder", metavar="DIR", default=".", help="DIR or a parent holds the project")
    parser.add_argument("--layout", choices=("gsd", "dalton"), help="for a folder with both layouts or neither")
    parser.add_argument("--workstream", metavar="W", help="the GSD workstream to open")
    parser.add_argument("--version", action="version", version=f"gsd-tui {__version__}")
    parser.add_argument("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def split_arguments(argv: Sequence[str]) -> Arguments:
    """The global options may also follow the command."""
    options: list[str] = []
    words: list[str] = []
    rest = iter(argv)
    for word in rest:
        if word == "--":
            words += [word, *rest]
        elif word in _GLOBAL_OPTIONS:
            options += [word, next(rest, "--")]
        else:
            (options if word.partition("=")[0] in _GLOBAL_OPTIONS else words).append(word)
    found = _parser().parse_args(options + words[:1])
    return Arguments(Path(found.folder), found.layout, found.workstream, words)


def run(arguments: Arguments, terminal: Terminal) -> None:
    words = arguments.words
    if commands := _help_wanted(words):
        print("\n".join(parser_for(command).format_help() for command in commands))
        return
    parse(words).run(Workspace(arguments.folder, arguments.layout, arguments.workstream), terminal)


def _help_wanted(words: Sequence[str]) -> list[Command]:
    if words[1:2] in (["-h"], ["--help"]) and (members := group(words[0])):
        return members
    command, arguments = find_command(words)
    options = takewhile(lambda word: word != "--", joined(command, arguments))
    return [command] if {"-h", "--help"}.intersection(options) else []


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the app needs a terminal", "In a script, use a command such as `gsd-tui status --json`.")


def as_error(error: OSError) -> GsdError:
    return GsdError(f"{error.filename or 'a file'}: {error.strerror or error}")
