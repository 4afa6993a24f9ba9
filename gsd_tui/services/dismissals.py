"""Inbox items that the user has put away until their source changes."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.inbox import InboxItem, Kind
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import encode
from gsd_tui.store.state import state_folder

if TYPE_CHECKING:
    from gsd_tui.services.dismissal_record import Dismissals


def split_dismissed(workspace: Workspace, items: list[InboxItem]) -> tuple[list[InboxItem], list[InboxItem]]:
    """The items to show, and those that are dismissed."""
    if not _file(workspace).exists():
        return items, []
    sources = _load(workspace).sources
    shown: list[InboxItem] = []
    dismissed: list[InboxItem] = []
    for item in items:
        name = _name(item)
        (dismissed if name in sources and sources[name] == _source(workspace, item) else shown).append(item)
    return shown, dismissed


def dismiss(workspace: Workspace, items: list[InboxItem]) -> None:
    from gsd_tui.store.records import save

    record = _load(workspace)
    record.sources |= {_name(item): _source(workspace, item) for item in items}
    save(_file(workspace), record)


def restore(workspace: Workspace, items: list[InboxItem]) -> None:
    from gsd_tui.store.records import save

    record = _load(workspace)
    for item in items:
        record.sources.pop(_name(item), None)
    save(_file(workspace), record)


def _file(workspace: Workspace) -> Path:
    return state_folder(workspace.root) / "dismissed.json"


def _load(workspace: Workspace) -> "Dismissals":
    from gsd_tui.services.dismissal_record import Dismissals
    from gsd_tui.store.records import load

    return load(_file(workspace), Dismissals) or Dismissals()


def _name(item: InboxItem) -> str:
    return hashlib.sha256(encode(f"{item.kind}\0{item.phase}\0{item.path}\0{item.message}")).hexdigest()[:24]


def _source(workspace: Workspace, item: InboxItem) -> str:
    """The roadmap and STATE change all day for other reasons, so there the item's own words are its source."""
    if item.kind is Kind.BLOCKER or item.path.lower().endswith("/roadmap.md"):
        return ""
    try:
        return hashlib.sha256(workspace.files.read_bytes(item.path) or b"").hexdigest()
    except UnreadableFile:
        return ""
