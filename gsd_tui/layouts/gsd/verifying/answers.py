"""What a person has said of a phase in its UAT files."""

from typing import NamedTuple

from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_lines import words
from gsd_tui.layouts.gsd.uat_session.cards import expected_of
from gsd_tui.model.assessment import Check
from gsd_tui.model.phase import Phase
from gsd_tui.model.uat import UatTest
from gsd_tui.store.files import ProjectFiles


class Testimony(NamedTuple):
    """`wordings` are what the test asks, as `words` gives them."""

    path: str
    test: UatTest
    expected: str
    wordings: frozenset[str]

    @property
    def name(self) -> str:
        return f"test {self.test.number} of {self.path.rpartition('/')[2]}"

    def is_about(self, check: Check) -> bool:
        return not self.wordings.isdisjoint(filter(None, (words(check.claim), words(check.expected))))


def testimonies(files: ProjectFiles, phase: Phase) -> list[Testimony]:
    """Without the tests that were passed automatically, which are nobody's word."""
    found = []
    for session in phase.uat:
        file = UatFile(files.read_text(session.path) or "")
        for block in file.blocks:
            if words(file.document.value(block.entries.get("source"))) != "automated":
                expected = expected_of(file, block)
                wordings = map(words, (block.test.name, expected, *expected.split("\nThen: ")))
                found.append(Testimony(session.path, block.test, expected, frozenset(wordings)))
    return found
