"""UAT sessions as the tester sees them, and writing an answer to one."""

from collections.abc import Callable
from typing import NamedTuple

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.uat import Answer, Card, same_test
from gsd_tui.services.uat.work import work_under_test
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


class Sheet(NamedTuple):
    phase: Phase
    path: str
    cards: tuple[Card, ...]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def needs_work(self) -> bool:
        return any(card.test.is_open or card.test.is_unresolved_issue for card in self.cards)


class Written(NamedTuple):
    """One answer: the test as it was and as it is, and the whole file likewise."""

    earlier: Card
    card: Card
    before: str
    after: str


class ChangedOnDisk(SpecGap):
    def __init__(self, card: Card, path: str) -> None:
        super().__init__(f"test {card.label} has changed in {path}", "Nothing was written. Look at it again.")


def read_sheet(workspace: Workspace, phase: Phase, path: str) -> Sheet:
    return Sheet(phase, path, workspace.layout.uat.cards(path))


def sheets_of(workspace: Workspace, phase: Phase) -> list[Sheet]:
    return [read_sheet(workspace, phase, session.path) for session in phase.uat]


def find_phase(workspace: Workspace, spelling: str, path: str | None = None) -> Phase:
    """An archived phase too, with its evidence. Where an id recurs, a file's path says which phase is meant."""
    for archived in (False, True):
        project = workspace.project(archived=archived)
        alike = (phase for phase in project.phases if phase.id == phase_id(spelling))
        phase = next((phase for phase in alike if (path or "").startswith(f"{phase.path}/")), project.phase(spelling))
        if not phase.archived:
            break
    return phase


def record(workspace: Workspace, sheet: Sheet, seen: Card, answer: Answer) -> Written:
    """Raises ChangedOnDisk if the test is no longer the one that was `seen`. Other changes to the file are kept."""
    label = f"{answer.outcome} for UAT test {seen.label} of phase {sheet.phase.id}"
    work = work_under_test(workspace, sheet.phase)

    def write_answer(change: Change, text: str, at: int) -> None:
        workspace.layout.uat.answer(change, sheet.phase, sheet.path, at, answer, work)

    return _rewrite(workspace, sheet, seen, label, write_answer)


def take_back(workspace: Workspace, sheet: Sheet, written: Written) -> None:
    """Byte for byte, unless someone has changed another part of the file since."""

    def restore(change: Change, text: str, at: int) -> None:
        if text == written.after:
            change.write(sheet.path, written.before)
        else:
            workspace.layout.uat.restore(change, sheet.phase, sheet.path, at, written.earlier)

    label = f"take back the answer to UAT test {written.card.label} of phase {sheet.phase.id}"
    _rewrite(workspace, sheet, written.card, label, restore)


def _rewrite(
    workspace: Workspace, sheet: Sheet, seen: Card, label: str, edit: Callable[[Change, str, int], None]
) -> Written:
    def build(change: Change) -> Written:
        before = change.read(sheet.path) or ""
        found = workspace.layout.uat.cards_in(before)
        at = same_test(found, seen)
        if at is None or found[at].source != seen.source:
            raise ChangedOnDisk(seen, sheet.path)
        edit(change, before, at)
        after = change.read(sheet.path) or ""
        return Written(found[at], workspace.layout.uat.cards_in(after)[at], before, after)

    try:
        return workspace.commit(label, build)
    finally:
        workspace.files.forget([sheet.path])
