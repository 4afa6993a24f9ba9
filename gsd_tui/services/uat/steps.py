"""The UAT commands that write: start, answer and accept."""

import os
from collections.abc import Sequence

from gsd_tui.layouts.gsd.uat_session.acceptance import accept
from gsd_tui.layouts.gsd.uat_session.new_file import create_session, extend_session
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.ids import phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Card, Outcome, filled_in
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line
from gsd_tui.services.hints import shell_line
from gsd_tui.services.uat.onward import onward
from gsd_tui.services.uat.sheets import Sheet, find_phase, read_sheet, record, sheets_of
from gsd_tui.services.workspace import Workspace


def start_session(workspace: Workspace, dialog: Dialog, *, phase: str, extend: bool) -> None:
    found = find_phase(workspace, phase)
    build = extend_session if extend and found.uat else create_session
    path = write_as_told(workspace, dialog, f"start UAT of phase {found.id}", lambda change: build(change, found))
    tests = [card.test for card in read_sheet(workspace, found, path).cards]
    dialog.emit(Line(f"{path}: {counted(len(tests), 'test')}, {sum(test.is_open for test in tests)} open", path))


def answer_test(
    workspace: Workspace,
    dialog: Dialog,
    *,
    phase: str,
    test: str,
    result: str,
    note: str | None,
    severity: str | None,
    blocked_by: str | None,
    file: str | None,
) -> None:
    outcome = Outcome(result)
    for option, given, fits in (
        ("--severity", severity, outcome is Outcome.ISSUE),
        ("--blocked-by", blocked_by, outcome is Outcome.BLOCKED),
        ("--note", note, outcome is not Outcome.PENDING),
    ):
        if given and not fits:
            raise UsageError(f"{option} does not go with {result}")
    path = _project_path(workspace, file) if file else None
    sheet, card = _find_test(_sheets(workspace, find_phase(workspace, phase, path), path), test)
    record(workspace, sheet, card, filled_in(card.answer, outcome, note, severity or blocked_by))
    dialog.emit(Line(f"Test {card.label} of phase {sheet.phase.id}: {outcome}", sheet.path, card.test.line))
    _say_what_is_next(workspace, dialog, sheet.phase)


def accept_phase(workspace: Workspace, dialog: Dialog, *, phase: str, force: bool) -> None:
    found = find_phase(workspace, phase)
    write_as_told(
        workspace,
        dialog,
        f"accept phase {found.id}",
        lambda c: accept(c, workspace.layout.root, found, unreviewed=force),
    )
    dialog.emit(Line(f"Phase {found.id} is accepted: its verification is passed", found.verification.path, tone="good"))
    _say_what_is_next(workspace, dialog, found)


def _say_what_is_next(workspace: Workspace, dialog: Dialog, phase: Phase) -> None:
    step = onward(workspace, find_phase(workspace, phase.id, f"{phase.path}/"))
    dialog.emit(Hint(f"{step.standing} {step.obstacle}".strip()))
    if step.words:
        dialog.emit(Hint(f"Next: {shell_line(workspace, step.words)}"))


def _project_path(workspace: Workspace, file: str) -> str:
    if os.path.isabs(file):
        file = os.path.relpath(os.path.realpath(file), workspace.root)
    return os.path.normpath(file).replace(os.sep, "/")


def _sheets(workspace: Workspace, phase: Phase, path: str | None) -> list[Sheet]:
    sheets = sheets_of(workspace, phase)
    if not sheets:
        raise SpecGap(f"phase {phase.id} has no UAT session", f"Start one with `gsd-tui uat start {phase.id}`.")
    named = [sheet for sheet in sheets if path is None or f"/{sheet.path}".endswith(f"/{path}")]
    if not named:
        hint = f"Its sessions are: {', '.join(sheet.name for sheet in sheets)}."
        raise SpecGap(f"{path} is no UAT session of phase {phase.id}", hint)
    return named


def _find_test(sheets: Sequence[Sheet], test: str) -> tuple[Sheet, Card]:
    wanted = phase_id(test).upper()
    found = [
        (sheet, card)
        for sheet in sheets
        for card in sheet.cards
        if wanted in (phase_id(card.label).upper(), phase_id(card.test.number).upper())
    ]
    if not found:
        known = ", ".join(dict.fromkeys(card.label for sheet in sheets for card in sheet.cards))
        raise SpecGap(f"test {test} not found in phase {sheets[0].phase.id}", f"Its tests are: {known}.")
    if len(names := dict.fromkeys(sheet.name for sheet, _ in found)) > 1:
        raise UsageError(f"test {test} is in {len(names)} files", f"Add --file with one of: {', '.join(names)}.")
    if len(found) > 1:
        choices = "; ".join(f"{card.label} ({card.test.name})" for _, card in found)
        raise UsageError(f"{len(found)} tests have the number {test}", f"Name one of: {choices}.")
    return found[0]
