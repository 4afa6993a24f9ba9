"""`review-phase`: the project's own checks, then a static review of the files of the phase's tasks."""

from collections.abc import Sequence

from gsd_tui.model.errors import CheckFailed
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import counted, one_line, shortened
from gsd_tui.runners.toolchains import check_commands
from gsd_tui.services.checks import Checked, run_check
from gsd_tui.services.consent import Consent, approved_commands
from gsd_tui.services.dialog import Approval, Dialog, Line, Offer, Report
from gsd_tui.services.phases.choice import named_or_current
from gsd_tui.services.phases.findings import static_review
from gsd_tui.services.workspace import Workspace


def review_phase(
    workspace: Workspace, dialog: Dialog, *, phase: str | None, quick: bool, yes: bool, confirm: Sequence[str]
) -> None:
    workspace.layout.phases.require_roadmap(workspace.files)
    reviewed = named_or_current(workspace.project(archived=bool(phase)), phase)
    checks = None if quick else run_checks(workspace, dialog, reviewed, Consent(yes, confirm))
    dialog.emit(report(workspace, reviewed, checks))
    if failed := [checked.command.purpose for checked in checks or () if checked.failed]:
        raise CheckFailed(f"{', '.join(dict.fromkeys(failed))} failed", "Its output is above.")


def run_checks(workspace: Workspace, dialog: Dialog, phase: Phase, consent: Consent) -> list[Checked]:
    """All of them run, even after one has failed: a review is for seeing everything at once."""
    offers = [Offer(command) for command in check_commands(workspace.files)]
    commands = approved_commands(dialog, Approval(f"Review phase {phase.id}", offers), consent)
    return [run_check(workspace, dialog, command) for command in commands if command]


def report(workspace: Workspace, phase: Phase, checks: Sequence[Checked] | None) -> Report:
    """`checks` is None where they were skipped."""
    lines = [_check_line(checked) for checked in checks or ()]
    if not lines:
        why = "skipped" if checks is None else "none: the project has no type check, lint or tests that we know"
        lines.append(Line(f"CHECK {why}", tone="warn"))
    findings, read = static_review(workspace, phase)
    summary = f"REVIEW phase {phase.id}: {counted(len(findings), 'finding')} in {counted(read, 'file')}"
    closing = Line(f"{summary} of {counted(len(phase.tasks), 'task')}", tone="title")
    return Report(f"Review of phase {phase.id}", [*lines, *findings, closing])


def _check_line(checked: Checked) -> Line:
    word, tone = ("pass", "good") if checked.passed else ("fail", "bad") if checked.failed else ("unproven", "warn")
    command = checked.command
    text = f"CHECK {command.purpose} {word}: {shortened(one_line(command.text), 80)} ({checked.result})"
    return Line(text, tone=tone)
