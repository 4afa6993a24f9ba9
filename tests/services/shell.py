"""A command as the shell runs and prints it, without the time that a new process takes to start."""

import io
import subprocess
from contextlib import redirect_stderr, redirect_stdout

from gsd_tui.cli.main import run
from gsd_tui.cli.options import split_arguments
from gsd_tui.cli.terminal import Terminal
from gsd_tui.model.errors import GsdError
from tests.support import run_cli


def run_command(root, *words, **options):
    """With `options` for its process, it gets one."""
    if options:
        return run_cli(root, *words, **options)
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        terminal, status = Terminal(), 0
        try:
            run(split_arguments(["-C", str(root), *words]), terminal)
        except GsdError as error:
            terminal.show_error(error)
            status = error.exit_status
    return subprocess.CompletedProcess(words, status, stdout.getvalue(), stderr.getvalue())
