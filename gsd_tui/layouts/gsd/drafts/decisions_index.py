"""The decisions of all phases, and DECISIONS-INDEX.md, their bounded summary."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gsd_tui.layouts.discussion import EarlierDecision
from gsd_tui.layouts.gsd.context import Decision, context_path, located_decisions
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.markdown import lists
from gsd_tui.markdown.blocks import with_block
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import as_text, plain
from gsd_tui.markdown.tables import tables
from gsd_tui.model.ids import PHASE_ID, order, phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.text import counted, shortened
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles

# GSD reads this many CONTEXT files, or only the index if there is one. So an index too early could only hide some.
ROLLING_READ = 3
MAX_DECISIONS, MAX_LENGTH = 150, 200
_INDEX = "DECISIONS-INDEX.md"
_START, _END = "<!-- gsd-tui rewrites what follows -->", "<!-- end of what gsd-tui rewrites -->"


class Decided(NamedTuple):
    phase: Phase
    path: str
    decisions: list[Decision]


def decided(files: ProjectFiles, phases: Iterable[Phase]) -> list[Decided]:
    paths = ((phase, context_path(files, phase.path)) for phase in phases if phase.path and phase.counts)
    found = (Decided(phase, path, files.parsed(path, located_decisions) or []) for phase, path in paths if path)
    return [entry for entry in found if entry.decisions]


def earlier_decisions(files: ProjectFiles, root: str, project: Project, phase: Phase) -> list[EarlierDecision]:
    """The index first, as in GSD. A stale one would hide decisions, so the latest CONTEXT files add what it lacks."""
    phases = [other for other in project.phases if other.shipped or order(other.id) <= order(phase.id)]
    entries = decided(files, sorted(phases, key=lambda other: not other.shipped))
    later = {other.id for other in project.live_phases} - {other.id for other in phases}
    indexed = list(_indexed(files, f"{root}/{_INDEX}", later))
    known = {found.text for found in indexed}
    return indexed + [
        EarlierDecision(f"Decided in phase {other.id}: {other.title}", decision.text, path, decision.line + 1)
        for other, path, decisions in (entries[-ROLLING_READ:] if indexed else entries)
        for decision in decisions
        if not known & {decision.text, shortened(decision.text, MAX_LENGTH)}
    ]


def _indexed(files: ProjectFiles, path: str, later: set[str]) -> Iterator[EarlierDecision]:
    """GSD gives the index no form, so each item and each row of a table is taken for a decision."""
    document = Document(files.read_text(path) or "")
    points = {item.line: lists.whole_text(document, item) for item in lists.items(document) if item.indent < 2}
    points |= {row.line: " — ".join(row.cells) for table in tables(document) for row in table.rows}
    titles = {heading.line: plain(heading.title) for heading in document.headings if heading.level > 1}
    title = ""
    for at in sorted({*points, *titles}):
        title = titles.get(at, title)
        named = re.match(rf"phase ({PHASE_ID})", title, re.IGNORECASE)
        if at in points and not (named and phase_id(named[1]) in later):
            yield EarlierDecision(f"In {_INDEX}" + (f": {title}" if title else ""), plain(points[at]), path, at + 1)


def newest(entries: list[Decided], limit: int) -> list[Decided]:
    """The last `limit` decisions, still in the order of their phases."""
    found: list[Decided] = []
    for entry in reversed(entries):
        if limit > 0:
            found.insert(0, entry._replace(decisions=entry.decisions[-limit:]))
        limit -= len(entry.decisions)
    return found


def total(entries: Iterable[Decided]) -> int:
    return sum(len(entry.decisions) for entry in entries)


def keep_index(change: Change, root: str, project: Project, fresh: Decided) -> None:
    """What others wrote into the index stays."""
    path = f"{root}/{_INDEX}"
    entries = decided(change.files, (phase for phase in project.phases if phase.key != fresh.phase.key))
    entries += [fresh] if fresh.decisions else []
    entries.sort(key=lambda entry: (not entry.phase.shipped, order(entry.phase.id)))
    start = "# Decisions Index\n" if len(entries) > ROLLING_READ else None
    summary = [_START, *_summary(entries), "", _END]
    # A decision that leaves the index is still in its CONTEXT.
    ours = [shortened(decision.text, MAX_LENGTH) for entry in entries for decision in entry.decisions]
    ours += [_left_out(1), _left_out(2), *(entry.path for entry in entries)]
    rewrite(change, path, lambda text: _with_summary(Document(text), summary), start=start, ours=ours)


def _left_out(count: int) -> str:
    return f"Left out: {counted(count, 'older decision')}, in the phases' CONTEXT files."


def _summary(entries: list[Decided]) -> list[str]:
    shown = newest(entries, MAX_DECISIONS)
    older = total(entries) - total(shown)
    lines = ["", _left_out(older)] if older else []
    for phase, path, decisions in shown:
        lines += ["", f"## Phase {phase.id}: {as_text(phase.title)}", "", f"From {as_text(path)}", ""]
        lines += [_bullet(shortened(decision.text, MAX_LENGTH)) for decision in decisions]
    return lines


def _bullet(text: str) -> str:
    name, colon, rest = text.partition(": ")
    return f"- **{name}:** {as_text(rest)}" if colon and name.replace("-", "").isalnum() else f"- {as_text(text)}"


def _with_summary(document: Document, summary: list[str]) -> str:
    lines = document.lines
    if _END in lines and _START in (above := lines[: lines.index(_END)]):
        return document.replaced(len(above) - 1 - above[::-1].index(_START), len(above) + 1, summary).text
    return with_block(document, len(lines), summary).text
