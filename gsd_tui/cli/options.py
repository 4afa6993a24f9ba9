"""The options that come before any command. Opening the app needs these, and not the table of commands."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui import __version__
from gsd_tui.commands.usage import Parser

_GLOBAL_OPTIONS = ("-C", "--layout", "--workstream")
# These need no project, and the app has no use for them.
SHELL_ONLY = {
    "demo": "Open the app on a temporary copy of a small project",
    "completion": "Print a script that completes commands and options in your shell",
}


class Arguments(NamedTuple):
    folder: Path
    layout: str | None
    workstream: str | None
    words: list[str]


class _GlobalParser(Parser):
    def format_help(self) -> str:
        from gsd_tui.commands.table import COMMANDS

        listed = SHELL_ONLY | {name: command.help for name, command in COMMANDS.items()}
        width = max(map(len, listed))
        return (
            super().format_help()
            + "\ncommands:\n"
            + "".join(f"  {name:<{width}}  {text}\n" for name, text in listed.items())
        )


def _parser() -> Parser:
    parser = _GlobalParser(
        prog="gsd-tui",
        usage="gsd-tui [-C DIR] [--layout gsd|dalton] [--workstream W] [COMMAND ...]",
        description="A workbench for projects planned with GSD Core or Dalton. With no command, it opens the app.",
    )
    add_global_options(parser)
    parser.add_argument("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def add_global_options(parser: argparse.ArgumentParser) -> argparse.Action:
    """Adds them all, and returns the one that names a folder."""
    folder = parser.add_argument(
        "-C", dest="folder", metavar="DIR", default=".", help="DIR or a parent holds the project"
    )
    parser.add_argument("--layout", choices=("gsd", "dalton"), help="for a folder with both layouts or neither")
    parser.add_argument("--workstream", metavar="W", help="the GSD workstream to open")
    parser.add_argument("--version", action="version", version=f"gsd-tui {__version__}")
    return folder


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
