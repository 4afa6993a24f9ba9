"""A new UAT file, with every test that needs a person still pending."""

from collections.abc import Sequence

from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_session import spelling
from gsd_tui.layouts.gsd.uat_session.saving import save_session
from gsd_tui.layouts.gsd.uat_session.sources import Proposal, proposals, untested_checks
from gsd_tui.layouts.gsd.uat_session.stamps import with_passes_stamped, work_of_undated
from gsd_tui.layouts.gsd.uat_session.totals import with_totals
from gsd_tui.layouts.uat_format import Work
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.frontmatter import flow_list, quoted, scalar
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import words
from gsd_tui.store.change import Change


def create_session(change: Change, phase: Phase) -> str:
    """Gives the new file's path."""
    if phase.uat:
        raise SpecGap(f"phase {phase.id} already has a UAT session: {phase.uat[0].path}", "It was left as it is.")
    tests = proposals(change, phase) if phase.path else []
    if phase.path is None or not tests:
        hint = "Tests come from its verification report, its success criteria and its plans' summaries."
        raise SpecGap(f"phase {phase.id} has nothing to test yet", hint)
    path = f"{phase.path}/{PhaseFolder(change.files, phase.path, phase.id).prefix}-UAT.md"
    change.create(path, with_totals(UatFile(_skeleton(phase.path, tests))).document.text)
    return path


def extend_session(change: Change, phase: Phase, work: Work) -> str:
    """Adds what the verification asks of a person and no test covers, below the last test. Gives the file's path."""
    path = phase.uat[-1].path
    files = [UatFile(change.read(session.path) or "") for session in phase.uat]
    if (lacking := untested_checks(change, phase.verification.path, files)) and (blocks := files[-1].blocks):
        lines = _numbered(lacking, files[-1].next_number)
        extended = spelling.edited(files[-1], [Splice(blocks[-1].end, blocks[-1].end, lines)])
        extended = with_passes_stamped(extended, work_of_undated(change.files, path, work))
        save_session(change, path, with_totals(extended).document.text)
    return path


def _numbered(tests: Sequence[Proposal], first: int) -> list[str]:
    return [line for number, test in enumerate(tests, first) for line in ("", *_test_lines(number, test))]


def _skeleton(folder: str, tests: Sequence[Proposal]) -> str:
    sources = dict.fromkeys(test.source.rpartition("/")[2] for test in tests)
    lines = [
        "---",
        "status: testing",
        f"phase: {scalar(folder.rpartition('/')[2])}",
        f"source: {flow_list(list(sources))}",
        f"started: {spelling.now()}",
        "---",
        "",
        "## Tests",
        *_numbered(tests, 1),
        "",
        "## Gaps",
        "",
        "[none yet]",
    ]
    return "\n".join(lines) + "\n"


def _test_lines(number: int, test: Proposal) -> list[str]:
    lines = [f"### {number}. {spelling.harmless(test.name)}"]
    steps = test.steps or test.title
    said_elsewhere = words(steps) in (words(test.name), words(test.expected))
    lines += spelling.expected_lines(test.expected if said_elsewhere else f"{steps}\n\nThen: {test.expected}")
    if words(test.title) not in (words(test.name), words(steps), words(test.expected)):
        lines.append(f"truth: {quoted(test.title)}")
    lines += [f"why_human: {quoted(test.why_human)}"] if test.why_human and not test.automated else []
    lines += ["result: pass", "source: automated"] if test.automated else ["result: [pending]"]
    return [*lines, f"coverage_id: {scalar(test.coverage_id)}"] if test.coverage_id else lines
