"""Adding a phase: its number, and its section, checkbox and progress row in the roadmap."""

import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from gsd_tui.layouts.gsd.edits import requirements, state
from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import HISTORY, rewrite
from gsd_tui.layouts.gsd.edits.roadmap import PLANS_COLUMN
from gsd_tui.layouts.gsd.edits.roadmap_spans import item_end, milestone_bullet, milestone_headings, section_end
from gsd_tui.layouts.gsd.edits.state_fields import with_note
from gsd_tui.layouts.gsd.roadmap import Roadmap, RoadmapPhase
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN
from gsd_tui.layouts.lifecycle_format import NewPhase
from gsd_tui.markdown.blocks import new_row, own_end, with_block
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.inline import as_cell, as_text, plain
from gsd_tui.markdown.tables import Table, tables
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import NewMilestone
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.ids import is_backlog, order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.remedies import ship_remedies
from gsd_tui.store.change import Change

_BACKLOG_NUMBER = 999
_START_NEXT = Remedy("start the next milestone", NewMilestone(), "m")


class Place(NamedTuple):
    """`outside` holds the project's phases that are not of this milestone, which the roadmap alone need not show."""

    id: str
    milestone: str | None
    depends_on: str | None
    outside: frozenset[str] = frozenset()


def next_number(phases: Iterable[Phase]) -> str:
    numbers = (order(phase.id)[0][1] for phase in phases if phase.id[:1].isdigit() and not is_backlog(phase.id))
    number = max(numbers, default=0) + 1
    return str(number + (number == _BACKLOG_NUMBER))


def require_open_milestone(project: Project) -> None:
    if project.has_shipped:
        raise SpecGap("no milestone is open", "The last one has shipped.", _START_NEXT)


def next_in_milestone(project: Project) -> str:
    """Numbering may have restarted with this milestone, and then the archived numbers do not count."""
    return next_number(project.live_phases if project.current_phases else project.phases)


def place_for(change: Change, root: str, after: str | None, taken: Collection[str]) -> Place:
    """At the end of the open milestone, or with the next decimal number after a phase."""
    project = project_after(change, root)
    if change.read(project.roadmap_path) is None:
        raise SpecGap(f"{project.roadmap_path} is missing", "A phase needs a milestone.", _START_NEXT)
    if not after:
        require_open_milestone(project)
        numbers = (str(number) for number in count(int(next_in_milestone(project))) if number != _BACKLOG_NUMBER)
        last = project.milestone_phases[-1].id if project.milestone_phases else None
        return Place(next(number for number in numbers if number not in taken), project.open_milestone, last)
    parent = project.phase(after)
    if parent.shipped or parent.backlog or parent.roadmap_line is None:
        why = "has shipped" if parent.shipped else "is in the backlog" if parent.backlog else "is not in the roadmap"
        raise SpecGap(f"phase {parent.id} {why}", "Insert after a phase of an open milestone, or add it at the end.")
    ids = [*taken, *(phase.id for phase in project.live_phases)]
    children = (re.match(rf"{re.escape(parent.id)}\.(\d+)", number) for number in ids)
    return Place(
        f"{parent.id}.{max((int(child[1]) for child in children if child), default=0) + 1}", parent.milestone, parent.id
    )


def phases_outside(project: Project, milestone: str | None) -> frozenset[str]:
    own = {phase.id for phase in project.phases if not phase.shipped and phase.milestone == milestone}
    return frozenset(phase.id for phase in project.phases) - own


def add_phase(change: Change, root: str, new: NewPhase, place: Place) -> None:
    place = place._replace(outside=phases_outside(project_after(change, root), place.milestone))
    rewrite(change, f"{root}/ROADMAP.md", lambda text: with_new_phase(text, new, place))
    if new.requirements:
        path = f"{root}/REQUIREMENTS.md"
        rewrite(change, path, lambda text: requirements.with_phase(text, new.requirements, place.id))


