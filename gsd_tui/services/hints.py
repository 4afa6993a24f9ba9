"""Telling the user what to type next."""

import shlex
from collections.abc import Sequence

from gsd_tui.services.workspace import Workspace


def shell_line(workspace: Workspace, words: Sequence[str]) -> str:
    return shlex.join(["gsd-tui", *workspace.options, *words])
