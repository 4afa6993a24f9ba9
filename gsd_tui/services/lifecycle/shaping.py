"""Adding to the plan: a phase for the roadmap, or an idea for the backlog."""

from collections.abc import Sequence
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import dates, new_phases
from gsd_tui.layouts.gsd.edits.backlog import with_idea
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Line
from gsd_tui.services.lifecycle import wording
from gsd_tui.services.lifecycle.outcome import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def add_phase(
    workspace: Workspace,
    dialog: Dialog,
    *,
    title: str,
    after: str | None,
    goal: str | None,
    requirements: str | None,
    criteria: Sequence[str],
) -> None:
    root = workspace.layout.root
    new = new_phases.NewPhase(
        wording.title(title), wording.free_text(goal, "the goal"), (), tuple(wording.entries(criteria, "criteria"))
    )

    def build(change: Change) -> Phase:
        project = project_after(change, root)
        if change.read(project.roadmap_path) is None:
            raise SpecGap(f"{project.roadmap_path} is missing", "Run `gsd-tui new-project` or `new-milestone` first.")
        known = [found.id for found in Requirements(change.read(f"{root}/REQUIREMENTS.md") or "").all]
        ids = wording.requirement_ids(wording.free_text(requirements, "the requirements"), known)
        place = _inserted_after(project, project.phase(after)) if after else _at_the_end(project)
        new_phases.add_phase(change, root, new._replace(requirements=ids), place)
        return new_phases.record_added(change, root, place)

    phase = write_as_told(workspace, dialog, f"add the phase {new.title}", build)
    dialog.emit(Line(f"Added phase {phase.id}: {phase.title}", f"{root}/ROADMAP.md", phase.roadmap_line or 1, "good"))
    show_next(workspace, dialog)


def capture(workspace: Workspace, dialog: Dialog, *, text: str) -> None:
    idea, path = wording.free_text(text, "the idea"), f"{workspace.layout.root}/BACKLOG.md"
    if not idea:
        raise UsageError("there is nothing to capture", "Give the idea in a few words.")

    def build(change: Change) -> None:
        rewrite(change, path, lambda old: with_idea(old, idea, dates.day(datetime.now(UTC))), start="")

    write_as_told(workspace, dialog, "capture an idea", build)
    dialog.emit(Line(f"Captured in {path}", path, tone="good"))


def _at_the_end(project: Project) -> new_phases.Place:
    new_phases.require_open_milestone(project)
    number = new_phases.next_in_milestone(project)
    earlier = project.milestone_phases
    return new_phases.Place(number, project.milestone, earlier[-1].id if earlier else None)


def _inserted_after(project: Project, parent: Phase) -> new_phases.Place:
    if parent.shipped or parent.backlog or parent.roadmap_line is None:
        why = "has shipped" if parent.shipped else "is in the backlog" if parent.backlog else "is not in the roadmap"
        raise SpecGap(f"phase {parent.id} {why}", "Insert after a phase of an open milestone, or leave --after out.")
    return new_phases.Place(new_phases.next_decimal(project.live_phases, parent.id), parent.milestone, parent.id)
