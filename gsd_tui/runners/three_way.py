"""Git's three-way merge of one file's contents."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from gsd_tui.runners import git
from gsd_tui.store.state import writing

# What the markers of a conflict call the two sides.
OURS, THEIRS = "the project", "this task"
_MOST_CONFLICTS = 127


class Merged(NamedTuple):
    """Unless it `is_clean`, `data` holds markers. For a binary file, or without git, it is then `theirs`."""

    data: bytes
    is_clean: bool


def merge(base: bytes, ours: bytes, theirs: bytes) -> Merged:
    if ours in (base, theirs) or theirs == base:
        return Merged(ours if theirs == base else theirs, True)
    with writing("a temporary file"), tempfile.TemporaryDirectory() as name:
        versions = {OURS: ours, "the start": base, THEIRS: theirs}
        for label, data in versions.items():
            Path(name, label).write_bytes(data)
        try:
            result = git.run(Path(name), "merge-file", "--stdout", *versions)
        except git.GitFailed:
            return Merged(theirs, False)
    # The status counts the conflicts.
    return Merged(result.stdout if 0 <= result.returncode <= _MOST_CONFLICTS else theirs, result.returncode == 0)
