"""A phase's VERIFICATION report, and whether later work has outdated it."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from gsd_tui.layouts.gsd.checkpoint_words import tells_of_approval
from gsd_tui.layouts.gsd.gap_status import open_texts
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.plan_head import Fault, head_of
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import phase_id, without_project_code
from gsd_tui.model.moments import moment_in
from gsd_tui.model.paths import normalised
from gsd_tui.model.phase import Verdict, Verification
from gsd_tui.store.files import ProjectFiles, encode
from gsd_tui.store.stamps import NO_STAMP, stamp_of

# Only a report that we wrote has this key.
REPORT_DIGEST = "report_digest"
_WRITTEN = (Verdict.PASSED, Verdict.GAPS_FOUND, Verdict.HUMAN_NEEDED)


class Report(NamedTuple):
    """`covered` is None in a report that is dated by time and not by digest."""

    verification: Verification
    covered: tuple[str, ...] | None
    digest: str
    verified_at: datetime | None
    # It follows an earlier report.
    is_repeated: bool
    fault: Fault | None


def choose_report(names: Iterable[str], phase: str) -> str | None:
    def rank(name: str) -> tuple[int, str] | None:
        if "-" in phase and name.upper() == f"{phase}-VERIFICATION.MD".upper():
            return 0, name
        match = re.fullmatch(r"(?:([^-]+)-(.*-)?)?VERIFICATION\.md", without_project_code(name), re.IGNORECASE)
        if not match or (match[1] and phase_id(match[1]) != phase.partition("-")[0]):
            return None
        return (2 if not match[1] else 1 if match[2] else 0), name

    best = min(filter(None, map(rank, names)), default=None)
    return best[1] if best else None


def report(text: str) -> Report:
    keys, fault = head_of(text)
    status = keys.text("status")
    if fault and fault.fatal:
        written = Verdict.UNKNOWN
    elif status in _WRITTEN:
        written = Verdict(status)
    else:
        written = Verdict.UNKNOWN if status else Verdict.MISSING
        said = f'has the status "{status}"' if status else "has no status in its frontmatter"
        fault = Fault(1, f"{said}; GSD knows only passed, gaps_found and human_needed, in lower case")
    unverified = keys.text("behavior_unverified")
    verification = Verification(
        written=written,
        score=keys.text("score"),
        gaps=open_texts(keys, "gaps", "truth"),
        unverified_truths=open_texts(keys, "behavior_unverified_items", "truth"),
        human_checks=open_texts(keys, "human_verification", "test"),
        was_approved=written is Verdict.HUMAN_NEEDED and tells_of_approval(text),
        behavior_unverified=int(unverified[:9])
        if unverified.isdecimal()
        else len(keys.entries("behavior_unverified_items")),
    )
    by_digest = "covered_files" in keys.data or "covered_digest" in keys.data
    return Report(
        verification,
        tuple(keys.texts("covered_files")) if by_digest else None,
        keys.text("covered_digest"),
        moment_in(keys.text("verified")),
        bool(keys.nested("re_verification").data) or keys.text("re_verification").lower().startswith(("true", "yes")),
        fault,
    )


def covered_digest(files: ProjectFiles, paths: Iterable[str]) -> str | None:
    """GSD's fingerprint of the files; None if one is missing, unreadable or outside the project."""
    total = hashlib.sha256(b"v1\n")
    for path in sorted(
        {normalised(path) or path for path in paths}, key=lambda path: path.encode("utf-16-be", "replace")
    ):
        try:
            data = files.read_bytes(path)
        except UnreadableFile:
            return None
        if data is None:
            return None
        total.update(encode(f"{path}\n{hashlib.sha256(data).hexdigest()}\n"))
    return f"v1:sha256:{total.hexdigest()}"


def is_stale(files: ProjectFiles, path: str, found: Report, plans: Sequence[str], summaries: Sequence[str]) -> bool:
    if found.covered is None:
        return bool(newer_than(files, path, summaries))
    covered = {normalised(name) for name in found.covered}
    # A report covers source files too, which no step's list holds; only their digest leaves this function.
    digest = covered_digest(ProjectFiles(files.root), found.covered)
    return not covered or not covered.issuperset([*plans, *summaries]) or digest != found.digest


def newer_than(files: ProjectFiles, path: str, others: Sequence[str]) -> list[str]:
    times = changed_at(files, [path, *others]) if others else {}
    return [other for other in others if times[other] > times[path]]


def changed_at(files: ProjectFiles, paths: Sequence[str]) -> dict[str, float]:
    """A checkout resets mtimes, so a committed file that is unchanged is dated by its commit."""

    def ask() -> dict[str, float]:
        from gsd_tui.runners.git import committed_times

        return committed_times(files.root, paths)

    stamps = {path: _stamp(files, path) for path in paths}
    committed = from_history(files, f"times beside {paths[0]}", stamps, ask) or {}
    return {path: committed.get(path) or files.modified_at(path) or 0 for path in paths}


def _stamp(files: ProjectFiles, path: str) -> int:
    try:
        return stamp_of(files.locate(path).stat())
    except (OSError, UnreadableFile):
        return NO_STAMP
