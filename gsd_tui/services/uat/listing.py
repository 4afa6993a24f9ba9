"""The `uat list` command."""

from collections.abc import Iterator

from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.uat import Card, Outcome, uat_counts
from gsd_tui.model.uat_words import look_of
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.uat.progress import uat_progress
from gsd_tui.services.uat.sheets import Sheet, sheets_of
from gsd_tui.services.workspace import Workspace


def list_sessions(workspace: Workspace, dialog: Dialog, *, as_json: bool, archived: bool) -> None:
    project = workspace.project(archived=archived)
    sheets = [sheet for phase in project.phases for sheet in sheets_of(workspace, phase)]
    if as_json:
        dialog.emit(Data({"schema": 1, "sessions": [_sheet_json(sheet) for sheet in sheets]}))
        return
    lines = [line for sheet in sheets for line in _sheet_lines(sheet)]
    dialog.emit(Report("UAT", lines or [Line("No phase has a UAT session.")]))
    for phase in project.current_phases:
        if phase.uat and not phase.claimed and (progress := uat_progress(workspace, project, phase)).remedies:
            dialog.emit(progress.hint)


def _sheet_json(sheet: Sheet) -> dict[str, object]:
    return {
        "phase": sheet.phase.id,
        "title": sheet.phase.title,
        "archived": sheet.phase.archived,
        "path": sheet.path,
        **uat_counts(card.test for card in sheet.cards)._asdict(),
        "tests": [_card_json(card) for card in sheet.cards],
    }


def _card_json(card: Card) -> dict[str, object]:
    test, answer = card.test, card.answer
    return {
        "number": card.label,
        "name": test.name,
        "line": test.line,
        "result": test.outcome,
        "written": test.result,
        "open": test.is_open,
        "retest": test.wants_retest,
        "expected": card.expected,
        "instructions": card.instructions or None,
        "note": answer.note or None,
        "severity": (test.outcome is Outcome.ISSUE and answer.tag) or None,
        "blocked_by": (test.outcome is Outcome.BLOCKED and answer.tag) or None,
    }


def _sheet_lines(sheet: Sheet) -> Iterator[Line]:
    counts = uat_counts(card.test for card in sheet.cards)
    heading = f"Phase {sheet.phase.id}  {counts.passed}/{counts.total} passed  {sheet.path}"
    yield Line(heading, sheet.path, tone="title" if counts.passed < counts.total else "")
    for card in sheet.cards:
        test = card.test
        if test.outcome is Outcome.PASS:
            continue
        look = look_of(test)
        yield Line(f"  {look.glyph} {card.label:>2}  {look.word:<8} {test.name}", sheet.path, test.line, look.tone)
        details = {
            "result": test.result if test.outcome is Outcome.UNKNOWN else "",
            "expected": card.expected if test.is_open else "",
            card.answer.tag or "note": card.answer.note,
        }
        for label, text in details.items():
            if text:
                yield Line(f"        {label}: {shortened(one_line(text), 200)}", sheet.path, test.line)
