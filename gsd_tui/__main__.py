"""The entry point. It imports the app only when the app is what was asked for."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from gsd_tui.cli.process import (
    collect_rarely,
    drop_unwritten,
    interrupt_on_signals,
    prepare_streams,
    require_home,
    require_terminal,
)
from gsd_tui.model.errors import Cancelled, GsdError, refused_by_system

if TYPE_CHECKING:
    from gsd_tui.cli.terminal import Terminal
    from gsd_tui.services.workspace import Workspace


def main() -> int:
    # Before the imports, which are most of what a command makes.
    collect_rarely()
    from gsd_tui.cli.terminal import Terminal

    prepare_streams()
    terminal = Terminal()
    signals: list[int] = []
    try:
        _dispatch(sys.argv[1:], terminal, signals)
        return 0
    except BrokenPipeError:
        # The reader has gone, as `head` does.
        return 1
    except GsdError as stop:
        error = stop
    except OSError as stop:
        error = refused_by_system(stop)
    except KeyboardInterrupt:
        error = Cancelled("interrupted")
    finally:
        drop_unwritten()
    with suppress(OSError, KeyboardInterrupt):
        terminal.show_error(error)
    drop_unwritten()
    return 128 + signals[0] if signals else error.exit_status


def _dispatch(argv: list[str], terminal: "Terminal", signals: list[int]) -> None:
    from gsd_tui.cli.options import split_arguments
    from gsd_tui.commands.usage import Parser
    from gsd_tui.services.workspace import Workspace

    arguments = split_arguments(argv)
    require_home()
    if not arguments.words:
        _open_app(Workspace(arguments.folder, arguments.layout, arguments.workstream))
    elif arguments.words[0] == "completion":
        from gsd_tui.cli.completion import print_completion

        print_completion(arguments.words[1:])
    elif arguments.words[0].removeprefix("/") != "demo":
        from gsd_tui.cli.main import run

        interrupt_on_signals(signals)
        run(arguments, terminal)
    else:
        Parser(prog="gsd-tui demo", usage="gsd-tui demo [--layout gsd|dalton]").parse_args(arguments.words[1:])
        from gsd_tui.services.demo import demo_project

        with demo_project(arguments.layout or "gsd") as root:
            _open_app(Workspace(root))


def _open_app(workspace: "Workspace") -> None:
    require_terminal()
    from gsd_tui.ui.startup import run_app

    run_app(workspace)


if __name__ == "__main__":
    sys.exit(main())
