"""Expanding globs a folder at a time, so that the cost stays close to that of listing the folders."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import is_denied, is_glob, matches
from gsd_tui.model.surfaces import matching
from gsd_tui.runners.contents import LEFTOVER_MARKS, LEFTOVERS
from gsd_tui.store.files import MAX_FOLDER_DEPTH, ProjectFiles
from gsd_tui.store.guard import Guard

# The names of the files in each folder. The project's own folder is "".
Listing = dict[str, list[str]]


def base_of(glob: str) -> str:
    """The folder that holds everything the glob can match."""
    parts = glob.split("/")
    return "/".join(parts[: next((at for at, part in enumerate(parts) if is_glob(part)), len(parts) - 1)])


def is_rooted(glob: str) -> bool:
    """Whether it would search the whole project."""
    first, slash, _ = glob.partition("/")
    return "**" in first or (is_glob(first) and bool(slash))


def overlap(first: str, second: str) -> bool:
    """Whether some path could match both globs. It may say yes where their names differ only within wildcards."""
    ours, theirs = first.split("/"), second.split("/")
    for one, other in zip(ours, theirs, strict=False):
        if "**" in (one, other):
            return True
        if not ((is_glob(one) and is_glob(other)) or matches(one, other) or matches(other, one)):
            return False
    return len(ours) == len(theirs)


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def listed(files: ProjectFiles, globs: Sequence[str], roots: Sequence[str]) -> Listing:
    """The regular files that match both a glob and a root. No link is followed, and nothing else is listed."""
    pairs = [(glob, root) for glob in globs for root in roots if overlap(glob, root)]
    guard = replace(files.guard or Guard("context_preparer"), lists=tuple(map(_listable, roots)))
    found: Listing = {}
    seen: set[str] = set()
    for glob, root in sorted(pairs, key=lambda pair: "**" not in pair[0] or "**" not in pair[1]):
        start = max(base_of(glob), base_of(root), key=len)
        depth = min(MAX_FOLDER_DEPTH if "**" in one else one.count("/") + 1 - _depth(start) for one in (glob, root))
        if start in seen or _is_linked(files, start):
            continue
        guard.check_list(start or ".")
        for folder, names in _folders(str(files.root), start, depth, seen):
            if names := matching(folder, matching(folder, names, globs), roots):
                found[folder] = names
    return found


def _depth(folder: str) -> int:
    return folder.count("/") + 1 if folder else 0


def _listable(root: str) -> str:
    return f"{base}/**" if (base := base_of(root)) else "."


def _is_linked(files: ProjectFiles, folder: str) -> bool:
    try:
        return bool(folder) and files.locate(folder) != files.root / folder
    except UnreadableFile:
        return True


def _folders(root: str, folder: str, depth: int, seen: set[str]) -> Iterator[tuple[str, list[str]]]:
    """`seen` gains the folders that have been listed to the bottom."""
    try:
        with os.scandir(f"{root}/{folder}") as scan:
            entries = list(scan)
    except OSError:
        return
    names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    if not LEFTOVER_MARKS.isdisjoint(names):
        return
    if depth > MAX_FOLDER_DEPTH // 2:
        seen.add(folder)
    yield folder, [name for name in names if name[0] != "." or _is_source(name)]
    if depth > 1 and len(names) < len(entries):
        for entry in entries:
            below = joined(folder, entry.name)
            if entry.is_dir(follow_symlinks=False) and _is_source(entry.name) and below not in seen:
                yield from _folders(root, below, depth - 1, seen)


def _is_source(name: str) -> bool:
    return name not in LEFTOVERS and not is_denied(name)
