"""The frontmatter of a SUMMARY, from which GSD plans later work and chooses UAT tests."""

from collections.abc import Sequence
from datetime import datetime

from gsd_tui.layouts.gsd.edits.dates import day
from gsd_tui.markdown.frontmatter import flow_list, quoted, scalar
from gsd_tui.model.proof import Proof, ProofVerdict
from gsd_tui.model.task import Task
from gsd_tui.model.work import Coverage, Evidence, ImplementerReport, TaskSpec

_TEST_KINDS = ("unit", "integration", "e2e", "automated_ui", "manual_procedural", "other")


def duration(evidence: Evidence, now: datetime) -> str:
    if evidence.started_at is None:
        return "-"
    return f"{max(1, round((now.timestamp() - evidence.started_at.timestamp()) / 60))}min"


def completed_keys(
    task: Task, spec: TaskSpec, evidence: Evidence, now: datetime, *, subject: str, dependents: Sequence[str]
) -> list[str]:
    """Where the implementer is silent, the plan speaks: `subject` names its subsystem, and its truths are provided."""
    report = evidence.report or ImplementerReport()
    return [
        f"subsystem: {scalar(report.subsystem or subject)}",
        f"tags: {flow_list(report.tags)}",
        *_requires(spec),
        *_block("provides", report.provides or spec.truths),
        f"affects: {flow_list(list(dict.fromkeys([*dependents, *report.affects])))}",
        "tech-stack:",
        *_block("added", report.technologies, "  "),
        "key-files:",
        *_block("created", evidence.created, "  "),
        *_block("modified", evidence.modified, "  "),
        *(_block("deleted", evidence.deleted, "  ") if evidence.deleted else []),
        *_block("key-decisions", report.decisions),
        *_block("patterns-established", report.patterns),
        f"requirements-completed: {flow_list(task.requirements)}",
        *_coverage(report.coverage, evidence.proof),
        *_proof(evidence.proof),
        f"duration: {duration(evidence, now) if evidence.started_at else 'unknown'}",
        f"completed: {day(now)}",
    ]


def _block(key: str, texts: Sequence[str], indent: str = "") -> list[str]:
    if not texts:
        return [f"{indent}{key}: []"]
    return [f"{indent}{key}:", *(f"{indent}  - {scalar(text)}" for text in texts)]


def _requires(spec: TaskSpec) -> list[str]:
    lines = []
    for task_id, provided in spec.provided:
        lines += [f"  - phase: {scalar(task_id)}", f"    provides: {quoted('; '.join(provided))}"]
    return ["requires:", *lines] if lines else ["requires: []"]


def _coverage(entries: Sequence[Coverage], proof: Proof | None) -> list[str]:
    """GSD passes an entry unasked if all its tests say `pass`, so only a test that we saw pass says that."""
    passed = proof.passed_tests if proof else ()
    lines = []
    for number, entry in enumerate(entries, 1):
        lines += [f"  - id: D{number}", f"    description: {quoted(entry.description)}"]
        lines += [f"    requirement: {quoted(entry.requirement)}"] if entry.requirement else []
        lines.append("    verification:" if entry.tests else "    verification: []")
        for test in entry.tests:
            lines += [
                f"      - kind: {entry.kind if entry.kind in _TEST_KINDS else 'other'}",
                f"        ref: {quoted(test)}",
                f"        status: {'pass' if test in passed else 'unknown'}",
            ]
        doubt = entry.needs_judgment or _doubt(entry, proof)
        lines.append(f"    human_judgment: {'true' if doubt else 'false'}")
        lines += [f"    rationale: {quoted(doubt)}"] if doubt else []
    # Without the key, GSD makes its UAT tests from the Accomplishments.
    return ["coverage:", *lines] if lines else []


def _doubt(entry: Coverage, proof: Proof | None) -> str:
    if not entry.tests:
        return "No test was named for it."
    if proof is None or not set(entry.tests) <= set(proof.passed_tests):
        return "A test that was named for it was not seen to pass."
    return "" if proof.verdict is ProofVerdict.PROVEN else "Its tests pass, but the work was not proven by them."


def _proof(proof: Proof | None) -> list[str]:
    if proof is None:
        return []
    proven = [str(part.part + 1) for part in proof.parts if part.verdict is ProofVerdict.PROVEN]
    return [f"proof: {proof.verdict}", f"proven_tasks: {flow_list(proven)}"]
