"""Which critical findings of a code review have been dealt with. Nothing updates the review when one is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gsd_tui.layouts.gsd.artifacts import with_findings
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.document import Document
from gsd_tui.model.artifact import Artifact
from gsd_tui.model.commits import Commit
from gsd_tui.model.patterns import deferred
from gsd_tui.model.phase import Phase

_FINDING = deferred(r"\b(CR|BL)-0*(\d+)((?:/\d+)*)")
_DEALT_WITH = deferred(r"(?<!not )(?<!not yet )\b(?:fixed|fix present|resolved|closed|addressed)\b", re.I)
_ALL_OF_THEM = deferred(
    r"\bcode.review\b|\b(?:review|critical) (?:finding|issue|fix|feedback|blocker|warning)", re.IGNORECASE
)
# The one finding of a review that gives nothing but their number.
_ONLY_COUNTED = deferred(r"(\d{1,9}) in its own count")
_RECENT_COMMITS = 400


def without_fixed(reading: Reading, phase: Phase, names: Sequence[str]) -> Phase:
    """By the report of the fixes, the summaries and the verification."""
    if not _open_reviews(phase):
        return phase
    fixed: set[str] = set()
    for name in names:
        if "REVIEW-FIX" in name.upper():
            named = reading.parsed(f"{phase.path}/{name}", _in_fix_report) or ()
            counts = ((name, _ONLY_COUNTED.match(name)) for name in _open_names(phase))
            fixed.update(named, (name for name, count in counts if count and int(count[1]) <= len(set(named))))
        elif name.upper().endswith(("SUMMARY.MD", "VERIFICATION.MD", "UAT.MD", "SECURITY.MD")):
            fixed.update(reading.parsed(f"{phase.path}/{name}", _said_fixed) or ())
    # A gap-closure plan comes after the review, so a finding that it names is its work.
    for task in (task for task in phase.completed_tasks if task.closes_gaps):
        fixed.update(reading.parsed(task.summary_path or task.path, _all_named) or ())
    return _without(phase, fixed)


def without_committed(reading: Reading, phases: Sequence[Phase]) -> tuple[Phase, ...]:
    """By commits such as `fix(04): escape the name (CR-01)`. Git is asked only if a finding is still open."""
    if not any(_open_reviews(phase) for phase in phases if not phase.shipped):
        return tuple(phases)
    subjects = from_history(reading.files, "review-fixes", "", lambda: _about_findings(reading.files.root))
    fixes = [Commit("", 0, subject) for subject in subjects or ()]
    return tuple(_without(phase, _fixed_by(fixes, phase)) if _open_reviews(phase) else phase for phase in phases)


def _about_findings(root: Path) -> list[str]:
    from gsd_tui.runners.git_log import recent

    subjects = (commit.subject for commit in recent(root, limit=_RECENT_COMMITS) if commit.kind != "docs")
    return [subject for subject in subjects if _FINDING.search(subject) or _ALL_OF_THEM.search(subject)]


def _fixed_by(commits: Sequence[Commit], phase: Phase) -> set[str]:
    own = [commit for commit in commits if commit.phase == phase.id]
    named = {name for commit in own for name in _named_in(commit.subject)}
    is_sweep = not named and any(commit.kind == "fix" and _ALL_OF_THEM.search(commit.subject) for commit in own)
    return _open_names(phase) if is_sweep else named


def _open_names(phase: Phase) -> set[str]:
    return {_name(finding.text) for review in _open_reviews(phase) for finding in review.findings}


def _open_reviews(phase: Phase) -> list[Artifact]:
    return [artifact for artifact in phase.artifacts if artifact.kind == "review" and artifact.findings]


def _without(phase: Phase, fixed: set[str]) -> Phase:
    def remaining(artifact: Artifact) -> Artifact:
        left = tuple(finding for finding in artifact.findings if _name(finding.text) not in fixed)
        return with_findings(artifact, left) if artifact.kind == "review" else artifact

    return replace(phase, artifacts=tuple(map(remaining, phase.artifacts))) if fixed else phase


def _name(finding: str) -> str:
    return next(_named_in(finding), finding)


def _named_in(text: str) -> Iterator[str]:
    for prefix, first, more in _FINDING.findall(text):
        yield from (f"{prefix}-{int(number[:9])}" for number in (first + more).split("/"))


def _in_fix_report(text: str) -> list[str]:
    document = Document(text)
    skipped = document.section("skipped|not fixed|deferred")
    lines = document.prose if skipped is None else document.prose[: skipped.line] + document.prose[skipped.end :]
    return [name for line in lines if line.startswith(("#", "|", "-")) for name in _named_in(line)]


def _all_named(text: str) -> list[str]:
    return list(_named_in(text))


def _said_fixed(text: str) -> list[str]:
    lines = text.splitlines() if "CR-" in text or "BL-" in text else ()
    return [name for line in lines if _DEALT_WITH.search(line) for name in _named_in(line)]
