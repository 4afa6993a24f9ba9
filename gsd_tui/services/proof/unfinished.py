"""What the work itself shows to be unfinished: a new stub, and a listed file that was never made."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from gsd_tui.model.code_smells import Finding, Smell, findings, is_stub
from gsd_tui.model.paths import is_denied, is_under, matches
from gsd_tui.model.proof import Cause, Reason
from gsd_tui.runners.specs import language_of
from gsd_tui.runners.trees.work import Version, Work
from gsd_tui.services.proof.trial import Trial

_FUNCTION = re.compile(r"\b(?:def|function|func|fun|fn) (\w+)|^\s*(?:\w+ )*(\w+) ?(?:= ?(?:async )?)?\(.*\{$")
_REACH = 200


def new_stubs(code: Work) -> Iterator[Reason]:
    """One that only came along with a renamed file is not new."""
    moved = {stub for change in code if change.after is None for stub in _stubs(change.path, change.before).values()}
    for change in code:
        path, known = change.path, {*moved, *_stubs(change.path, change.before).values()}
        if new := {found: stub for found, stub in _stubs(path, change.after).items() if stub not in known}:
            text = f"{path} has a new stub: `{next(iter(new)).text}`"
            yield Reason(Cause.STUB, text, path, tuple(found.line for found in new))
        elif not (change.before or moved) and _does_nothing(path, change.after):
            yield Reason(Cause.STUB, f"{path} is new, and does nothing yet", path, (1,))


def _does_nothing(path: str, version: Version | None) -> bool:
    return bool(version and version.data is not None and language_of(path) and is_stub(path, version.text))


def _stubs(path: str, version: Version | None) -> dict[Finding, tuple[str, str]]:
    """Each with what tells it from another of the same text: the name of the function that it is in."""
    text = version.text if version else ""
    lines = text.split("\n")

    def owner(line: int) -> str:
        above = (_FUNCTION.search(each) for each in reversed(lines[max(0, line - _REACH) : line]))
        return next((match[1] or match[2] for match in above if match), "")

    return {found: (owner(found.line), found.text) for found in findings(path, text) if found.smell is Smell.STUB}


def never_made(trial: Trial, tree: Path, planning_folder: str) -> Iterator[Reason]:
    """`tree` holds the work, with whatever its commands have built."""
    for path in trial.listed:
        is_to_go = any(is_under(path, name) or matches(path, name) for name in trial.spec.deletes)
        is_excused = is_to_go or is_denied(path) or is_under(path, planning_folder) or trial.work.get(path)
        if not is_excused and not os.path.lexists(tree / path):
            yield Reason(Cause.NEVER_MADE, f"{path} is listed, and was never made", path)
