"""A trace as lines that fit 80 columns. A hole is always marked `✗`."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gsd_tui.layouts.trace_format import Reach, Requirement, Source, Thread
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.text import counted, shortened
from gsd_tui.model.uat import UatTest, uat_counts
from gsd_tui.model.words import PHASE_LOOKS, task_look
from gsd_tui.services.dialog import Line

WIDTH = 80
_COLUMNS = ("Requirement", "Phase", "Plans", "Summaries", "Verification", "UAT")
_LONGEST_ID = 20
_PLANS_WIDTH = 14
_VERDICTS = {Verdict.PASSED: "passed", Verdict.GAPS_FOUND: "✗ gaps", Verdict.HUMAN_NEEDED: "✗ human"}
_REACHES = {Reach.LATER: "It is kept for a later milestone.", Reach.OUT_OF_SCOPE: "It is out of scope."}


class Traced(NamedTuple):
    requirement: Requirement
    threads: list[Thread]
    holes: list[str]


def matrix(source: Source, traced: Sequence[Traced]) -> Iterator[Line]:
    broken = sum(bool(each.holes) for each in traced)
    archived = f" of the archived {source.milestone}" if source.milestone else ""
    yield Line(f"{counted(len(traced), 'requirement')}{archived}, {broken} with holes", source.path, tone="title")
    if not traced:
        yield Line(f"{source.path} lists none in the form `- [ ] **ID-01**: text`.", source.path)
        return
    rows = [(each, cells) for each in traced for cells in _rows(each)]
    widths = [max(map(len, column)) for column in zip(_COLUMNS, *(cells for _, cells in rows), strict=True)]
    yield Line("")
    yield Line(f"  {_aligned(_COLUMNS, widths)}", tone="title")
    for each, cells in rows:
        mark, tone = ("✗", "warn") if each.holes else ("✓", "good")
        yield Line(
            f"{mark if cells[0] else ' '} {_aligned(cells, widths)}", source.path, each.requirement.line + 1, tone
        )
    yield from _holes(traced)


def _aligned(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "  ".join(map(str.ljust, cells, widths)).rstrip()


def _rows(traced: Traced) -> Iterator[list[str]]:
    name = traced.requirement.id
    name = name if len(name) <= _LONGEST_ID else f"{name[: _LONGEST_ID - 5]}…{name[-4:]}"
    for at, cells in enumerate(map(_cells, traced.threads) if traced.threads else [["✗ none", "", "", "", ""]]):
        yield ["" if at else name, *cells]


def _cells(thread: Thread) -> list[str]:
    phase, plans = thread.phase, thread.plans
    if phase is None or not phase.counts:
        return [f"✗ {thread.phase_id}", "", "", "", ""]
    verdict = phase.verification.verdict
    if not phase.tasks and verdict is Verdict.MISSING:
        return [phase.id, "✗ none", "", "", ""]
    done = sum(not plan.is_open for plan in plans)
    summaries = f"{'✗ ' * (done < len(plans))}{done}/{len(plans)}" if plans else ""
    return [phase.id, _plan_list(thread), summaries, _VERDICTS.get(verdict, f"✗ {verdict}"), _uat(phase.uat_tests)]


def _plan_list(thread: Thread) -> str:
    ids = [plan.id for plan in thread.plans]
    wordings = (" ".join(ids[:shown]) + f" +{len(ids) - shown}" * (shown < len(ids)) for shown in (2, 1))
    return next((text for text in wordings if len(text) <= _PLANS_WIDTH), counted(len(ids), "plan")) or "✗ none"


def _uat(tests: Sequence[UatTest]) -> str:
    if not tests:
        return "–"
    has_hole = any(test.is_open or test.is_unresolved_issue for test in tests)
    return f"{'✗ ' * has_hole}{uat_counts(tests).passed}/{len(tests)}"


def _holes(traced: Sequence[Traced]) -> Iterator[Line]:
    sharing = defaultdict(list)
    for each in traced:
        for hole in each.holes:
            sharing[hole].append(each.requirement.id)
    if sharing:
        yield from (Line(""), Line("Holes", tone="title"))
    for hole, names in sharing.items():
        yield from map(Line, _wrapped(f"✗ {hole}: {', '.join(names)}"))


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, subsequent_indent="    ", break_on_hyphens=False)


def detail(source: Source, traced: Traced, roadmap: str) -> Iterator[Line]:
    requirement = traced.requirement
    line = requirement.line + 1
    box = {True: "[x] ", False: "[ ] ", None: ""}[requirement.ticked]
    yield from (
        Line(text, source.path, line, "title") for text in _wrapped(f"{box}{requirement.id}: {requirement.text}")
    )
    yield Line(f"{source.path}:{line}", source.path, line)
    for thread in traced.threads:
        if thread.phase:
            yield from (Line(""), *_phase_lines(thread, thread.phase, roadmap))
    yield Line("")
    yield from (Line(f"✗ {hole}", tone="warn") for hole in traced.holes)
    if not traced.holes:
        yield Line(_REACHES.get(requirement.reach, "✓ No holes."), tone="good")


def _phase_lines(thread: Thread, phase: Phase, roadmap: str) -> Iterator[Line]:
    def entry(label: str, words: str, path: str | None) -> Line:
        return Line(f"  {label:<13} {words:<14} {(path or '').rpartition('/')[2]}".rstrip(), path)

    heading = f"Phase {phase.id}: {shortened(phase.title, 48)} ({PHASE_LOOKS[phase.state].word})"
    yield Line(heading, roadmap if phase.roadmap_line else None, phase.roadmap_line or 1, "title")
    for plan in thread.plans:
        yield entry("plan", task_look(plan).word, plan.path)
        if plan.summary_path:
            yield entry("  summary", "", plan.summary_path)
    yield entry("verification", phase.verification.verdict, phase.verification.path)
    yield from (entry("UAT", f"{_uat(session.tests)} passed", session.path) for session in phase.uat)
