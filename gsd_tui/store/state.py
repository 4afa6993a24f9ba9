"""Where our own state and settings live: with the user, never in a project."""

import errno
import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from gsd_tui.model.errors import GsdError
from gsd_tui.store.disk import replace_file, sync_folder

_APPLICATION = "gsd-tui"
_NEARLY_FULL_BYTES = 256 * 1024
_NO_SPACE = {errno.ENOSPC, errno.EDQUOT}


class DiskFull(GsdError):
    """Nothing is wrong with the work: it can go on once there is room."""

    title = "Disk full"


def state_home() -> Path:
    return platformdirs.user_state_path(_APPLICATION, appauthor=False)


def state_folder(root: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:24]
    return state_home() / "projects" / digest


def copies_home() -> Path:
    """Where copies of projects lie. A space in a path, as in a Mac's `Application Support`, breaks Makefiles."""
    homes = (state_home(), platformdirs.user_cache_path(_APPLICATION, appauthor=False))
    return next((home for home in homes if " " not in str(home)), homes[0])


def config_folder() -> Path:
    return platformdirs.user_config_path(_APPLICATION, appauthor=False)


def make_private_folder(folder: Path) -> None:
    """State holds copies of project files, so every folder that we create for it is closed to other users."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with writing(path):
        make_private_folder(path.parent)
        replace_file(path, path.with_name(f"{path.name}.tmp.{os.getpid()}.{threading.get_ident()}"), data, 0o600)
        sync_folder(path.parent)


def require_space(folder: Path) -> None:
    """Ask it when another program has failed there, since a full disk is then the likely cause."""
    import shutil

    with suppress(OSError):
        if shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES:
            raise DiskFull(f"the disk that holds {folder} is full", "Free some space, then try again.")


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Turns the system's refusal of a write into an error that names the file."""
    try:
        yield
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror or error}"
        if error.errno in _NO_SPACE:
            raise DiskFull(message, "Free some space, then try again.") from error
        raise GsdError(message, "Check the folder's permissions, then try again.") from error