def record_added(change: Change, root: str, place: Place) -> Phase:
    """Gives a phase that was added to a running milestone its folder and its note in STATE."""
    project, now = project_after(change, root), datetime.now(UTC)
    phase = project.phase(place.id)
    event = (
        f"Phase {phase.id} inserted after Phase {place.depends_on}" if "." in phase.id else f"Phase {phase.id} added"
    )
    earlier = [other for other in project.current_phases if order(other.id) < order(phase.id)]
    change.write(f"{phase_folder(change.files, root, phase)}/.gitkeep", "")

    def noted(text: str) -> str:
        document = with_note(Document(text), "Roadmap Evolution", f"{event}: {as_text(phase.title)}")
        # With nothing left to do before it, the new phase is where the project stands.
        if project.position.milestone_complete or (all(other.claimed for other in earlier) and not _has_begun(project)):
            document = state.at_phase(document, phase)
        return state.with_activity(state.with_progress(document, state.counts(project)), event, now).text

    rewrite(change, f"{root}/STATE.md", noted)
    return phase


def _has_begun(project: Project) -> bool:
    named = project.find_phase(project.position.phase)
    return named is not None and not named.claimed and bool(named.completed_tasks)


def with_new_phase(text: str, new: NewPhase, place: Place) -> str:
    """Each part goes after that of the phase before it. The roadmap gains no checklist or table that it lacks."""
    roadmap = Roadmap(text)
    mentions = [mention for phase in roadmap.phases for mention in phase.mentions]
    is_table = bool(_earlier(roadmap, place)) and all(mention.row for mention in mentions)
    text = text if is_table else _with_section(roadmap, new, place).text
    text = _with_rows(Roadmap(text), new, place).text
    if is_table and (new.criteria or new.references or as_cell(new.goal) not in text):
        raise UsageError("the roadmap is only a table, with no place for these details", "Give the title alone.")
    added = Roadmap(text).phase(place.id)
    if added and added.shipped and place.milestone:
        ship = ship_remedies("archive it", place.milestone)
        raise SpecGap(f"the roadmap calls {place.milestone} shipped", "A new phase needs a new milestone.", *ship)
    if added is None or added.ticked or added.dropped:
        hint = "Words such as (done) or - deferred set a phase's state in a roadmap. Word the title without them."
        raise UsageError(f'the title "{new.title}" would read as a status', hint)
    return _with_wider_range(Document(text), place).text


def _earlier(roadmap: Roadmap, place: Place) -> list[RoadmapPhase]:
    """The phases of the milestone that come before the new one, the nearest first."""
    open_phases = [p for p in roadmap.phases if not (p.shipped or is_backlog(p.id)) and order(p.id) < order(place.id)]
    own = [phase for phase in open_phases if phase.id not in place.outside]
    return ([phase for phase in own if not phase.in_backlog] or ([] if place.milestone else open_phases))[::-1]


def _with_section(roadmap: Roadmap, new: NewPhase, place: Place) -> Document:
    document, earlier = roadmap.document, _earlier(roadmap, place)
    heading = next((phase.heading for phase in earlier if phase.heading), None)
    # In the roadmap's own language: beside one Phase, headings with a word that we lack would no longer be read.
    word = re.match(r"\W*([^\W\d]+ ?)\d", plain(heading.title)) if heading else None
    name = f"{word[1] if word else 'Phase '}{place.id}: {as_text(new.title)}" + " (INSERTED)" * ("." in place.id)
    item = next((mention.item for phase in earlier for mention in phase.mentions if mention.item), None)
    section = [f"{'#' * (heading.level if heading else 3)} {name}", "", *_fields(new, place)]
    if item is None:
        if heading:
            return with_block(document, section_end(roadmap, heading), section)
        return _with_first(roadmap, place, [f"- [ ] **{name}**", "", *section])
    below_item = item_end(document, item)
    at = section_end(roadmap, heading) if heading else _end_of_list(document, below_item)
    checkbox = [f"{' ' * item.indent}- [ ] **{name}**"]
    if at < below_item:
        return with_block(document.inserted(below_item, checkbox), at, section)
    return with_block(document, at, section).inserted(below_item, checkbox)


