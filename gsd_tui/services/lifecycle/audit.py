"""What is still open in a milestone that is about to ship."""

from collections.abc import Iterator, Sequence

from gsd_tui.layouts.gsd.edits.state import is_finished
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import counted, shortened
from gsd_tui.model.words import NOT_PASSED


def findings(project: Project, phases: Sequence[Phase], requirements: Requirements, path: str) -> list[Problem]:
    """`path` is where the requirements are."""
    counting = [phase for phase in phases if phase.counts]
    return [
        *(finding for phase in counting for finding in _in_phase(project, phase)),
        *_in_requirements(counting, requirements, path),
    ]


def _in_phase(project: Project, phase: Phase) -> Iterator[Problem]:
    name, in_roadmap = f"Phase {phase.id}", (project.roadmap_path, phase.roadmap_line or 1)
    if not phase.tasks and not is_finished(phase):
        yield Problem(*in_roadmap, f"{name} was never started")
        return
    if still_open := phase.open_tasks:
        ids = ", ".join(task.id + " (held by a job)" * (task.state is TaskState.WAITING) for task in still_open)
        yield Problem(still_open[0].path, 1, f"{name} has {counted(len(still_open), 'open plan')}: {ids}")
    if lack := NOT_PASSED.get(phase.verification.verdict):
        yield Problem(*((phase.verification.path, 1) if phase.verification.path else in_roadmap), f"{name} {lack}")
    for session in phase.uat:
        if waiting := [test for test in session.tests if test.is_open]:
            yield Problem(session.path, waiting[0].line, f"{name} has {counted(len(waiting), 'open UAT test')}")
        for test in (test for test in session.tests if test.is_unresolved_issue):
            yield Problem(session.path, test.line, f"{name} has an unresolved UAT issue: {test.name}")


def _in_requirements(phases: Sequence[Phase], requirements: Requirements, path: str) -> Iterator[Problem]:
    covering: dict[str, list[Phase]] = {}
    for phase in phases:
        traced = (row.id for row in requirements.rows if phase.id in row.phases)
        for identifier in {*phase.requirements, *traced, *(name for task in phase.tasks for name in task.requirements)}:
            covering.setdefault(identifier, []).append(phase)
    for requirement in requirements.current:
        owners = covering.get(requirement.id, [])
        if requirement.ticked or (requirement.ticked is None and owners and all(map(is_finished, owners))):
            continue
        lack = "is not ticked" if owners else "is covered by no phase"
        yield Problem(path, requirement.line + 1, f"{requirement.id} {lack}: {shortened(requirement.text, 80)}")
