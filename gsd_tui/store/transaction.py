"""Changing a project's files: under the locks, from the bytes on disk, all of them or none."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

from gsd_tui.markdown.damage import damage
from gsd_tui.model.errors import SpecGap, UnreadableFile
from gsd_tui.model.paths import is_planning
from gsd_tui.store.change import Change, FileEdit
from gsd_tui.store.disk import mode_of
from gsd_tui.store.files import ProjectFiles, decode
from gsd_tui.store.journal import Step, Version, Write, Writer
from gsd_tui.store.landing import ChangedMeanwhile, sorted_folders_of
from gsd_tui.store.locks import own_lock
from gsd_tui.store.pending import writer_file
from gsd_tui.store.session import Session

MAX_TRIES = 5
_PREVIEW_AGAIN = "Nothing was written. Run it again to see a fresh preview."

T = TypeVar("T")


def commit(
    files: ProjectFiles,
    label: str,
    build: Callable[[Change], T],
    *,
    gsd_root: str | None = None,
    expected: Change | None = None,
    group: str = "",
) -> T:
    """Lands the edits that `build` makes, and gives its result.

    `build` runs under the locks, and again if another program changes one of its files meanwhile. So it must be quick,
    ask nothing and do nothing but edit its Change. `expected` is a Change that the user saw and approved. The writes of
    one `group` leave the undo history together.
    """
    session = Session(files)
    with own_lock(files.root):
        session.recover(before_write=True)
        with session.locked(label, gsd_root) as writer:
            for _ in range(MAX_TRIES - 1):
                try:
                    return _attempt(session, writer, Change(files), build, expected, group)
                except ChangedMeanwhile:
                    continue
            return _attempt(session, writer, Change(files), build, expected, group)


def recover(files: ProjectFiles) -> str | None:
    """Finishes or rolls back an interrupted change, and says what it did. None if there was none."""
    if not writer_file(files.root).exists():
        return None
    with own_lock(files.root):
        return Session(files).recover()


def _attempt(
    session: Session, writer: Writer, change: Change, build: Callable[[Change], T], expected: Change | None, group: str
) -> T:
    for edit in expected.edits if expected else ():
        if change.read_bytes(edit.path) != edit.before:
            raise SpecGap(f"{edit.path} has changed since the preview", _PREVIEW_AGAIN)
    result = build(change)
    if expected and (differing := {edit.path for edit in change.edits} ^ {edit.path for edit in expected.edits}):
        raise SpecGap(f"the files to change differ from the preview: {', '.join(sorted(differing))}", _PREVIEW_AGAIN)
    write = _planned(change, writer, group)
    if write.steps:
        session.land(write)
    return result


def _planned(change: Change, writer: Writer, group: str) -> Write:
    origins = {target: source for source, target in change.moves.items()}
    steps = [_step(change, edit, origins.get(edit.path)) for edit in change.edits]
    steps = [step for step in steps if step.before != step.after]
    needed = sorted_folders_of(step.path for step in steps if step.after)
    # GSD expects its folders to stay. A folder of code goes with its last file, as it does in git.
    deleted = [step.path for step in steps if step.after is None and not is_planning(step.path)]
    return Write(
        label=writer.label,
        at=datetime.now(UTC),
        gsd_root=writer.gsd_root,
        steps=steps,
        new_folders=[folder for folder in needed if folder in writer.spare_folders or not change.files.exists(folder)],
        old_folders=sorted_folders_of([*change.moves, *deleted]),
        group=group,
    )


def _step(change: Change, edit: FileEdit, origin: str | None) -> Step:
    root = change.files.root
    before = after = None
    if edit.before and edit.after is not None:
        _require_editable(edit.path, decode(edit.before))
    if edit.before is not None:
        moved = edit.after is None and edit.path in change.moves
        modified_ns = _modified_ns(change.files, edit.path) if moved else None
        before = Version(data=edit.before, mode=mode_of(root / edit.path), modified_ns=modified_ns)
    if edit.after is not None:
        mode = _with_execute_bits(mode_of(root / (origin or edit.path)), edit.executable)
        unedited = origin is not None and change.original(origin) == edit.after
        modified_ns = _modified_ns(change.files, origin) if origin and unedited else None
        after = Version(data=edit.after, mode=mode, modified_ns=modified_ns)
    return Step(path=edit.path, before=before, after=after)


def _require_editable(path: str, text: str) -> None:
    """An edit of a planning file that we cannot have read rightly would only make it harder to mend."""
    if not (is_planning(path) and path.lower().endswith((".md", ".json"))):
        return
    if found := damage(text):
        raise UnreadableFile(path, found.located, f"{found.hint} Nothing was written.")


def _modified_ns(files: ProjectFiles, path: str) -> int | None:
    try:
        return os.stat(f"{files.root}/{path}").st_mtime_ns
    except OSError:
        return None


def _with_execute_bits(mode: int | None, executable: bool | None) -> int | None:
    if mode is None:
        return 0o755 if executable else None
    if executable is None or executable == bool(mode & 0o100):
        return mode
    # Whoever may read the file may run it.
    return mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
