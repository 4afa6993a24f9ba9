"""Telling the user what to type next."""

import re
import shlex
from collections.abc import Sequence

from gsd_tui.services.workspace import Workspace


def shell_line(workspace: Workspace, words: Sequence[str]) -> str:
    return shlex.join(["gsd-tui", *workspace.options, *words])


def with_options(advice: str, options: Sequence[str]) -> str:
    """Task ids and phase numbers recur in each workstream, so a command without these would act on another's."""
    return re.sub(r"`gsd-tui (?!--|demo)", lambda _: f"`{shlex.join(['gsd-tui', *options])} ", advice)
