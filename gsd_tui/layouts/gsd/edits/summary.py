"""The SUMMARY that records how a plan ended."""

import re
from collections.abc import Sequence
from datetime import datetime

from gsd_tui.layouts.gsd.edits.dates import day
from gsd_tui.markdown.frontmatter import flow_list, scalar
from gsd_tui.markdown.inline import as_text, fenced
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.text import printable
from gsd_tui.model.work import Evidence


def summary_path(task: Task) -> str:
    """The plan's name with SUMMARY for PLAN, which is how GSD pairs them."""
    folder, _, name = task.path.rpartition("/")
    return f"{folder}/" + re.sub(r"plan(?=(?:-\d.*)?\.md$)", "SUMMARY", name, count=1, flags=re.IGNORECASE)


def duration(evidence: Evidence, now: datetime) -> str:
    if evidence.started_at is None:
        return "-"
    return f"{max(1, round((now.timestamp() - evidence.started_at.timestamp()) / 60))}min"


def completed_summary(phase: Phase, task: Task, steps: int, evidence: Evidence, now: datetime) -> list[str]:
    keys = [
        f"requirements-completed: {flow_list(task.requirements)}",
        "key-files:",
        f"  created: {flow_list(evidence.created)}",
        f"  modified: {flow_list(evidence.modified)}",
        *([f"  deleted: {flow_list(evidence.deleted)}"] if evidence.deleted else []),
        *([f"duration: {duration(evidence, now)}"] if evidence.started_at else []),
        f"completed: {day(now)}",
    ]
    files = {"Created": evidence.created, "Modified": evidence.modified, "Deleted": evidence.deleted}
    return [
        *_head(phase, task, "complete", keys),
        *["", f"**Tasks:** {steps}"],
        *_section("Accomplishments", [task.title]),
        *_section(
            "Files", [f"{verb}: {path}" for verb, paths in files.items() for path in paths] or ["None recorded."]
        ),
        *_evidence(evidence),
        *_section("Checkpoints", [f"{question} — {answer}" for question, answer in evidence.checkpoints]),
        *_section("Deviations from Plan", evidence.deviations or ["None."]),
    ]


def halted_summary(phase: Phase, task: Task, reason: str, now: datetime) -> list[str]:
    head = _head(phase, task, "halted", ["requirements-completed: []", f"halted: {day(now)}"])
    return [*head, *_section("Why It Stopped", [reason])]


def earlier_attempt(text: str) -> list[str]:
    """The summary that this one replaces, kept where no reader takes it for structure."""
    return ["", "## Earlier Attempt", "", *fenced(printable(text), "text")]


def _head(phase: Phase, task: Task, status: str, keys: Sequence[str]) -> list[str]:
    number, title = task.id.rpartition("-")[2], as_text(task.title)
    one_liner = title if status == "complete" else f"Halted: {title}"
    return [
        "---",
        f"phase: {scalar((phase.path or phase.id).rpartition('/')[2])}",
        f"plan: {scalar(number)}",
        f"status: {status}",
        *keys,
        "---",
        "",
        f"# Phase {phase.id} Plan {as_text(number)}: {title} Summary",
        "",
        "**" + one_liner.replace("*", "\\*") + "**",
    ]


def _evidence(evidence: Evidence) -> list[str]:
    facts = [f"Implemented by: {'hand' if evidence.implementer == 'you' else evidence.implementer}"]
    facts += [f"Test file changed by this plan: {path}" for path in evidence.changed_tests]
    if evidence.attestation:
        facts.append(f"Attested by the user: {evidence.attestation}")
    if not evidence.checks:
        return _section("Evidence", [*facts, "No test command was run."])
    runs = (
        ["", *fenced(printable(check.command), "sh"), "", f"Result: {as_text(check.result)}"]
        for check in evidence.checks
    )
    return [*_section("Evidence", facts), *(line for run in runs for line in run)]


def _section(title: str, bullets: Sequence[str]) -> list[str]:
    return ["", f"## {title}", "", *(f"- {as_text(bullet)}" for bullet in bullets)] if bullets else []
