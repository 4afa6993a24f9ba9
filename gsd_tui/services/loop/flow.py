"""`do-next-task`: the steps in their order, for one task or for a whole phase."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from gsd_tui.model.errors import Cancelled, GsdError, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.model.selection import doubt_about, ready_tasks
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskSpec
from gsd_tui.runners import git
from gsd_tui.services.dialog import Dialog, Hint, Option, Progress, Question
from gsd_tui.services.implementers import choose_implementer
from gsd_tui.services.loop import implementing, testing
from gsd_tui.services.loop.cache import Cache, cache_for, freshness, task_lock, write_cache
from gsd_tui.services.loop.changes import Changes
from gsd_tui.services.loop.completing import commit_task, complete
from gsd_tui.services.loop.markers import FLOW, Trail
from gsd_tui.services.loop.offers import given_offers, plan_offers
from gsd_tui.services.loop.request import Request
from gsd_tui.services.loop.run import Invocation, Run, forget_dead_runs, load_record, new_record, step_files
from gsd_tui.services.loop.selecting import select
from gsd_tui.services.own_files import cache_path
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.transaction import recover


def do_next_task(workspace: Workspace, dialog: Dialog, **options: Any) -> None:
    request = Request(**options)
    argv = request.argv()
    if request.whole_phase and (request.attest or request.prior_work):
        raise UsageError("--attest and --prior-work speak for one task, and cannot be used with --all")
    trail = Trail(dialog, workspace.files if request.audit and workspace.exists else None)
    try:
        trail.mark(argv.marker(request.raw))
        workspace.require_project()
        implementer = None if argv.dry_run else choose_implementer(request.agent, request.command, request.permit)
        if not argv.dry_run:
            _make_ready(workspace, trail, request)
        invocation = Invocation(workspace, trail, request, argv.only, implementer)
        selected = select(invocation, trail, None if argv.task_id == "auto" else argv.task_id, argv.dry_run)
        if request.whole_phase and not argv.dry_run:
            _run_phase(invocation, trail, *selected)
        else:
            _run_task(invocation, trail, *selected, dry_run=argv.dry_run)
        trail.mark(f"DONE {FLOW}")
    except GsdError as error:
        trail.audit(error.markers)
        raise


def _make_ready(workspace: Workspace, dialog: Dialog, request: Request) -> None:
    if request.commit:
        git.check_can_commit(workspace.root)
    if recovered := recover(workspace.files):
        dialog.emit(Hint(recovered))
    forget_dead_runs(workspace)


def _run_phase(invocation: Invocation, trail: Trail, phase: Phase, task: Task, spec: TaskSpec) -> None:
    workspace = invocation.workspace
    planned = [other for other in phase.open_tasks if other is task or _may_become_ready(phase, other)]
    specs = [(other, workspace.layout.tasks.spec(workspace.files, phase, other)) for other in planned]
    offers = [offer for pair in specs for offer in plan_offers(workspace.root, *pair).offers if not offer.optional]
    unique = {offer.command.digest: offer for offer in given_offers(invocation.request.test) or offers}
    testing.approved(invocation, f"Tests of phase {phase.id}", list(unique.values()))
    done = 0
    while True:
        trail.emit(Progress(f"{task.id} {task.title}", done, len(planned)))
        _run_task(invocation, trail, phase, task, spec, dry_run=False)
        done += 1
        following = next(iter(ready_tasks([workspace.project().phase(phase.id)])), None)
        if following is None:
            trail.emit(Progress(f"No other task of phase {phase.id} is ready", done, len(planned)))
            return
        if trail.cancel.is_set():
            raise Cancelled(f"stopped before {following.id}")
        phase, task, spec = select(invocation, trail, following.id, dry_run=False, within=phase)


def _may_become_ready(phase: Phase, task: Task) -> bool:
    return (task.is_ready or bool(task.awaits)) and not doubt_about(phase, task)


def _run_task(invocation: Invocation, trail: Trail, phase: Phase, task: Task, spec: TaskSpec, *, dry_run: bool) -> None:
    workspace = invocation.workspace
    files = step_files(workspace, Step.PREPARER, phase)
    with ExitStack() as lock:
        with trail.step(Step.PREPARER):
            lock.enter_context(task_lock(files, task.id))
            run, cache = _prepare(invocation, trail, phase, task, spec)
        if not dry_run:
            changes, attestation = _implement_and_test(run, trail)
            write_cache(files, cache.model_copy(update={"VERIFY_OK": True}))
            with trail.step(Step.COMPLETE):
                complete(run, changes, attestation)
    if invocation.request.commit and not dry_run:
        commit_task(workspace, trail)
    trail.mark(f"PHASE: {phase.id} {phase.path}")
    trail.mark(f"TASK: {task.id} {task.title}")
    trail.mark(f"CACHE: fresh ./{cache_path(task.id)}")
    if invocation.only != "none":
        trail.mark(f"ONLY: {invocation.only}")


def _prepare(invocation: Invocation, trail: Trail, phase: Phase, task: Task, spec: TaskSpec) -> tuple[Run, Cache]:
    workspace = invocation.workspace
    files = step_files(workspace, Step.PREPARER, phase)
    context = workspace.layout.tasks.context(files, task, spec, invocation.only, save=True)
    record = load_record(workspace.root, task) or new_record(task)
    if record.manifest and (record.manifest, record.only) == (list(context.manifest), invocation.only):
        context = replace(context, files=tuple(record.files))
    record.manifest, record.only, record.files = list(context.manifest), invocation.only, list(context.files)
    for problem in context.problems:
        trail.emit(Hint(f"{problem.path}: {problem.message}"))
    if context.cut:
        trail.emit(Hint(f"{context.cut} more files match, and were cut from the list."))
    cache = cache_for(task, spec, context, invocation.only)
    if reason := freshness(files, cache)[1]:
        trail.emit(Hint(f"{cache_path(task.id)} was stale ({reason}), and is written afresh."))
    write_cache(files, cache)
    trail.mark(f"FILES {len(context.files)}")
    trail.mark(f"CACHE fresh ./{cache_path(task.id)}")
    if context.route:
        trail.mark(f"ROUTE {context.route}")
    record.acknowledged = sorted(invocation.acknowledged)
    return Run(invocation, phase, task, spec, context, record), cache


def _implement_and_test(run: Run, trail: Trail) -> tuple[Changes, str]:
    retries = run.request.retries
    while True:
        with trail.step(Step.IMPLEMENT):
            changes = implementing.implement(run)
            trail.mark(f"CHANGED {len(changes.paths)}")
        try:
            with trail.step(Step.TEST):
                return changes, testing.test(run, changes)
        except testing.TestsFailed as failure:
            if run.invocation.implementer is None or not (retries > 0 or _wants_repair(run, failure)):
                raise
            retries -= 1


def _wants_repair(run: Run, failure: GsdError) -> bool:
    options = (Option("r", "Hand the log back to the agent"), Option("n", "Stop here"))
    tail = run.record.tested.tail if run.record.tested else ""
    return run.dialog.choose(Question(f"The tests of {run.task.id} failed", tail or failure.message, options)) == "r"
