"""Where our own state and settings live: with the user, never in a project."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from gsd_tui.model.errors import GsdError
from gsd_tui.store.disk import replace_file, sync_folder

_APPLICATION = "gsd-tui"


def state_home() -> Path:
    return platformdirs.user_state_path(_APPLICATION, appauthor=False)


def state_folder(root: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:24]
    return state_home() / "projects" / digest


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


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Turns the system's refusal of a write into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise GsdError(
            f"{path} cannot be written: {error.strerror or error}",
            "Check the free space and the folder's permissions, then try again.",
        ) from error
