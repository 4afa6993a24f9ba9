"""The bubblewrap command line that puts a tree in the place of the real project."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from gsd_tui.runners.isolation.history import Repository
from gsd_tui.runners.isolation.places import Site
from gsd_tui.runners.programs import find_program
from gsd_tui.store.state import config_folder, copies_home, make_private_folder, state_home

_PROBE_SECONDS = 20
# Where agents keep logins, sessions and caches, if not in the home folder.
_STATE_VARIABLES = (
    *("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME"),
)
_HOW_TO_INSTALL = "To keep agents out of the real project, install your system's `bubblewrap` package."
_HOW_TO_ALLOW = (
    "To keep agents out of the real project, allow bubblewrap to make user namespaces. On Ubuntu 24.04 that takes an "
    "AppArmor profile for /usr/bin/bwrap with the rule `userns,`; docs/trust.md has it."
)


class Unavailable(Exception):
    """`reason` fits into a sentence. `advice` says how to get bubblewrap, on a system that can have it."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason)
        self.reason = reason if sys.platform == "linux" else "only Linux has bubblewrap"
        self.advice = advice if sys.platform == "linux" else ""


class Bubblewrap:
    """An implementer is `confined`: little else is writable, and its processes end with it. A test is not."""

    def __init__(self, site: Site, repository: Repository | None, *, confined: bool) -> None:
        self._site = site
        self._start = [_program(), *_mounts(site, repository, confined)]
        self._isolation = ["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL"] if confined else []

    def wrapper(self, overlays: Mapping[str, Sequence[Path]], shared: Iterable[str] = ()) -> list[str]:
        """`overlays` gives the layers of each folder from the bottom up. A `shared` path is the real project's."""
        root, mounts = self._site.root, []
        for folder, layers in overlays.items():
            own = self._site.layer(folder)
            for needed in (own / "upper", own / "work", self._site.path / folder):
                needed.mkdir(parents=True, exist_ok=True)
            mounts += [part for layer in layers for part in ("--overlay-src", str(layer))]
            mounts += ["--overlay", str(own / "upper"), str(own / "work"), str(root / folder)]
        mounts += [part for path in shared for part in ("--bind", str(root / path), str(root / path))]
        return [*self._start, *mounts, *self._isolation, "--chdir", str(root), "--"]

    def check(self, overlays: Mapping[str, Sequence[Path]]) -> None:
        """Raises unless it really starts. Overlays need bubblewrap 0.11, and a kernel and a disk that allow them."""
        _probe(self.wrapper(overlays))


def check_starts() -> None:
    """Raises unless bubblewrap starts here at all."""
    _probe([_program(), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--"])


def _program() -> str:
    if program := find_program("bwrap"):
        return program
    raise Unavailable("bubblewrap is not installed", _HOW_TO_INSTALL)


def _probe(wrapper: list[str]) -> None:
    command = [*wrapper, "/bin/sh", "-c", ":"]
    try:
        probe = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        said = getattr(error, "strerror", None) or "it did not start in time"
    else:
        if not probe.returncode:
            return
        said = " ".join(probe.stderr.decode(errors="replace").split()) or f"exit {probe.returncode}"
    raise Unavailable(f"bubblewrap does not work here ({said})", _HOW_TO_ALLOW)


def _mounts(site: Site, repository: Repository | None, confined: bool) -> Iterator[str]:
    """Later mounts win."""
    # If one were missing, the agent could create and fill it.
    for folder in (config_folder(), state_home(), copies_home(), site.objects, site.outbox):
        make_private_folder(folder)
    # Other trees lie here, with the project's secrets in them.
    hidden = sorted(_existing([state_home(), copies_home()]))
    closed = _existing([config_folder(), *config_folder().iterdir()])
    if confined:
        yield from _confinement(site, repository, closed, hidden)
    else:
        yield from ("--dev-bind", "/", "/")
    for folder in sorted(closed):
        yield from ("--ro-bind", str(folder), str(folder))
    yield from ("--bind", str(site.path), str(site.root))
    for folder in hidden:
        yield from ("--tmpfs", str(folder))
        if site.root.is_relative_to(folder):
            yield from ("--bind", str(site.path), str(site.root))
    yield from ("--bind", str(site.outbox), str(site.outbox))
    if repository:
        yield from ("--ro-bind", str(repository.common / "objects"), str(site.objects))
    for folder in hidden:
        yield from ("--remount-ro", str(folder))


def _confinement(site: Site, repository: Repository | None, closed: set[Path], hidden: list[Path]) -> Iterator[str]:
    open_folders = _existing([Path.home(), "/tmp", tempfile.gettempdir(), *map(os.environ.get, _STATE_VARIABLES)])
    # A repository of dotfiles holds the whole home folder, which has to stay open.
    around = [repository.top, repository.common] if repository else []
    read_only = _existing(folder for folder in around if not Path.home().resolve().is_relative_to(folder))
    # A mount point cannot be renamed, so no closed folder can be moved aside with its parent and made anew.
    guarded = (*closed, *hidden, *read_only, site.root)
    above = {up for path in guarded for up in path.parents if any(map(up.is_relative_to, open_folders))}
    yield from ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    for folder in sorted(above | open_folders):
        yield from ("--bind", str(folder), str(folder))
    for folder in sorted(read_only):
        yield from ("--ro-bind", str(folder), str(folder))


def _existing(paths: Iterable[Path | str | None]) -> set[Path]:
    real = {Path(os.path.realpath(path)) for path in paths if path and os.path.isabs(path)}
    return {path for path in real if path.exists() and path != path.parent}
