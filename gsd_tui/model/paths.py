"""Rules on project-relative paths, which always use `/`."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePath

_DENIED = re.compile(r"/(?:\.env|(?:\.git|node_modules|secrets)/)")
_ENV_TEMPLATES = ("/.env.example", "/.env.sample", "/.env.template")
PLANNING_FOLDERS = (".planning", "planning")
_PACKAGE_FILES = {"package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "mix.exs", "pom.xml"}
_ROOTED = re.compile(r"/|~|[A-Za-z]:")


def normalised(path: str) -> str | None:
    """The plain form of a path that a project names, or None if it leads outside the project."""
    path = posixpath.normpath(path.replace("\\", "/"))
    outside = _ROOTED.match(path) or path.partition("/")[0] == ".." or "\0" in path
    return None if outside else path


def is_denied(path: str, *, named: bool = False) -> bool:
    """Whether no step may touch the path. An environment template is allowed where it is `named` literally."""
    path = "/" + path.lower()
    if named and path.endswith(_ENV_TEMPLATES):
        path = path.rpartition("/")[0]
    return bool(_DENIED.search(path + "/"))


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(path: str, pattern: str) -> bool:
    """`*` and `?` stay within a name, `**` spans folders, and brackets are literal: web routes are named `[id]`."""
    if not is_glob(pattern):
        return path == pattern
    names = path.split("/")
    reached = {0}
    for part in pattern.replace("[", "[[]").split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return len(names) in reached


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def is_planning(path: str) -> bool:
    return path.partition("/")[0].lower() in PLANNING_FOLDERS


def is_package_file(name: str) -> bool:
    """Whether a file of this name makes its folder the top of a package."""
    return name in _PACKAGE_FILES or name.startswith("build.gradle") or name.endswith(".csproj")


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder that holds one of the paths at any depth, without the root."""
    folders: set[str] = set()
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def in_project(root: PurePath, named: str) -> tuple[str, str]:
    """The project-relative form of a named path, and why no task may touch it, if that is so."""
    path = normalised(named.removeprefix(f"{root.as_posix()}/"))
    if path is None:
        return named, "lies outside the project"
    if path == "." or path == "*" or path.startswith("**"):
        return path, "takes in the whole project"
    return path, "is a denied path" if is_denied(path, named=not is_glob(path)) else ""
