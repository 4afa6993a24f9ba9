"""Packages that landed tasks installed, kept for the tasks after them.

Nothing is ever written into the project's own folders of packages. So that the rest of a phase can build on a task that
added one, what it installed moves here, and later trees get it. Once the owner installs anything in the project, that
folder is newer, and what was kept for it is dropped.
"""

import os
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.runners.isolation.copying import names_in, remove_tree
from gsd_tui.runners.trees import packages
from gsd_tui.store import records
from gsd_tui.store.locks import own_lock
from gsd_tui.store.state import copies_home, make_private_folder, state_folder, writing

# A run that began earlier may still have a layer mounted.
_UNUSED_FOR_SECONDS = 86_400


class _Folder(BaseModel):
    """`signature` is that of the project's folder. `made_in` is the copy whose path the files may name."""

    signature: str
    layers: list[Path]
    made_in: Path


class _Record(BaseModel):
    folders: dict[str, _Folder] = {}


class HandedOn:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._home = copies_home().resolve() / "packages" / state_folder(root).name
        self._file = self._home / "packages.json"
        self._folders = self._still_newer()

    def _still_newer(self) -> dict[str, _Folder]:
        record = records.load(self._file, _Record) or _Record()
        folders = {
            folder: kept
            for folder, kept in record.folders.items()
            if kept.signature == packages.signature(self._root / folder) and all(map(os.path.isdir, kept.layers))
        }
        in_use = {layer.parent for kept in folders.values() for layer in kept.layers}
        for holder in (self._home / name for name in names_in(self._home) if name != self._file.name):
            with suppress(OSError):
                if holder in in_use:
                    os.utime(holder)
                elif holder.stat().st_mtime < time.time() - _UNUSED_FOR_SECONDS:
                    remove_tree(holder)
        return folders

    @property
    def folders(self) -> list[str]:
        return sorted(self._folders)

    @property
    def aliases(self) -> list[Path]:
        return [kept.made_in for kept in self._folders.values()]

    def layers(self, folder: str) -> list[Path]:
        """Where a tree gets this folder of packages from, from the bottom up."""
        return self._folders[folder].layers if folder in self._folders else [self._root / folder]

    def take(self, sources: Mapping[str, Sequence[Path]], made_in: Path) -> None:
        """Moves the top layer of each folder here. One that is alone is the whole folder."""
        with own_lock(self._root), writing(self._home):
            self._folders = self._still_newer()
            for folder, (*below, top) in sources.items():
                holder = self._home / secrets.token_hex(6)
                make_private_folder(holder)
                layers = [*(self.layers(folder) if below else ()), top.rename(holder / Path(folder).name)]
                signature = packages.signature(self._root / folder)
                self._folders[folder] = _Folder(signature=signature, layers=layers, made_in=made_in)
            records.save(self._file, _Record(folders=self._folders))
