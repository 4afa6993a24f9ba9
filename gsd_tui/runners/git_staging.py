"""Working out what a commit holds, from edits and not from the files on disk.

A file on disk may hold more than one task's work: an edit that the owner had not committed when the task began, or a
later task's. So each edit's own change, from `before` to `after`, is merged onto the version in HEAD. The user's
index plays no part. Filters run here, so the caller must have had them approved.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.runners import git
from gsd_tui.runners.git import Entry
from gsd_tui.runners.git_ignore import ignored_paths
from gsd_tui.runners.line_merge import merged_closely

_FILTER_SECONDS = 600


class Edit(NamedTuple):
    """None stands for a file that does not exist.

    A `whole` edit commits the file as it is on disk. One that `may_be_whole` does so if its change cannot be told
    apart from the others in the file.
    """

    path: str
    before: bytes | None = None
    after: bytes | None = None
    executable: bool | None = None
    whole: bool = False
    may_be_whole: bool = False


# By path. None stands for a file that goes.
Entries = dict[str, Entry | None]


class Entangled(GsdError):
    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(f"uncommitted edits in {', '.join(paths)} cannot be told apart from this work")
        self.paths = tuple(paths)


def staged(top: Path, parent: str, edits: Sequence[Edit]) -> Entries:
    """What the edits change in the parent commit. Paths are relative to the top of the repository."""
    head = git.tree_entries(top, parent) if parent else {}
    ignored = ignored_paths(top, [edit.path for edit in edits if edit.path not in head])
    has_modes = git.answer(top, "config", "--type=bool", "core.fileMode") != "false"
    entries: Entries = {}
    entangled = []
    for edit in edits:
        old = head.get(edit.path)
        if edit.path in ignored:
            continue
        try:
            new = _entry(top, edit, old, has_modes)
        except Entangled:
            entangled.append(edit.path)
            continue
        if new != old:
            entries[edit.path] = new
    if entangled:
        raise Entangled(entangled)
    return entries


def write_entries(top: Path, entries: Entries, disarmed: Sequence[str], env: Mapping[str, str] | None = None) -> None:
    """Into the index that `env` names, or the user's. `disarmed` are git's disarming options."""
    is_long = None in entries.values() and git.answer(top, "rev-parse", "--show-object-format") == "sha256"
    gone = "0 " + "0" * (64 if is_long else 40)
    # Removals go first, since a file may give way to a folder of its name.
    ordered = sorted(entries.items(), key=lambda pair: pair[1] is not None)
    lines = git.nul_joined(f"{' '.join(entry) if entry else gone}\t{path}" for path, entry in ordered)
    git.call(top, *disarmed, "update-index", "-z", "--index-info", stdin=lines, env=env)


def merged_entry(top: Path, base: Entry | None, ours: Entry | None, theirs: Entry | None) -> Entry | None:
    """Raises Entangled, with no path, if the two changes to `base` conflict."""
    if ours == base or _blob(ours) == _blob(theirs):
        return theirs
    if theirs == base:
        return ours
    if base and ours and theirs:
        texts = (git.call_bytes(top, "cat-file", "blob", entry.blob) for entry in (base, ours, theirs))
        if (text := merged_closely(*texts)) is not None:
            return Entry(theirs.mode, _stored(top, text))
    raise Entangled(())


def _entry(top: Path, edit: Edit, old: Entry | None, has_modes: bool) -> Entry | None:
    file = top / edit.path
    if file.is_symlink():
        return Entry(git.LINK_MODE, _stored(top, os.fsencode(os.readlink(file))))
    executable = edit.executable
    if executable is None and (old is None or edit.whole):
        executable = file.is_file() and os.access(file, os.X_OK)
    mode = old.mode if old and old.mode != git.LINK_MODE else git.PLAIN_MODE
    if has_modes and executable is not None:
        mode = git.EXECUTABLE_MODE if executable else git.PLAIN_MODE
    # Git leaves the line ends of a file alone once it holds that file with CRLF.
    is_raw = old is not None and b"\r\n" in (edit.before or b"") and _stored(top, edit.before or b"") == old.blob

    def entry_of(data: bytes | None, mode: str) -> Entry | None:
        return None if data is None else Entry(mode, _stored(top, data, "" if is_raw else edit.path))

    def on_disk() -> Entry | None:
        if not file.is_file():
            return None
        return Entry(mode, _hashed(top, b"", *["--no-filters"] * is_raw, "--", edit.path))

    if edit.whole:
        return on_disk()
    try:
        return merged_entry(top, entry_of(edit.before, old.mode if old else mode), old, entry_of(edit.after, mode))
    except Entangled:
        # A file with nothing uncommitted in it has been committed by other means.
        if (whole := on_disk()) == old or edit.may_be_whole:
            return whole
        raise


def _blob(entry: Entry | None) -> str:
    return entry.blob if entry else ""


def _stored(top: Path, data: bytes, path: str = "") -> str:
    """With a `path`, the data goes through the filters and line-end rules of that file."""
    return _hashed(top, data, f"--path={path}" if path else "--no-filters", "--stdin")


def _hashed(top: Path, data: bytes, *arguments: str) -> str:
    return git.call_bytes(top, "hash-object", "-w", *arguments, stdin=data, time_limit=_FILTER_SECONDS).decode().strip()
