"""Installed packages, which are too large to keep with a start and which the project's tests need.

Where bubblewrap has overlays, the real folder is mounted into a tree, and writes go to a layer of that tree. Elsewhere
the folder is mirrored: its folders are made anew and its files are hard links. Installers replace files and do not
edit them, so an install stays in the tree, and a workspace's relative links lead into the tree.
"""

import base64
import ctypes
import filecmp
import hashlib
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.runners.isolation.copying import copy_file, everything_in, make_link, names_in, remove_tree
from gsd_tui.runners.programs import find_program
from gsd_tui.runners.trees.redirecting import Redirection
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.links import is_junction

_NAMES = {"node_modules", "bower_components", "vendor", "deps", "Pods"}
_CACHES = {".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}
_SITE_FOLDERS = ("lib/python*/site-packages", "Lib/site-packages")
# These name the project by its path, or are edited in place, so each tree has its own.
_OWN_FILES = (
    *(".*", "pyvenv.cfg", "bin/*", "Scripts/*", ".bin/*", ".pnpm/lock.yaml", ".prisma/**/*", "autoload.php"),
    *("composer/*", "modules.txt", "Manifest.lock"),
    *(f"{site}/{name}" for site in _SITE_FOLDERS for name in ("*.pth", "*.egg-link", "__editable__*", "*/*_url.json")),
)
_QUOTED = re.compile(r"'([^'\n]+)'")


def is_package_folder(root: Path, folder: str) -> bool:
    """Asked only of folders that hold none of the project's own files."""
    if folder.rpartition("/")[2] in _NAMES:
        return bool(names_in(root / folder))
    return os.path.isfile(root / folder / "pyvenv.cfg")


def mirror(source: Path, place: Path, redirection: Redirection | None, linked_from_bytes: int) -> None:
    """`place` does not exist, and appears only once it is whole. Files under `linked_from_bytes` are copied."""
    partial = place.with_name(f"{place.name}.tmp.0")
    remove_tree(partial)
    if not _cloned(source.resolve(), partial):
        _link_all(str(source), str(partial), redirection, linked_from_bytes)
    clear_caches(partial)
    for pattern in _OWN_FILES:
        for own in list(partial.glob(pattern)):
            # A workspace's link may lead out of the folder, and what lies there is not ours to replace.
            if own.is_file() and own.resolve() == partial.resolve() / own.relative_to(partial):
                own.unlink()
                copy_file(source / own.relative_to(partial), own, redirection.contents if redirection else bytes)
    partial.rename(place)


def clear_caches(folder: Path) -> None:
    for name in _CACHES:
        remove_tree(folder / name)


def _cloned(source: Path, place: Path) -> bool:
    """A Mac makes hard links slowly, and clones a whole folder at once."""
    is_mac = sys.platform == "darwin"
    return is_mac and ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(place), 0) == 0


def _link_all(source: str, place: str, redirection: Redirection | None, linked_from_bytes: int) -> None:
    os.mkdir(place)
    with suppress(PermissionError, FileNotFoundError), os.scandir(source) as scan:
        for entry in scan:
            target = os.path.join(place, entry.name)
            if entry.is_symlink() or (sys.platform == "win32" and is_junction(entry.stat(follow_symlinks=False))):
                destination = os.readlink(entry).removeprefix("\\\\?\\")
                make_link(Path(target), redirection.text(destination) if redirection else destination)
            elif entry.is_dir():
                if entry.name not in _CACHES:
                    _link_all(entry.path, target, redirection, linked_from_bytes)
            elif entry.is_file():
                _link_file(entry, target, linked_from_bytes)


def _link_file(entry: os.DirEntry[str], target: str, linked_from_bytes: int) -> None:
    if not linked_from_bytes or entry.stat().st_size >= linked_from_bytes:
        # No link leads to another disk, or to another user's file.
        with suppress(OSError):
            return os.link(entry, target)
    with suppress(PermissionError, FileNotFoundError):
        shutil.copy2(entry, target)
    return None


def installed(folder: Path, real: Path) -> list[str]:
    """The packages in a mirror, or in an overlay's layer, that the real folder lacks or has in another version."""
    return sorted({name for name, mark in _packages(folder, real.name) if _differs(folder / mark, real / mark)})


