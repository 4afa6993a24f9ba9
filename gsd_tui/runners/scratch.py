"""A copy of the project for an implementer to work in, and the way back for what it changed."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

from gsd_tui.model.errors import GsdError, IoViolation, SpecGap, UnreadableFile
from gsd_tui.model.paths import is_denied, normalised
from gsd_tui.runners.contents import FileState
from gsd_tui.runners.isolation import copying
from gsd_tui.runners.isolation.agent_config import is_agent_config
from gsd_tui.runners.isolation.baseline import RECORD, WORK, Baseline, is_withheld, make_copy, packed, unpacked
from gsd_tui.runners.isolation.comparing import Comparison
from gsd_tui.runners.isolation.places import Site
from gsd_tui.store import records
from gsd_tui.store.change import Change, FileEdit, unified_diff
from gsd_tui.store.files import MAX_FILE_BYTES, ProjectFiles
from gsd_tui.store.state import make_private_folder, writing

_MAX_FILES_REMOVED_AT_ONCE = 500


class Scratch:
    """`folder` is wholly ours. It holds the copy, `work`, and beside it the baseline.

    `originals` is a snapshot of the real project as it was copied. It is empty after `open`.
    """

    def __init__(self, root: Path, folder: Path, baseline: Baseline, originals: dict[str, FileState]) -> None:
        self.originals = originals
        self.root = root
        self.folder = folder
        self.work = folder / WORK
        self._baseline = baseline

    @classmethod
    def create(cls, root: Path, folder: Path, *, also: Iterable[str] = ()) -> "Scratch":
        """Replaces whatever `folder` held. `also` holds the files and folders that the task names, ignored or not."""
        root, folder = root.resolve(), folder.resolve()
        with writing(folder):
            _clear(folder)
            make_private_folder(folder)
            try:
                scratch = cls(root, folder, *make_copy(root, folder, also))
                scratch._save()
            except BaseException:
                _clear(folder)
                raise
        return scratch

    @classmethod
    def open(cls, root: Path, folder: Path) -> "Scratch | None":
        """None unless `folder` holds a finished copy of this project."""
        root, folder = root.resolve(), folder.resolve()
        baseline = records.load(folder / RECORD, Baseline)
        whole = baseline is not None and baseline.root == str(root) and (folder / WORK).is_dir()
        return cls(root, folder, baseline, {}) if baseline and whole else None

    @property
    def site(self) -> Site:
        return Site(self.root, self.folder, self.work)

    @property
    def packages(self) -> list[str]:
        return self.dependencies

    @property
    def dependencies(self) -> list[str]:
        """The real project's folders of installed packages, which the copy lacks until a fence supplies them."""
        return self._baseline.dependencies

    def changes(self) -> list[str]:
        """What is new, changed, deleted or of another mode. The ignore rules are those of the baseline."""
        if self.work.is_symlink():
            raise GsdError("the scratch copy was replaced by a link", "Discard the run.")
        return Comparison(self.folder, self._baseline).changes()

    def refusal(self, path: str) -> str | None:
        """Why this change can never come back, in words that follow the path."""
        if normalised(path) != path:
            return "has a name that is not a plain path"
        if is_denied(path, named=path in self._baseline.named):
            return "is a denied path"
        if is_agent_config(path) and path not in self._baseline.files and os.path.lexists(self.root / path):
            return "is agent configuration that was left out of the copy"
        for side, where in ((self.work, "the copy"), (self.root, "the project")):
            if fault := _fault(side, path, replaceable=side == self.work and path in self._baseline.files):
                return f"{fault} in {where}"
        return None

    def conflicts(self, paths: Iterable[str]) -> list[str]:
        """The real files that match neither the baseline nor, already, the copy."""
        return [path for path in paths if self._conflicts(path, copying.state_of(str(self.root / path)))]

    def _conflicts(self, path: str, real: FileState | None) -> bool:
        accepted = (self._known(path), self._copied(path))
        return (real and real[:2]) not in [state and state[:2] for state in accepted]

    def _known(self, path: str) -> FileState | None:
        return unpacked(self._baseline.files[path]) if path in self._baseline.files else None

    def _copied(self, path: str) -> FileState | None:
        return None if copying.is_below_link(self.work, path) else copying.state_of(str(self.work / path))

    def diff(self, path: str) -> str:
        """From the real file to the copy's. The contents of a refused path are never shown."""
        if reason := self.refusal(path):
            return f"{path} {reason}\n"
        try:
            edit = FileEdit(path, ProjectFiles(self.root).read_bytes(path), self._read(path))
        except UnreadableFile as error:
            return f"{error.message}\n"
        mode = {True: "becomes executable", False: "is no longer executable", None: ""}[self._new_mode(path)]
        shown = (mode and f"{path} {mode}\n") + (unified_diff(edit) if edit.before != edit.after else "")
        return shown or f"{path} {_invisible_change(edit)}\n"

    def _read(self, path: str) -> bytes | None:
        return None if (self.work / path).is_dir() else ProjectFiles(self.work).read_bytes(path)

    def _new_mode(self, path: str) -> bool | None:
        known, copied = self._known(path), self._copied(path)
        return copied.executable if copied and copied.executable != bool(known and known.executable) else None

    def drop(self, path: str) -> None:
        """Makes the path in the copy what it is in the project now."""
        if {"", ".", ".."}.intersection(path.split("/")) or os.path.isabs(path):
            raise IoViolation([path], "The path leads outside the project.")
        with writing(self.work / path):
            wanted = path in self._baseline.files or os.path.lexists(self.root / path)
            # A file or link that took a folder's place may have gone already, when a file below it was dropped.
            restored = _is_real_folder(self.work / path) and path in copying.folders_of(self._baseline.files)
            if self._clear_way(path, wanted) and not restored:
                copying.remove_tree(self.work / path)
            self._baseline.files.pop(path, None)
            if wanted and not is_withheld(path, self._baseline.named) and not copying.is_below_link(self.root, path):
                for copied in copying.copy_files(self.root, self.work, [path]).values():
                    self._baseline.files[path] = packed(copied.copy)
        self._save()

    def _clear_way(self, path: str, wanted: bool) -> bool:
        """Whether only real folders lead to the path in the copy. For a `wanted` file, what is in the way goes."""
        for folder in sorted(copying.folders_of([path])):
            place = self.work / folder
            if not _is_real_folder(place):
                if wanted:
                    copying.remove_tree(place)
                return False
        return True

    def stage(self, change: Change, paths: Iterable[str]) -> None:
        """Adds the copy's version of each path to the change."""
        paths = list(paths)
        if refused := {path: reason for path in paths if (reason := self.refusal(path))}:
            raise IoViolation(list(refused), " ".join(f"{path} {reason}." for path, reason in refused.items()))
        if conflicts := [path for path in paths if self._conflicts(path, self._as_read(change, path))]:
            raise SpecGap(
                f"changed in the project during the run: {', '.join(conflicts)}",
                f"Nothing was applied. The implementer's version is in {self.work}. --drop PATH keeps yours.",
            )
        for path in paths:
            change.write_bytes(path, self._read(path), self._new_mode(path))

    def _as_read(self, change: Change, path: str) -> FileState | None:
        if (data := change.read_bytes(path)) is None:
            return None
        real = copying.state_of(str(self.root / path))
        return FileState(hashlib.sha256(data).hexdigest(), bool(real and real.executable))

    def set_aside(self) -> Path:
        """Frees the folder for a new copy, and gives the place where this one can still be read."""
        with writing(self.folder):
            return self.folder.rename(self.folder.with_name(f"earlier-{time.time_ns()}")) / WORK

    def remove(self) -> None:
        with writing(self.folder):
            if len(self._baseline.files) > _MAX_FILES_REMOVED_AT_ONCE:
                copying.remove_in_background(self.folder)
            else:
                _clear(self.folder)

    def _save(self) -> None:
        records.save(self.folder / RECORD, self._baseline)


