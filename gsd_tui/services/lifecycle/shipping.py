"""Shipping a milestone: the audit, the archive, and a look at the project's description afterwards."""

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.actions.lifecycle import CompleteMilestone
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.text import counted
from gsd_tui.services.consent import write_previewed
from gsd_tui.services.dialog import NO, Dialog, Line, Option, Question, Report
from gsd_tui.services.lifecycle import typed_input
from gsd_tui.services.lifecycle.next_hint import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def complete_milestone(workspace: Workspace, dialog: Dialog, action: CompleteMilestone) -> None:
    lifecycle = workspace.layout.lifecycle
    version, name = lifecycle.version_label(action.version), typed_input.short_text(action.name, "the name")
    found = lifecycle.audit(Change(workspace.files), version)
    if found:
        lines = [Line(f"{f.message} ({f.path}:{f.line})", f.path, f.line, "warn") for f in found]
        dialog.emit(Report(f"Audit of {version}", lines))
    # Without `yes` nothing is written before the user has seen the findings and agreed.
    if found and action.yes and not action.force:
        raise SpecGap(
            f"the audit of {version} has {counted(len(found), 'finding')}",
            "Deal with each, or ship with them listed as known gaps.",
            Remedy("ship it anyway", Retry(force=True), "s"),
        )
    known_gaps = [finding.message for finding in found]
    history = write_previewed(
        workspace,
        dialog,
        f"ship milestone {version}",
        lambda change: lifecycle.ship(change, version, name, known_gaps),
        yes=action.yes,
        retry=Remedy("ship it anyway", Retry(force=True, yes=True), "s") if found else None,
        body=f"It ships with {counted(len(found), 'known gap')}." if found else "The audit found nothing open.",
    )
    dialog.emit(Line(f"Shipped {version}. Its archive is in {workspace.layout.root}/milestones/", history, tone="good"))
    _review_project(workspace, dialog, ask=not action.yes)
    show_next(workspace, dialog)


def _review_project(workspace: Workspace, dialog: Dialog, *, ask: bool) -> None:
    questions = workspace.layout.lifecycle.to_review(Change(workspace.files))
    if not questions:
        return
    path, lines = questions[0].path, [Line(f"  {found.message}", found.path, found.line) for found in questions]
    dialog.emit(Report("Review the project", [Line(f"Review {path}:", path, tone="title"), *lines]))
    question = Question(f"Review {path} now?", "\n".join(line.text for line in lines), (Option("e", "Edit it"), NO))
    if ask and dialog.attended and dialog.choose(question) == "e":
        dialog.edit(workspace.files.locate(path), lines[0].line)
