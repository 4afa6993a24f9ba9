"""What commits say of records that nobody brought up to date.

A small gap gets a commit and no plan, a person tries the work and says so, and a broken test is mended in passing. The
report, the UAT file and the list of deferred items stay as they were. Such a commit closes nothing: it only makes the
record a leftover in the inbox.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gsd_tui.layouts.gsd.artifacts import with_findings
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.verification import changed_at
from gsd_tui.model.artifact import Artifact
from gsd_tui.model.commits import Commit
from gsd_tui.model.patterns import deferred
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles

_SAYS_FIXED = deferred(r"(?<!not )\b(?:fixed|resolved)\b")
_SAYS_APPROVED = deferred(
    r"\b(?:UAT|human|manual|user)\b.{0,40}\b(?:approved|passed)\b|\bsigned.off\b|\bverified and approved\b", re.I
)
_RESERVED = deferred(
    r"\b(?:pending|await|need|issue|block|fail|partial|persist|defer|skip|remain|auto\w*.approv|(?:not|test \d+)\b)",
    re.I,
)
_RECENT_FIXES = 300


def with_later_commits(files: ProjectFiles, project: Project) -> Project:
    current = {phase.key for phase in project.current_phases}
    phases = tuple(_answered(files, project, phase) if phase.key in current else phase for phase in project.phases)
    return replace(project, phases=phases, artifacts=_mended(files, project.artifacts))


def _answered(files: ProjectFiles, project: Project, phase: Phase) -> Phase:
    if (artifacts := _mended(files, phase.artifacts)) != phase.artifacts:
        phase = replace(phase, artifacts=artifacts)
    if not ((phase.has_gaps or phase.awaits_a_person) and project.has_gone_past(phase)):
        return phase
    report = phase.verification
    with_gaps = [session.path for session in phase.uat if any(test.is_unresolved_issue for test in session.tests)]
    with_checks = [session.path for session in phase.uat if any(test.is_open for test in session.tests)]
    if report.path and report.written is Verdict.GAPS_FOUND:
        with_gaps.append(report.path)
    elif report.path and report.written is Verdict.HUMAN_NEEDED:
        with_checks.append(report.path)
    return replace(
        phase,
        looks_fixed=_has_commit_since(files, phase, with_gaps, _is_fix),
        looks_approved=_has_commit_since(files, phase, with_checks, _is_approval),
    )


def _is_fix(commit: Commit) -> bool:
    return commit.kind == "fix" or bool(_SAYS_FIXED.search(commit.subject))


def _is_approval(commit: Commit) -> bool:
    """Of the whole phase, and without a reservation."""
    is_said = _SAYS_APPROVED.search(commit.subject) and not _RESERVED.search(commit.subject)
    return bool(is_said) and not commit.names_a_plan


def _has_commit_since(
    files: ProjectFiles, phase: Phase, records: Sequence[str], fits: Callable[[Commit], bool]
) -> bool:
    """One of this phase, with the last change of each record or after it."""
    found = from_history(files, "answers", "", lambda: _answers(files.root)) if records else None
    commits = (Commit(*fields) for fields in found or ())
    times = [commit.at for commit in commits if commit.phase == phase.id and fits(commit)]
    return bool(times) and max(times) >= max(_written_at(files, path) for path in records)


def _written_at(files: ProjectFiles, path: str) -> float:
    """By its own commit: the merge that brought it in is later than all that answered it on its branch."""

    def ask() -> list[float]:
        from gsd_tui.runners.git_log import log

        return [commit.at for commit in log(files.root, "--max-count=1", "--", path)]

    at = changed_at(files, [path])[path]
    is_uncommitted = at == files.modified_at(path)
    return at if is_uncommitted else max(from_history(files, f"commit of {path}", "", ask) or [at])


def _answers(root: Path) -> list[Commit]:
    from gsd_tui.runners.git_log import recent

    return [commit for commit in recent(root) if commit.phase and (_is_fix(commit) or _is_approval(commit))]


def _mended(files: ProjectFiles, artifacts: tuple[Artifact, ...]) -> tuple[Artifact, ...]:
    return tuple(
        _with_fixes(files, artifact) if any(finding.broken_file for finding in artifact.findings) else artifact
        for artifact in artifacts
    )


def _with_fixes(files: ProjectFiles, artifact: Artifact) -> Artifact:
    """Entries whose broken file a fix has changed since they were written go last."""
    fixed_at = from_history(files, "fixed files", "", lambda: _fixed_files(files.root)) or {}
    # An entry may leave out the leading folders.
    by_ending = {
        path.split("/", folders)[-1]: at
        for path, at in sorted(fixed_at.items(), key=lambda pair: pair[1])
        for folders in range(path.count("/") + 1)
    }
    times = {finding: by_ending.get(finding.broken_file, 0) for finding in artifact.findings}
    if not any(times.values()):
        return artifact
    written_at = _written_at(files, artifact.path)
    marked = (finding._replace(looks_fixed=times[finding] > written_at) for finding in artifact.findings)
    return with_findings(artifact, tuple(sorted(marked, key=lambda finding: finding.looks_fixed)))


def _fixed_files(root: Path) -> dict[str, float]:
    from gsd_tui.runners.git_log import last_changes, recent

    fixes = [commit.hash for commit in recent(root) if commit.subject.lower().startswith("fix")][:_RECENT_FIXES]
    return {path: commit.at for path, commit in last_changes(root, "--no-walk", *fixes).items()} if fixes else {}
