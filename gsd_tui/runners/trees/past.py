"""Earlier contents of a project's files, from git."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.paths import is_denied, is_under, normalised
from gsd_tui.runners import contents, git
from gsd_tui.runners.trees.pack import version_at
from gsd_tui.runners.trees.work import Version

# How many commits back the contents of a baseline of format 1 are looked for.
_SEARCHED_COMMITS = 30


def differences(root: Path, commit: str, present: Iterable[str]) -> dict[str, Version | None]:
    """The files that were other at the commit than they are now, as a checkout would write them."""
    disarmed = git.disarming_options(root)
    comparing = ("diff", "--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff", "--ignore-submodules=all")
    differing = set(git.records(root, *disarmed, *comparing, "--end-of-options", commit, "--"))
    held = _modes(root, commit)
    # Git knows nothing of an ignored file, nor of what is in a nested repository.
    nested = [path for path in _nested(root, held) if os.path.lexists(root / path / ".git")]
    added = set(contents.project_files(root)).intersection(present).difference(held)
    gone = (path for path in added if not any(is_under(path, folder) for folder in nested))
    wanted = [path for path in differing if held.get(path, git.SUBMODULE_MODE) != git.SUBMODULE_MODE]
    versions: dict[str, Version | None] = {**dict.fromkeys(gone), **_checked_out(root, commit, wanted)}
    return {path: version for path, version in versions.items() if not is_denied(path, named=True)}


def recovered(root: Path, wanted: Mapping[str, Version]) -> dict[str, Version]:
    """Each version with its contents, if a recent commit has them. Otherwise HEAD's stand in, or the digest alone."""
    found: dict[str, Version] = {}
    missing = {path for path in wanted if not is_denied(path, named=True)}
    with suppress(git.GitFailed):
        for commit in git.call(root, "rev-list", f"--max-count={_SEARCHED_COMMITS}", "HEAD").split():
            held = missing.intersection(_modes(root, commit)) if missing else set()
            for path, version in _checked_out(root, commit, held).items():
                if version.digest == wanted[path].digest:
                    found[path] = Version(version.digest, wanted[path].executable, version.data)
                    missing.remove(path)
                found.setdefault(path, version)
    return {**wanted, **found}


def _modes(root: Path, commit: str) -> dict[str, str]:
    return {path: entry.mode for path, entry in git.tree_entries(root, commit).items() if normalised(path) == path}


def _nested(root: Path, held: Mapping[str, str]) -> list[str]:
    listing = git.listing(root)
    submodules = [path for path, mode in held.items() if mode == git.SUBMODULE_MODE]
    return submodules + (listing.untracked if listing else [])


def _checked_out(root: Path, commit: str, paths: Iterable[str]) -> dict[str, Version]:
    """With the line ends that the project's settings ask for. No filter runs."""
    if not (paths := list(paths)):
        return {}
    disarmed = git.disarming_options(root)
    with tempfile.TemporaryDirectory() as name:
        own_index, target = {"GIT_INDEX_FILE": os.path.join(name, "index")}, Path(name, "files").as_posix() + "/"
        git.call(root, *disarmed, "read-tree", "--no-sparse-checkout", "--end-of-options", commit, env=own_index)
        writing_out = ("checkout-index", f"--prefix={target}", "-z", "--stdin")
        git.call(root, *disarmed, *writing_out, stdin=git.nul_joined(paths), env=own_index)
        inside = target + git.answer(root, "rev-parse", "--show-prefix")
        return {path: version for path in paths if (version := version_at(inside + path))}
