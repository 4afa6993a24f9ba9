"""Starting one of our own modules as a process that outlives us and our terminal."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from gsd_tui.store.state import writing


def start_detached(module: str, arguments: Sequence[str], log: Path) -> subprocess.Popen[bytes]:
    """It starts beside `log`'s folder, so that no file of a project can pass for a module."""
    with writing(log), log.open("ab") as output:
        process = _started([sys.executable, "-P", "-m", module, *arguments], log.parent.parent, output)
    # The app may run for days, and must not collect dead children.
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _started(argv: list[str], cwd: Path, output: IO[bytes]) -> subprocess.Popen[bytes]:
    options: dict[str, Any] = {"cwd": cwd, "stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
    if sys.platform == "win32":
        # A hidden console of its own keeps each program that it starts from opening a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return subprocess.Popen(argv, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
        except PermissionError:
            # The job that we are in lets nothing leave it.
            return subprocess.Popen(argv, creationflags=flags, **options)
    return subprocess.Popen(argv, start_new_session=True, **options)
