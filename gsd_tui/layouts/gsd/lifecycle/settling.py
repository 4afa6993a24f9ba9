"""The owner's decision where the roadmap's claim about a phase and its files disagree."""

from datetime import UTC, datetime

from gsd_tui.layouts.gsd.completion import complete_plan
from gsd_tui.layouts.gsd.edits import dates, requirements, state
from gsd_tui.layouts.gsd.edits.closing import close_phase, record_decision
from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.edits.pending import project_after, require_readable, same_phase
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap import edit_roadmap
from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_session.answers import answered
from gsd_tui.layouts.gsd.uat_session.cards import answer_of
from gsd_tui.layouts.lifecycle_format import Settlement
from gsd_tui.markdown.blocks import with_section
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import flattened, frontmatter, quoted, with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.reviews import ListJobs
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import order, padded
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.task import TaskState
from gsd_tui.model.uat import DEFERRED, Answer, Outcome
from gsd_tui.model.work import Evidence
from gsd_tui.store.change import Change


def settle(change: Change, root: str, phase: Phase, how: Settlement, reason: str, decision: str) -> None:
    phase, now = same_phase(project_after(change, root), phase), datetime.now(UTC)
    match how:
        case Settlement.REOPEN:
            _reopen(change, root, phase, now)
        case Settlement.SKIP:
            _skip(change, root, phase, now)
        case Settlement.ACCEPT:
            _accept(change, root, phase, reason, now)
        case Settlement.DONE:
            _mark_done(change, root, phase, reason, now)
    record_decision(change, root, phase, decision)


def _reopen(change: Change, root: str, phase: Phase, now: datetime) -> None:
    """Takes the claim back everywhere, and makes the phase the current one unless an earlier one is."""
    claimed = {other.id for other in project_after(change, root).current_phases if other.claimed} - {phase.id}
    edit_roadmap(change, root, lambda edit: edit.reopen(phase))
    project = project_after(change, root)
    # Only their milestone's mark, which is gone now, said that these are done.
    if unmarked := [other for other in project.current_phases if other.id in claimed and not other.claimed]:
        edit_roadmap(change, root, lambda edit: edit.close_all(unmarked))
        project = project_after(change, root)
    phase = same_phase(project, phase)
    if phase.claimed or phase.dropped:
        hint = f"Take that out by hand: see {project.roadmap_path}, line {phase.roadmap_line}. Nothing was written."
        raise SpecGap(f"the roadmap also closes phase {phase.id} in words of its own", hint)
    edit_roadmap(change, root, lambda edit: edit.show_plans(phase))
    owed = {requirement for task in phase.open_tasks for requirement in task.requirements}
    ids, status = (phase.requirements, requirements.GAPS_FOUND) if phase.has_gaps else (owed, requirements.PENDING)
    rewrite(change, f"{root}/REQUIREMENTS.md", lambda text: requirements.with_status(text, ids, status))
    named = project.find_phase(project.position.phase)
    stays = named is not None and not state.is_finished(named) and order(named.id) < order(phase.id)

    def positioned(text: str) -> str:
        document = Document(text) if stays else state.at_phase(Document(text), phase)
        document = state.with_progress(document, state.counts(project))
        return state.with_activity(document, f"Phase {phase.id} reopened", now).text

    rewrite(change, f"{root}/STATE.md", positioned)


def _skip(change: Change, root: str, phase: Phase, now: datetime) -> None:
    edit_roadmap(change, root, lambda edit: edit.defer(phase, dates.day(now)))
    project = project_after(change, root)
    if not same_phase(project, phase).dropped:
        hint = f"Mark it deferred by hand: see {project.roadmap_path}, line {phase.roadmap_line}."
        raise SpecGap(f"the roadmap has no line on which to defer phase {phase.id}", hint)

    def positioned(text: str) -> str:
        document = state.moved_on(Document(text), project)[0] if project.position.phase == phase.id else Document(text)
        document = state.with_progress(document, state.counts(project))
        return state.with_activity(document, f"Phase {phase.id} deferred", now).text

    rewrite(change, f"{root}/STATE.md", positioned)


def _mark_done(change: Change, root: str, phase: Phase, reason: str, now: datetime) -> None:
    _accept(change, root, phase, reason, now)
    if phase.path is None:
        # GSD takes a ticked phase without a folder for a fault.
        change.write(f"{phase_folder(change.files, root, phase)}/.gitkeep", "")
    close_phase(change, root, same_phase(project_after(change, root), phase), "", now)
    if not same_phase(project_after(change, root), phase).claimed:
        raise SpecGap(f"the roadmap has no line on which to tick phase {phase.id}", "Tick it by hand.")


def _accept(change: Change, root: str, phase: Phase, reason: str, now: datetime) -> None:
    """Answers each piece of evidence against the claim in the form that GSD has for an owner's word."""
    require_readable(phase.unreadable)
    if held := [task.id for task in phase.tasks if task.state is TaskState.WAITING]:
        raise SpecGap(
            f"an async job holds {held[0]}",
            "Its job must be dealt with first.",
            Remedy("see the jobs", ListJobs(), "j"),
        )
    word = f"Accepted by the owner on {dates.day(now)}" + (f": {reason}" if reason else "")
    for task in phase.open_tasks:
        # A phase's own summary closes its plans as soon as the phase is ticked.
        if task.summary_path or not phase.summary_path:
            complete_plan(change, root, phase, task, Evidence("not recorded", attestation=word))
    for session in phase.uat:
        if any(test.is_unresolved_issue for test in session.tests):
            rewrite(change, session.path, lambda text: _with_issues_put_off(text, padded(phase.id), word))
    if phase.verification.path and phase.verification.written is Verdict.GAPS_FOUND:
        rewrite(change, phase.verification.path, lambda text: _overridden(Document(text), phase, word, now).text)


def _with_issues_put_off(text: str, phase: str, word: str) -> str:
    """Each becomes a deferred follow-up that quotes the report. None becomes a pass."""
    file = UatFile(text)
    for at, block in enumerate(file.all_blocks):
        if block.test.is_unresolved_issue:
            note = f"{DEFERRED}{answer_of(file, block).note or block.test.name} ({word})"
            text = answered(text, at, Answer(Outcome.SKIPPED, note), phase)
    return text


def _overridden(document: Document, phase: Phase, word: str, now: datetime) -> Document:
    """The gaps and the score stay as they were found, and what needs a person still does."""
    report = phase.verification
    gaps = report.gaps or ("The gaps in this report",)
    signed = {"reason": word, "accepted_by": "owner", "accepted_at": dates.timestamp(now)}
    overrides = [*frontmatter(document).entries("overrides"), *({"must_have": gap, **signed} for gap in gaps)]
    lines = [line for override in overrides for line in _override_lines(override)]
    needs_person = report.human_checks or report.behavior_unverified
    document = with_key(document, "status", Verdict.HUMAN_NEEDED if needs_person else Verdict.PASSED)
    document = with_key(with_key(document, "overrides_applied", str(len(overrides))), "overrides", None)
    document = document.inserted(document.body_start - 1, ["overrides:", *lines])
    bullets = [f"- {as_text(gap)}" for gap in gaps]
    return with_section(
        document, "Accepted Gaps", [as_text(word), "", "These were found and not closed:", "", *bullets]
    )


def _override_lines(override: object) -> list[str]:
    fields = override if isinstance(override, dict) else {"must_have": override}
    lines = [f"{key}: {quoted(flattened(value))}" for key, value in fields.items()]
    return [f"  {'-' if at == 0 else ' '} {line}" for at, line in enumerate(lines)]
