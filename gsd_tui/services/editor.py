"""Opening a file in the user's editor."""

import os
import shlex
import subprocess
from pathlib import Path

from gsd_tui.model.errors import GsdError

_TAKES_PLUS_LINE = {"vi", "vim", "nvim", "gvim", "view", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe"}
_TAKES_GOTO = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_TAKES_SUFFIX = {"hx", "helix", "subl", "zed"}


def open_editor(path: Path, line: int = 1) -> None:
    """Returns when the editor does. The caller has given it the terminal."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        words = shlex.split(editor, posix=os.name != "nt") or ["vi"]
        subprocess.run([*words, *_target(Path(words[0]).stem, path.absolute(), line)], check=False)
    except (OSError, ValueError) as error:
        raise GsdError(
            f"the editor `{editor}` did not start: {error}", "Set VISUAL or EDITOR to one that does."
        ) from error


def _target(program: str, path: Path, line: int) -> list[str]:
    if program in _TAKES_PLUS_LINE:
        return [f"+{line}", str(path)]
    if program in _TAKES_GOTO:
        return ["--goto", f"{path}:{line}"]
    return [f"{path}:{line}" if program in _TAKES_SUFFIX else str(path)]
