"""When the user last had the project on screen, and what its inbox held then."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.runners import git, git_log
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_folder, write_atomically

FIRST_LOOK_SECONDS = 7 * 86400


class LastLook(NamedTuple):
    """`inbox` holds the names of the items that were there. It is None where that is not known.

    `head` is the commit that was checked out: one that is pulled later may bear an earlier date.
    """

    at: float
    inbox: frozenset[str] | None = None
    head: str = ""


def last_look(workspace: Workspace) -> LastLook:
    """A first look goes back a week."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        fields = json.loads(_file(workspace).read_bytes())
        return LastLook(float(fields["at"]), frozenset(fields["inbox"]), str(fields["head"]))
    week_ago = time.time() - FIRST_LOOK_SECONDS
    before = git_log.log(workspace.root, "--first-parent", "--max-count=1", f"--min-age={int(week_ago)}")
    return LastLook(week_ago, head=before[0].hash if before else "")


def note_look(workspace: Workspace, inbox: Iterable[InboxItem]) -> None:
    """Nothing depends on it, so a disk that refuses is no error."""
    head = git.answer(workspace.root, "rev-parse", "--quiet", "--verify", "HEAD")
    fields = {"format": 1, "at": time.time(), "inbox": sorted(map(item_name, inbox)), "head": head}
    with suppress(GsdError):
        write_atomically(_file(workspace), json.dumps(fields).encode())


def item_name(item: InboxItem) -> str:
    return _digest(json.dumps([item.kind, item.path, item.message]))


def _file(workspace: Workspace) -> Path:
    return state_folder(workspace.root) / f"last-look-{_digest(json.dumps(workspace.layout.root))}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