def edited(layer: Path) -> list[str]:
    """The files in an overlay's layer, other than caches."""
    found = everything_in(layer, "", frozenset({*_CACHES, "__pycache__"}))
    return sorted(path for path, status in found if stat.S_ISREG(status.st_mode))


def signature(folder: Path) -> str:
    """It changes when a package is installed, upgraded or removed."""
    marks = sorted(mark for _, mark in _packages(folder, folder.name) if os.path.lexists(folder / mark))
    times = [(mark, (folder / mark).lstat().st_mtime_ns) for mark in marks]
    return hashlib.sha256(ascii(times).encode()).hexdigest()


def _packages(folder: Path, kind: str) -> Iterator[tuple[str, str]]:
    """Each package's name, and the path by which its version shows."""
    if kind == "node_modules":
        for entry in (*folder.glob("[!.@]*"), *folder.glob("@*/*")):
            name = entry.relative_to(folder).as_posix()
            yield name, name if entry.is_symlink() else f"{name}/package.json"
        # pnpm and Bun keep the packages themselves here, for a whole workspace, and elsewhere only links.
        yield from ((name, name) for entry in folder.glob(".*/?*@*") if (name := f"{entry.parent.name}/{entry.name}"))
        yield ".prisma", ".prisma/client/schema.prisma"
    elif kind in _NAMES:
        yield from ((name, name) for name in names_in(folder) if not name.startswith("."))
    else:
        for record in (record for site in _SITE_FOLDERS for record in folder.glob(f"{site}/*.dist-info")):
            yield record.stem, record.relative_to(folder).as_posix()


def _differs(own: Path, real: Path) -> bool:
    if not os.path.lexists(own) or not os.path.lexists(real):
        return os.path.lexists(own)
    if own.is_symlink():
        return not real.is_symlink() or not (own.readlink().is_absolute() or own.readlink() == real.readlink())
    return own.is_file() and not filecmp.cmp(own, real)


def virtualenv_by_path(root: Path) -> Path | None:
    """Poetry and Pipenv name a project's virtualenv after a hash of its path, so in a tree they would find none."""
    poetry = platformdirs.user_cache_path("pypoetry", appauthor=False) / "virtualenvs"
    pipenv = Path.home() / (".virtualenvs" if sys.platform == "win32" else ".local/share/virtualenvs")
    found = [
        *Path(os.environ.get("POETRY_VIRTUALENVS_PATH", poetry)).glob(f"*-{_short_hash(os.path.normcase(root))}-py*"),
        *Path(os.environ.get("WORKON_HOME", pipenv)).glob(f"*-{_short_hash(str(root / 'Pipfile'))}"),
    ]
    return max(found, key=os.path.getmtime, default=None)


def _short_hash(path: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]


def editable_sources(root: Path, folders: Iterable[str], variables: Mapping[str, str]) -> list[Path]:
    """The project's folders, relative to it, from which an editable install is imported by a Python within reach."""
    environments = [*(root / folder for folder in folders), Path.home() / ".local"]
    environments += [Path(active) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (active := variables.get(name))]
    environments += [
        Path(path).parent.parent for name in ("python", "python3", "pytest") if (path := find_program(name))
    ]
    sites = {site for environment in environments for pattern in _SITE_FOLDERS for site in environment.glob(pattern)}
    sources = (source for site in sorted(sites) for source in _import_folders(site))
    return list(dict.fromkeys(source.relative_to(root) for source in sources if source.is_relative_to(root)))


def _import_folders(site: Path) -> Iterator[Path]:
    files = ProjectFiles(site)
    for path in sorted([*site.glob("*.pth"), *site.glob("__editable__*finder.py")]):
        with suppress(UnreadableFile):
            for line in (files.read_text(path.name) or "").splitlines():
                if path.suffix == ".pth" and os.path.isabs(line):
                    yield Path(line.rstrip()).resolve()
                elif line.startswith("MAPPING"):
                    packages = (Path(package) for package in _QUOTED.findall(line) if os.path.isabs(package))
                    yield from (package.resolve().parent for package in packages)
