"""The table of commands as docs/commands.md: `python -m gsd_tui.commands.reference > docs/commands.md`."""

from collections.abc import Iterator

from gsd_tui.commands.spec import Command, Param, ParamKind
from gsd_tui.commands.table import COMMANDS

_INTRODUCTION = """\
# Commands

<!-- Made by `python -m gsd_tui.commands.reference > docs/commands.md`. Edit gsd_tui/commands/, not this file. -->

```
gsd-tui [-C DIR] [--layout gsd|dalton] [--workstream W] [COMMAND ...]
```

With no command it opens the app, and `demo` opens the app on a temporary copy of a bundled project. A command may start
with a slash. The app's command bar (`:`) takes the same words.

`gsd-tui completion SHELL` prints a script that completes commands and options. Save it where your shell looks:

| Shell | File |
|---|---|
| `bash` | `~/.local/share/bash-completion/completions/gsd-tui` |
| `zsh` | `_gsd-tui`, in a folder of your `fpath` |
| `fish` | `~/.config/fish/completions/gsd-tui.fish` |

| Option | Meaning |
|---|---|
| `-C DIR` | `DIR` or a folder above it holds the project |
| `--layout` | In a folder with both layouts or neither, `.planning/` wins unless this says `dalton` |
| `--workstream` | The GSD workstream to open; [by default](states.md#workstreams), the one that work is going on in |

Markers, reports and JSON go to stdout. Hints, progress, diffs and other programs' output go to stderr.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | A test, a check, an agent or a write failed |
| 2 | Usage |
| 3 | `SPEC_GAP`: a gate is closed, or a file that the command needs is missing or bad |
| 4 | `IO_VIOLATION` |
| 5 | Waiting for you or for a job, or cancelled with Ctrl+C |
| 129, 143 | Ended by SIGHUP or SIGTERM, after cleaning up |
"""


def commands_page() -> str:
    return "\n".join([_INTRODUCTION, *(line for command in COMMANDS.values() for line in _section(command))])


def _section(command: Command) -> Iterator[str]:
    only = "" if len(command.layouts) > 1 else f" Only on the `{command.layouts[0]}` layout."
    yield from (f"## {command.name}", "", f"{command.help}.{only}", "")
    if params := [param for param in command.params if param.kind is not ParamKind.RAW]:
        yield from ("| Argument | Meaning |", "|---|---|", *map(_row, params), "")


def _row(param: Param) -> str:
    words = [] if param.is_positional else [param.spelling]
    words += [] if param.kind is ParamKind.FLAG else [param.placeholder]
    notes = ", ".join(["required"] * param.required + ["repeatable"] * (param.kind is ParamKind.MANY))
    cells = (f"`{' '.join(words)}`", param.help + (f" ({notes})" if notes else ""))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    print(commands_page(), end="")
