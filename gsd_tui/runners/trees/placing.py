"""Writing a start, and changes to it, into a tree."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.paths import folders_of
from gsd_tui.runners.contents import LINK
from gsd_tui.runners.isolation.copying import copy_file, is_real_folder, make_link, remove_tree
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.unpacking import unpack, write_new
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.store.stamps import stamp_of

_SETTLED_NANOSECONDS = 3_000_000_000


def make_folders(tree: Path, folders: Iterable[str]) -> None:
    """`folders` holds the parents of each. A file or a link that is in the way goes."""
    prefix = os.path.join(tree, "")
    for folder in sorted(folders):
        try:
            os.mkdir(prefix + folder)
        except FileExistsError:
            if not is_real_folder(tree / folder):
                remove_tree(tree / folder)
                os.mkdir(prefix + folder)


def place_files(
    start: Start, tree: Path, paths: Iterable[str], adapt: Callable[[bytes], bytes] = bytes, *, dated_now: bool = False
) -> dict[str, int]:
    """Writes files of the start where nothing is yet, into folders that exist. Gives the stamp of each that it wrote.

    What the start has no contents of is taken from the project. Files are `dated_now` where a build tool may have seen
    another version of them.
    """
    # No file is dated later than this, so a write to one changes its stamp however soon it comes.
    latest = 0 if dated_now else time.time_ns() - _SETTLED_NANOSECONDS
    packed, stamps = [], {}
    for path in paths:
        offset, size, mode, modified_ns, _, digest = start.files[path]
        if not digest:
            packed.append((path, offset, size, mode, min(modified_ns, latest)))
            continue
        with suppress(FileExistsError):
            if _place_unkept(start.root / path, tree / path, digest, adapt):
                stamps[path] = stamp_of(os.lstat(tree / path))
    return stamps | unpack(str(start.pack.file), str(tree), packed, adapt)


def place_changes(
    root: Path, tree: Path, changes: Iterable[FileChange], adapt: Callable[[bytes], bytes] = bytes
) -> None:
    """Gives each path its version after the change. No link in the tree is followed."""
    changes = list(changes)
    clear(tree, [change.path for change in changes])
    made = [(change.path, change.after) for change in changes if change.after]
    make_folders(tree, folders_of(path for path, _ in made))
    for path, version in made:
        remove_tree(tree / path)
        if version.data is None:
            _place_unkept(root / path, tree / path, version.digest, adapt)
        else:
            write_new(str(tree / path), adapt(version.data), 0o755 if version.executable else 0o644, 0)


def clear(tree: Path, paths: Iterable[str]) -> None:
    """Removes the files and links at these paths, and the folders that this leaves empty."""
    emptied = set()
    for path in paths:
        above = folders_of([path])
        if all(is_real_folder(tree / folder) for folder in above) and os.path.lexists(tree / path):
            if not is_real_folder(tree / path):
                remove_tree(tree / path)
            emptied |= above | {path}
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):
            (tree / folder).rmdir()


def _place_unkept(source: Path, target: Path, digest: str, adapt: Callable[[bytes], bytes]) -> bool:
    if digest.startswith(LINK):
        return make_link(target, os.fsdecode(adapt(os.fsencode(digest.removeprefix(LINK)))))
    if source.is_symlink() or not source.is_file() or not os.access(source, os.R_OK):
        return False
    copy_file(source, target, adapt)
    return True
