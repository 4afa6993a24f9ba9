"""Noticing writes to the real project, where they cannot be prevented."""

import os
import sys
from pathlib import Path

from gsd_tui.model.paths import is_under
from gsd_tui.runners import git
from gsd_tui.runners.isolation.copying import everything_in, state_of
from gsd_tui.runners.isolation.history import repository_of
from gsd_tui.store.state import state_home

# Opening a folder or importing a module rewrites these. Of `.git`, only HEAD and the parts below matter.
_UNWATCHED = frozenset({".git", ".DS_Store", "__pycache__"})
_SHARED_GIT_PARTS = ("config", "hooks", "packed-refs", "refs/heads", "refs/tags", "refs/stash")


def stamps(root: Path, scratch_folder: Path) -> dict[str, object]:
    """Something for each file, ignored ones too, that differs after any write to it."""
    found = {path: _mark(root, path, status) for path, status in everything_in(root, "", _UNWATCHED)}
    if os.path.isfile(link := root / ".git"):
        found[".git"] = _mark(root, ".git", link.lstat())
    if repository := repository_of(root):
        # A worktree keeps these elsewhere, and they are still reported under `.git/`.
        own_folder = root / git.answer(root, "rev-parse", "--git-dir")
        for folder, part in ((own_folder, "HEAD"), *((repository.common, part) for part in _SHARED_GIT_PARTS)):
            found |= {f".git/{path}": _mark(folder, path, status) for path, status in everything_in(folder, part)}
    for own in (scratch_folder, state_home().resolve()):
        if own.is_relative_to(root):
            inside = own.relative_to(root).as_posix()
            found = {path: mark for path, mark in found.items() if not is_under(path, inside)}
    return found


def _mark(folder: Path, path: str, status: os.stat_result) -> object:
    # On Windows ctime is the time of creation, so it does not show a write whose mtime was put back.
    if sys.platform == "win32":
        return state_of(str(folder / path))
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino, status.st_mode
