"""`trace`: each requirement with its phases, plans, summaries, verification and UAT, and the holes in that chain."""

from collections.abc import Iterator
from difflib import get_close_matches

from gsd_tui.layouts.trace_format import Reach, Requirement, Source, Thread
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Verdict
from gsd_tui.model.text import counted
from gsd_tui.model.uat import uat_counts
from gsd_tui.model.words import NOT_PASSED
from gsd_tui.services.dialog import Data, Dialog, Progress, Report
from gsd_tui.services.insight.trace_report import Traced, detail, matrix
from gsd_tui.services.workspace import Workspace


def trace(workspace: Workspace, dialog: Dialog, *, requirement: str | None, as_json: bool) -> None:
    source, wanted = _named(workspace, requirement) if requirement else _current(workspace)
    dialog.emit(Progress("Reading the plans"))
    project = workspace.project()
    mapped = (project.find_phase(phase) for _, phase in source.mapped)
    if source.milestone or not project.current_phases or any(phase and phase.archived for phase in mapped):
        project = workspace.project(archived=True)
    threads_of = workspace.layout.traces.tracer(project, source)
    traced = [_traced(each, threads_of(each.id)) for each in wanted]
    if as_json:
        head = {"schema": 1, "path": source.path, "milestone": source.milestone or project.milestone}
        dialog.emit(Data({**head, "archived": bool(source.milestone), "requirements": list(map(_as_json, traced))}))
    elif requirement:
        dialog.emit(Report(f"Trace of {wanted[0].id}", list(detail(source, traced[0], project.roadmap_path))))
    else:
        dialog.emit(Report("Trace", list(matrix(source, traced))))


def _current(workspace: Workspace) -> tuple[Source, list[Requirement]]:
    source = next(workspace.layout.traces.sources(), None)
    if source is None:
        raise SpecGap("there are no requirements to trace", "Neither REQUIREMENTS.md nor an archived one exists.")
    return source, [requirement for requirement in source.requirements if requirement.reach is Reach.CURRENT]


def _named(workspace: Workspace, name: str) -> tuple[Source, list[Requirement]]:
    known: list[str] = []
    for source in workspace.layout.traces.sources():
        for requirement in source.requirements:
            if requirement.id.casefold() == name.strip().casefold():
                return source, [requirement]
            known.append(requirement.id)
    similar = get_close_matches(name.upper(), list(dict.fromkeys(known)))
    raise SpecGap(f"requirement {name} not found", f"Did you mean {', '.join(similar)}?" if similar else "")


def _traced(requirement: Requirement, threads: list[Thread]) -> Traced:
    if requirement.reach is not Reach.CURRENT:
        return Traced(requirement, threads, [])
    # A phase that was set aside is no hole while another one has taken the requirement over.
    working = [thread for thread in threads if thread.phase is None or thread.phase.counts] or threads
    holes = [hole for thread in working for hole in _holes(thread)] if threads else ["no phase covers it"]
    return Traced(requirement, working, holes)


def _holes(thread: Thread) -> Iterator[str]:
    phase, name = thread.phase, f"phase {thread.phase_id}"
    if phase is None or not phase.counts:
        yield f"{name} has been set aside" if phase else f"{name} does not exist"
        return
    if not phase.tasks and phase.verification.verdict is Verdict.MISSING:
        yield f"{name} has no plans"
        return
    if not thread.plans:
        yield f"no plan of {name} names it"
    yield from (f"plan {plan.id} is not done" for plan in thread.plans if plan.is_open)
    if lack := NOT_PASSED.get(phase.verification.verdict):
        yield f"{name} {lack}"
    if issues := sum(test.is_unresolved_issue for test in phase.uat_tests):
        yield f"{name} has {counted(issues, 'UAT issue')}"
    if waiting := sum(test.is_open for test in phase.uat_tests):
        yield f"{name} has {counted(waiting, 'open UAT test')}"


def _as_json(traced: Traced) -> dict[str, object]:
    requirement = traced.requirement
    return {
        "id": requirement.id,
        "text": requirement.text,
        "line": requirement.line + 1,
        "ticked": requirement.ticked,
        "scope": requirement.reach.name.lower(),
        "phases": list(map(_thread_json, traced.threads)),
        "holes": traced.holes,
    }


def _thread_json(thread: Thread) -> dict[str, object]:
    phase = thread.phase
    return {
        "id": thread.phase_id,
        "state": phase and phase.state,
        "path": phase and phase.path,
        "plans": [
            {"id": plan.id, "state": plan.state, "path": plan.path, "summary": plan.summary_path}
            for plan in thread.plans
        ],
        "verification": phase and phase.verification.verdict,
        "uat": uat_counts(phase.uat_tests)._asdict() if phase and phase.uat else None,
    }
