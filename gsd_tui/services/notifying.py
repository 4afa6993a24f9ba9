"""Telling an owner who is away, through the `notify_command` of their settings."""

import os
import shlex
import threading
from pathlib import Path
from typing import Literal

from gsd_tui.model.errors import GsdError
from gsd_tui.model.text import one_line
from gsd_tui.runners import shell
from gsd_tui.runners.programs import absolute_search_path
from gsd_tui.store.settings import load_settings

_TIME_LIMIT_SECONDS = 15

News = Literal["waiting", "failed", "finished", "parked", "stopped"]


def notify(root: Path, event: News, message: str, task: str = "") -> str:
    """Gives what went wrong, or nothing. The message may quote a project, so it is never part of the command's text."""
    message = one_line(f"{root.name}: {message}")
    news = {"GSD_EVENT": event, "GSD_MESSAGE": message, "GSD_TASK_ID": task, "GSD_PROJECT_DIR": str(root)}
    try:
        if not (command := load_settings().notify_command):
            return ""
        outcome = shell.run(
            command if isinstance(command, str) else f'{shlex.join(command)} "$GSD_MESSAGE"',
            cwd=Path.home(),
            on_output=lambda _: None,
            cancel=threading.Event(),
            time_limit=_TIME_LIMIT_SECONDS,
            stdin=f"{message}\n".encode(errors="replace"),
            env={**os.environ, **news, "PATH": absolute_search_path(os.environ.get("PATH", os.defpath))},
            keep_children=True,
        )
    except GsdError as error:
        return f"notify_command did not run: {error.message}"
    return "" if outcome.passed else f"notify_command failed ({outcome.summary}): {one_line(outcome.tail)}"
