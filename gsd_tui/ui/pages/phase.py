"""The page of a phase."""

from collections.abc import Iterator, Mapping

from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Feature, Project
from gsd_tui.model.text import counted
from gsd_tui.model.uat import uat_counts
from gsd_tui.model.uat_words import look_of
from gsd_tui.model.words import PHASE_LOOKS, Look, task_progress
from gsd_tui.services.details import PhaseDetails, next_in_phase
from gsd_tui.services.watching import View
from gsd_tui.ui.draw.blocks import Block, Place, bullets, gap, paragraph, prose, row, section
from gsd_tui.ui.pages.artifacts import review_blocks
from gsd_tui.ui.pages.parts import Page, badge, facts, link, next_blocks
from gsd_tui.ui.pages.runs import runs_of_phase
from gsd_tui.ui.pages.waves import wave_picture

_VERDICTS = {
    Verdict.PASSED: Look("✓", "passed", "good"),
    Verdict.GAPS_FOUND: Look("✗", "gaps found", "bad"),
    Verdict.HUMAN_NEEDED: Look("?", "needs a person", "warn"),
    Verdict.UNKNOWN: Look("?", "no clear verdict", "warn"),
    Verdict.MISSING: Look("○", "none yet", "muted"),
}


def phase_outline(phase: Phase) -> Page:
    """The top of the page, which needs neither a file nor the Markdown parser."""
    progress = task_progress(phase)
    words = (progress and f"{progress} tasks", phase.milestone or "", "shipped" * phase.shipped)
    blocks = [paragraph((phase.title, "title")), facts(badge(PHASE_LOOKS[phase.state]), words)]
    if evidence := phase.conflict:
        blocks += [gap(), paragraph((f"The roadmap calls it done, but {evidence}.", "bad"))]
    blocks += [gap(), paragraph((phase.goal, ""))] if phase.goal else []
    return Page(f"Phase {phase.id}", blocks + section("Tasks", wave_picture(phase.tasks)))


def phase_page(view: View, project: Project, details: PhaseDetails) -> Page:
    workspace, phase = view.workspace, details.phase
    page, upcoming = phase_outline(phase), next_in_phase(workspace, project, phase)
    is_verified = project.has(Feature.VERIFICATION) and (phase.tasks or phase.verification.path)
    blocks = [
        *page.blocks,
        *runs_of_phase(view.board, [task.key for task in phase.tasks]),
        *section("Next", next_blocks(workspace, upcoming, "N") if upcoming else []),
        *section("Success criteria", bullets(phase.criteria)),
        *section("Requirements", _requirements(phase, workspace.layout.requirement_texts(phase))),
        *(_verification(phase) if is_verified else []),
        *_uat(phase),
        *section("Reviews and audits", review_blocks(phase.artifacts)),
        *section("Documents", (link(Place(path), path.rpartition("/")[2]) for path in details.documents)),
    ]
    return page._replace(blocks=blocks)


def _requirements(phase: Phase, texts: Mapping[str, str]) -> Iterator[Block]:
    column = max(map(len, texts), default=0) + 2
    yield from (prose(text, first=[(f"{name:<{column}}", "code")]) for name, text in texts.items())
    if bare := [name for name in phase.requirements if name not in texts]:
        yield paragraph((", ".join(bare), "code"))


def _verification(phase: Phase) -> list[Block]:
    report = phase.verification
    look = _VERDICTS[report.written]
    body = [prose(report.score, first=[("Score  ", "muted")])] if report.score else []
    if report.stale:
        body.append(paragraph(("Stale: what it covers has changed since it was written.", "warn")))
    body += bullets(report.gaps, ("✗ ", "bad"))
    if report.behavior_unverified:
        count = counted(report.behavior_unverified, "goal")
        body.append(paragraph((f"The code for {count} is there, but no test has shown it working:", "warn")))
        body += bullets(report.unverified_truths, ("≈ ", "warn"))
    if report.human_checks:
        mark = ("• ", "muted") if report.written is Verdict.PASSED else ("? ", "warn")
        body += [paragraph(("Checks for a person", "bold")), *bullets(report.human_checks, mark)]
    for block in body if report.path else ():
        block.at(Place(report.path or ""))
    return section("Verification", body, [(f"{look.glyph} {look.word}", look.tone)])


def _uat(phase: Phase) -> list[Block]:
    counts = uat_counts(phase.uat_tests)
    tone = "bad" if counts.issues else "warn" if phase.has_open_uat else "good"
    return section("UAT", _tests(phase), [(f"{counts.passed}/{counts.total} passed", tone)]) if phase.uat else []


def _tests(phase: Phase) -> Iterator[Block]:
    for session in phase.uat:
        for test in session.tests:
            look = look_of(test)
            tone = look.tone or "muted"
            left = [(f"{look.glyph} ", tone), (f"{test.number} ", "muted"), (test.name, "")]
            yield row(left, [(look.word, tone)]).at(Place(session.path, test.line))
