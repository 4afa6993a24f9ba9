"""The SUMMARY that records how a plan ended.

What the implementer said is written as its claim. Files, commands, results and the verdict are ours.
"""

import re
from collections.abc import Sequence
from datetime import datetime

from gsd_tui.layouts.gsd.edits.dates import day
from gsd_tui.layouts.gsd.edits.summary_keys import completed_keys
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import scalar
from gsd_tui.markdown.inline import as_text, fenced
from gsd_tui.model.commits import Commit
from gsd_tui.model.ids import padded
from gsd_tui.model.phase import Phase
from gsd_tui.model.proof import ProofVerdict
from gsd_tui.model.run import OWNER
from gsd_tui.model.task import Task
from gsd_tui.model.text import printable, shortened
from gsd_tui.model.work import CheckResult, Evidence, ImplementerReport, TaskSpec

COMMITS, VERDICT = "Task Commits", "Verdict"
NO_COMMIT = "- None when this was written."
_MAX_QUOTED_CHARACTERS = 4000
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})", re.MULTILINE)
_CHECK_HEADING = re.compile(r"(?<!#)#{2,}\s*(?=self[- ]?check|verification|quality check)", re.IGNORECASE)
_SHOWN = (ProofVerdict.PROVEN, ProofVerdict.CHECKED)


def summary_path(task: Task) -> str:
    """The plan's name with SUMMARY for PLAN, which is how GSD pairs them."""
    folder, _, name = task.path.rpartition("/")
    return f"{folder}/" + re.sub(r"plan(?=(?:-\d.*)?\.md$)", "SUMMARY", name, count=1, flags=re.IGNORECASE)


def existing_or_new_path(task: Task) -> str:
    return task.summary_path or summary_path(task)


def completed_summary(
    phase: Phase | None, task: Task, spec: TaskSpec, evidence: Evidence, now: datetime, earlier: str = ""
) -> list[str]:
    """A quick task has no phase. `earlier` is the text of a summary that this one replaces."""
    report = evidence.report or ImplementerReport()
    dependents = [other.id for other in phase.tasks if task.id in other.depends_on] if phase else []
    keys = completed_keys(task, spec, evidence, now, subject=phase.title if phase else "quick", dependents=dependents)
    files = {"Created": evidence.created, "Modified": evidence.modified, "Deleted": evidence.deleted}
    return [
        *_head(phase, task, "complete", keys, evidence.note or report.one_liner),
        # GSD counts the tasks of a milestone from this line.
        *["", f"**Tasks:** {len(spec.parts)}", "", _authorship(evidence)],
        *_section(VERDICT, _verdict(evidence)),
        *_section("Accomplishments", report.accomplishments or spec.truths or spec.acceptance),
        *["", f"## {COMMITS}", "", *(_commit_lines(evidence.commits) or [NO_COMMIT])],
        *_section("Files Created/Modified", [f"{verb}: {path}" for verb, paths in files.items() for path in paths]),
        *_section("Decisions Made", report.decisions),
        *_section("Checkpoints", [f"{question} — {answer}" for question, answer in evidence.checkpoints]),
        *_section("Deviations from Plan", _deviations(evidence)),
        *_section("Issues Encountered", list(dict.fromkeys(filter(None, (report.blocked, *report.issues))))),
        *_section("User Setup Required", spec.user_setup),
        *_section("Next Phase Readiness", report.readiness),
        *_own_words(report),
        *_commands(evidence),
        *_earlier_attempt(earlier),
        *_self_check(spec, evidence),
    ]


def halted_summary(phase: Phase, task: Task, reason: str, now: datetime, earlier: str = "") -> list[str]:
    keys = [f"subsystem: {scalar(phase.title)}", "tags: []", "requirements-completed: []", f"halted: {day(now)}"]
    head = _head(phase, task, "halted", keys, "")
    return [*head, *_section("Why It Stopped", [reason]), *_earlier_attempt(earlier)]


def reverted_summary(phase: Phase, task: Task) -> list[str]:
    keys = [f"subsystem: {scalar(phase.title)}", "tags: []", "requirements-completed: []"]
    return _head(phase, task, "blocked", keys, "Its work was reverted, and is still to be done")


def with_commits(text: str, commits: Sequence[Commit]) -> str:
    """A summary without our section for them is returned as it is."""
    document = Document(text)
    section = document.section(COMMITS)
    lines = _commit_lines([commit for commit in commits if commit.short not in text])
    if section is None or not lines:
        return text
    end = document.content_end(section)
    return document.replaced(end - (document.lines[end - 1] == NO_COMMIT), end, lines).text


def _commit_lines(commits: Sequence[Commit]) -> list[str]:
    return [
        f"- `{commit.short}` {as_text(commit.subject)}" + (f" (in {commit.repository})" if commit.repository else "")
        for commit in commits
    ]


