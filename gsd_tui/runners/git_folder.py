"""What a repository's own files say without starting git, for the paths on which every millisecond counts."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_BRANCHES = "refs/heads/"


class GitFolder(NamedTuple):
    """In a linked worktree, `own` holds HEAD and the index, and `common` holds the branches."""

    top: Path
    own: Path
    common: Path

    @property
    def watched(self) -> list[Path]:
        """The files that change when a commit is made, a branch is switched or something is staged."""
        reference = _text(self.own / "HEAD").removeprefix("ref: ")
        branch = [self.common / reference] if reference.startswith(_BRANCHES) else []
        lists = [self.common / "packed-refs", self.common / "reftable/tables.list", self.own / "reftable/tables.list"]
        return [self.own / "index", self.own / "HEAD", *branch, *lists]

    @property
    def head_stamp(self) -> str:
        """It differs whenever HEAD names another commit."""
        _, *references = self.watched
        packed = self.common / "packed-refs"
        return " ".join(_stamp(path) if path == packed else _text(path) for path in references)

    @property
    def tags_stamp(self) -> str:
        """Beside `head_stamp`, it differs whenever a tag is made."""
        return _stamp(self.common / "refs/tags")


def git_folder(root: Path) -> GitFolder | None:
    """That of the nearest repository at or above `root`."""
    for top in (root, *root.parents):
        own = top / ".git"
        if pointer := _text(own).removeprefix("gitdir: "):
            own = top / pointer
        if os.path.lexists(own / "HEAD"):
            return GitFolder(top, own, Path(os.path.normpath(own / _text(own / "commondir"))))
    return None


def _text(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return os.fsdecode(file.read(4096)).strip()
    return ""


def _stamp(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return ""
