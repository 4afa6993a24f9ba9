"""What a layout with acceptance tests does with their files."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.reviews import StartUat
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.uat import Answer, Card
from gsd_tui.store.change import Change


class Work(NamedTuple):
    """A phase's summaries and the files that its plans name, as they are now."""

    paths: Sequence[str]
    digest: str


class UatFormat(Protocol):
    """`at` is a test's place among the cards of its file, as `change` has it."""

    def work(self, paths: Sequence[str]) -> Work: ...

    def cards(self, path: str) -> tuple[Card, ...]:
        """Of the file on disk."""

    def cards_in(self, text: str) -> tuple[Card, ...]: ...

    def create_session(self, change: Change, phase: Phase) -> str:
        """Gives the new file's path."""

    def extend_session(self, change: Change, phase: Phase, work: Work) -> str:
        """Adds what the verification asks of a person and no test covers. Gives the file's path."""

    def answer(self, change: Change, phase: Phase, path: str, at: int, answer: Answer, work: Work) -> None: ...

    def restore(self, change: Change, phase: Phase, path: str, at: int, earlier: Card) -> None:
        """Puts a test's earlier answer back as it was written, and leaves alone whatever others changed."""

    def check_acceptable(self, change: Change, phase: Phase) -> None:
        """Raises SpecGap for the first gate that is closed."""

    def accept(self, change: Change, phase: Phase, work: Work, *, unreviewed: bool) -> None:
        """`unreviewed` lets it pass without the security review that the project asks for."""


def no_session(phase: Phase) -> SpecGap:
    return SpecGap(f"phase {phase.id} has no UAT session", "", Remedy("start one", StartUat(phase.id), "u"))
