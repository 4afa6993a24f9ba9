"""From words to a Call, for the shell and for the app's command bar alike."""

from argparse import Action, ArgumentParser
from collections.abc import Sequence
from typing import Any

from gsd_tui.commands.spec import Call, Command, Param, ParamKind
from gsd_tui.commands.table import COMMANDS
from gsd_tui.commands.usage import Parser
from gsd_tui.model.errors import UsageError


def find_command(words: Sequence[str]) -> tuple[Command, Sequence[str]]:
    """The command that the words start with, a leading slash or not, and its arguments."""
    first = words[0].removeprefix("/")
    for name, length in ((first, 1), (" ".join([first, *words[1:2]]), 2)):
        if name in COMMANDS:
            return COMMANDS[name], words[length:]
    if members := group(first):
        raise UsageError(f"{first} needs one of: {', '.join(command.name.split()[1] for command in members)}")
    from difflib import get_close_matches

    similar = get_close_matches(first, [name.split()[0] for name in COMMANDS], 1)
    raise UsageError(
        f"there is no command {first}", f"Did you mean {similar[0]}?" if similar else "See `gsd-tui --help`."
    )


def group(name: str) -> list[Command]:
    return [command for command in COMMANDS.values() if command.name.startswith(f"{name} ")]


def parse(words: Sequence[str]) -> Call:
    command, arguments = find_command(words)
    parser, given = parser_for(command), joined(command, arguments)
    # Intermixed parsing drops a `--` that no positional precedes, and then takes what follows for options.
    read = parser.parse_args if _only_options_before_dashes(given) else parser.parse_intermixed_args
    values = vars(read(given))
    for param in command.params:
        if param.kind is ParamKind.WORDS:
            values[param.name] = " ".join(values[param.name] or ()) or None
    return Call(command, values, " ".join(arguments))


def _only_options_before_dashes(words: Sequence[str]) -> bool:
    return "--" in words and all(word.startswith("-") for word in words[: words.index("--")])


def joined(command: Command, arguments: Sequence[str]) -> list[str]:
    """Each option with its value as one word, so that a note such as `---` or `-h` is taken for no option."""
    takes_value = {
        param.spelling for param in command.params if param.kind is not ParamKind.FLAG and not param.is_positional
    }
    known = {param.spelling for param in command.params if not param.is_positional}
    words: list[str] = []
    for at, word in enumerate(arguments):
        if word == "--":
            return [*words, *arguments[at:]]
        if words and words[-1] in takes_value and word not in known:
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def parser_for(command: Command) -> Parser:
    parser = Parser(prog=f"gsd-tui {command.name}", description=command.help, add_help=False)
    add_params(parser, command)
    return parser


def add_params(parser: ArgumentParser, command: Command) -> dict[Param, Action]:
    return {param: _add(parser, param) for param in command.params if param.kind is not ParamKind.RAW}


def _add(parser: ArgumentParser, param: Param) -> Action:
    options: dict[str, Any] = {"help": param.help, "default": param.unset}
    if param.kind is ParamKind.FLAG:
        return parser.add_argument(param.spelling, dest=param.name, action="store_true", **options)
    options |= {
        "choices": (param.checks_choices and param.choices) or None,
        "type": int if param.kind is ParamKind.NUMBER else str,
    }
    if param.is_positional:
        one, several = (None, "+") if param.required else ("?", "*")
        count = several if param.kind in (ParamKind.MANY, ParamKind.WORDS) else one
        return parser.add_argument(param.name, metavar=param.placeholder, nargs=count, **options)
    action = "append" if param.kind is ParamKind.MANY else "store"
    return parser.add_argument(
        param.spelling, dest=param.name, metavar=param.placeholder, action=action, required=param.required, **options
    )
