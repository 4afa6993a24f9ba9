"""Paths on a disk that ignores letter case, as those of Macs and Windows do."""

import os
import unicodedata
from pathlib import Path


class Spelling:
    """How the disk spells the paths below a folder. It lists each folder once, so do not keep it across changes."""

    def __init__(self, root: Path) -> None:
        self._prefix = os.path.join(root, "")
        self._listings: dict[str, tuple[set[str], dict[str, str]]] = {}

    def of(self, path: str) -> str:
        """`README.md` for `readme.md`, where both open one file. What does not exist keeps its spelling."""
        folder, slash, name = path.rpartition("/")
        folder = folder and self.of(folder)
        names, by_folded = self._listing(folder)
        if name not in names and os.path.lexists(self._prefix + folder + slash + name):
            listed = by_folded.get(_folded(name), name)
            # Git composes the accents that a Mac's disk may keep apart, and its spelling is the one that plans use.
            name = name if _composed(listed) == _composed(name) else listed
        return folder + slash + name

    def _listing(self, folder: str) -> tuple[set[str], dict[str, str]]:
        if folder not in self._listings:
            try:
                names = os.listdir(self._prefix + folder)
            except (OSError, ValueError):
                names = []
            self._listings[folder] = (set(names), {_folded(name): name for name in names})
        return self._listings[folder]


def ignores_case(root: Path) -> bool:
    """Judged by the first name in the folder that has a case."""
    names = os.listdir(root)
    other = next((name.swapcase() for name in names if name.swapcase() not in names), None)
    return other is not None and os.path.lexists(root / other)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name).casefold()
