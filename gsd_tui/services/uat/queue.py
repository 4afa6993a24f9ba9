"""A tester's way through one phase's sessions, or through the open tests of all phases."""

import difflib
import time
from typing import NamedTuple

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.text import one_line
from gsd_tui.model.uat import Answer, Card, same_test
from gsd_tui.model.uat_words import look_of
from gsd_tui.services.dialog import Line
from gsd_tui.services.uat.progress import UatProgress, uat_progress
from gsd_tui.services.uat.sheets import (
    ChangedOnDisk,
    Sheet,
    Written,
    find_phase,
    read_sheet,
    record,
    sheets_of,
    take_back,
)
from gsd_tui.services.workspace import Workspace

# A key that was pressed this soon after a test appeared or changed cannot have been meant for it.
NOTICING_SECONDS = 3.0


class QueuedTest(NamedTuple):
    sheet: Sheet
    card: Card


class UatQueue:
    """`at` is an index into `entries`. One past the last entry is the wrap-up, where no answer lands."""

    def __init__(self, workspace: Workspace, phase: str | None = None, path: str | None = None) -> None:
        self._workspace, self._phase, self._path = workspace, phase, path
        self.with_archived = False
        self.phases: list[Phase] = []
        self.sheets: list[Sheet] = []
        self.entries: list[QueuedTest] = []
        self.at = 0
        # The test at `at` as the user came upon it. None for one that they have had no time to see.
        self._seen: Card | None = None
        self._news: dict[tuple[str, str], float] = {}
        self._answers: list[tuple[Sheet, Written]] = []

    @property
    def spans_phases(self) -> bool:
        return self._phase is None

    @property
    def here(self) -> QueuedTest | None:
        return self.entries[self.at] if self.at < len(self.entries) else None

    @property
    def has_changed(self) -> bool:
        return self.here is not None and (self._seen is None or self._seen.source != self.here.card.source)

    @property
    def change(self) -> list[str]:
        """The lines that went from the present test and those that came, each with its sign."""
        now = self.here.card.source.split("\n") if self.here else []
        lines = list(difflib.unified_diff(self._seen.source.split("\n") if self._seen else [], now, n=0, lineterm=""))
        return [line for line in lines[2:] if not line.startswith("@@")]

    def open(self) -> None:
        """Starts at the first open test. With none, a phase starts at an issue, which may be up for a retest."""
        self.reload()
        self._news.clear()
        own = [at for at, entry in enumerate(self.entries) if self._path in (None, entry.sheet.path)]
        waiting = [at for at in own if self.entries[at].card.test.is_open]
        issues = [at for at in own if self.entries[at].card.test.is_unresolved_issue and not self.spans_phases]
        self.go_to(next(iter(waiting + issues), len(self.entries)))

    def queue_all(self, *, archived: bool) -> None:
        """The cursor stays on its test if that is in the queue."""
        here = self.here
        self._phase, self._path, self.with_archived = None, None, archived
        self.open()
        if here and (found := self._index_of(here)) is not None:
            self.go_to(found)

    def go_to(self, at: int) -> None:
        self.at = max(0, min(at, len(self.entries)))
        self.acknowledge()

    def go_to_open(self) -> bool:
        """The next open test, going round. False if there is none."""
        waiting = [at for at, entry in enumerate(self.entries) if entry.card.test.is_open]
        if waiting:
            self.go_to(next((at for at in waiting if at > self.at), waiting[0]))
        return bool(waiting)

    def acknowledge(self) -> None:
        self._seen = self.here.card if self.here else None

    def answer(self, answer: Answer) -> Card:
        """Writes it, then moves down to the next open test. It never goes round to one that was passed by."""
        if self.here is None:
            raise SpecGap("the test is no longer in its file", "Nothing was written.")
        sheet, card = self.here
        if self.has_changed:
            raise ChangedOnDisk(card, sheet.path)
        try:
            written = record(self._workspace, sheet, card, answer)
        finally:
            self._read_again(sheet)
        if written.before != written.after:
            self._answers.append((sheet, written))
        below = range(self.at + 1, len(self.entries))
        self.go_to(next((at for at in below if self.entries[at].card.test.is_open), len(self.entries)))
        if self.here and self._news.get((self.here.sheet.path, self.here.card.source), 0) > time.monotonic():
            self._seen = None
        return card

    def undo(self) -> Card | None:
        """Takes back the last answer given here, and returns to its test. None if there is no such answer."""
        if not self._answers:
            return None
        sheet, written = self._answers[-1]
        try:
            take_back(self._workspace, sheet, written)
        except ChangedOnDisk:
            self._answers.pop()
            raise
        finally:
            self._read_again(sheet)
        self._answers.pop()
        found = self._index_of(QueuedTest(sheet, written.earlier))
        self.go_to(self.at if found is None else found)
        return written.earlier

    def wrap_up(self) -> list[UatProgress]:
        self.reload()
        project = self._workspace.project()
        return [uat_progress(self._workspace, project, phase) for phase in self.phases]

    def answers_given(self) -> list[Line]:
        """The last answer to each test that was answered here."""
        latest = {(sheet.path, written.card.label): (sheet, written.card) for sheet, written in self._answers}
        return [_answer_line(sheet, card) for sheet, card in latest.values()]

    def reload(self) -> None:
        if self._phase is not None:
            self.phases = [find_phase(self._workspace, self._phase, self._path)]
            self._show(sheets_of(self._workspace, self.phases[0]))
            return
        # What has been in the queue stays in it, so that an answer can be looked at again and changed.
        listed = {sheet.path for sheet in self.sheets}
        phases = sorted(self._workspace.project(archived=self.with_archived).phases, key=lambda phase: phase.shipped)
        sheets = [sheet for phase in phases for sheet in sheets_of(self._workspace, phase)]
        sheets = [sheet for sheet in sheets if sheet.needs_work or sheet.path in listed]
        queued = {sheet.phase.key for sheet in sheets}
        self.phases = [phase for phase in phases if phase.key in queued or _waits_for_a_person(phase)]
        self._show(sheets)

    def _read_again(self, sheet: Sheet) -> None:
        fresh = read_sheet(self._workspace, sheet.phase, sheet.path)
        self._show([fresh if other.path == sheet.path else other for other in self.sheets])

    def _show(self, sheets: list[Sheet]) -> None:
        """The cursor stays on its test, wherever that now is."""
        here = self.here
        known = {(entry.sheet.path, entry.card.source) for entry in self.entries}
        self.sheets = sheets
        self.entries = [QueuedTest(sheet, card) for sheet in sheets for card in sheet.cards]
        news = {(entry.sheet.path, entry.card.source) for entry in self.entries} - known
        self._news |= dict.fromkeys(news, time.monotonic() + NOTICING_SECONDS)
        found = self._index_of(here) if here else len(self.entries)
        self.at = min(self.at, len(self.entries)) if found is None else found

    def _index_of(self, entry: QueuedTest) -> int | None:
        own = [at for at, other in enumerate(self.entries) if other.sheet.path == entry.sheet.path]
        found = same_test([self.entries[at].card for at in own], entry.card)
        return None if found is None else own[found]


def _answer_line(sheet: Sheet, card: Card) -> Line:
    look, note = look_of(card.test), one_line(card.answer.note)
    text = f"{look.glyph} {look.word}  {sheet.phase.id}.{card.label}  {card.test.name}" + f": {note}" * bool(note)
    return Line(text, sheet.path, card.test.line, look.tone)


def _waits_for_a_person(phase: Phase) -> bool:
    is_settled = phase.shipped or (phase.claimed and bool(phase.uat))
    return phase.counts and not is_settled and phase.verification.verdict is Verdict.HUMAN_NEEDED
