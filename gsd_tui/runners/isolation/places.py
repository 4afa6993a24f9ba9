"""Where a run's trees lie."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gsd_tui.runners.isolation.copying import remove_in_background, remove_tree
from gsd_tui.store.locks import process_is_alive
from gsd_tui.store.state import copies_home, writing


def start_folder(folder: Path) -> Path:
    """`folder` is the run's."""
    return folder.resolve() / "trees"


def _sites_folder(folder: Path) -> Path:
    """Apart from the run's folder, so that the path is short and that folder can go while a large tree is removed."""
    return copies_home().resolve() / "copies" / hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]


@dataclass(frozen=True)
class Site:
    """A folder that holds one tree of the project at `root`, in `path`, and beside it what that tree needs."""

    root: Path
    folder: Path
    path: Path

    @classmethod
    def of(cls, root: Path, run_folder: Path, name: str, depth: int = 1) -> "Site":
        """Tools name things after the project's folder, so the tree's path ends in `depth` names of the project's."""
        folder = _sites_folder(run_folder) / name
        names = [re.sub(r"\s", "-", part) for part in root.parts[1:][-depth:]]
        return cls(root, folder, folder.joinpath("in", *names))

    @property
    def outbox(self) -> Path:
        """For files that a command writes for us. It has the same path inside bubblewrap."""
        return self.folder / "out"

    @property
    def objects(self) -> Path:
        """Where the real repository's objects appear while the tree is mounted over the project."""
        return self.folder / "objects"

    def layer(self, folder: str) -> Path:
        """It takes the writes to a folder of the project that is mounted into the tree."""
        return self.layers / hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]

    @property
    def layers(self) -> Path:
        return self.folder / "layers"

    def remove_abandoned(self) -> None:
        """Removes the run's trees under test whose process was killed."""
        for folder in self.folder.parent.glob("test-*-*"):
            if not process_is_alive(int(folder.name.split("-")[1])):
                replace(self, folder=folder).remove()

    def remove(self) -> None:
        with writing(self.folder):
            remove_in_background(self.folder, copies_home() / "copies")
        with suppress(OSError):
            self.folder.parent.rmdir()


def remove_trees(folder: Path) -> None:
    """Removes the start, the copy and the trees under test of the run whose folder this is."""
    with writing(folder):
        remove_in_background(_sites_folder(folder), copies_home() / "copies")
        remove_tree(start_folder(folder))
