"""The files of the planning folder, to list and to read."""

from pathlib import Path

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import is_denied
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import PLANNING_LOCK, STATE_LOCK, Entry

__all__ = ["Entry", "every_document", "listing", "location", "read_document"]

_NO_DOCUMENTS = (PLANNING_LOCK, STATE_LOCK, ".gitkeep")


def listing(workspace: Workspace, folder: str) -> list[Entry]:
    """Folders first. Raises UnreadableFile for a folder that cannot be listed."""
    entries = workspace.files.entries(folder)
    shown = [entry for entry in entries if not is_denied(entry.name) and entry.name not in _NO_DOCUMENTS]
    return sorted(shown, key=lambda entry: not entry.is_folder)


def every_document(workspace: Workspace) -> list[str]:
    return list(workspace.files.walk(workspace.layout.folder))


def read_document(workspace: Workspace, path: str) -> str:
    """Raises UnreadableFile, with the reason, for whatever is not text that may be shown."""
    text = workspace.files.parsed(_allowed(path), str)
    if text is None:
        raise UnreadableFile(path, "does not exist")
    if "\0" in text[:1024]:
        raise UnreadableFile(path, "is not text in UTF-8")
    return text


def location(workspace: Workspace, path: str) -> Path:
    """Where an editor finds the file. A link that leads out of the project is refused."""
    return workspace.files.locate(_allowed(path))


def _allowed(path: str) -> str:
    if is_denied(path, named=True):
        raise UnreadableFile(path, "is a denied path")
    return path
