"""Which tasks a `run` takes, and why it leaves others out."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gsd_tui.model.actions import ASK, Remedy
from gsd_tui.model.actions.loop import RecordDone, RunTask
from gsd_tui.model.actions.unattended import RunPhase
from gsd_tui.model.batch import BatchTask, LeftOut
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.ids import order
from gsd_tui.model.paths import normalised
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.run import OWNER, RunSummary
from gsd_tui.model.selection import typed_task_id
from gsd_tui.model.task import Priority, Task
from gsd_tui.model.text import counted
from gsd_tui.model.work import TaskContext, TaskSpec
from gsd_tui.services.gates import require_readable_jobs
from gsd_tui.services.phases.choice import named_or_current
from gsd_tui.services.record.history import plan_commits
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace

_MOST_NAMED = 3


class ChosenTask(NamedTuple):
    phase: Phase
    task: Task
    spec: TaskSpec
    context: TaskContext


class Choice(NamedTuple):
    """`phase` is the one that all the tasks are of, if there is one."""

    title: str
    phase: Phase | None
    tasks: list[ChosenTask]
    left_out: list[LeftOut]
    remedies: list[Remedy]


def choose_tasks(workspace: Workspace, targets: Sequence[str]) -> Choice:
    workspace.layout.phases.require_roadmap(workspace.files)
    index = read_run_index(workspace.root)
    project = workspace.project(runs=index)
    require_readable_jobs(project)
    phase, wanted = _wanted(project, targets)
    is_named = phase is None
    chosen: list[ChosenTask] = []
    left_out, ways_on = [], dict[str, Sequence[Remedy]]()
    for its_phase, task in sorted((pair for pair in wanted if pair[1].is_open), key=lambda pair: _rank(pair[1])):
        try:
            _require_runnable(project, its_phase, task, is_named=is_named)
            if not is_named:
                _require_no_other_work(workspace, its_phase, task, index.runs.get(task.key))
            _require_reachable(task, {each.task.id for each in chosen}, index.runs)
            chosen.append(prepared(workspace, its_phase, task))
        except SpecGap as gap:
            if is_named:
                raise SpecGap(f"task {task.id} cannot run: {gap.message}", gap.hint) from None
            left_out.append(LeftOut(task.id, gap.message))
            ways_on |= {task.id: gap.remedies} if gap.remedies else {}
    remedies = _in_short(ways_on, [each.task.id for each in chosen])
    if phase and left_out and not chosen:
        reasons = "\n".join(f"{task}: {reason}" for task, reason in left_out)
        raise SpecGap(f"no task of phase {phase.id} can run", reasons, *remedies)
    ids = [task.id for _, task in wanted]
    named = ", ".join(ids) if len(ids) <= _MOST_NAMED else f"{ids[0]} and {len(ids) - 1} more"
    title = f"Phase {phase.id}" if phase else named
    is_one_phase = len({its_phase.path for its_phase, _ in wanted}) == 1
    return Choice(title, wanted[0][0] if is_one_phase else None, chosen, left_out, remedies)


def _in_short(ways_on: Mapping[str, Sequence[Remedy]], chosen: Sequence[str]) -> list[Remedy]:
    """The ways on with the first task that was left out, and one for them all. A phase may have twenty."""
    first = list(next(iter(ways_on.values()), ()))
    all_of_them = Remedy(f"run all {len(ways_on)} of them anyway", RunPhase([*chosen, *ways_on], agent=ASK))
    return [*first, all_of_them] if len(ways_on) > 1 else first


def prepared(workspace: Workspace, phase: Phase, task: Task) -> ChosenTask:
    layout = workspace.layout.tasks
    spec = layout.spec(workspace.files, phase, task)
    if not spec.acceptance:
        raise SpecGap("it has no acceptance criteria", f"Say in {task.path} what must hold when it is done.")
    return ChosenTask(phase, task, spec, layout.context(workspace.files, task, spec, "none", save=False))


def batch_task(workspace: Workspace, chosen: ChosenTask) -> BatchTask:
    """Many plans list STATE.md or the like, which no implementer's work changes."""
    named = (*chosen.spec.files, *chosen.spec.deletes, *chosen.context.files)
    paths = dict.fromkeys(filter(None, map(normalised, named)))
    files = tuple(path for path in paths if not workspace.layout.tasks.is_record(path))
    return BatchTask(chosen.task.key, chosen.task.id, chosen.task.title, chosen.task.awaits, files)


def _wanted(project: Project, targets: Sequence[str]) -> tuple[Phase | None, list[tuple[Phase, Task]]]:
    """The phase, where a whole one is meant, and the tasks."""
    named = [project.find_task(typed_task_id(project, target)) for target in targets]
    if not targets or (len(targets) == 1 and (named[0] is None or project.find_phase(targets[0]))):
        if targets and not project.find_phase(targets[0]):
            known = ", ".join(phase.id for phase in project.live_phases if phase.counts) or "none"
            raise SpecGap(f"{targets[0]} is neither a phase nor a task", f"The phases are: {known}.")
        phase = named_or_current(project, targets[0] if targets else None)
        if phase.archived or not phase.tasks:
            raise SpecGap(
                f"phase {phase.id} has no tasks to run", "It has shipped." if phase.archived else "Plan it first."
            )
        return phase, [(phase, task) for task in phase.tasks]
    for target, found in zip(targets, named, strict=True):
        if found is None and project.find_phase(target):
            raise UsageError("name one phase, or any number of tasks")
        if found is None:
            raise SpecGap(f"task {target} not found")
    return None, list({found[1].key: found for found in named if found}.values())


def _rank(task: Task) -> tuple[object, ...]:
    return order(task.phase), task.wave, list(Priority).index(task.priority), order(task.id)


def _require_runnable(project: Project, phase: Phase, task: Task, *, is_named: bool) -> None:
    if not project.may_work_in(phase.id):
        raise SpecGap(f"phase {phase.id} is not the active phase")
    if not (task.is_ready or task.awaits or (is_named and task.retryable)):
        raise SpecGap(task.reason or f"it is {task.state}")


def _require_no_other_work(workspace: Workspace, phase: Phase, task: Task, run: RunSummary | None) -> None:
    """No agent is started unasked on what may be done already, or is in somebody's hands."""
    if doubt := phase.doubt_about(task):
        record = Remedy(f"record {task.id} as done", RecordDone(task.id))
        raise SpecGap(f"it may be done already: {doubt}", "", record, Remedy(f"run {task.id} anyway", RunTask(task.id)))
    is_under_way = run is not None and not run.is_over
    if run and is_under_way and run.implementer == OWNER:
        raise SpecGap("you are working on it")
    if run is None and (commits := plan_commits(workspace, task)):
        raise SpecGap(
            f"someone has begun it: it has {counted(len(commits), 'commit')}",
            "",
            Remedy(f"go on from the commits of {task.id}", RunTask(task.id, go_on=True)),
            Remedy(f"test and record the commits of {task.id}", RunTask(task.id, prior_work=True)),
        )


def _require_reachable(task: Task, chosen: Collection[str], runs: Mapping[str, RunSummary]) -> None:
    """A dependency that has a run of its own may land while the batch waits."""
    under_way = {run.task for run in runs.values() if not run.is_over}
    if missing := [other for other in task.awaits if other not in chosen and other not in under_way]:
        raise SpecGap(f"it waits for {', '.join(missing)}", "Run that first, or name both.")
