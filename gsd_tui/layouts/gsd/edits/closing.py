"""Closing a phase in ROADMAP, REQUIREMENTS and STATE."""

import re
from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel

from gsd_tui.layouts.gsd.edits import dates, requirements, state
from gsd_tui.layouts.gsd.edits.field_values import field_splice
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap import RoadmapEdit, edit_roadmap
from gsd_tui.layouts.gsd.edits.state_fields import with_metric, with_note
from gsd_tui.layouts.json_text import validated
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.inline import as_text
from gsd_tui.markdown.tables import tables
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change


class _MilestoneLock(BaseModel):
    phase: str | int | float | None = None


def close_phase(change: Change, root: str, phase: Phase, decision: str, now: datetime) -> None:
    """`decision` is the owner's word, for the record, or empty."""

    def closed(edit: RoadmapEdit) -> None:
        edit.show_plans(replace(phase, ticked=True))
        edit.close(phase, dates.day(now))

    requirements.tick(change, root, phase, phase.requirements)
    edit_roadmap(change, root, closed)
    project = project_after(change, root)
    rewrite(change, f"{root}/STATE.md", lambda text: _transitioned(Document(text), project, phase, now).text)
    if decision:
        record_decision(change, root, phase, decision)
    _release_claim(change, f"{root}/milestone.lock", phase)
    # The tick is what means "done", so the roadmap lands last.
    rewrite(change, f"{root}/ROADMAP.md", str)


def record_decision(change: Change, root: str, phase: Phase, decision: str) -> None:
    note = f"[Phase {phase.id}]: {as_text(decision)}"
    rewrite(change, f"{root}/STATE.md", lambda text: with_note(Document(text), "Decisions", note).text)


def _transitioned(document: Document, project: Project, phase: Phase, now: datetime) -> Document:
    position = project.position
    if phase.claimed and (position.milestone_complete or position.phase not in (phase.id, None)):
        # It was closed before, and STATE's session and activity tell of later work.
        return state.with_progress(document, state.counts(project))
    document, following = state.moved_on(document, project)
    activity = stopped_at = f"Phase {phase.id} complete"
    if following and following.id != project.position.phase:
        activity += f", transitioned to Phase {following.id}"
        stopped_at += f", ready to {'execute' if following.tasks else 'plan'} Phase {following.id}"
    document = state.with_progress(document, state.counts(project))
    document = state.with_session(state.with_activity(document, activity, now), stopped_at, now)
    columns = ("Phase", "Plans", "Total", "Avg/Plan")
    document = with_metric(document, "By Phase", columns, (phase.id, str(len(phase.completed_tasks)), "-", "-"))
    return _with_plan_total(document)


def _with_plan_total(document: Document) -> Document:
    """The sum of the By Phase table. The total may count phases that the table has lost, so it never falls."""
    section = document.section("performance metrics")
    total = field(document, "total plans completed", section.line, section.end) if section else None
    number = re.match(r"\d{1,9}", total.value) if total else None
    if section is None or total is None or number is None:
        return document
    found = tables(document, section.line, section.end)
    cells = (row.cell(table.column("plans")) for table in found for row in table.rows)
    plans = max(int(number[0]), sum(int(cell[:9]) for cell in cells if cell.isdecimal()))
    return document.edited([field_splice(document, total, f"{plans}{total.value[number.end() :]}", whole=False)])


def _release_claim(change: Change, path: str, phase: Phase) -> None:
    """An agent's advisory claim on the phase. One that cannot be read is not ours to remove."""
    try:
        claim = validated(_MilestoneLock, change.read(path) or "{}", path)
    except UnreadableFile:
        return
    if phase_id(str(claim.phase)) == phase.id:
        change.delete(path)
