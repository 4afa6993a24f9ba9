"""The UAT commands that write: start, answer and accept."""

import os
from collections.abc import Sequence

from gsd_tui.layouts.uat_format import no_session
from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.actions.reviews import AcceptPhase, AnswerUat, StartUat
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.ids import phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Card, Outcome, filled_in
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Line
from gsd_tui.services.uat.progress import uat_progress
from gsd_tui.services.uat.sheets import Sheet, find_phase, read_sheet, record, sheets_of
from gsd_tui.services.uat.work import work_under_test
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def start_session(workspace: Workspace, dialog: Dialog, action: StartUat) -> None:
    found = find_phase(workspace, action.phase)

    def build(change: Change) -> str:
        if action.extend and found.uat:
            return workspace.layout.uat.extend_session(change, found, work_under_test(workspace, found))
        return workspace.layout.uat.create_session(change, found)

    path = write_as_told(workspace, dialog, f"start UAT of phase {found.id}", build)
    tests = [card.test for card in read_sheet(workspace, found, path).cards]
    dialog.emit(Line(f"{path}: {counted(len(tests), 'test')}, {sum(test.is_open for test in tests)} open", path))


def answer_test(workspace: Workspace, dialog: Dialog, action: AnswerUat) -> None:
    outcome = Outcome(action.result)
    for what, given, fits in (
        ("a severity", action.severity, outcome is Outcome.ISSUE),
        ("a cause of a block", action.blocked_by, outcome is Outcome.BLOCKED),
        ("a note", action.note, outcome is not Outcome.PENDING),
    ):
        if given and not fits:
            raise UsageError(f"{what} does not go with {outcome}")
    path = _project_path(workspace, action.file) if action.file else None
    sheet, card = _find_test(_sheets(workspace, find_phase(workspace, action.phase, path), path), action.test)
    record(workspace, sheet, card, filled_in(card.answer, outcome, action.note, action.severity or action.blocked_by))
    dialog.emit(Line(f"Test {card.label} of phase {sheet.phase.id}: {outcome}", sheet.path, card.test.line))
    _say_what_is_next(workspace, dialog, sheet.phase)


def accept_phase(workspace: Workspace, dialog: Dialog, action: AcceptPhase) -> None:
    found = find_phase(workspace, action.phase)
    work = work_under_test(workspace, found)

    def build(change: Change) -> None:
        workspace.layout.uat.accept(change, found, work, unreviewed=action.force)

    write_as_told(workspace, dialog, f"accept phase {found.id}", build)
    dialog.emit(Line(f"Phase {found.id} is accepted: its verification is passed", found.verification.path, tone="good"))
    _say_what_is_next(workspace, dialog, found)


def _say_what_is_next(workspace: Workspace, dialog: Dialog, phase: Phase) -> None:
    dialog.emit(uat_progress(workspace, workspace.project(), find_phase(workspace, phase.id, f"{phase.path}/")).hint)


def _project_path(workspace: Workspace, file: str) -> str:
    if os.path.isabs(file):
        file = os.path.relpath(os.path.realpath(file), workspace.root)
    return os.path.normpath(file).replace(os.sep, "/")


def _sheets(workspace: Workspace, phase: Phase, path: str | None) -> list[Sheet]:
    sheets = sheets_of(workspace, phase)
    if not sheets:
        raise no_session(phase)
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
        choices = (Remedy(f"answer the one in {name}", Retry(file=name)) for name in names)
        raise UsageError(f"test {test} is in {len(names)} files", "", *choices)
    if len(found) > 1:
        known = "; ".join(f"{card.label} ({card.test.name})" for _, card in found)
        raise UsageError(f"{len(found)} tests have the number {test}", f"Name one of: {known}.")
    return found[0]
