"""`do-next-task` and `quick`: the steps in their order, for one task or for a whole phase.

The engine is imported only past the point where a dry run ends, which halves the time that one takes.
"""

from contextlib import ExitStack
from dataclasses import replace

from gsd_tui.model.actions.loop import QuickTask, RunTask
from gsd_tui.model.errors import Cancelled, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.model.run_events import QUICK_FLOW, Selected
from gsd_tui.model.selection import ready_tasks
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskSpec
from gsd_tui.services.dialog import Dialog, Progress, argv_marker
from gsd_tui.services.loop.dependents import freeing_dependents
from gsd_tui.services.loop.markers import MarkingDialog
from gsd_tui.services.loop.request import check_values, checked_argv, given_argv, given_by, policy_of
from gsd_tui.services.loop.selecting import Selector, require_read
from gsd_tui.services.own_files import cache_path
from gsd_tui.services.run_index import read_run_index, run_folder
from gsd_tui.services.runs.assignment import step_files
from gsd_tui.services.runs.audience import Given
from gsd_tui.services.runs.cache import task_lock
from gsd_tui.services.runs.folder import load_record
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.preparing import prepare
from gsd_tui.services.workspace import Workspace

# Only the notes of the whole project speak for a quick task.
_NO_PHASE = Phase(id="", title="")


def do_next_task(workspace: Workspace, outer: Dialog, request: RunTask) -> None:
    dialog = MarkingDialog(outer, workspace.files if request.audit and workspace.exists else None)
    with dialog.command(argv_marker(given_argv(request))), freeing_dependents(workspace, dialog):
        argv = checked_argv(request)
        check_values(request)
        workspace.require_project()
        policy = policy_of(workspace, request, argv.only)
        if not argv.dry_run:
            from gsd_tui.services.loop.running import make_ready

            make_ready(workspace, dialog, policy)
        selector = Selector(workspace, dialog, request, dry_run=argv.dry_run)
        phase, task, spec = selector.select(None if argv.task_id == "auto" else argv.task_id)
        if request.whole_phase and not argv.dry_run:
            _run_phase(selector, policy, phase, task, spec)
        else:
            _run_selected(selector, policy, phase, task, spec)


def quick(workspace: Workspace, outer: Dialog, request: QuickTask) -> None:
    dialog = MarkingDialog(outer, workspace.files if request.audit and workspace.exists else None, QUICK_FLOW)
    with dialog.command(argv_marker({"raw": request.raw})):
        check_values(request)
        if not request.text.strip():
            raise UsageError("a quick task needs some text")
        workspace.require_project()
        task, spec = _quick_task(workspace, request.text.strip())
        policy = policy_of(workspace, request)
        if not request.dry_run:
            from gsd_tui.services.loop.running import make_ready

            make_ready(workspace, dialog, policy)
        dialog.task = task.id
        with dialog.step(Step.SELECTOR):
            dialog.tell(Selected(task.title))
        patterns = workspace.layout.tasks.anti_patterns(workspace.files, _NO_PHASE)
        if not request.acknowledge:
            require_read(workspace, dialog, task, patterns)
        policy = replace(policy, acknowledged=tuple(pattern.name for pattern in patterns))
        _run_task(workspace, dialog, policy, None if request.dry_run else given_by(request), None, task, spec)


def _quick_task(workspace: Workspace, text: str) -> tuple[Task, TaskSpec]:
    """The same words, or its id, go on with a quick task that is under way."""
    new, spec = workspace.layout.tasks.quick(workspace.files, text)
    for run in read_run_index(workspace.root).runs.values():
        is_under_way = run.phase is None and not run.is_over
        if is_under_way and (run.title == new.title or run.task == text):
            record = load_record(run_folder(workspace.root, run.key))
            if record and record.quick_spec:
                return record.task, record.quick_spec
    return new, spec


def _run_phase(selector: Selector, policy: Policy, phase: Phase, task: Task, spec: TaskSpec) -> None:
    from gsd_tui.services.loop.running import with_approval

    workspace, dialog = selector.workspace, selector.dialog
    planned = [other for other in phase.open_tasks if other is task or _may_become_ready(phase, other)]
    policy = with_approval(workspace, dialog, selector.request, policy, phase, planned)
    done = 0
    while True:
        dialog.emit(Progress(f"{task.id} {task.short_title}", done, len(planned)))
        policy = _run_selected(selector, policy, phase, task, spec)
        done += 1
        following = next(iter(ready_tasks([workspace.project().phase(phase.id)])), None)
        if following is None:
            dialog.emit(Progress(f"No other task of phase {phase.id} is ready", done, len(planned)))
            return
        if dialog.cancel.is_set():
            raise Cancelled(f"stopped before {following.id}")
        phase, task, spec = selector.select(following.id, within=phase)


def _may_become_ready(phase: Phase, task: Task) -> bool:
    return (task.is_ready or bool(task.awaits)) and not phase.doubt_about(task)


def _run_selected(selector: Selector, policy: Policy, phase: Phase, task: Task, spec: TaskSpec) -> Policy:
    given = replace(given_by(selector.request), roadmap_backed_up=selector.has_repaired_roadmap)
    policy = replace(policy, acknowledged=tuple(selector.acknowledged))
    return _run_task(
        selector.workspace, selector.dialog, policy, None if selector.dry_run else given, phase, task, spec
    )


def _run_task(
    workspace: Workspace,
    dialog: MarkingDialog,
    policy: Policy,
    given: Given | None,
    phase: Phase | None,
    task: Task,
    spec: TaskSpec,
) -> Policy:
    """With nothing `given`, it is a dry run. Gives the policy with what was approved on the way."""
    with ExitStack() as lock:
        with dialog.step(Step.PREPARER):
            lock.enter_context(task_lock(step_files(workspace, Step.PREPARER, phase), task.id))
            assignment = prepare(workspace, dialog.emit, phase, task, spec, policy.only)
            dialog.mark(f"FILES {len(assignment.context.files)}")
            dialog.mark(f"CACHE fresh ./{cache_path(task.id)}")
            if assignment.context.route:
                dialog.mark(f"ROUTE {assignment.context.route}")
        if given:
            from gsd_tui.services.loop.running import run_to_its_end

            policy = run_to_its_end(workspace, dialog, assignment, policy, given)
    if phase:
        dialog.mark(f"PHASE: {phase.id} {phase.path}")
    dialog.mark(f"TASK: {task.id} {task.short_title}")
    dialog.mark(f"CACHE: fresh ./{cache_path(task.id)}")
    if policy.only != "none":
        dialog.mark(f"ONLY: {policy.only}")
    return policy
