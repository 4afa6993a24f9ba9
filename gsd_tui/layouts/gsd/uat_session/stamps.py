"""Which work each answer speaks of.

A pass holds for the code that the tester had before them, so each answer gets a line such as
`tested: 2026-03-04T10:00:00Z on 3fa9c2d1e0b4`, with a digest of the phase's work. GSD ignores the line. A pass with
none is as old as its file. Since any write makes the file new, such passes get their line first.
"""

import hashlib
import re
from collections.abc import Sequence

from gsd_tui.layouts.gsd.uat import KEYS_AFTER_RESULT, Block, UatFile
from gsd_tui.layouts.gsd.uat_session import spelling
from gsd_tui.layouts.gsd.verification import covered_digest, newer_than
from gsd_tui.layouts.uat_format import Work
from gsd_tui.markdown.document import Splice
from gsd_tui.model.uat import Outcome
from gsd_tui.store.files import ProjectFiles

KEY = "tested"
EARLIER_WORK = "earlier work"
_STAMP = re.compile(rf"(?:before )?\d{{4}}-\S+ on ([0-9a-f]{{12}}|{EARLIER_WORK})")


def read_work(files: ProjectFiles, paths: Sequence[str]) -> Work:
    digests = {path: digest for path in sorted(set(paths)) if (digest := covered_digest(files, [path]))}
    return Work(list(digests), hashlib.sha256("".join(digests.values()).encode()).hexdigest()[:12])


def stamp_of(block: Block) -> str | None:
    """What the test was answered on. A `tested` line in other words is somebody's remark."""
    found = _STAMP.fullmatch(block.entries[KEY].value) if KEY in block.entries else None
    return found[1] if found else None


def work_of_undated(files: ProjectFiles, path: str, work: Work) -> str:
    """What the passes of this file that have no stamp were given on."""
    return EARLIER_WORK if newer_than(files, path, work.paths) else work.digest


def with_passes_stamped(file: UatFile, tested_on: str) -> UatFile:
    passes = [block for block in file.blocks if block.test.outcome is Outcome.PASS and not stamp_of(block)]
    line = f"{KEY}: before {spelling.now()} on {tested_on}"
    return spelling.edited(file, [_placed(block, [line]) for block in passes if not is_automated(file, block)])


def with_stamp(file: UatFile, at: int, tested_on: str) -> UatFile:
    block = file.blocks[at]
    lines = [] if block.test.outcome is Outcome.PENDING else [f"{KEY}: {spelling.now()} on {tested_on}"]
    return spelling.edited(file, [_placed(block, lines)])


def is_automated(file: UatFile, block: Block) -> bool:
    return file.document.value(block.entries.get("source")).strip().lower() == "automated"


def _placed(block: Block, lines: Sequence[str]) -> Splice:
    """In place of our earlier line, above a remark with the same key, or else below the answer."""
    if entry := block.entries.get(KEY):
        return Splice(entry.line, entry.line + bool(stamp_of(block)), lines)
    keys = ("result", *KEYS_AFTER_RESULT)
    end = max((block.entries[key].end for key in keys if key in block.entries), default=block.end)
    return Splice(end, end, lines)
