"""Whether a write was cut short. This is asked on every start and reload, so the usual answer costs one stat."""

import os
from pathlib import Path

from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.state import state_folder


def writer_file(root: Path) -> Path:
    """It exists from before a write takes GSD's locks until the write has left nothing behind."""
    return state_folder(root) / "writer.json"


def interrupted(files: ProjectFiles) -> str | None:
    """The label of a change that its writer left unfinished. None while the writer is still at work."""
    path = writer_file(files.root)
    if not os.path.exists(path):
        return None

    from gsd_tui.store.journal import Writer
    from gsd_tui.store.locks import LockTimeout, own_lock
    from gsd_tui.store.records import load

    # The lock tells whether the writer lives. Its pid cannot: after a restart, another process may have it.
    try:
        with own_lock(files.root, seconds=0):
            writer = load(path, Writer)
    except LockTimeout:
        return None
    return writer.label if writer else None
