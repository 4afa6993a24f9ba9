"""What the work itself shows to be unfinished: a new stub, and a listed file that was never made."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from gsd_tui.model.code_smells import Smell, findings, is_stub
from gsd_tui.model.paths import is_denied, is_under, matches
from gsd_tui.model.proof import Cause, Reason
from gsd_tui.runners.specs import language_of
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.services.proof.trial import Trial


def new_stubs(code: Iterable[FileChange]) -> Iterator[Reason]:
    for change in code:
        if change.after is None or change.after.data is None:
            continue
        path, text = change.path, change.after.text
        known = Counter(found.text for found in findings(path, change.before.text if change.before else ""))
        stubs = [found for found in findings(path, text) if found.smell is Smell.STUB]
        added = Counter(found.text for found in stubs) - known
        if new := [found for found in stubs if found.text in added]:
            yield Reason(Cause.STUB, f"{path} has a new stub: `{new[-1].text}`", path, tuple(at.line for at in new))
        elif not change.before and language_of(path) and is_stub(path, text):
            yield Reason(Cause.STUB, f"{path} is new, and does nothing yet", path, (1,))


def never_made(trial: Trial, tree: Path, planning_folder: str) -> Iterator[Reason]:
    """`tree` holds the work, with whatever its commands have built."""
    for path in trial.listed:
        is_to_go = any(is_under(path, name) or matches(path, name) for name in trial.spec.deletes)
        is_excused = is_to_go or is_denied(path) or is_under(path, planning_folder) or trial.work.get(path)
        if not is_excused and not os.path.lexists(tree / path):
            yield Reason(Cause.NEVER_MADE, f"{path} is listed, and was never made", path)
