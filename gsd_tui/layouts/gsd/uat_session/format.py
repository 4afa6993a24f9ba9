"""`.planning/` behind the UatFormat interface."""

from collections.abc import Sequence

from gsd_tui.layouts.gsd.uat_session import acceptance, answers, new_file, stamps
from gsd_tui.layouts.gsd.uat_session.cards import cards
from gsd_tui.layouts.gsd.uat_session.saving import save_session
from gsd_tui.layouts.uat_format import UatFormat, Work
from gsd_tui.model.ids import padded
from gsd_tui.model.phase import Phase
from gsd_tui.model.uat import Answer, Card
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


class GsdUat(UatFormat):
    def __init__(self, files: ProjectFiles, root: str) -> None:
        self._files = files
        self._root = root

    def work(self, paths: Sequence[str]) -> Work:
        return stamps.read_work(self._files, paths)

    def cards(self, path: str) -> tuple[Card, ...]:
        return self._files.parsed(path, cards) or ()

    def cards_in(self, text: str) -> tuple[Card, ...]:
        return cards(text)

    def create_session(self, change: Change, phase: Phase) -> str:
        return new_file.create_session(change, phase)

    def extend_session(self, change: Change, phase: Phase, work: Work) -> str:
        return new_file.extend_session(change, phase, work)

    def answer(self, change: Change, phase: Phase, path: str, at: int, answer: Answer, work: Work) -> None:
        undated_on = stamps.work_of_undated(self._files, path, work)
        text = answers.answered(change.read(path) or "", at, answer, padded(phase.id), work.digest, undated_on)
        save_session(change, path, text)

    def restore(self, change: Change, phase: Phase, path: str, at: int, earlier: Card) -> None:
        save_session(change, path, answers.restored(change.read(path) or "", at, earlier, padded(phase.id)))

    def check_acceptable(self, change: Change, phase: Phase) -> None:
        acceptance.check_acceptable(change, self._root, phase)

    def accept(self, change: Change, phase: Phase, work: Work, *, unreviewed: bool) -> None:
        acceptance.accept(change, self._root, phase, work, unreviewed=unreviewed)
