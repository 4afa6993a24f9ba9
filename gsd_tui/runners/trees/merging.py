"""Landing work in a project that may have moved on since the work began."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import IoViolation, SpecGap
from gsd_tui.model.paths import folders_of
from gsd_tui.runners import git, three_way
from gsd_tui.runners.trees.start import Start, version_in
from gsd_tui.runners.trees.work import FileChange, Version, Work, same
from gsd_tui.store.change import Change, FileEdit
from gsd_tui.store.spelling import Spelling

UNRECOVERABLE = "would be deleted, and git does not hold it"
_MARKER = re.compile(rf"^(?:<<<<<<< {three_way.OURS}|>>>>>>> {three_way.THEIRS})\r?$", re.MULTILINE)


class ProjectMoved(SpecGap):
    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(f"changed in the project during the run: {', '.join(paths)}", "Nothing was applied.")
        self.paths = tuple(paths)


class Merge(NamedTuple):
    """`work` starts from the newer files. Text in conflict holds markers; any other conflict keeps the work's side."""

    work: Work
    conflicts: tuple[str, ...]


def merge(work: Work, onto: Start) -> Merge:
    """Three ways, file by file. A change that is there already drops out."""
    return _merge(work, onto.version)


def merge_into_project(root: Path, work: Work) -> Merge:
    spelling = Spelling(root)
    return _merge(work, lambda path: version_in(root, path) if spelling.of(path) == path else None)


def _merge(work: Work, version_of: Callable[[str], Version | None]) -> Merge:
    changes, conflicts = [], []
    for change in work:
        newer = version_of(change.path)
        after, is_clean = _merged(change, newer)
        if not same(newer, after):
            changes.append(replace(change, before=newer, after=after))
        if not is_clean:
            conflicts.append(change.path)
    return Merge(replace(work, changes=tuple(changes)), tuple(conflicts))


def _merged(change: FileChange, newer: Version | None) -> tuple[Version | None, bool]:
    before, after = change.before, change.after
    if change.refusal or same(newer, before) or same(newer, after):
        return after, True
    base = before.data if before else b""
    if not (after and newer) or base is None or after.data is None or newer.data is None:
        return after, False
    executable = newer.executable if before and before.executable == after.executable else after.executable
    data, is_clean = three_way.merge(base, newer.data, after.data)
    return Version.of(data, executable), is_clean


def has_conflict_markers(change: FileChange) -> bool:
    """Whether markers of ours are still in the file."""
    before, after = (len(_MARKER.findall(side.text if side else "")) for side in (change.before, change.after))
    return after > before


def stage(change: Change, work: Work) -> None:
    """Adds the work to a write. A file that has its new contents already is passed over, so this can be repeated."""
    if refused := [each for each in work if each.refusal or each.lacks_contents]:
        reasons = (f"{each.path} {each.refusal or 'is a link, a secret or too large to keep'}." for each in refused)
        raise IoViolation([each.path for each in refused], " ".join(reasons))
    # A rename to another letter case is a deletion and a new file, which a disk that ignores case sees as one.
    spelling, paths = Spelling(change.files.root), set(work.paths)
    renamed = (path for path in paths if (on_disk := spelling.of(path)) != path and on_disk in paths)
    change.assume(FileEdit(path, None, None) for path in renamed)
    edits = [each.edit for each in work]
    if moved := [edit.path for edit in edits if change.read_bytes(edit.path) not in (edit.before, edit.after)]:
        raise ProjectMoved(moved)
    for edit in sorted(edits, key=lambda edit: edit.after is not None):
        change.write_bytes(edit.path, edit.after, edit.executable)


def unrecoverable(root: Path, work: Work) -> list[str]:
    """The files that the work deletes and whose contents git does not hold. A file that it only moves is not lost."""
    kept = {change.after.digest for change in work if change.after}
    deleted = {c.path: c.before.data for c in work if c.before and not c.after and c.before.digest not in kept}
    by_repository: dict[str, dict[str, bytes]] = {}
    for path, data in deleted.items():
        if data:
            nested = (folder for folder in folders_of([path]) if (root / folder / ".git").exists())
            by_repository.setdefault(max(nested, default=""), {})[path] = data
    return sorted(path for folder, files in by_repository.items() for path in _not_held(root / folder, files))


def _not_held(folder: Path, files: dict[str, bytes]) -> list[str]:
    algorithm = git.answer(folder, "rev-parse", "--show-object-format")
    if not algorithm:
        return list(files)
    # The index counts beside HEAD. Git may store a text with other line ends than it has on disk.
    listed = git.answer(folder, "ls-files", "--stage") + " " + git.answer(folder, "ls-tree", "-r", "HEAD")
    held = set(listed.split())

    def is_held(data: bytes) -> bool:
        return hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest() in held

    return [path for path, data in files.items() if not (is_held(data) or is_held(data.replace(b"\r\n", b"\n")))]
