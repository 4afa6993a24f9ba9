"""Inbox items that the user has put away until their source changes."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.inbox_item import InboxItem, InboxKind
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import encode
from gsd_tui.store.state import make_private_folder, state_folder, writing

if TYPE_CHECKING:
    from gsd_tui.services.dismissal_record import Dismissals

MAX_DISMISSALS = 2000
_LOCK_SECONDS = 10
_OF_A_WHOLE_FILE = (InboxKind.HANDOFF, InboxKind.JOB, InboxKind.VERIFICATION, InboxKind.GAPS)


def split_dismissed(workspace: Workspace, items: list[InboxItem]) -> tuple[list[InboxItem], list[InboxItem]]:
    """The items to show, and those that are dismissed."""
    if not _file(workspace).exists():
        return items, []
    sources = _load(workspace).sources
    shown: list[InboxItem] = []
    dismissed: list[InboxItem] = []
    digests, in_file = set(sources.values()), Counter(item.path for item in items)
    for item in items:
        source = _source(workspace, item)
        # A file's only item is known by the file's contents, so it stays dismissed when a release rewords it.
        is_reworded = bool(source) and in_file[item.path] == 1 and item.kind in _OF_A_WHOLE_FILE and source in digests
        (dismissed if sources.get(_name(item)) == source or is_reworded else shown).append(item)
    return shown, dismissed


def dismiss(workspace: Workspace, items: list[InboxItem]) -> None:
    _update(workspace, items, {_name(item): _source(workspace, item) for item in items})


def restore(workspace: Workspace, items: list[InboxItem]) -> None:
    _update(workspace, items, {})


def _update(workspace: Workspace, items: list[InboxItem], sources: dict[str, str]) -> None:
    """A second app may be dismissing too. The lock is this file's alone, so no run or write can hold it up."""
    from filelock import FileLock

    from gsd_tui.store.records import save

    names = set(map(_name, items))
    path = _file(workspace)
    with writing(path):
        make_private_folder(path.parent)
    with writing(path), FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
        record = _load(workspace)
        entries = [*((name, source) for name, source in record.sources.items() if name not in names), *sources.items()]
        # The oldest entries make room for new ones.
        record.sources = dict(entries[-MAX_DISMISSALS:])
        save(path, record)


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
    if (item.kind is InboxKind.BLOCKER and not item.task) or item.path.lower().endswith("/roadmap.md"):
        return ""
    try:
        return hashlib.sha256(workspace.files.read_bytes(item.path) or b"").hexdigest()
    except UnreadableFile:
        return ""
