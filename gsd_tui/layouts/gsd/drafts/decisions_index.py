"""The decisions of all phases, and DECISIONS-INDEX.md, their bounded summary."""

from collections.abc import Iterable
from typing import NamedTuple

from gsd_tui.layouts.gsd.context import Decision, context_path, located_decisions
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.markdown.blocks import with_block
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.text import counted, shortened
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles

# GSD reads this many CONTEXT files, or only the index if there is one. So an index too early could only hide some.
ROLLING_READ = 3
MAX_DECISIONS, MAX_LENGTH = 150, 200
_START, _END = "<!-- gsd-tui rewrites what follows -->", "<!-- end of what gsd-tui rewrites -->"


class Decided(NamedTuple):
    phase: Phase
    path: str
    decisions: list[Decision]


def decided(files: ProjectFiles, phases: Iterable[Phase]) -> list[Decided]:
    paths = ((phase, context_path(files, phase.path)) for phase in phases if phase.path and phase.counts)
    found = (Decided(phase, path, files.parsed(path, located_decisions) or []) for phase, path in paths if path)
    return [entry for entry in found if entry.decisions]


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
    path = f"{root}/DECISIONS-INDEX.md"
    entries = decided(change.files, (phase for phase in project.phases if phase.key != fresh.phase.key))
    entries += [fresh] if fresh.decisions else []
    entries.sort(key=lambda entry: (not entry.phase.shipped, order(entry.phase.id)))
    start = "# Decisions Index\n" if len(entries) > ROLLING_READ else None
    rewrite(
        change, path, lambda text: _with_summary(Document(text), [_START, *_summary(entries), "", _END]), start=start
    )


def _summary(entries: list[Decided]) -> list[str]:
    shown = newest(entries, MAX_DECISIONS)
    older = total(entries) - total(shown)
    lines = ["", f"Left out: {counted(older, 'older decision')}, in the phases' CONTEXT files."] if older else []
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
