"""What is still open in a milestone that is about to ship."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gsd_tui.layouts.gsd.edits.pending import project_after, require_readable
from gsd_tui.layouts.gsd.edits.requirements import of_other_phases
from gsd_tui.layouts.gsd.edits.state import is_finished
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import VERSION
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import counted, shortened
from gsd_tui.model.words import NOT_PASSED
from gsd_tui.store.change import Change


class Audit(NamedTuple):
    """`staying` are the requirements of phases that do not ship with it."""

    project: Project
    phases: list[Phase]
    staying: set[str]
    findings: list[Problem]


def archive_path(root: str, version: str, name: str) -> str:
    return f"{root}/milestones/{version}-{name}"


def audited(change: Change, root: str, version: str) -> Audit:
    project = project_after(change, root)
    require_readable(project.unreadable)
    is_shipped = any(known.shipped for known in project.milestones if known.version == version)
    if is_shipped and change.files.exists(archive := archive_path(root, version, "ROADMAP.md")):
        raise SpecGap(f"milestone {version} has already shipped", f"{archive} is there, and was left as it is.")
    if change.read(project.roadmap_path) is None:
        raise SpecGap(f"{project.roadmap_path} is missing", "There is nothing to ship.")
    phases = project.phases_of(version)
    counting = [phase for phase in phases if phase.counts]
    if not counting:
        versions = ", ".join(dict.fromkeys(phase.milestone for phase in project.current_phases if phase.milestone))
        hint = f"The milestones with phases are: {versions or 'none'}."
        raise SpecGap(f"milestone {version} has no phases to ship", hint)
    require_readable([problem for phase in counting for problem in phase.unreadable])
    path = f"{root}/REQUIREMENTS.md"
    requirements = Requirements(change.read(path) or "")
    staying = of_other_phases(requirements, project, phases) | _of_other_milestones(requirements, project, version)
    findings = [finding for phase in counting for finding in _in_phase(project, phase)]
    return Audit(project, phases, staying, [*findings, *_in_requirements(phases, requirements, staying, path)])


def _of_other_milestones(requirements: Requirements, project: Project, version: str) -> set[str]:
    """Those under a heading that names an unshipped one, which need have no phase yet."""
    others = {known.version for known in project.milestones if not known.shipped} - {version}
    titled = ((heading, VERSION.search(heading.title)) for heading in requirements.document.headings)
    parts = [heading for heading, named in titled if heading.level > 1 and named and named[0].lower() in others]
    return {found.id for found in requirements.all if any(part.line < found.line < part.end for part in parts)}


def _in_phase(project: Project, phase: Phase) -> Iterator[Problem]:
    name, in_roadmap = f"Phase {phase.id}", (project.roadmap_path, phase.roadmap_line or 1)
    if not (phase.tasks or phase.is_built or is_finished(phase)):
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


def _in_requirements(
    phases: Sequence[Phase], requirements: Requirements, staying: set[str], path: str
) -> Iterator[Problem]:
    covering: dict[str, list[Phase]] = {}
    for phase in phases:
        traced = (row.id for row in requirements.rows if phase.id in row.phases)
        for identifier in {*phase.requirements, *traced, *(name for task in phase.tasks for name in task.requirements)}:
            covering.setdefault(identifier, []).append(phase)
    for requirement in requirements.current:
        owners = [phase for phase in covering.get(requirement.id, []) if phase.counts]
        if requirement.id in staying:
            continue
        if requirement.ticked or (requirement.ticked is None and owners and all(map(is_finished, owners))):
            continue
        unowned = "is covered only by a deferred phase" if requirement.id in covering else "is covered by no phase"
        lack = "is not ticked" if owners else unowned
        yield Problem(path, requirement.line + 1, f"{requirement.id} {lack}: {shortened(requirement.text, 80)}")
