"""What a project holds besides the contents of its files: which files count, and what kinds of folder lie between."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.paths import PLANNING_FOLDERS, folders_of, is_denied, is_planning, is_under, normalised
from gsd_tui.runners import contents
from gsd_tui.runners.isolation import copying
from gsd_tui.runners.isolation.history import Repository
from gsd_tui.runners.trees.handed_on import HandedOn
from gsd_tui.runners.trees.ignoring import IgnoreRules
from gsd_tui.runners.trees.packages import is_package_folder
from gsd_tui.store.links import followed_target
from gsd_tui.store.spelling import Spelling
from gsd_tui.store.state import copies_home, state_home


class Survey(BaseModel):
    """`packages` are folders of installed packages, and `bare_folders` the others that hold none of the files."""

    packages: list[str]
    bare_folders: list[str]
    rules: IgnoreRules

    @classmethod
    def of(cls, root: Path, paths: Collection[str], named: list[str], repository: Repository | None) -> "Survey":
        folders = folders_of(paths)
        others = [
            other for folder in ("", *folders) for other in _subfolders(root, folder, folders) if other not in paths
        ]
        rules = IgnoreRules.of(root, folders, others, repository)
        written_to = folders_of(name + "/" for name in named if not is_denied(name))
        packages = [other for other in others if other not in written_to and is_package_folder(root, other)]
        packages += set(HandedOn(root).folders).difference(packages, folders)
        bare = _bare_folders(root, set(others).difference(packages, own_folders(root)), rules)
        return cls(packages=sorted(packages), bare_folders=sorted(bare), rules=rules)


def _subfolders(root: Path, folder: str, known: set[str]) -> list[str]:
    """A link counts only if it stands for installed packages."""
    with suppress(OSError), os.scandir(root / folder) as scan:
        found = {f"{folder}/{entry.name}".lstrip("/"): entry.is_symlink() for entry in scan if entry.is_dir()}
        wanted = (path for path, is_link in found.items() if not is_link or is_package_folder(root, path))
        return [path for path in wanted if path not in known and not _is_secret_folder(path)]
    return []


def _bare_folders(root: Path, topmost: Iterable[str], rules: IgnoreRules) -> Iterator[str]:
    """Of an ignored folder only an empty one counts: the others are output, or are supplied with what they hold."""
    pending = list(topmost)
    while pending:
        folder = pending.pop()
        if contents.is_leftover_folder(root, folder) or is_denied(folder):
            continue
        if not rules.ignore(folder, is_folder=True):
            pending += _subfolders(root, folder, set())
            yield folder
        elif not copying.names_in(root / folder):
            yield folder


def _is_secret_folder(folder: str) -> bool:
    return is_denied(folder) and folder.rpartition("/")[2] != "node_modules"


def named_paths(root: Path, also: Iterable[str]) -> list[str]:
    """The paths that a task names, as the disk spells them."""
    spelling = Spelling(root)
    return sorted({spelling.of(plain) for path in also if (plain := normalised(path)) and plain != "."})


def listed_files(root: Path, named: list[str]) -> set[str]:
    """The project's files, with ignored ones that are named and the repository that holds one."""
    paths = set(contents.project_files(root))
    visible = folders_of(paths) if named else set()
    for folder in sorted(folders_of(name + "/" for name in named) - visible):
        if _is_repository(root, folder):
            inner = [f"{folder}/{path}" for path in contents.project_files(root / folder)]
            paths.update(inner)
            visible |= folders_of(inner)
    # The top .gitignore always counts, or a new one could hide itself and everything else.
    # A named file may have been renamed to another letter case since, and would still open under its old name.
    for name in map(Spelling(root).of, (*named, ".gitignore")):
        # A folder that the project shows anyway does not bring its build output along.
        if (name not in visible or is_planning(name)) and not copying.is_below_link(root, name):
            paths.update(_whole(root, name))
    for name in PLANNING_FOLDERS:
        # As a link, it would lead out of every tree.
        if target := followed_target(root, name):
            paths.discard(name)
            paths.update(f"{name}/{path}" for path in _whole(target, ""))
    for own in own_folders(root):
        paths = {path for path in paths if not is_under(path, own)}
    return paths


def _whole(root: Path, name: str) -> Iterator[str]:
    found = copying.everything_in(root, name, contents.LEFTOVERS)
    return (path for path, _ in found if path == name or not contents.is_transient(path))


def _is_repository(root: Path, folder: str) -> bool:
    inside = f"{folder}/.git"
    return not is_denied(folder) and os.path.lexists(root / inside) and not copying.is_below_link(root, inside)


def own_folders(root: Path) -> list[str]:
    """Those of our folders that lie inside the project."""
    homes = {state_home().resolve(), copies_home().resolve()}
    return [home.relative_to(root).as_posix() for home in homes if home.is_relative_to(root)]


def secrets_among(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if is_denied(path, named=True)}
