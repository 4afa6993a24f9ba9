"""Shipping a milestone: the audit, the archive, and a look at PROJECT.md afterwards."""

from gsd_tui.layouts.gsd.edits.opening import project_path
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.shipping import Shipment, archive_path, milestone_name, sections_to_review, ship
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.text import counted
from gsd_tui.services.consent import write_previewed
from gsd_tui.services.dialog import NO, Dialog, Line, Option, Question, Report
from gsd_tui.services.lifecycle import audit, wording
from gsd_tui.services.lifecycle.outcome import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def complete_milestone(
    workspace: Workspace, dialog: Dialog, *, version: str, name: str | None, force: bool, yes: bool
) -> None:
    root, label = workspace.layout.root, wording.version_label(version)
    typed_name = wording.short_text(name, "the name")
    _, _, found = _audited(Change(workspace.files), root, label)
    if found:
        lines = [Line(f"{f.message} ({f.path}:{f.line})", f.path, f.line, "warn") for f in found]
        dialog.emit(Report(f"Audit of {label}", lines))
    if found and not force:
        hint = "Deal with each, or add --force to ship with them listed as known gaps in MILESTONES.md."
        raise SpecGap(f"the audit of {label} has {counted(len(found), 'finding')}", hint)
    accepted = [finding.message for finding in found]

    def build(change: Change) -> None:
        project, phases, now_found = _audited(change, root, label)
        if unseen := [finding.message for finding in now_found if finding.message not in accepted]:
            raise SpecGap(f"the audit of {label} has a new finding: {unseen[0]}", "Nothing was written. Run it again.")
        known_name = milestone_name(change, root, project, label)
        ship(change, root, project, Shipment(label, typed_name or known_name, phases, accepted))

    body = f"It ships with {counted(len(found), 'known gap')}." if found else "The audit found nothing open."
    write_previewed(workspace, dialog, f"ship milestone {label}", build, yes=yes, body=body)
    dialog.emit(Line(f"Shipped {label}. Its archive is in {root}/milestones/", f"{root}/MILESTONES.md", tone="good"))
    _review_project(workspace, dialog, ask=not yes)
    show_next(workspace, dialog)


def _audited(change: Change, root: str, version: str) -> tuple[Project, list[Phase], list[Problem]]:
    project = project_after(change, root)
    if change.files.exists(archive := archive_path(root, version, "ROADMAP.md")):
        raise SpecGap(f"milestone {version} has already shipped", f"{archive} is there, and was left as it is.")
    if change.read(project.roadmap_path) is None:
        raise SpecGap(f"{project.roadmap_path} is missing", "There is nothing to ship.")
    phases = [
        phase
        for phase in project.live_phases
        if not phase.backlog and (phase.milestone == version or not (phase.milestone or phase.shipped))
    ]
    if not any(phase.counts for phase in phases):
        versions = ", ".join(dict.fromkeys(phase.milestone or "" for phase in project.current_phases))
        raise SpecGap(
            f"milestone {version} has no phases to ship", f"The milestones with phases are: {versions or 'none'}."
        )
    path = f"{root}/REQUIREMENTS.md"
    return project, phases, audit.findings(project, phases, Requirements(change.read(path) or ""), path)


def _review_project(workspace: Workspace, dialog: Dialog, *, ask: bool) -> None:
    reading = Change(workspace.files)
    path = project_path(reading, workspace.layout.root)
    sections = sections_to_review(reading.read(path) or "")
    if not sections:
        return
    lines = [Line(f"  {title}: {question}", path, line + 1) for title, question, line in sections]
    dialog.emit(Report("Review the project", [Line(f"Review {path}:", path, tone="title"), *lines]))
    question = Question(f"Review {path} now?", "\n".join(line.text for line in lines), (Option("e", "Edit it"), NO))
    if ask and dialog.attended and dialog.choose(question) == "e":
        dialog.edit(workspace.files.locate(path), lines[0].line)
