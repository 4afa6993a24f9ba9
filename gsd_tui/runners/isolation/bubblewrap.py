"""The bubblewrap command line that puts a scratch copy in the place of the real project."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from gsd_tui.runners.isolation.baseline import OBJECTS
from gsd_tui.runners.isolation.history import repository_of
from gsd_tui.runners.programs import find_program
from gsd_tui.runners.scratch import Scratch
from gsd_tui.store.state import config_folder, make_private_folder, state_home

_PROBE_SECONDS = 20
# Where agents keep logins, sessions and caches, if not in the home folder.
_STATE_VARIABLES = (
    *("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME"),
)


class Unavailable(Exception):
    """The message says why, in words that fit into a sentence."""


def working_wrapper(scratch: Scratch, dependencies: list[str]) -> list[str]:
    """The first command line that really starts here. Overlays need bubblewrap 0.11 and a kernel that allows them."""
    program = find_program("bwrap")
    if program is None:
        raise Unavailable("bubblewrap is not installed")
    mounts = list(_mounts(scratch))
    reason = ""
    for overlay in (True, False) if dependencies else (False,):
        supplied = [part for folder in dependencies for part in _dependency(scratch.root / folder, overlay)]
        isolation = ["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL", "--chdir", str(scratch.root)]
        wrapper = [program, *mounts, *supplied, *isolation, "--"]
        if not (reason := _failure(wrapper)):
            return wrapper
    raise Unavailable(f"bubblewrap does not work here ({reason})")


def _failure(wrapper: list[str]) -> str:
    try:
        probe = subprocess.run(
            [*wrapper, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return getattr(error, "strerror", None) or "it did not start in time"
    said = " ".join(probe.stderr.decode(errors="replace").split())
    return (said or f"exit {probe.returncode}") if probe.returncode else ""


def _dependency(folder: Path, overlay: bool) -> list[str]:
    path = str(folder)
    return ["--overlay-src", path, "--tmp-overlay", path] if overlay else ["--ro-bind", path, path]


def _mounts(scratch: Scratch) -> Iterator[str]:
    """Later mounts win."""
    repository = repository_of(scratch.root)
    open_folders = _existing([Path.home(), "/tmp", tempfile.gettempdir(), *map(os.environ.get, _STATE_VARIABLES)])
    # If one were missing, the agent could create and fill it.
    make_private_folder(config_folder())
    make_private_folder(state_home())
    ours = [state_home(), config_folder(), *config_folder().iterdir(), scratch.folder]
    around = [repository.top, repository.common] if repository else []
    # A repository of dotfiles holds the whole home folder, which has to stay open.
    closed = _existing([*ours, *(folder for folder in around if not Path.home().resolve().is_relative_to(folder))])
    # A mount point cannot be renamed, so no closed folder can be moved aside with its parent and made anew.
    above = {up for path in (*closed, scratch.root) for up in path.parents if _is_inside(up, open_folders)}
    yield from ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    for folder in sorted(above | open_folders):
        yield from ("--bind", str(folder), str(folder))
    for folder in sorted(closed):
        yield from ("--ro-bind", str(folder), str(folder))
    if repository:
        yield from ("--ro-bind", str(repository.common / "objects"), str(scratch.folder / OBJECTS))
    yield from ("--bind", str(scratch.work), str(scratch.root))


def _existing(paths: Iterable[Path | str | None]) -> set[Path]:
    real = {Path(os.path.realpath(path)) for path in paths if path and os.path.isabs(path)}
    return {path for path in real if path.exists() and path != path.parent}


def _is_inside(path: Path, folders: set[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
