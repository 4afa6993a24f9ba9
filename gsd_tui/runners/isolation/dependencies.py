"""Installed dependencies, which are too large to copy and which the project's tests need."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.store.files import ProjectFiles

_NAMES = {"node_modules", "bower_components", "vendor", "deps", "Pods"}
_CACHES = {".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}
_SITE_FOLDERS = ("lib/python*/site-packages", "Lib/site-packages")
_QUOTED = re.compile(r"'([^'\n]+)'")


def is_dependency_folder(root: Path, folder: str) -> bool:
    """Asked only of folders that hold none of the project's own files."""
    if folder.rpartition("/")[2] not in _NAMES:
        return os.path.isfile(root / folder / "pyvenv.cfg")
    try:
        return bool(os.listdir(root / folder))
    except OSError:
        return False


def link(real: Path, place: Path) -> None:
    """Makes the real folder usable at `place`, where nothing can be mounted."""
    if real.name != "node_modules":
        place.symlink_to(real, target_is_directory=True)
        return
    _link_packages(real, place)


def _link_packages(real: Path, place: Path) -> None:
    """One link a package, so that caches and new packages stay in the copy, and a workspace link leads into it."""
    place.mkdir()
    for entry in real.iterdir():
        if entry.is_symlink():
            (place / entry.name).symlink_to(os.readlink(entry))
        elif entry.is_dir() and (entry.name.startswith("@") or entry.name == ".bin"):
            _link_packages(entry, place / entry.name)
        elif entry.name not in _CACHES:
            (place / entry.name).symlink_to(entry, target_is_directory=entry.is_dir())


def editable_sources(root: Path, environments: Iterable[Path]) -> list[Path]:
    """The project's folders, relative to it, from which these virtualenvs import an editable install."""
    sites = [site for environment in environments for pattern in _SITE_FOLDERS for site in environment.glob(pattern)]
    sources = (source for site in sites for source in _import_folders(site))
    return list(dict.fromkeys(source.relative_to(root) for source in sources if source.is_relative_to(root)))


def _import_folders(site: Path) -> Iterator[Path]:
    files = ProjectFiles(site)
    for path in sorted([*site.glob("*.pth"), *site.glob("__editable__*finder.py")]):
        with suppress(UnreadableFile):
            for line in (files.read_text(path.name) or "").splitlines():
                if path.suffix == ".pth" and os.path.isabs(line):
                    yield Path(line.rstrip())
                elif line.startswith("MAPPING"):
                    yield from (Path(package).parent for package in _QUOTED.findall(line) if os.path.isabs(package))
