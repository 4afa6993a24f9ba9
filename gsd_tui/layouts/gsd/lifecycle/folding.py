"""Folding a shipped milestone's part of the roadmap into a short list. Its full text is in the archive."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from gsd_tui.layouts.gsd.edits.new_phases import end_of_phases
from gsd_tui.layouts.gsd.edits.roadmap_spans import item_end, milestone_headings, section_end, with_milestone_bullet
from gsd_tui.layouts.gsd.edits.state import is_finished, plan_total
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.markdown.blocks import own_end, with_block
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.phase import Phase


def folded(text: str, version: str, name: str, phases: Sequence[Phase], date: str) -> str:
    roadmap = Roadmap(text)
    title = as_text(f"{version} {name}")
    span = f"Phase {phases[0].id}" if len(phases) == 1 else f"Phases {phases[0].id}-{phases[-1].id}"
    archive = f"milestones/{version}-ROADMAP.md"
    fold = [
        "<details>",
        f"<summary>✅ {title} ({span}) — SHIPPED {date}</summary>",
        "",
        *map(_listed, phases),
        "",
        f"The full text is in [{archive}]({archive}).",
        "",
        "</details>",
    ]
    removed = sorted({*_phase_lines(roadmap, phases), *_milestone_lines(roadmap, version, phases)})
    document = _without(roadmap.document, removed)
    document = with_block(document, removed[0] if removed else end_of_phases(document), fold)
    document = with_milestone_bullet(
        _without_emptied_parts(document), version, f"✅ **{title}** — {span} (shipped {date})"
    )
    return document.text


def _listed(phase: Phase) -> str:
    done, total = len(phase.completed_tasks), plan_total([phase])
    line = f"- [{'x' if is_finished(phase) else ' '}] Phase {phase.id}: {as_text(phase.title)}"
    return line + (" (deferred)" if phase.dropped else f" ({done}/{total} plans)" if total else "")


def _phase_lines(roadmap: Roadmap, phases: Sequence[Phase]) -> Iterator[int]:
    wanted = {(phase.id, phase.roadmap_line) for phase in phases}
    for entry in (entry for entry in roadmap.phases if (entry.id, entry.line + 1) in wanted):
        # A backlog entry that was promoted is still part of the backlog's story.
        for mention in (m for m in entry.mentions if entry.in_backlog or not roadmap.scopes.at(m.line).backlog):
            if mention.heading:
                yield from range(mention.line, section_end(roadmap, mention.heading))
            elif mention.item:
                yield from range(mention.line, item_end(roadmap.document, mention.item))


def _milestone_lines(roadmap: Roadmap, version: str, phases: Sequence[Phase]) -> Iterator[int]:
    """Its headings with the text right below them, and a fold of its own, but nothing that names another phase."""
    document = roadmap.document
    own = {(phase.id, phase.roadmap_line) for phase in phases}
    others = {m.line for entry in roadmap.phases if (entry.id, entry.line + 1) not in own for m in entry.mentions}
    spans = [range(heading.line, own_end(document, heading)) for heading in milestone_headings(roadmap, version)]
    for span in spans:
        stop = next((at for at in span if document.prose[at].startswith(("<details", "</details"))), span.stop)
        yield from range(span.start, stop) if others.isdisjoint(span) else span[:1]
    opened = None
    for at, line in enumerate(document.prose):
        if line.lstrip().startswith("<details"):
            opened = at
        elif "</details" in line and opened is not None:
            is_own = re.search(rf"<summary>[^<]*{re.escape(version)}(?![\w.])", " ".join(document.prose[opened:][:2]))
            if is_own and others.isdisjoint(range(opened, at)):
                yield from range(opened, at + 1)
            opened = None


def _without(document: Document, removed: Sequence[int]) -> Document:
    """Takes out the lines, and the blank lines and rules that would pile up where they were."""
    gone = set(removed)
    for at in range(removed[0] if removed else len(document.lines), len(document.lines)):
        if at - 1 in gone and document.lines[at].strip() in ("", "---"):
            gone.add(at)
    runs = [[at for _, at in run] for _, run in groupby(enumerate(sorted(gone)), key=lambda pair: pair[1] - pair[0])]
    splices = []
    for run in runs:
        # What followed the last item of a list must not join the text above it.
        needs_gap = run[0] > 0 and document.lines[run[0] - 1].strip() and not document.lines[run[-1]].strip()
        splices.append(Splice(run[0], run[-1] + 1, [""] if needs_gap else []))
    return document.edited(splices)


def _without_emptied_parts(document: Document) -> Document:
    parts = [heading for heading in document.sections("phase details$|phases$") if not document.body(heading)]
    empty = [heading for heading in parts if heading.level > 2 or "details" in heading.title.lower()]
    return document.edited(Splice(heading.line, heading.end, []) for heading in empty)
