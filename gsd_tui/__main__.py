"""The entry point. It imports the app only when the app is what was asked for."""

import io
import os
import sys

from gsd_tui.cli.main import Arguments, as_error, require_terminal, run, split_arguments
from gsd_tui.cli.terminal import Terminal
from gsd_tui.commands.parsing import Parser
from gsd_tui.model.errors import Cancelled, GsdError
from gsd_tui.services.workspace import Workspace


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    terminal = Terminal()
    try:
        _dispatch(split_arguments(sys.argv[1:]), terminal)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (GsdError, OSError, KeyboardInterrupt) as stop:
        error = (
            stop
            if isinstance(stop, GsdError)
            else as_error(stop)
            if isinstance(stop, OSError)
            else Cancelled("interrupted")
        )
        terminal.show_error(error)
        return error.exit_status
    return 0


def _dispatch(arguments: Arguments, terminal: Terminal) -> None:
    if not arguments.words:
        _open_app(Workspace(arguments.folder, arguments.layout, arguments.workstream))
    elif arguments.words[0].removeprefix("/") != "demo":
        run(arguments, terminal)
    else:
        Parser(prog="gsd-tui demo", usage="gsd-tui demo [--layout gsd|dalton]").parse_args(arguments.words[1:])
        from gsd_tui.services.demo import demo_project

        with demo_project(arguments.layout or "gsd") as root:
            _open_app(Workspace(root))


def _open_app(workspace: Workspace) -> None:
    require_terminal()
    from gsd_tui.ui.app import run_app

    run_app(workspace)


if __name__ == "__main__":
    sys.exit(main())
