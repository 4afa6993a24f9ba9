"""`gsd-tui completion SHELL`: a completion script, made from the table of commands."""

import argparse
from collections.abc import Sequence

import shtab

from gsd_tui.cli.options import SHELL_ONLY, add_global_options
from gsd_tui.commands.parsing import add_params, group
from gsd_tui.commands.spec import Command
from gsd_tui.commands.table import COMMANDS
from gsd_tui.commands.usage import Parser

_ON_DISK = {"PATH": shtab.FILE, "FILE": shtab.FILE, "DIR": shtab.DIRECTORY}


def print_completion(arguments: Sequence[str]) -> None:
    parser = Parser(prog="gsd-tui completion", description=SHELL_ONLY["completion"])
    _add_shell(parser)
    print(shtab.complete(_whole_parser(), parser.parse_args(arguments).shell))


def _add_shell(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def _whole_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gsd-tui")
    _add_global_options(parser)
    commands = parser.add_subparsers()
    own = {name: commands.add_parser(name, help=text) for name, text in SHELL_ONLY.items()}
    _add_shell(own["completion"])
    _add_global_options(own["demo"])
    for name in dict.fromkeys(name.split()[0] for name in COMMANDS):
        if name in COMMANDS:
            _add_arguments(commands.add_parser(name, help=COMMANDS[name].help), COMMANDS[name])
            continue
        members = {command.name.split()[1]: command for command in group(name)}
        below = commands.add_parser(name, help=", ".join(members)).add_subparsers()
        for word, command in members.items():
            _add_arguments(below.add_parser(word, help=command.help), command)
    return parser


def _add_global_options(parser: argparse.ArgumentParser) -> None:
    vars(add_global_options(parser))["complete"] = shtab.DIRECTORY


def _add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    _add_global_options(parser)
    for param, argument in add_params(parser, command).items():
        argument.choices = param.choices or None
        if param.placeholder in _ON_DISK:
            vars(argument)["complete"] = _ON_DISK[param.placeholder]
