"""What gsd-tui itself did to a project, so that none of it is taken for an implementer's doing."""

import time
from pathlib import Path

from gsd_tui.store.journal import Journal, Step
from gsd_tui.store.locks import own_lock
from gsd_tui.store.state import state_folder, write_atomically

_KEPT_COMMITS = 200


def now_between_writes(root: Path) -> int:
    """A time for `steps_since`. A write is dated when it begins, so one that is under way would be missed."""
    with own_lock(root):
        return time.time_ns()


def steps_since(root: Path, since_ns: int, *, except_group: str = "") -> dict[str, list[Step]]:
    """By path, what our writes and undos have done since then, oldest first. It waits for a write that is under way."""
    with own_lock(root):
        writes = Journal(root).since(since_ns)
    steps: dict[str, list[Step]] = {}
    for write in writes:
        if not except_group or write.group != except_group:
            for step in write.steps:
                steps.setdefault(step.path, []).append(step)
    return steps


def note_commit(root: Path, commit: str) -> None:
    """Call it with the full hash, before a branch moves there."""
    with own_lock(root):
        write_atomically(_commits_file(root), "\n".join([*own_commits(root), commit][-_KEPT_COMMITS:]).encode())


def own_commits(root: Path) -> list[str]:
    path = _commits_file(root)
    return path.read_text(encoding="ascii").split() if path.exists() else []


def _commits_file(root: Path) -> Path:
    return state_folder(root) / "own-commits"
