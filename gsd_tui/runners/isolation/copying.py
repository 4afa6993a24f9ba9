"""Walking, copying and removing the files of a tree, without ever following a link."""

import os
import secrets
import shutil
import stat
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gsd_tui.model.paths import folders_of
from gsd_tui.store.files import MAX_FILE_BYTES
from gsd_tui.store.links import followed_target, is_junction

_REMOVED = ".removed-"
_MOST_REMOVED_AT_ONCE = 500


def names_in(folder: Path) -> list[str]:
    """Empty if it is no folder, or cannot be listed."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def is_below_link(root: Path, path: str) -> bool:
    """A planning folder that is followed counts as a real one."""
    above = ("", *folders_of([path]))
    return any(os.path.islink(root / folder) and not followed_target(root, folder) for folder in above)


def everything_in(root: Path, path: str, skipped: frozenset[str] = frozenset()) -> Iterator[tuple[str, os.stat_result]]:
    """The path, or all below it but folders, without following a link or entering one of the `skipped` names."""
    prefix = os.path.join(root, "")
    pending = [path]
    while pending:
        path = pending.pop()
        try:
            status = os.lstat(prefix + path)
            if stat.S_ISDIR(status.st_mode) and not is_junction(status):
                folder = path and path + "/"
                pending += [folder + name for name in os.listdir(prefix + path) if name not in skipped]
            else:
                yield path, status
        except OSError:
            continue


def copy_file(source: Path, target: Path, adapt: Callable[[bytes], bytes]) -> None:
    if source.stat().st_size > MAX_FILE_BYTES:
        shutil.copy2(source, target)
    else:
        target.write_bytes(adapt(source.read_bytes()))
        shutil.copystat(source, target)


def make_link(place: Path, destination: str) -> bool:
    """False where it may not be made: without Developer Mode, Windows links only folders."""
    is_folder = (place.parent / destination).is_dir()
    try:
        place.symlink_to(destination, target_is_directory=is_folder)
    except OSError:
        if sys.platform == "win32":
            import _winapi

            with suppress(OSError):
                _winapi.CreateJunction(str(place.parent / destination), str(place))
        else:
            raise
    return os.path.lexists(place)


def remove_tree(path: Path) -> None:
    """Removes a file, a link or a folder, even one that a tool left read-only."""
    if path.is_symlink() or not path.is_dir():
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for folder, folders, files in os.walk(path):
            for name in folders + files:
                if not os.path.islink(inner := os.path.join(folder, name)):
                    os.chmod(inner, 0o700)
        shutil.rmtree(path)


def remove_in_background(folder: Path, holder: Path) -> None:
    """Frees the name at once, by a move into `holder`.

    The removal outlives us, and takes along what an earlier one did not finish.
    """
    if sys.platform == "win32" or next(islice(everything_in(folder, ""), _MOST_REMOVED_AT_ONCE, None), None) is None:
        remove_tree(folder)
        return
    folder.rename(holder / f"{_REMOVED}{secrets.token_hex(8)}")
    script = 'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }'
    process = subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", *holder.glob(_REMOVED + "*")],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
