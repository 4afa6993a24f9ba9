"""Finding a program without ever picking one that a project brought along."""

import os
import shutil


def absolute_search_path(search_path: str) -> str:
    """An empty or relative entry of PATH is read from the current folder, which is usually the project."""
    return os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))


def find_program(name: str, search_path: str | None = None) -> str | None:
    folders = absolute_search_path(os.environ.get("PATH", os.defpath) if search_path is None else search_path)
    found = shutil.which(name, path=folders)
    # Windows looks in the current folder whatever the path says.
    return found if found and os.path.isabs(found) else None
