"""The files of git that a live view follows."""

from pathlib import Path

from gsd_tui.runners.git_folder import git_folder
from gsd_tui.services.workspace import Workspace


def git_paths(workspace: Workspace) -> list[Path]:
    """Some may not exist yet. They differ by branch, so ask again after each change."""
    found = git_folder(workspace.root)
    return found.watched if found else []
