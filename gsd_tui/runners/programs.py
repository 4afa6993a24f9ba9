"""Finding a program without ever picking one that a project brought along."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path


def absolute_search_path(search_path: str) -> str:
    """An empty or relative entry of PATH is read from the current folder, which is usually the project."""
    return os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))


def find_program(name: str, search_path: str | None = None) -> str | None:
    folders = absolute_search_path(os.environ.get("PATH", os.defpath) if search_path is None else search_path)
    found = shutil.which(name, path=folders)
    # Windows looks in the current folder whatever the path says.
    return found if found and os.path.isabs(found) else None


def find_bash() -> str | None:
    return windows_bash(os.environ) if sys.platform == "win32" else find_program("bash")


def windows_bash(environment: Mapping[str, str]) -> str | None:
    """Git's, or else another on PATH. The one that Windows brings starts WSL, which has neither our paths nor tools."""
    on_path = [Path(folder) for folder in absolute_search_path(environment.get("PATH", "")).split(os.pathsep) if folder]
    gits = [up for folder in on_path if (folder / "git.exe").is_file() for up in folder.parents[:2]]
    installed = (("PROGRAMFILES", "Git"), ("LOCALAPPDATA", "Programs/Git"))
    gits += [Path(environment[name], below) for name, below in installed if name in environment]
    others = (folder for folder in on_path if folder.name.lower() not in ("system32", "sysnative", "windowsapps"))
    candidates = (folder / "bash.exe" for folder in (*(git / "bin" for git in gits), *others))
    return next((str(path) for path in candidates if path.is_file()), None)
