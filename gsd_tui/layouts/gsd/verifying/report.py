"""Writing a VERIFICATION report, and what its gaps mean for REQUIREMENTS."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from gsd_tui.layouts.gsd.edits import requirements
from gsd_tui.layouts.gsd.edits.dates import timestamp
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.layouts.gsd.verification import REPORT_DIGEST
from gsd_tui.layouts.gsd.verifying.earlier import EarlierReport, digest_of
from gsd_tui.markdown.frontmatter import flattened, quoted, scalar
from gsd_tui.markdown.inline import as_cell, as_text
from gsd_tui.markdown.tables import row_line
from gsd_tui.model.assessment import Assessment, Check, Result, Subject
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.store.change import Change

_STATUSES = {
    Result.HOLDS: "✓ VERIFIED",
    Result.FAILED: "✗ FAILED",
    Result.OPEN: "? NEEDS HUMAN",
    Result.OVERRIDDEN: "PASSED (override)",
    Result.UNCHECKED: "– NO EVIDENCE",
}
_TABLES = {
    Subject.TRUTH: ("Observable Truths", "Truth"),
    Subject.ARTIFACT: ("Required Artifacts", "Artifact"),
    Subject.LINK: ("Key Link Verification", "Link"),
    Subject.COMMAND: ("Test Commands", "Command"),
    Subject.DELIVERABLE: ("Other Named Tests", "Deliverable"),
    Subject.QUESTION: ("Other Questions", "Question"),
}


def write_report(change: Change, root: str, phase: Phase, path: str, found: Assessment, now: datetime) -> None:
    if not phase.shipped:
        _show_gaps(change, root, phase, found)
    earlier = EarlierReport(change, path)
    keys = [*_keys(path, found, now), *_kept_keys(earlier)]
    body = ["---", "", *_body(phase, found)]
    digest = digest_of(["---", *keys, *body])
    lines = ["---", *keys, f"{REPORT_DIGEST}: {quoted(digest)}", *body, *earlier.history, ""]
    change.write(path, ("\r\n" if "\r\n" in earlier.text else "\n").join(lines))


def _show_gaps(change: Change, root: str, phase: Phase, found: Assessment) -> None:
    """A plan with a gap has not met its requirements. Once the gap is gone, they stand as its summary left them."""
    path = f"{root}/REQUIREMENTS.md"
    if failing := {check.source for check in found.ending(Result.FAILED)}:
        unmet = {name for task in phase.completed_tasks if task.id in failing for name in task.requirements}
        rewrite(change, path, lambda text: requirements.with_status(text, unmet, requirements.GAPS_FOUND))
        return
    marked = {row.id for row in Requirements(change.read(path) or "").rows if requirements.says_gaps_found(row.status)}
    if mended := marked & {name for task in phase.completed_tasks for name in task.requirements}:
        rewrite(change, path, lambda text: requirements.with_status(text, mended, requirements.PENDING))
        requirements.tick(change, root, phase, mended)


def _keys(path: str, found: Assessment, now: datetime) -> list[str]:
    unverified = [truth for truth in found.about(Subject.TRUTH) if truth.result is Result.OPEN]
    asked = found.ending(Result.OPEN) if found.verdict is Verdict.HUMAN_NEEDED else []
    return [
        f"phase: {scalar(path.split('/')[-2])}",
        f"verified: {timestamp(now)}",
        f"status: {found.verdict}",
        f"score: {found.score} must-haves verified",
        *_listed("covered_files", found.covered),
        *([f"covered_digest: {quoted(found.digest)}"] if found.covered else []),
        f"behavior_unverified: {len(unverified)}",
        f"overrides_applied: {len(found.ending(Result.OVERRIDDEN))}",
        *([f"attestation: {quoted(found.attestation)}"] if found.attestation else []),
        *_listed("gaps", [_gap(check) for check in found.gaps]),
        *_listed("behavior_unverified_items", [{"truth": truth.claim, **_test(truth)} for truth in unverified]),
        *_listed("human_verification", [_test(check) for check in asked]),
    ]


def _kept_keys(earlier: EarlierReport) -> list[str]:
    carried = [_test(check) for check in earlier.questions]
    return [*_listed("overrides", earlier.written_overrides), *_listed("carried", carried)]


def _gap(check: Check) -> dict[str, Any]:
    artifacts = [{"path": check.path, "issue": check.evidence}] if check.path else []
    reason = f"{check.source}: {check.evidence}"
    return {
        "truth": check.claim,
        "status": "failed",
        "reason": reason,
        "artifacts": artifacts,
        "missing": [check.claim],
    }


def _test(check: Check) -> dict[str, str]:
    return {"test": check.claim, "expected": check.expected or check.claim, "why_human": check.evidence}


def _listed(key: str, entries: Sequence[Any]) -> list[str]:
    """In block style with every text quoted, which is the form that GSD's own reader of these lists expects."""
    lines = [f"{scalar(key)}:"] if entries else []
    for entry in entries:
        first, *rest = (_fields(entry) if isinstance(entry, dict) else []) or [quoted(flattened(entry))]
        lines += [f"  - {first}", *(f"    {line}" for line in rest)]
    return lines


def _fields(entry: Mapping[str, Any]) -> list[str]:
    lines = []
    for key, value in entry.items():
        if isinstance(value, list):
            lines += _listed(key, value) or [f"{scalar(key)}: []"]
        else:
            text = flattened(value)
            lines.append(f"{scalar(key)}: {scalar(text) if key == 'status' else quoted(text)}")
    return lines


def _body(phase: Phase, found: Assessment) -> list[str]:
    lines = [f"# Phase {as_text(phase.id)}: {as_text(phase.title)} Verification Report"]
    if phase.goal:
        lines += ["", f"**Phase Goal:** {as_text(phase.goal)}"]
    lines += ["", f"**Score:** {found.score} truths verified", "", "## Goal Achievement"]
    for subject, (title, column) in _TABLES.items():
        if checks := found.about(subject):
            head = row_line(["#", column, "Status", "Evidence", "From"])
            lines += [
                "",
                f"### {title}",
                "",
                head,
                row_line(["---"] * 5),
                *map(_row, range(1, len(checks) + 1), checks),
            ]
    if found.gaps:
        lines += [
            "",
            "## Gaps Summary",
            "",
            *(f"- {as_text(gap.claim)}: {as_text(gap.evidence)}" for gap in found.gaps),
        ]
    if found.verdict is Verdict.HUMAN_NEEDED:
        lines += ["", "## Human Verification Required", ""]
        lines += [f"{number}. {as_text(check.claim)}" for number, check in enumerate(found.ending(Result.OPEN), 1)]
    return lines


def _row(number: int, check: Check) -> str:
    is_unverified = check.subject is Subject.TRUTH and check.result is Result.OPEN
    status = "⚠️ PRESENT_BEHAVIOR_UNVERIFIED" if is_unverified else _STATUSES[check.result]
    source = check.source.rpartition("/")[2]
    return row_line([str(number), as_cell(check.claim), status, as_cell(check.evidence), as_cell(source)])
