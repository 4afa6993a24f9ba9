"""What a person has said of a phase in its UAT files."""

from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_session import stamps
from gsd_tui.layouts.gsd.uat_session.answers import asked_again
from gsd_tui.layouts.gsd.uat_session.cards import expected_of
from gsd_tui.layouts.gsd.uat_session.saving import save_session
from gsd_tui.layouts.uat_format import Work
from gsd_tui.layouts.verification_format import Testimony
from gsd_tui.model.ids import padded
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import words
from gsd_tui.model.uat import Outcome
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


def testimonies(files: ProjectFiles, phase: Phase, work: Work, *, is_as_last_verified: bool) -> list[Testimony]:
    """Without the tests that were passed automatically, which are nobody's word.

    A pass with no stamp is as old as its file. File times are a weak witness, so they are not asked where nothing has
    changed since our last report.
    """
    found = []
    for session in phase.uat:
        file = UatFile(files.read_text(session.path) or "")
        undated = work.digest if is_as_last_verified else stamps.work_of_undated(files, session.path, work)
        for block in file.all_blocks:
            if not stamps.is_automated(file, block):
                expected = expected_of(file, block)
                wordings = map(words, (block.test.name, expected, *expected.split("\nThen: ")))
                is_outdated = block.test.outcome is Outcome.PASS and (stamps.stamp_of(block) or undated) != work.digest
                outdated = "passed before the work last changed" if is_outdated else ""
                found.append(Testimony(session.path, block.test, expected, frozenset(wordings), outdated))
    return found


def ask_again(change: Change, phase: Phase, testimony: Testimony) -> None:
    """Otherwise the session would have no open test, and `uat accept` would take the old pass."""
    text, wanted = change.read(testimony.path) or "", testimony.test
    for at, block in enumerate(UatFile(text).blocks):
        if (block.test.number, block.test.name, block.test.outcome) == (wanted.number, wanted.name, Outcome.PASS):
            text = asked_again(text, at, testimony.outdated, padded(phase.id))
            save_session(change, testimony.path, text)
