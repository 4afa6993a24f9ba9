"""`complete_task`: recording a task as done, with its evidence, and committing it."""

from datetime import date
from pathlib import Path

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.paths import is_denied
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import CheckResult, Evidence, Step
from gsd_tui.runners import git
from gsd_tui.runners.specs import is_spec
from gsd_tui.services.dialog import Dialog, Hint, Marker
from gsd_tui.services.gates import require_still_open
from gsd_tui.services.loop.changes import Changes, companion, counted_changes, fingerprint, is_listed, measure
from gsd_tui.services.loop.record import Completion, RunRecord
from gsd_tui.services.loop.run import Run, forget_run, step_guard
from gsd_tui.services.run_index import RUN_FILE, run_folder, runs_folder
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records
from gsd_tui.store.change import Change
from gsd_tui.store.state import state_folder


def complete(run: Run, changes: Changes, attestation: str) -> None:
    workspace, task = run.workspace, run.task
    # The user may have been at a checkpoint or a question for an hour since the tests ran.
    if attestation or run.record.answers or run.latest is None:
        changes = measure(run)
    else:
        changes = counted_changes(run, changes.before, run.latest)
    if run.record.tested is None or run.record.tested.fingerprint != fingerprint(run, changes):
        raise SpecGap(f"verify not ok for {task.id}", "The project changed after the tests ran. Run it again.")
    record_completion(workspace, run.dialog, run.phase, task, _evidence(run, changes, attestation), changes.paths)
    _excuse_elsewhere(workspace.root, changes)


def record_completion(
    workspace: Workspace, dialog: Dialog, phase: Phase, task: Task, evidence: Evidence, paths: list[str]
) -> None:
    def build(change: Change) -> list[str]:
        require_still_open(workspace, task)
        workspace.layout.tasks.complete(change, phase, task, evidence)
        return [edit.path for edit in change.edits]

    written = workspace.commit(f"complete {task.id}", build, guard=step_guard(workspace, Step.COMPLETE, phase))
    dialog.emit(Marker(f"COMPLETE {task.id} date={date.today().isoformat()}"))
    forget_run(run_folder(workspace.root, task.key))
    committable = [path for path in paths if not is_denied(path, named=True)]
    records.save(
        _completion_file(workspace.root),
        Completion(task_id=task.id, task_key=task.key, title=task.title, paths=committable + written),
    )


def commit_task(workspace: Workspace, dialog: Dialog, *, task: str | None = None) -> None:
    last = records.load(_completion_file(workspace.root), Completion)
    closed = {found.key for phase in workspace.project().phases for found in phase.tasks if not found.is_open}
    if last is None or last.task_key not in closed or task not in (None, last.task_id):
        raise SpecGap(
            f"{task or 'no task'} {'was not the last task' if task else 'was'} completed here", "Commit with git."
        )
    commit = git.commit_files(workspace.root, last.paths, f"Complete {last.task_id}: {last.title}")
    dialog.emit(Hint(f"Committed {last.task_id} as {commit}."))


def _completion_file(root: Path) -> Path:
    return state_folder(root) / "completed.json"


def _evidence(run: Run, changes: Changes, attestation: str) -> Evidence:
    record, paths = run.record, changes.paths
    unlisted = {
        path: companion(run, path, is_new=path not in changes.before) for path in paths if not is_listed(run, path)
    }
    deviations = [f"{path}: not listed by the task; {why or 'accepted by the owner'}" for path, why in unlisted.items()]
    if record.prior_work:
        deviations.append(f"Done before the run began, by the owner's word: {', '.join(record.prior_work)}")
    return Evidence(
        implementer=record.implementer,
        started_at=record.started_at,
        created=tuple(path for path in paths if path in changes.after and path not in changes.before),
        modified=tuple(path for path in paths if path in changes.after and path in changes.before),
        deleted=tuple(path for path in paths if path not in changes.after),
        checks=tuple(CheckResult(*result) for result in record.tested.results) if record.tested else (),
        attestation=attestation,
        checkpoints=tuple(record.answers),
        deviations=tuple(deviations),
        changed_tests=tuple(filter(is_spec, paths)),
    )


def _excuse_elsewhere(root: Path, changes: Changes) -> None:
    """Another task that is under way must not find this one's files among its own violations."""
    for path in runs_folder(root).glob(f"*/{RUN_FILE}"):
        if other := records.load(path, RunRecord):
            other.left_by_others |= {changed: changes.digest(changed) for changed in changes.paths}
            records.save(path, other)
