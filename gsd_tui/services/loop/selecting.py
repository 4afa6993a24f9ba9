"""The steps that find the task: normalise, resolve, load, select."""

from collections.abc import Sequence
from dataclasses import replace

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.model.actions.loop import RecordDone, RunTask
from gsd_tui.model.actions.status import ShowStatus
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import known_id
from gsd_tui.model.next_step import next_task, task_meant
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.run_events import Selected
from gsd_tui.model.selection import open_jobs
from gsd_tui.model.states import settled
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.work import AntiPattern, Step, TaskSpec
from gsd_tui.services.gates import put_anti_patterns, require_acceptance, require_no_job, require_readable_jobs
from gsd_tui.services.jobs.held import JobUnderWay
from gsd_tui.services.loop.markers import MarkingDialog
from gsd_tui.services.run_index import read_run_index, run_folder
from gsd_tui.services.runs.assignment import step_files, step_guard
from gsd_tui.services.runs.folder import load_record
from gsd_tui.services.runs.released import released_acknowledgements
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_WHAT_IS_NEXT = Remedy("see what comes next", ShowStatus())


class Selector:
    """For one command, which may select several tasks in turn."""

    def __init__(self, workspace: Workspace, dialog: MarkingDialog, request: RunTask, *, dry_run: bool) -> None:
        self.workspace = workspace
        self.dialog = dialog
        self.request = request
        self.dry_run = dry_run
        self.acknowledged: set[str] = set()
        self.has_repaired_roadmap = False

    def select(self, wanted: str | None, within: Phase | None = None) -> tuple[Phase, Task, TaskSpec]:
        workspace, dialog, layout = self.workspace, self.dialog, self.workspace.layout.tasks
        runs = read_run_index(workspace.root)
        dialog.phase, dialog.task = "?", wanted or "?"
        source = self._normalise()
        with dialog.step(Step.RESOLVER):
            project = settled(layout.outline(source), runs.started, runs.runs)
            require_readable_jobs(project)
            phase = _active_phase(project, wanted, within)
            dialog.phase = phase.id
            dialog.mark(f"PHASE_ACTIVE {phase.id} {phase.path}")
            if (following := project.phase_after(phase)) and following.path:
                dialog.mark(f"PHASE_NEXT {following.id} {following.path}")
        files = step_files(workspace, Step.LOADER, phase)
        with dialog.step(Step.LOADER):
            if (loaded := layout.load_phase(files, phase)) is not phase:
                project = settled(replace(project, phases=(loaded,)), runs.started, runs.runs)
                phase = project.phases[0]
            dialog.mark(f"PHASE_FILE {phase.id} {phase.path}")
            dialog.mark(f"TASKS {len(phase.tasks)}")
        with dialog.step(Step.SELECTOR):
            task = _named_task(project, phase, wanted, self.request.force) if wanted else _first_task(project, phase)
            spec = layout.spec(files, phase, task)
            require_acceptance(task, spec)
            dialog.task = task.id
            dialog.tell(Selected(task.short_title))
        patterns = layout.anti_patterns(files, phase)
        if patterns and not self.request.acknowledge:
            require_read(workspace, dialog, task, [each for each in patterns if each.name not in self.acknowledged])
        self.acknowledged.update(pattern.name for pattern in patterns)
        return phase, task, spec

    def _normalise(self) -> Change:
        """What the resolver reads from: in a dry run, it alone holds the repair."""
        workspace, layout = self.workspace, self.workspace.layout.tasks
        repair = Change(step_files(workspace, Step.NORMALIZER))
        layout.repair_roadmap(repair)
        source = Change(step_files(workspace, Step.RESOLVER))
        if not repair.edits:
            return source
        with self.dialog.step(Step.NORMALIZER):
            if self.dry_run:
                source.assume(repair.edits)
            else:
                layout.back_up(workspace.files, None)
                self.has_repaired_roadmap = True
                guard = step_guard(workspace, Step.NORMALIZER, None)
                workspace.commit("repair the roadmap", layout.repair_roadmap, guard=guard)
            self.dialog.mark("NORMALIZED roadmap.md")
        return source


