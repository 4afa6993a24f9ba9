"""Opening a file in the user's editor."""

import os
import re
import subprocess
from pathlib import Path

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.programs import find_program
from gsd_tui.store.settings import split_command

_TAKES_PLUS_LINE = {"vi", "vim", "nvim", "gvim", "view", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe"}
_TAKES_GOTO = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_TAKES_SUFFIX = {"hx", "helix", "subl", "zed"}


def open_editor(path: Path, line: int = 1) -> None:
    """Returns when the editor does. The caller has given it the terminal."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        name, *options = split_command(editor) or ["vi"]
        # On Windows, `code` is `code.cmd`, which only a search finds.
        program = find_program(name) or name
        _require_plain_path(Path(program), path.absolute())
        subprocess.run([program, *options, *_target(Path(name).stem, path.absolute(), line)], check=False)
    except (OSError, ValueError) as error:
        raise GsdError(
            f"the editor `{editor}` did not start: {error}", "Set VISUAL or EDITOR to one that does."
        ) from error


def _require_plain_path(program: Path, path: Path) -> None:
    """Windows hands a batch file's arguments to cmd, which would run a part of a crafted file name."""
    if program.suffix.lower() in (".bat", ".cmd") and re.search(r"[&|<>^%!]", str(path)):
        raise GsdError(f"{path} cannot be opened through {program.name}", "Name the editor's .exe in VISUAL or EDITOR.")


def _target(program: str, path: Path, line: int) -> list[str]:
    if program in _TAKES_PLUS_LINE:
        return [f"+{line}", str(path)]
    if program in _TAKES_GOTO:
        return ["--goto", f"{path}:{line}"]
    return [f"{path}:{line}" if program in _TAKES_SUFFIX else str(path)]
