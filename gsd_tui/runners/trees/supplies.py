"""What a tree under test gets from the project besides a start: `.env`, other ignored files, and its neighbours."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from gsd_tui.model.paths import folders_of, is_denied
from gsd_tui.runners import contents
from gsd_tui.runners.isolation.copying import copy_file, everything_in, is_real_folder, make_link, names_in
from gsd_tui.runners.isolation.places import Site
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.survey import own_folders

MAX_COPIED_FILES = 10_000
MAX_COPIED_BYTES = 256 * 1024 * 1024
# Frameworks generate code here that type checks and tests import. The other leftovers are caches.
_CACHES = contents.LEFTOVERS - {".svelte-kit", ".nuxt", ".next", "node_modules", ".venv"}
_MOST_NEIGHBOURS = 500


def ignored_entries(start: Start, folders: Collection[str], taken: Collection[str]) -> list[str]:
    """The topmost ignored or secret entries of the project in these folders of a tree, but for `taken` paths."""
    rules, own = start.survey.rules, {*own_folders(start.root), *start.named}
    leading_to_named = folders_of(start.named)
    found: list[str] = []
    pending = ["", *folders]
    while pending:
        folder = pending.pop()
        for name in names_in(start.root / folder):
            path = f"{folder}/{name}" if folder else name
            if path in start.files or path in folders or path in taken or path in own:
                continue
            is_folder = is_real_folder(start.root / path)
            is_hidden = is_denied(name) or name in contents.LEFTOVERS or rules.cover(path, is_folder=is_folder)
            if not is_hidden or name in _CACHES or contents.is_transient(path):
                continue
            # A file that the task names is the start's or the work's, even in an ignored folder.
            (pending if is_folder and path in leading_to_named else found).append(path)
    return sorted(found)


def is_too_large(root: Path, path: str) -> bool:
    sizes = accumulate(status.st_size for _, status in everything_in(root, path, _CACHES))
    return any(count >= MAX_COPIED_FILES or size > MAX_COPIED_BYTES for count, size in enumerate(sizes))


def copy_entry(source: Path, target: Path, adapt: Callable[[bytes], bytes]) -> None:
    """What cannot be read, or goes meanwhile, is passed over."""
    with suppress(PermissionError, FileNotFoundError):
        if source.is_symlink():
            make_link(target, os.fsdecode(adapt(os.fsencode(os.readlink(source)))))
        elif source.is_dir():
            target.mkdir(exist_ok=True)
            for name in set(os.listdir(source)) - (_CACHES - {".git"}):
                copy_entry(source / name, target / name, adapt)
        elif source.is_file():
            copy_file(source, target, adapt)


def link_neighbours(site: Site) -> None:
    """Makes `../shared` in the tree lead where it does in the project."""
    for real, own in _folders_above(site):
        names = set(names_in(real)).difference(names_in(own), [".git"])
        for name in names if len(names) <= _MOST_NEIGHBOURS else ():
            make_link(own / name, str(real / name))


def _folders_above(site: Site) -> Iterator[tuple[Path, Path]]:
    for real, own in zip(site.root.parents, site.path.parents, strict=False):
        if own == site.folder:
            return
        yield real, own
