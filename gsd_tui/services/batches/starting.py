"""Queueing a sheet's tasks, and starting a batch's process: at first, and again once the owner has answered."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from gsd_tui.model.batch import Batch, BatchState, BatchTask
from gsd_tui.model.errors import GsdError, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.model.run import RunState
from gsd_tui.model.sheet import Sheet
from gsd_tui.model.task import Task
from gsd_tui.runners.detached import start_detached
from gsd_tui.runners.isolation.copying import remove_tree
from gsd_tui.services.batch_index import NEXT_FILE, read_batches, save_batch
from gsd_tui.services.batches.folder import Approvals, BatchFolder, deciding, wait_until
from gsd_tui.services.batches.progress import BatchProgress, workspace_of
from gsd_tui.services.batches.sheet import taken_keys
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.implementers import choose_implementer, remember_agent, require_its_model
from gsd_tui.services.record.commits import enter_branch
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.runs import engine
from gsd_tui.services.runs.beginning import current_branch
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.workspace import Workspace

_PROCESS = "gsd_tui.services.batches.scheduler"
# A subscription's limit lifts within five hours.
_PATIENCE_SECONDS = 6 * 3600


def new_batch_id() -> str:
    return secrets.token_hex(6)


def start(workspace: Workspace, dialog: Dialog, sheet: Sheet, batch_id: str = "") -> Batch | None:
    """Returns once the batch is under way, or with None if other batches have all its tasks."""
    _check(sheet)
    for batch in read_batches(workspace.root):
        if (folder := BatchFolder(workspace.root, batch.id)).should_stop:
            folder.wait_for_end()
    engine.tidy(workspace)
    if sheet.commit and (planned := _still_open(workspace, sheet.tasks)):
        enter_branch(workspace, dialog, planned[0][0])
    with deciding(workspace.root):
        taken = taken_keys(workspace)
        tasks = [task for task in sheet.tasks if task.key not in taken]
        planned = _still_open(workspace, tasks)
        if not planned and (sheet.tasks or sheet.under_way):
            return None
        for phase, task in planned:
            # The batch waits for a task that another command is working on, and its dependents follow.
            with suppress(engine.RunOwned):
                engine.enqueue(workspace, phase, task, _policy(sheet, task.id))
        keys = {task.key for task in tasks}
        _take_from_earlier_batches(workspace, keys)
        runs = read_run_index(workspace.root).runs
        batch = Batch(
            batch_id or new_batch_id(),
            sheet.title,
            sheet.phase,
            tuple(tasks),
            workspace.layout.name,
            workspace.layout.workstream,
            current_branch(workspace.root),
            sheet.left_out,
            sheet.jobs,
            sheet.max_cost,
            sheet.max_minutes,
            cost_before=sum(runs[key].cost or 0 for key in keys & runs.keys()),
        )
        policy = _policy(sheet, "")
        BatchFolder(workspace.root, batch.id).save_approvals(Approvals(approved=policy.approved, yes=policy.yes))
        _start_process(workspace, batch)
    if sheet.agent:
        remember_agent(sheet.agent)
    return batch


def resume(workspace: Workspace) -> None:
    """Goes on with whatever an answer has made ready. A run that is in no batch gets one of its own."""
    with deciding(workspace.root):
        batches = read_batches(workspace.root)
        resume_each(workspace, [batch for batch in batches if not batch.is_running])
        in_batches = {task.key for batch in batches for task in batch.tasks}
        for key, run in read_run_index(workspace.root).runs.items():
            if key not in in_batches and engine.is_due(workspace.root, key):
                tasks, layout = (BatchTask(key, run.task, run.title),), workspace.layout
                resume_each(workspace, [Batch(new_batch_id(), run.task, None, tasks, layout.name, layout.workstream)])


@contextmanager
def resuming(workspace: Workspace) -> Iterator[None]:
    """Put it around an answer. One that ends in an error, such as a refused commit, may have landed its task."""
    try:
        yield
    except GsdError:
        resume(workspace)
        raise
    resume(workspace)


def resume_parked(workspace: Workspace, closed: Collection[str]) -> list[Batch]:
    """Those that waited for one of these tasks, which were closed outside them. Gives the ones that go on."""
    with deciding(workspace.root):
        parked = _parked(workspace)
        waiting = [b for b in parked if any(name in closed for task in b.tasks for name in (task.id, *task.after))]
        return resume_each(workspace, waiting)


def resume_freed(workspace: Workspace) -> list[Batch]:
    """Those that are parked though nothing holds them any more. Gives the ones that go on."""
    with deciding(workspace.root):
        return resume_each(workspace, _parked(workspace))


def _parked(workspace: Workspace) -> list[Batch]:
    return [batch for batch in read_batches(workspace.root) if batch.state is BatchState.PARKED]


def resume_each(workspace: Workspace, batches: Collection[Batch]) -> list[Batch]:
    """Call it while `deciding`. Gives the ones that go on."""
    resumed = []
    for batch in batches:
        progress = BatchProgress(workspace_of(workspace, batch), batch)
        is_left_to_finish = batch.state is BatchState.PARKED and progress.has_all_landed() and not progress.wrong_branch
        if is_left_to_finish or (progress.ready() and not progress.limit_reached()):
            _start_process(workspace, batch)
            resumed.append(batch)
    return resumed


def _still_open(workspace: Workspace, tasks: Collection[BatchTask]) -> list[tuple[Phase, Task]]:
    keys = {task.key for task in tasks}
    return [(phase, task) for phase in workspace.project().live_phases for task in phase.open_tasks if task.key in keys]


def _check(sheet: Sheet) -> None:
    if sheet.jobs < 1:
        raise UsageError("at least one task must run at a time")
    if sheet.retries < 0:
        raise UsageError("the number of retries cannot be negative")
    implementer = choose_implementer(sheet.agent, sheet.command, sheet.permit, model=sheet.model, effort=sheet.effort)
    if implementer is None:
        raise UsageError("a run needs an agent or a command to do the work", "Install an agent, and log in to it.")
    if missing := [command for command in sheet.commands if command.required and not command.picked]:
        raise UsageError(
            f"{missing[0].tasks[0]} cannot be tested without: {missing[0].command.text}", "Approve or edit it."
        )
    if implementer.agent:
        require_its_model(implementer.agent)


def _policy(sheet: Sheet, task: str) -> Policy:
    """A quoted command that was not picked is left out for good. Any other is asked about when it is needed."""
    decided = (command for command in sheet.commands if command.picked or command.optional)
    return Policy(
        unattended=True,
        agent=sheet.agent,
        command=sheet.command,
        model=sheet.model or None,
        effort=sheet.effort or None,
        profile=sheet.profile,
        permit=sheet.permit,
        patience=_PATIENCE_SECONDS,
        retries=sheet.retries,
        review=sheet.review,
        commit=sheet.commit,
        suite=sheet.suite,
        yes=sheet.approves_all,
        approved={command.digest: command.command if command.picked else None for command in decided},
        answers={each.title: each.answer for each in sheet.questions if each.task == task and each.answer},
        acknowledged=tuple(pattern.name for pattern in sheet.anti_patterns),
    )


def _take_from_earlier_batches(workspace: Workspace, keys: Collection[str]) -> None:
    """An earlier batch is kept only for the tasks that it alone would go on with."""
    runs = read_run_index(workspace.root).runs
    for batch in read_batches(workspace.root):
        if (folder := BatchFolder(workspace.root, batch.id)).has_process:
            continue
        kept = tuple(task for task in batch.tasks if task.key not in keys)
        if all(task.key not in runs or runs[task.key].state is RunState.LANDED for task in kept):
            remove_tree(folder.path)
        elif kept != batch.tasks:
            save_batch(workspace.root, batch._replace(tasks=kept))


def _start_process(workspace: Workspace, batch: Batch) -> None:
    """Only the process marks its batch as running, once it has the lock. Else it would read as interrupted."""
    folder = BatchFolder(workspace.root, batch.id)
    folder.wait_for_end()
    folder.clear_for_next_process()
    save_batch(workspace.root, batch, NEXT_FILE)
    process = start_detached(_PROCESS, [str(workspace.root), batch.id], folder.log)
    waiting = folder.path / NEXT_FILE
    wait_until(lambda: not waiting.exists() or process.returncode is not None)
    if waiting.exists():
        process.kill()
        raise GsdError("the run's process did not start", f"See {folder.log}. The tasks stay queued.")
