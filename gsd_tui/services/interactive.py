"""Starting a program that the user talks to: beside the app under tmux, and else in the app's own terminal."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gsd_tui.runners.programs import find_program


def open_in_split(command: Sequence[str], folder: Path, *, side_by_side: bool) -> bool:
    """False where there is no tmux, or no room for another pane. With arguments, tmux starts it through no shell."""
    tmux, pane = find_program("tmux"), os.environ.get("TMUX_PANE")
    if not (tmux and pane and os.environ.get("TMUX")):
        return False
    # tmux expands #(…) in the folder's name, and takes a last ; in any word for the end of its command.
    words = ["-t", pane, "-c", str(folder).replace("#", "##"), "--", *command]
    literal = [f"{word[:-1]}\\;" if word.endswith(";") else word for word in words]
    split = [tmux, "split-window", "-h" if side_by_side else "-v", *literal]
    return subprocess.run(split, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0


def run_in_terminal(command: Sequence[str], folder: Path, env: Mapping[str, str] | None = None) -> None:
    """Returns when it ends. The caller has given it the terminal, so Ctrl+C is meant for it alone."""
    with subprocess.Popen(command, cwd=folder, env=env) as program:
        while program.poll() is None:
            with suppress(KeyboardInterrupt):
                program.wait()
