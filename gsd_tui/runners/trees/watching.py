"""Noticing writes to the real project, where they cannot be prevented."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from gsd_tui.model.paths import is_under
from gsd_tui.runners import contents, git
from gsd_tui.runners.isolation.copying import everything_in
from gsd_tui.runners.isolation.history import Repository
from gsd_tui.runners.trees.start import version_in
from gsd_tui.runners.trees.survey import own_folders
from gsd_tui.store import ledger
from gsd_tui.store.stamps import stamp_of

# Opening a folder, importing a module or running a tool rewrites these. Of `.git`, only the parts below matter.
_UNWATCHED = contents.LEFTOVERS - {"node_modules", ".venv"}
_SHARED_GIT_PARTS = ("config", "hooks", "packed-refs", "refs/heads", "refs/tags", "refs/stash")


class Watch:
    """It begins when it is made. Ignored files are watched too."""

    def __init__(self, root: Path, repository: Repository | None, packages: Iterable[str]) -> None:
        self._root = root
        self._packages = tuple(f"{folder}/" for folder in packages)
        # A worktree keeps these elsewhere, and they are still reported under `.git/`.
        self._git_parts = dict.fromkeys(_SHARED_GIT_PARTS, repository.common) if repository else {}
        if repository:
            self._git_parts["HEAD"] = root / git.answer(root, "rev-parse", "--git-dir")
        self._since_ns = ledger.now_between_writes(root)
        self._before = self._stamps()

    def written(self) -> list[str]:
        """What has changed since, but for what gsd-tui itself wrote or committed."""
        after = self._stamps()
        changed = {path for path, _ in self._before.items() ^ after.items() if not contents.is_transient(path)}
        own = own_folders(self._root)
        changed = {path for path in changed if not any(is_under(path, folder) for folder in own)}
        # Our own next write may come between the look at the history and the look at a file.
        for _ in range(2 if changed else 0):
            changed -= self._ours(changed)
        return sorted(changed)

    def _ours(self, paths: set[str]) -> set[str]:
        steps, commits = ledger.steps_since(self._root, self._since_ns), ledger.own_commits(self._root)
        ours = set()
        for path in paths:
            if path in steps:
                found, written = version_in(self._root, path), steps[path][-1].after
                is_ours = (found.data if found else None) == (written.data if written else None)
            elif path.startswith(".git/refs/heads/"):
                # While its lock is there, a branch has not moved yet. If it does, its own file shows that.
                branch = path.removeprefix(".git/")
                is_lock = branch.endswith(".lock")
                is_ours = is_lock or git.answer(self._root, "rev-parse", "--verify", "--quiet", branch) in commits
            else:
                continue
            if is_ours:
                ours.add(path)
        return ours

    def _stamps(self) -> dict[str, object]:
        found = {path: self._stamp(path, status) for path, status in everything_in(self._root, "", _UNWATCHED)}
        if os.path.isfile(link := self._root / ".git"):
            found[".git"] = stamp_of(link.lstat())
        for part, folder in self._git_parts.items():
            found |= {f".git/{path}": stamp_of(status) for path, status in everything_in(folder, part)}
        return found

    def _stamp(self, path: str, status: os.stat_result) -> object:
        # Another run's mirror links to these files, which moves their time of change.
        if path.startswith(self._packages):
            return status.st_mtime_ns, status.st_size
        # On Windows that time is the time of creation, so it does not show a write whose mtime was put back.
        if sys.platform == "win32":
            return contents.digest_of(str(self._root / path), status)
        return stamp_of(status)
