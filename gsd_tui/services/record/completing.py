"""Recording a task as done, and remembering what its commits are to hold."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.errors import SpecGap, Waiting
from gsd_tui.model.paths import is_denied
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.text import one_line
from gsd_tui.model.work import Evidence, Step
from gsd_tui.runners import git_log
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.dialog import Dialog, Marker, Prompt
from gsd_tui.services.gates import require_no_job, require_still_open
from gsd_tui.services.record.completions import (
    Completion,
    NotedEdit,
    save_completion,
)
from gsd_tui.services.record.history import plan_commits, start_commit, work_in_commits
from gsd_tui.services.record.privacy import without_private_commands
from gsd_tui.services.record.unseen_work import unseen_work
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change, FileEdit


def write_record(
    workspace: Workspace, change: Change, phase: Phase | None, task: Task, evidence: Evidence
) -> list[FileEdit]:
    """Adds the record to a change that may hold the work already, and gives the record's edits."""
    earlier = set(change.edits)
    evidence = without_private_commands(evidence)
    if phase is None:
        workspace.layout.tasks.complete_quick(change, task, evidence)
    else:
        require_still_open(workspace, task)
        evidence = replace(evidence, commits=tuple(plan_commits(workspace, task)))
        workspace.layout.tasks.complete(change, phase, task, evidence)
    return [edit for edit in change.edits if edit not in earlier]


def note_completion(
    workspace: Workspace, phase: Phase | None, task: Task, work: Work, record: Sequence[FileEdit]
) -> None:
    """It may be called before the record lands: the note counts only once the task is closed."""
    kept = [change for change in work if not (change.ignored or is_denied(change.path, named=True))]
    _save(workspace, phase, task, list(map(NotedEdit.of_change, kept)), record)


def note_work_done_elsewhere(workspace: Workspace, phase: Phase, task: Task, record: Sequence[FileEdit]) -> None:
    """Its commit is to hold what is uncommitted among the task's files now, and nothing that is added later."""
    _save(workspace, phase, task, unseen_work(workspace, phase, task).edits, record)


def record_on_word(workspace: Workspace, dialog: Dialog, phase: Phase, task: Task, attest: str | None) -> None:
    """For a task that was done elsewhere. No test is run."""
    if not task.is_open:
        raise SpecGap(f"task {task.id} already completed")
    require_no_job(workspace.project(), task)
    body = "No test is run. Say how you know that it is done; the record will quote you."
    if not (word := (attest or dialog.ask(Prompt(f"Record {task.id} as done", body)) or "").strip()):
        remedy = Remedy("give your word", Retry(attest=ASK))
        raise Waiting(f"{task.id} is recorded as done only on your word", "", remedy)
    work = unseen_work(workspace, phase, task)
    evidence = _with_files(workspace, task, work.paths, Evidence("someone outside gsd-tui", attestation=word))

    def build(change: Change) -> None:
        _save(workspace, phase, task, work.edits, write_record(workspace, change, phase, task, evidence))

    workspace.commit(f"complete {task.id}", build, guard=workspace.layout.tasks.guard(Step.COMPLETE, phase))
    dialog.emit(Marker(f"COMPLETE {task.id} date={date.today().isoformat()}"))
    work.show(dialog)


def _with_files(workspace: Workspace, task: Task, uncommitted: Sequence[str], evidence: Evidence) -> Evidence:
    """Nobody saw the work, so it is taken to be the task's commits, and what is uncommitted among its files."""
    paths = sorted({*uncommitted, *work_in_commits(workspace, task)})
    start = start_commit(workspace, task) or "HEAD"
    was_there = dict(zip(paths, git_log.holds(workspace.root, [(start, path) for path in paths]), strict=True))
    present = [path for path in paths if workspace.files.exists(path)]
    return replace(
        evidence,
        created=tuple(path for path in present if not was_there[path]),
        modified=tuple(path for path in present if was_there[path]),
        deleted=tuple(path for path in paths if path not in present and was_there[path]),
    )


def ask_for_note(dialog: Dialog) -> str:
    """For work by hand, which has no report."""
    prompt = Prompt("One line for the record", "Say what now works, or what you decided. You may leave it empty.")
    return one_line(dialog.ask(prompt) or "") if dialog.attended else ""


def _save(
    workspace: Workspace, phase: Phase | None, task: Task, work: list[NotedEdit], record: Sequence[FileEdit]
) -> None:
    completion = Completion(
        task_key=task.key,
        task_id=task.id,
        title=task.title,
        is_quick=phase is None,
        at=time.time(),
        work=work,
        record=list(map(NotedEdit.of, record)),
    )
    save_completion(workspace.root, completion)
