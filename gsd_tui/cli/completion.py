"""`gsd-tui completion SHELL`: a completion script, made from the table of commands."""

import argparse
from collections.abc import Sequence

import shtab

from gsd_tui.cli.options import SHELL_ONLY, add_global_options
from gsd_tui.commands.parsing import add_params, group
from gsd_tui.commands.table import COMMANDS
from gsd_tui.commands.usage import Parser


def print_completion(arguments: Sequence[str]) -> None:
    parser = Parser(prog="gsd-tui completion", description=SHELL_ONLY["completion"])
    _add_shell(parser)
    print(shtab.complete(_whole_parser(), parser.parse_args(arguments).shell))


def _add_shell(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def _whole_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gsd-tui")
    vars(add_global_options(parser))["complete"] = shtab.DIRECTORY
    commands = parser.add_subparsers()
    own = {name: commands.add_parser(name, help=text) for name, text in SHELL_ONLY.items()}
    _add_shell(own["completion"])
    for name in dict.fromkeys(name.split()[0] for name in COMMANDS):
        if name in COMMANDS:
            add_params(commands.add_parser(name, help=COMMANDS[name].help), COMMANDS[name])
            continue
        members = {command.name.split()[1]: command for command in group(name)}
        below = commands.add_parser(name, help=", ".join(members)).add_subparsers()
        for word, command in members.items():
            add_params(below.add_parser(word, help=command.help), command)
    return parser