def require_read(workspace: Workspace, dialog: MarkingDialog, task: Task, patterns: Sequence[AntiPattern]) -> None:
    """An acknowledgement lasts for the task's run."""
    folder = run_folder(workspace.root, task.key)
    record = load_record(folder)
    known = record.answers.acknowledged if record and not record.is_over else released_acknowledgements(folder)
    put_anti_patterns(dialog, [pattern for pattern in patterns if pattern.name not in known])


def _active_phase(project: Project, wanted: str | None, within: Phase | None) -> Phase:
    """That of the task. With no task to be had, the one in which the user would look for it."""
    found = locate(project, wanted, within)
    if found and project.may_work_in(found[0].id):
        return found[0]
    phases = [phase for phase in project.live_phases if phase.path and project.may_work_in(phase.id)]
    unfinished = [phase for phase in phases if phase.counts and not phase.claimed and phase.open_tasks]
    current = [phase for phase in phases if phase is project.find_phase(project.position.phase)]
    if candidates := [*unfinished, *current, *reversed(phases)]:
        return candidates[0]
    plan = Remedy("plan one", PlanPhase(), "p")
    raise SpecGap(f"{Step.RESOLVER} PHASE_ACTIVE", "No phase is active and planned.", plan)


def locate(project: Project, wanted: str | None, within: Phase | None = None) -> tuple[Phase, Task] | None:
    """The named task, or the one that a run would choose."""
    phases = [phase for phase in project.live_phases if within is None or phase.path == within.path]
    if not wanted:
        chosen = next_task(project)
        return next(((phase, task) for phase in phases for task in phase.tasks if task is chosen), None)
    meant = known_id(wanted, (task.id for phase in phases for task in phase.tasks))
    return task_meant(project, [(phase, task) for phase in phases if (task := phase.find_task(meant))])


def _first_task(project: Project, phase: Phase) -> Task:
    if task := next_task(project):
        require_no_job(project, task)
        return task
    if running := [job for job in open_jobs(project) if job.is_under_way]:
        raise JobUnderWay(running[0])
    doubted = [task for task in phase.open_tasks if task.is_ready and phase.doubt_about(task)]
    reasons = [f"{task.id}: {phase.doubt_about(task) or task.reason or task.state}" for task in phase.open_tasks]
    remedies = [
        remedy
        for task in doubted[:1]
        for remedy in (Remedy("run it anyway", RunTask(task.id), "r"), Remedy("record it", RecordDone(task.id), "d"))
    ]
    message = f"no in_progress or pending tasks in phase_{phase.id}.md"
    raise SpecGap(message, "\n".join(reasons), *remedies, _WHAT_IS_NEXT)


def _named_task(project: Project, phase: Phase, wanted: str, force: bool) -> Task:
    task = phase.find_task(known_id(wanted, (task.id for task in phase.tasks)))
    if task is None:
        known = ", ".join(task.id for task in phase.open_tasks) or "none"
        hint = f"The open tasks of phase {phase.id}: {known}."
        raise SpecGap(f"task {wanted} not found in phase_{phase.id}.md", hint)
    if not task.is_open:
        closed = "already completed" if task.state is TaskState.COMPLETED else "is skipped"
        raise SpecGap(f"task {task.id} {closed}", "", _WHAT_IS_NEXT)
    require_no_job(project, task)
    if task.is_ready or task.retryable or (force and task.awaits):
        return task
    message = f"task {task.id} is blocked" + (f": {task.reason}" if task.reason else "")
    if task.awaits:
        raise SpecGap(message, "", Remedy("run it before its dependencies", Retry(force=True), "o"))
    raise SpecGap(message, f"See {task.summary_path or task.path}.")
