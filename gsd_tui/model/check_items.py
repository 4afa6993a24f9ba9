"""What a phase's UAT and verification leave open."""

from collections.abc import Iterator

from gsd_tui.model.inbox_item import InboxItem, InboxKind
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.record_age import CHECKLIST, CLOSED_GAP, FAULT, STANDING, has_been_tried, is_old
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Outcome, UatTest


def check_items(project: Project, phase: Phase, *, is_closed: bool) -> Iterator[InboxItem]:
    """A phase's UAT and its verification ask for the same look at the same work, so the UAT speaks for both."""
    has_gaps = phase.has_gaps and phase.state is not PhaseState.CONFLICT
    # Once their fixes have landed, issues ask for nothing but another test.
    wants_retests = has_gaps and phase.uat_fixes_landed
    if phase.has_open_uat or wants_retests:
        yield _uat_item(project, phase, is_closed, wants_retests)
    if has_gaps and (phase.verification.written is Verdict.GAPS_FOUND or not wants_retests):
        is_settled = phase.claimed or (is_closed and not phase.needs_fixes)
        yield _gaps_item(phase)._replace(leftover=is_settled, older=has_old_gaps(project, phase))
    # Where the owner has tried every test and gone on, only the report's status lags behind.
    is_covered = phase.has_open_uat or phase.has_gaps or (is_closed and bool(phase.uat))
    if phase.verification.verdict is Verdict.HUMAN_NEEDED and not is_covered:
        yield _by_hand_item(project, phase, is_closed)


def has_old_gaps(project: Project, phase: Phase) -> bool:
    lifetime, paths = CLOSED_GAP if phase.claimed else FAULT, phase.records_of_gaps
    return all(project.work_since(path).is_closed or is_old(project, phase, path, lifetime) for path in paths)


def _uat_item(project: Project, phase: Phase, is_closed: bool, with_issues: bool) -> InboxItem:
    def waits(test: UatTest) -> bool:
        return test.is_open or (with_issues and test.is_unresolved_issue)

    unfinished = [session for session in phase.uat if any(map(waits, session.tests))]
    standing = [session for session in unfinished if not session.withdrawn]
    waiting = [(session.path, test) for session in standing or unfinished for test in session.tests if waits(test)]
    retests = sum(test.outcome is Outcome.ISSUE for _, test in waiting)
    left = "to retest" if retests == len(waiting) else f"open, {retests} to retest" if retests else "open"
    message = f"{counted(len(waiting), 'UAT test')} {left}"
    # An owner who then went on is content.
    is_settled = is_closed and (not standing or all(test.only_lags_behind for _, test in waiting))
    is_answered = all(one.is_given_as_done or project.work_since(one.path).is_approved for one in unfinished)
    # Whoever runs the tests fills in the file, so only a person who has tried the work otherwise can have outdated it.
    lifetime = CHECKLIST if has_been_tried(project, phase) else STANDING
    # An answer in other words may tell of a fault.
    lifetime = FAULT if all(test.outcome is Outcome.UNKNOWN for _, test in waiting) else lifetime
    is_overtaken = all(is_old(project, phase, session.path, lifetime) for session in unfinished)
    item = InboxItem(InboxKind.UAT, phase.id, waiting[0][0], waiting[0][1].line, message)
    return item._replace(leftover=is_settled, older=is_overtaken or (is_closed and is_answered))


def _by_hand_item(project: Project, phase: Phase, is_closed: bool) -> InboxItem:
    report = phase.verification
    count = len(report.human_checks) or report.behavior_unverified
    message = f"{counted(count, 'thing')} to check by hand" if count else "Its verification needs a check by hand"
    first = next(iter(report.human_checks or report.unverified_truths), "")
    item = InboxItem(InboxKind.VERIFICATION, phase.id, report.path or "", 1, message + (f": {first}" if first else ""))
    is_approved = is_closed and (report.was_approved or project.work_since(item.path).is_approved)
    is_answered = is_approved or has_been_tried(project, phase)
    return item._replace(older=is_answered or is_old(project, phase, item.path, CHECKLIST))


def _gaps_item(phase: Phase) -> InboxItem:
    being_fixed = bool(phase.open_tasks) and not phase.claimed
    for session in () if phase.uat_fixes_landed else phase.uat:
        if issues := [test for test in session.tests if test.is_unresolved_issue]:
            message = f"{counted(len(issues), 'UAT issue')} unresolved: {issues[0].name}"
            return InboxItem(InboxKind.GAPS, phase.id, session.path, issues[0].line, message, can_wait=being_fixed)
    report = phase.verification
    # A gap is written as the promise that failed, which by itself reads as good news.
    message = (
        f"Verification found {counted(len(report.gaps), 'gap')}. Not true yet: {report.gaps[0]}" if report.gaps else ""
    )
    message = message or "Verification found gaps"
    return InboxItem(InboxKind.GAPS, phase.id, report.path or "", 1, message, can_wait=being_fixed)
