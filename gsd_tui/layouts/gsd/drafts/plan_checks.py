"""Whether a phase's plans, those drafted and those kept, can be run."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from gsd_tui.layouts.draft_format import Fault, count_faults, has_blank, task_faults
from gsd_tui.layouts.gsd.dependencies import waves
from gsd_tui.layouts.gsd.drafts.plan_sections import DraftedPlans
from gsd_tui.layouts.gsd.drafts.plan_text import MANUAL, NewPlan
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.model.paths import in_project, is_under, matches
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import TaskState
from gsd_tui.runners import evidence
from gsd_tui.store.files import ProjectFiles


def graph(drafted: DraftedPlans) -> dict[str, Sequence[str]]:
    kept = {task.id: task.depends_on for task in drafted.kept if task.state is not TaskState.SKIPPED}
    return {**kept, **{plan.id: plan.depends_on for plan in drafted.plans}}


def plan_faults(files: ProjectFiles, project: Project, phase: Phase, drafted: DraftedPlans) -> Iterator[Fault]:
    lines = {task.id: line for task, line in drafted.kept.items() if task.is_open}
    lines |= {plan.id: plan.entry.line for plan in drafted.plans}
    known = {
        *graph(drafted),
        *(task.id for other in project.live_phases if other.id != phase.id for task in other.tasks),
    }
    yield from drafted.faults
    yield from count_faults(phase.id, sorted(lines.values()))
    for plan in drafted.plans:
        entry, listed_at = plan.entry, plan.entry.lines.get("acceptance", plan.entry.line)
        yield from task_faults(plan.id, entry.title, entry.line, entry["acceptance"], listed_at)
    for plan in drafted.plans:
        yield from (Fault(plan.entry.line, message) for message in _own_faults(files, plan, known))
    wave_of, cycle = waves(graph(drafted), 1)
    if cycle:
        yield Fault(lines.get(cycle[0], 1), "the dependencies form a cycle: " + " -> ".join(reversed(cycle)))
    else:
        yield from _overlaps(files, drafted, wave_of)
    # Plans that only close gaps add to a phase whose coverage was settled when it was planned.
    only_gaps = all(plan.entry["gaps"] for plan in drafted.plans) and not drafted.dropped
    if not only_gaps and (uncovered := uncovered_requirements(phase, drafted)):
        yield Fault(min(lines.values(), default=1), f"no plan covers {', '.join(uncovered)}")


def uncovered_requirements(phase: Phase, drafted: DraftedPlans) -> list[str]:
    covered = {name for task in drafted.kept if task.state is not TaskState.SKIPPED for name in task.requirements}
    covered |= {name for plan in drafted.plans for name in plan.entry["requirements"]}
    return [name for name in phase.requirements if name not in covered]


def _own_faults(files: ProjectFiles, plan: NewPlan, known: set[str]) -> Iterator[str]:
    if not plan.entry["tests"]:
        yield f"no test for {plan.id}"
    for command in (command for command in plan.commands if not has_blank(command)):
        if evidence.is_placeholder(command):
            yield f'the test of {plan.id}, "{command}", is no command; give one, or the word {MANUAL}'
        elif mask := evidence.masks_status(command):
            yield f"the test of {plan.id} proves nothing: {mask}"
    for path in plan.files:
        if reason := in_project(files.root, path)[1]:
            yield f"{plan.id} names {path}, which {reason}"
    for other in plan.depends_on:
        if other not in known:
            yield f'{plan.id} depends on "{other}", which is no plan that will run'


def _overlaps(files: ProjectFiles, drafted: DraftedPlans, wave_of: Mapping[str, int]) -> Iterator[Fault]:
    named = {task.id: Plan(files.read_text(task.path) or "").spec.files for task in drafted.kept if task.is_open}
    named |= {plan.id: tuple(plan.files) for plan in drafted.plans}
    lines = {plan.id: plan.entry.line for plan in drafted.plans}
    for first, second in combinations(named, 2):
        side_by_side = second in lines and wave_of[first] == wave_of[second]
        if side_by_side and (path := _shared_path(files, named[first], named[second])):
            message = f"{first} and {second} both change {path} in wave {wave_of[first]}; let one depend on the other"
            yield Fault(lines[second], message)


def _shared_path(files: ProjectFiles, first: Sequence[str], second: Sequence[str]) -> str | None:
    ours, theirs = ([in_project(files.root, path)[0] for path in paths] for paths in (first, second))
    for one in ours:
        for other in theirs:
            for path, holder in ((one, other), (other, one)):
                if is_under(path, holder) or matches(path, holder):
                    return path
    return None
