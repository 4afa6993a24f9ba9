"""A repository of its own for a tree.

Agents run `git status` and `git diff` unasked, and the real repository's configuration can make those run commands. The
tree's repository shares the history and none of the configuration. We never call git in it once an implementer has run.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gsd_tui.runners import git
from gsd_tui.store.state import require_space

_IDENTITY = {f"GIT_{who}_{what}": "gsd-tui" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Repository(NamedTuple):
    """`common` is the `.git` folder that all worktrees share. `prefix` is empty or ends in a slash."""

    top: Path
    common: Path
    object_format: str
    prefix: str


def repository_of(root: Path) -> Repository | None:
    questions = ("--show-toplevel", "--git-common-dir", "--show-object-format", "--show-prefix")
    try:
        top, common, object_format, prefix, _ = git.call(root, "rev-parse", *questions).split("\n")
    except (git.GitFailed, ValueError):
        return None
    return None if git.is_ignored(root) else Repository(Path(top), (root / common).resolve(), object_format, prefix)


def make_repository(root: Path, repository: Repository | None, work: Path, second_place: Path) -> None:
    """`second_place` is where the real objects appear while the copy is mounted over the project."""
    if repository is None:
        # Agents look for configuration in every folder above, up to the top of a repository.
        with suppress(git.GitFailed):
            git.call(work, "init", "--quiet", "--template=")
        return
    try:
        _share_history(root, repository, work, second_place)
    except git.GitFailed:
        require_space(work)
        raise


def _share_history(root: Path, repository: Repository, work: Path, second_place: Path) -> None:
    git.call(work, "init", "--quiet", "--template=", f"--object-format={repository.object_format}")
    with open(work / ".git/config", "a", encoding="utf-8") as config:
        config.write(_settings_for_files(root))
    second_place.mkdir(exist_ok=True)
    places = (repository.common / "objects", second_place)
    (work / ".git/objects/info/alternates").write_bytes(b"".join(os.fsencode(place) + b"\n" for place in places))
    with suppress(FileNotFoundError):
        shutil.copyfile(repository.common / "shallow", work / ".git" / "shallow")
    # A partial clone may lack the objects, and the copy then simply has no commit.
    with suppress(git.GitFailed):
        start = git.call(root, "rev-parse", "--verify", f"HEAD:{repository.prefix}" if repository.prefix else "HEAD")
        if repository.prefix:
            start = git.call(work, "commit-tree", "--no-gpg-sign", "-m", "Start", start.strip(), env=_IDENTITY)
        git.call(work, "update-ref", "HEAD", start.strip())
        if not repository.prefix:
            # Builds take their version from the nearest tag.
            tags = git.call(root, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
            (work / ".git/packed-refs").write_bytes(os.fsencode(tags))


def fill_index(work: Path) -> None:
    """The part of a new repository that grows with the project, and that can go on while its files are written."""
    try:
        git.call(work, "read-tree", "HEAD")
    except git.GitFailed:
        # It may have no commit.
        require_space(work)


def _settings_for_files(root: Path) -> str:
    """Without these every file may look modified. They are plain words, and name no command."""
    lines = git.answer(root, "config", "--get-regexp", r"^core\.(autocrlf|eol|filemode|symlinks)$").splitlines()
    settings = (line.removeprefix("core.").partition(" ") for line in lines)
    return "[core]\n" + "".join(f"\t{name} = {value}\n" for name, _, value in settings if value.isalnum())


def exclude(work: Path, patterns: Iterable[str]) -> None:
    """Hides what we put into a tree from `git status` there."""
    if (work / ".git").is_dir():
        (work / ".git/info").mkdir(exist_ok=True)
        (work / ".git/info/exclude").write_bytes(os.fsencode("".join(f"{pattern}\n" for pattern in patterns)))


def hide_absence(work: Path, paths: Iterable[str]) -> None:
    """Keeps files that were left out on purpose from showing as deleted, which invites an agent to restore them."""
    if left_out := set(paths):
        tracked = left_out.intersection(git.records(work, "ls-files", "-z"))
        git.call(work, "update-index", "--skip-worktree", "-z", "--stdin", stdin=git.nul_joined(tracked))
