"""What verification and UAT found wrong with a phase, as tasks that would mend it."""

import re
from collections.abc import Iterator
from typing import Any

from gsd_tui.layouts.gsd.gap_status import is_closed
from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.layouts.gsd.uat import Item, UatFile
from gsd_tui.layouts.gsd.uat_session.cards import REPORTED, answer_of, expected_of
from gsd_tui.layouts.gsd.uat_session.gaps import gap_id
from gsd_tui.layouts.outline import Entry
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import Frontmatter, flattened, frontmatter
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.text import one_line, shortened
from gsd_tui.store.files import ProjectFiles

_FINDINGS = {"reason": "Found", "root_cause": "Cause", "missing": "Missing"}


def open_gaps(files: ProjectFiles, phase: Phase, prefix: str) -> list[Entry]:
    return [*_verification_gaps(files, phase, prefix), *_uat_gaps(files, phase, prefix)]


def _verification_gaps(files: ProjectFiles, phase: Phase, prefix: str) -> Iterator[Entry]:
    path = phase.verification.path
    if path is None or phase.verification.written is not Verdict.GAPS_FOUND:
        return
    # A report may tell of its gaps in prose alone.
    listed: list[Any] = head_of(files.read_text(path) or "")[0].entries("gaps")
    for number, gap in enumerate(listed or [{"truth": f"No gap that {path} tells of is left"}], 1):
        fields = Frontmatter(gap if isinstance(gap, dict) else {"truth": flattened(gap)})
        if not is_closed(fields.text("status")):
            truth = flattened(fields.data.get("truth") or gap)
            yield _entry(fields.text("gap_id") or f"G-{prefix}-V{number}", truth, truth, fields, path)


def _uat_gaps(files: ProjectFiles, phase: Phase, prefix: str) -> Iterator[Entry]:
    for session in phase.uat:
        file = UatFile(files.read_text(session.path) or "")
        for block in (block for block in file.all_blocks if block.test.is_unresolved_issue):
            still_open: list[Item | None] = [gap for gap in block.gaps if not gap.is_resolved]
            for gap in still_open or [None]:
                fields = _fields_of(file, gap) if gap else Frontmatter({})
                truth = fields.text("truth") or expected_of(file, block) or block.test.name
                report = answer_of(file, block).note or fields.text("reason").removeprefix(REPORTED)
                entry = _entry(
                    gap_id(block, gap, prefix), report or block.test.name or truth, truth, fields, session.path
                )
                if report:
                    # The test's expectation may hold already, beside the fault that the tester saw.
                    entry.details["acceptance"].insert(0, f"This reported problem is gone: {one_line(report)}")
                yield entry


def _fields_of(file: UatFile, gap: Item) -> Frontmatter:
    """A gap is YAML as loose as any frontmatter, so it is read as one."""
    first, *rest = file.document.lines[gap.line : gap.end]
    lines = [first[1:].lstrip(), *(line.removeprefix(" " * gap.indent) for line in rest)]
    return frontmatter(Document("\n".join(["---", *lines, "---"])))


def _entry(name_of_gap: str, name: str, truth: str, fields: Frontmatter, source: str) -> Entry:
    places = [Frontmatter(found) for found in fields.entries("artifacts") if isinstance(found, dict)]
    paths = [re.sub(r":[\d,-]+$", "", one_line(found.text("path"))) for found in places]
    notes = [f"Close the gap that {source} records."]
    notes += [f"- {label}: {one_line(text)}" for key, label in _FINDINGS.items() for text in fields.texts(key)]
    notes += [
        f"- In {one_line(found.text('path'))}: {one_line(found.text('issue'))}"
        for found in places
        if found.text("issue")
    ]
    details = {"gaps": [name_of_gap], "acceptance": [one_line(truth)], "files": [path for path in paths if path]}
    return Entry(shortened(f"Fix: {one_line(name)}", 90), notes=notes, details=details)
