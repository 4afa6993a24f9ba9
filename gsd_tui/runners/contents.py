"""Which files count as a project's, with git or without it."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import folders_of, is_planning
from gsd_tui.runners import git
from gsd_tui.store.disk import PLAIN_FILE
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.spelling import Spelling, ignores_case

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# What tools leave behind. It is never the project's unless git tracks it.
LEFTOVERS = frozenset(
    {
        *(".git", ".hg", ".svn", ".DS_Store", "node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache"),
        *(".ruff_cache", ".hypothesis", ".tox", ".nox", ".coverage", ".eslintcache", ".nyc_output", ".turbo"),
        *(".parcel-cache", ".svelte-kit", ".next", ".nuxt", ".gradle", ".idea", ".vs", ".history"),
    }
)
# A folder that holds one of these is a virtualenv or a cache, such as cargo's `target`, whatever its name.
LEFTOVER_MARKS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG"})
# The digest of a link is this and its target.
LINK = "link:"
_NO_NAMES = ("", ".", "..")
_TRANSIENT = re.compile(
    r"\..+\.sw([a-p]|p?x)|.+\.sw[po]|4913|\.netrwhist|.+~|\.#.+|#.+#|\.~lock\..+#|~\$.+|.+___jb_(tmp|old)___"
    r"|.+\.(bak|bck|orig|kate-swp|crswap|tmp\.\d+)|\.goutputstream-\w+|\.subl\w+\.tmp|.+~RF\w+\.TMP"
    r"|\._.+|\.nfs[0-9a-f]+|\.fuse_hidden\w+|\.directory|Thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_LOCK = re.compile(r"/(STATE\.md)?\.lock(\.stale-\d+)?$")

IgnoreRules = tuple[tuple[str, "GitIgnoreSpec"], ...]


def project_files(root: Path) -> list[str]:
    """The regular files and links that count as the project's, sorted."""
    return sorted(set(_present(root)))


def _present(root: Path) -> Iterator[str]:
    prefix, listed = os.path.join(root, ""), list(_listed(root))
    # Listing a folder shows its plain files far sooner than asking about each does.
    plain = {folder: _plain_files(prefix + folder) for folder in _real_folders(prefix, folders_of(listed))}
    for path in listed:
        folder, _, name = path.rpartition("/")
        if folder not in plain or name in _NO_NAMES or path.startswith("/"):
            continue
        if name in plain[folder] or os.path.islink(prefix + path) or os.path.isfile(prefix + path):
            yield path
        elif os.path.isdir(prefix + path):
            yield from (f"{path}/{inner}" for inner in _present(root / path))


def _plain_files(folder: str) -> set[str]:
    with suppress(OSError), os.scandir(folder) as scan:
        return {entry.name for entry in scan if entry.is_file(follow_symlinks=False)}
    return set()


def _real_folders(prefix: str, folders: set[str]) -> set[str]:
    """Those that no link leads to. A crafted index can name any path."""
    real = {""}
    for folder in sorted(folders):
        above, _, name = folder.rpartition("/")
        if above in real and name not in _NO_NAMES and not os.path.islink(prefix + folder):
            real.add(folder)
    return real


def is_transient(path: str) -> bool:
    """Whether the file is an editor's swap or backup file, or a lock or temporary file of a write under way."""
    return bool(_TRANSIENT.fullmatch(path.rpartition("/")[2])) or (is_planning(path) and bool(_LOCK.search(path)))


def is_leftover_folder(root: Path, folder: str) -> bool:
    marks = (os.path.lexists(root / folder / mark) for mark in LEFTOVER_MARKS)
    return folder.rpartition("/")[2] in LEFTOVERS or any(marks)


def digest_of(path: str, status: os.stat_result) -> str | None:
    """None if the file has gone meanwhile."""
    try:
        if stat.S_ISLNK(status.st_mode):
            return LINK + os.readlink(path)
        digest = hashlib.sha256()
        descriptor = os.open(path, os.O_RDONLY | PLAIN_FILE)
        try:
            while data := os.read(descriptor, 1 << 16):
                digest.update(data)
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        return None
    except OSError:
        return f"unreadable:{status.st_mtime_ns}:{status.st_size}"
    return digest.hexdigest()


def _listed(root: Path) -> Iterable[str]:
    """A nested repository is given as its folder."""
    listing = git.listing(root, exclude=LEFTOVERS)
    # Inside a submodule that is not checked out, git lists only the folder itself.
    if listing is None or listing in (([], []), (["./"], [])) or git.is_ignored(root):
        return _walk(root)
    parts = (path.rpartition("/") for path in listing.untracked)
    marked = tuple(folder + "/" for folder, _, name in parts if name in LEFTOVER_MARKS)
    untracked = [path for path in listing.untracked if not (path.startswith(marked) or is_transient(path))]
    paths = listing.tracked + untracked
    # Git goes on listing a file under its old name when only the case of that has changed.
    return map(Spelling(root).of, paths) if ignores_case(root) else paths


def _walk(root: Path) -> Iterator[str]:
    files = ProjectFiles(root)
    folders: list[tuple[str, IgnoreRules]] = [("", ())]
    while folders:
        folder, rules = folders.pop()
        try:
            with os.scandir(root / folder) as scan:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        except OSError:
            continue
        if folder and not LEFTOVER_MARKS.isdisjoint(entries):
            continue
        if folder and ".git" in entries:
            yield folder[:-1]
            continue
        if ".gitignore" in entries:
            rules = ((folder, ignore_spec(files, folder + ".gitignore")), *rules)
        for name in entries.keys() - LEFTOVERS:
            path = folder + name + "/" * entries[name]
            if is_ignored(path, rules):
                continue
            if entries[name]:
                folders.append((path, rules))
            elif not is_transient(path):
                yield path


def ignore_spec(files: ProjectFiles, path: str) -> "GitIgnoreSpec":
    try:
        return parsed_rules(files.read_text(path) or "")
    except UnreadableFile:
        return parsed_rules("")


def parsed_rules(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.removeprefix("\ufeff").splitlines():
        # Git skips a malformed pattern, and keeps the others.
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def is_ignored(path: str, rules: IgnoreRules) -> bool:
    """The nearest .gitignore that has a say decides."""
    for folder, spec in rules:
        if (verdict := spec.check_file(path.removeprefix(folder)).include) is not None:
            return verdict
    return False