def _head(phase: Phase | None, task: Task, status: str, keys: Sequence[str], one_liner: str) -> list[str]:
    """The title stands once: in the heading, or as the one-liner where nobody gave a better one."""
    number = padded(task.number)
    place = f"Phase {phase.id} Plan {number}" if phase else f"Quick Task {task.id}"
    name = task.short_title if one_liner else phase.title if phase else ""
    one_liner = one_liner or (task.title if status == "complete" else f"Halted: {task.title}")
    return [
        "---",
        f"phase: {scalar((phase.path or phase.id).rpartition('/')[2] if phase else f'quick-{task.id}')}",
        f"plan: {scalar(number)}",
        f"status: {status}",
        *keys,
        "---",
        "",
        f"# {as_text(f'{place}: {name}' if name else place)} Summary",
        "",
        # GSD ends the one-liner at any star, escaped or not, and takes one that ends in a colon for a label.
        "**" + as_text(one_liner.rstrip(": ").replace("*", "&#42;")).removeprefix("\\") + "**",
    ]


def _authorship(evidence: Evidence) -> str:
    who = "hand" if evidence.implementer == OWNER else as_text(evidence.implementer)
    sentences = [f"Implemented by: {who}."]
    if evidence.by_hand:
        sentences.append(f"Then changed by hand: {as_text(', '.join(evidence.by_hand))}.")
    if evidence.report and not evidence.report.is_last_message:
        sentences.append("What was built, the decisions and the tests named under `coverage` are its own account.")
    return " ".join(sentences)


def _verdict(evidence: Evidence) -> list[str]:
    lines = []
    if proof := evidence.proof:
        word = "Held, and accepted by the owner" if proof.verdict is ProofVerdict.HELD else proof.verdict.capitalize()
        lines += [f"{word}: {reason.text}" for reason in proof.reasons] or [word]
        lines += [f"Also: {remark.text}" for remark in proof.remarks]
    if evidence.attestation:
        lines.append(f"Attested by the user: {evidence.attestation}")
    if not _checks(evidence):
        lines.append("No test command was run.")
    return lines + [f"Test file changed by this plan: {path}" for path in evidence.changed_tests]


def _deviations(evidence: Evidence) -> list[str]:
    report = evidence.report
    claimed = [f"The implementer reports: {text}" for text in (report.deviations if report else ())]
    if found := [*claimed, *evidence.deviations]:
        return found
    if report and not report.is_last_message:
        return ["None."]
    return ["None in the files that were changed. No report was given."]


def _own_words(report: ImplementerReport) -> list[str]:
    """A message, or a report in no form that we know, is quoted so that nothing in it is lost."""
    document = Document(report.text)
    text = "\n".join(document.lines[document.body_start :]).strip()
    if not text or (not report.is_last_message and (report.accomplishments or report.one_liner)):
        return []
    title = "The Implementer's Last Message" if report.is_last_message else "The Implementer's Report"
    return ["", f"## {title}", "", *_quoted(shortened(text, _MAX_QUOTED_CHARACTERS))]


def _quoted(text: str, language: str = "text") -> list[str]:
    """Even in a code block, a conflict's marker makes a file unreadable, and GSD takes a check's heading for ours."""
    text = _CONFLICT_MARKER.sub(r" \g<0>", printable(text))
    return fenced(_CHECK_HEADING.sub("", text), language)


def _checks(evidence: Evidence) -> list[CheckResult]:
    results: dict[str, list[str]] = {}
    for experiment in evidence.proof.experiments if evidence.proof else ():
        results.setdefault(experiment.command, []).append(f"{experiment.result} on {experiment.setup}")
    return [CheckResult(command, "; ".join(said)) for command, said in results.items()] or list(evidence.checks)


def _commands(evidence: Evidence) -> list[str]:
    lines = []
    for check in _checks(evidence):
        lines += ["", *_quoted(check.command, "sh"), "", f"Result: {as_text(check.result)}"]
    return ["", "## Evidence", *lines] if lines else []


def _earlier_attempt(text: str) -> list[str]:
    """The summary that this one replaces, kept where no reader takes it for structure."""
    return ["", "## Earlier Attempt", "", *_quoted(text)] if text.strip() else []


def _self_check(spec: TaskSpec, evidence: Evidence) -> list[str]:
    """GSD takes any word such as "fail" below a Self-Check heading for a failure, so the criteria stand above it."""
    proof = evidence.proof
    verdicts = {part.part: part.verdict for part in proof.parts} if proof else {}
    criteria = [
        (text, f"task {at + 1}", verdicts.get(at)) for at, one in enumerate(spec.parts) for text in one.acceptance
    ]
    criteria = criteria or [(text, "the plan", proof.verdict if proof else None) for text in spec.acceptance]
    untested = "on the owner's word" if evidence.attestation else "no command tells it from the start"
    lines = [f"{text} ({where}: {verdict if verdict in _SHOWN else untested})" for text, where, verdict in criteria]
    proven, checked = (sum(verdict is shown for *_, verdict in criteria) for shown in _SHOWN)
    has_passed = proof.completes if proof else bool(evidence.checks)
    return [
        *_section("Acceptance Criteria", lines),
        *["", f"## Self-Check: {'PASSED' if has_passed else 'ATTESTED'}", ""],
        f"Acceptance criteria: {len(criteria)}. In a proven task: {proven}. In a checked task: {checked}.",
    ]


def _section(title: str, bullets: Sequence[str]) -> list[str]:
    # A bullet may start with a code span, though not with a fence.
    lines = [re.sub(r"^- \\(?=`[^`])", "- ", f"- {as_text(bullet)}") for bullet in bullets]
    return ["", f"## {title}", "", *lines] if lines else []
