"""The steps that find the task: normalise, resolve, load, select."""

from dataclasses import replace

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import order
from gsd_tui.model.next_step import route
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.selection import chosen_task, doubt_about, open_jobs, ready_tasks
from gsd_tui.model.states import settled
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.work import Step, TaskSpec
from gsd_tui.services.gates import put_anti_patterns, require_no_job, require_readable_jobs
from gsd_tui.services.jobs.held import JobUnderWay
from gsd_tui.services.loop.markers import Trail
from gsd_tui.services.loop.run import Invocation, load_record, step_files, step_guard
from gsd_tui.services.run_index import read_run_index
from gsd_tui.store.change import Change


def select(
    invocation: Invocation, trail: Trail, wanted: str | None, dry_run: bool, within: Phase | None = None
) -> tuple[Phase, Task, TaskSpec]:
    workspace, layout = invocation.workspace, invocation.workspace.layout.tasks
    started = read_run_index(workspace.root).started
    trail.phase, trail.task = "?", wanted or "?"
    source = _normalise(invocation, trail, dry_run)
    with trail.step(Step.RESOLVER):
        project = settled(layout.outline(source), started)
        require_readable_jobs(project)
        phase = _active_phase(project, wanted, within)
        trail.phase = phase.id
        trail.mark(f"PHASE_ACTIVE {phase.id} {phase.path}")
        if (following := _next_phase(project, phase)) and following.path:
            trail.mark(f"PHASE_NEXT {following.id} {following.path}")
    files = step_files(workspace, Step.LOADER, phase)
    with trail.step(Step.LOADER):
        if (loaded := layout.load_phase(files, phase)) is not phase:
            phase = settled(replace(project, phases=(loaded,)), started).phases[0]
        trail.mark(f"PHASE_FILE {phase.id} {phase.path}")
        trail.mark(f"TASKS {len(phase.tasks)}")
    with trail.step(Step.SELECTOR):
        task = _named_task(project, phase, wanted, invocation.request.force) if wanted else _first_task(project, phase)
        spec = layout.spec(files, phase, task)
        if not spec.acceptance:
            raise SpecGap(f"acceptance missing for {task.id}", f"Say in {task.path} what must hold when it is done.")
        trail.task = task.id
        trail.mark(f'SELECT {task.id} "{task.title}"')
    record = load_record(workspace.root, task)
    known = invocation.acknowledged.union(record.acknowledged if record else ())
    patterns = layout.anti_patterns(files, phase)
    if not invocation.request.acknowledge:
        put_anti_patterns(trail, [pattern for pattern in patterns if pattern.name not in known])
    invocation.acknowledged.update(pattern.name for pattern in patterns)
    return phase, task, spec


def _normalise(invocation: Invocation, trail: Trail, dry_run: bool) -> Change:
    """What the resolver reads from: in a dry run, it alone holds the repair."""
    workspace, layout = invocation.workspace, invocation.workspace.layout.tasks
    repair = Change(step_files(workspace, Step.NORMALIZER))
    layout.repair_roadmap(repair)
    source = Change(step_files(workspace, Step.RESOLVER))
    if not repair.edits:
        return source
    with trail.step(Step.NORMALIZER):
        if dry_run:
            source.assume(repair.edits)
        else:
            layout.back_up(workspace.files, None)
            invocation.roadmap_backed_up = True
            workspace.commit(
                "repair the roadmap", layout.repair_roadmap, guard=step_guard(workspace, Step.NORMALIZER, None)
            )
        trail.mark("NORMALIZED roadmap.md")
    return source


def _active_phase(project: Project, wanted: str | None, within: Phase | None) -> Phase:
    phases = [phase for phase in project.live_phases if phase.path]
    current = next((phase for phase in phases if phase is project.find_phase(project.position.phase)), None)
    if not project.position.binding:
        found = locate(project, wanted, within)
        unfinished = (phase for phase in phases if phase.counts and not phase.claimed and phase.open_tasks)
        current = found[0] if found else next(unfinished, None) or current or next(reversed(phases), None)
    if current is None:
        raise SpecGap(f"{Step.RESOLVER} PHASE_ACTIVE", "No phase is active and planned. Run `gsd-tui plan-phase`.")
    return current


def locate(project: Project, wanted: str | None, within: Phase | None = None) -> tuple[Phase, Task] | None:
    """The named task, or the one that a run would choose. Plans named `01-PLAN.md` have the same id in every phase."""
    phases = [phase for phase in project.live_phases if within is None or phase.path == within.path]
    found = [(phase, task) for phase in phases if wanted and (task := _find(phase, wanted))]
    chosen = _chosen(project) if len(found) != 1 else None
    if not wanted:
        return next(((phase, task) for phase in phases for task in phase.tasks if task is chosen), None)
    return min(found, key=lambda pair: (pair[1] is not chosen, pair[0].shipped, not pair[1].is_open), default=None)


def _chosen(project: Project) -> Task | None:
    step = route(project).step
    return chosen_task(project, step.task if step else None)


def _next_phase(project: Project, active: Phase) -> Phase | None:
    if project.position.binding:
        return project.find_phase(project.position.next_phase)
    later = (phase for phase in project.current_phases if order(phase.id) > order(active.id) and not phase.claimed)
    return next(later, None)


def _find(phase: Phase, wanted: str) -> Task | None:
    """As spelled, else whatever the padding and letter case."""
    alike = [task for task in phase.tasks if order(task.id) == order(wanted)]
    return min(alike, key=lambda task: task.id != wanted, default=None)


def _first_task(project: Project, phase: Phase) -> Task:
    if task := next(iter(ready_tasks([phase])), None) if project.position.binding else _chosen(project):
        require_no_job(project, task)
        return task
    if running := [job for job in open_jobs(project) if job.is_under_way]:
        raise JobUnderWay(running[0])
    reasons = [f"{task.id}: {_why_not_chosen(phase, task)}" for task in phase.open_tasks]
    hint = "\n".join([*reasons, "`gsd-tui status` shows what comes next."])
    raise SpecGap(f"no in_progress or pending tasks in phase_{phase.id}.md", hint)


def _why_not_chosen(phase: Phase, task: Task) -> str:
    if task.is_ready and (doubt := doubt_about(phase, task)):
        return f"{doubt}; name it to run it, or use `gsd-tui record-done {task.id}`"
    return task.reason or task.state


def _named_task(project: Project, phase: Phase, wanted: str, force: bool) -> Task:
    task = _find(phase, wanted)
    if task is None:
        known = ", ".join(task.id for task in phase.open_tasks) or "none"
        raise SpecGap(
            f"task {wanted} not found in phase_{phase.id}.md", f"The open tasks of phase {phase.id}: {known}."
        )
    if not task.is_open:
        closed = "already completed" if task.state is TaskState.COMPLETED else "is skipped"
        raise SpecGap(f"task {task.id} {closed}", "`gsd-tui status` shows what comes next.")
    require_no_job(project, task)
    if not (task.is_ready or task.retryable or (force and task.awaits)):
        hint = "--force runs it before its dependencies." if task.awaits else f"See {task.summary_path or task.path}."
        raise SpecGap(f"task {task.id} is blocked" + (f": {task.reason}" if task.reason else ""), hint)
    return task