def _clear(folder: Path) -> None:
    # The record goes first: beside half a copy it would read as a run that deleted files.
    copying.remove_tree(folder / RECORD)
    copying.remove_tree(folder)


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _fault(side: Path, path: str, *, replaceable: bool) -> str | None:
    """A `replaceable` file counts as deleted if a folder took its place, or a file the place of its folder."""
    if copying.is_below_link(side, path):
        return "lies below a symbolic link"
    try:
        status = os.lstat(side / path)
    except FileNotFoundError:
        return None
    except NotADirectoryError:
        return None if replaceable else "lies below a file"
    except OSError:
        return "cannot be read"
    if stat.S_ISLNK(status.st_mode):
        return "is a symbolic link"
    if stat.S_ISDIR(status.st_mode):
        return None if replaceable else "is a folder"
    if not stat.S_ISREG(status.st_mode):
        return "is not a regular file"
    return f"is over the size limit of {MAX_FILE_BYTES >> 20} MB" if status.st_size > MAX_FILE_BYTES else None


def _invisible_change(edit: FileEdit) -> str:
    if edit.before == edit.after:
        return "is the same in the project"
    if edit.before is None or edit.after is None:
        return "is a new empty file" if edit.before is None else "was empty and is deleted"
    return "differs only in its line ends"