def _end_of_list(document: Document, at: int) -> int:
    while at < len(document.lines) and document.lines[at][:1] in ("-", "*", " "):
        at += 1
    return at


def _with_first(roadmap: Roadmap, place: Place, lines: list[str]) -> Document:
    document = roadmap.document
    own = milestone_headings(roadmap, place.milestone) if place.milestone else []
    if heading := own[0] if own else document.section("phases$"):
        return with_block(document, own_end(document, heading), lines)
    return with_block(document, end_of_phases(document), ["## Phases", "", *lines])


def end_of_phases(document: Document) -> int:
    closing = (heading for heading in document.sections(rf"progress$|backlog\b|{HISTORY}$") if heading.level == 2)
    return next((heading.line for heading in closing), len(document.lines))


def _fields(new: NewPhase, place: Place) -> list[str]:
    criteria = [f"  {number}. {as_text(text)}" for number, text in enumerate(new.criteria, 1)]
    return [
        f"**Goal:** {as_text(new.goal or new.title)}",
        f"**Depends on:** {f'Phase {place.depends_on}' if place.depends_on else 'Nothing'}",
        f"**Requirements**: {', '.join(new.requirements) or 'TBD'}",
        *([f"**Canonical refs:** {', '.join(map(as_text, new.references))}"] if new.references else []),
        *(["**Success Criteria** (what must be TRUE):", *criteria] if criteria else []),
        "**Plans:** 0 plans",
        "",
        "Plans:",
        "- [ ] TBD",
    ]


def _with_rows(roadmap: Roadmap, new: NewPhase, place: Place) -> Document:
    document = roadmap.document
    below: dict[int, tuple[Table, int, int | None]] = {}
    for mention in (mention for phase in _earlier(roadmap, place) for mention in phase.mentions):
        if mention.row:
            table, row = mention.row
            titled = (at for at, cell in enumerate(row.cells) if at and mention.title and plain(cell) == mention.title)
            below.setdefault(table.header.line, (table, row.line + 1, next(titled, None)))
    if not below and (progress := document.section("progress$")):
        found = tables(document, progress.line, progress.end)
        fitting = [table for table in found if table.column("phases?") == 0 and table.column(STATUS_COLUMN)]
        below = {table.header.line: (table, table.end, None) for table in fitting[-1:]}
    return document.edited(Splice(at, at, [_row(table, titles, new, place)]) for table, at, titles in below.values())


def _row(table: Table, titles: int | None, new: NewPhase, place: Place) -> str:
    """`titles` is the column in which the phase before it has its title, whatever the heading."""
    title = as_cell(new.title)
    numbered = table.column("#") is not None
    named_apart = table.column("name|title|phase name") is not None
    bare = bool(table.rows) and table.rows[-1].cell(0).replace(".", "").isdecimal()
    cells = {
        ".*": place.id if numbered or named_apart or bare or titles else f"{place.id}. {title}",
        "name|title|phase name" + "|phase" * numbered: title,
        **({re.escape(plain(table.header.cell(titles))): title} if titles else {}),
        "goal|objective|objetivo|objectif|ziel|目标": as_cell(new.goal) or "-",
        "milestone": as_cell(place.milestone or "-"),
        "requirements": ", ".join(new.requirements) or "-",
        PLANS_COLUMN: "0/0",
        STATUS_COLUMN: "Not started",
    }
    return new_row(table, cells)


def _with_wider_range(document: Document, place: Place) -> Document:
    """`Phases 1-4` beside the milestone takes in the new one."""
    bullet = milestone_bullet(document, place.milestone) if place.milestone else None
    span = re.search(r"Phase[sn] \d+ ?[-–] ?(\d{1,9})(?![\d.])", document.lines[bullet.line]) if bullet else None
    if bullet is None or span is None or place.id != str(int(span[1]) + 1):
        return document
    return document.with_line(
        bullet.line, span.string[: span.start(1)] + place.id.zfill(len(span[1])) + span.string[span.end(1) :]
    )
