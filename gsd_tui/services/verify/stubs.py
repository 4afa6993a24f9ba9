"""Stubs in a phase's files. The phase does not close until a person has seen them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from gsd_tui.markdown.inline import as_cell
from gsd_tui.model.assessment import Check, Result, Subject
from gsd_tui.model.code_smells import Smell, findings, is_stub
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import is_denied
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.runners.specs import is_test_file, language_of
from gsd_tui.services.work_paths import work_paths
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles


def stub_questions(files: ProjectFiles, paths: Iterable[str]) -> Iterator[Check]:
    for path in sorted(paths):
        if not (is_test_file(path) or is_denied(path)):
            with suppress(UnreadableFile):
                if evidence := _stubs_in(path, files.read_text(path) or ""):
                    yield Check(
                        Subject.QUESTION, f"The stub in {path} is meant to stay", path, Result.OPEN, evidence, path
                    )


def unsettled_stubs(workspace: Workspace, phase: Phase) -> list[str]:
    """Each in a sentence. One that a passed verification lists has been put to a person already."""
    verification = phase.verification
    has_passed = verification.path and verification.written is Verdict.PASSED and not verification.stale
    report = (workspace.files.read_text(verification.path) or "") if verification.path and has_passed else ""
    questions = stub_questions(workspace.files, filter(workspace.files.exists, work_paths(workspace, phase)))
    return [question.evidence for question in questions if as_cell(question.claim) not in report]


def _stubs_in(path: str, text: str) -> str:
    stubs = [found for found in findings(path, text) if found.smell is Smell.STUB]
    if stubs:
        return f"{path}:{stubs[0].line} is a stub, `{stubs[0].text}`" + f", with {len(stubs) - 1} more" * (
            len(stubs) > 1
        )
    return f"{path} does nothing yet" if language_of(path) and is_stub(path, text) else ""
