"""Recording a task as done, and remembering what its commits are to hold."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.errors import SpecGap, Waiting
from gsd_tui.model.paths import is_denied, is_glob, is_under, matches, normalised
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.text import one_line
from gsd_tui.model.work import Evidence, Step
from gsd_tui.runners import git, git_log
from gsd_tui.runners.trees.start import version_in
from gsd_tui.runners.trees.work import FileChange, Work
from gsd_tui.services.dialog import Dialog, Hint, Marker, Prompt
from gsd_tui.services.gates import require_no_job, require_still_open
from gsd_tui.services.record.completions import (
    Completion,
    NotedEdit,
    pending_completions,
    save_completion,
    uncommitted_paths,
)
from gsd_tui.services.record.history import plan_commits, start_commit, work_in_commits
from gsd_tui.services.record.privacy import without_private_commands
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
    _save(workspace, phase, task, list(map(_noted_change, kept)), record)


def note_work_done_elsewhere(workspace: Workspace, phase: Phase, task: Task, record: Sequence[FileEdit]) -> None:
    """Its commit is to hold what is uncommitted among the task's files now, and nothing that is added later."""
    earlier = {edit.path: edit for _, note in pending_completions(workspace) for edit in note.work}
    work = [_as_it_is_now(workspace, path, earlier.get(path)) for path in open_files(workspace, phase, task)]
    _save(workspace, phase, task, work, record)


def _as_it_is_now(workspace: Workspace, path: str, earlier: NotedEdit | None) -> NotedEdit:
    """Against HEAD, or against what an `earlier` task that is not committed yet left in the file."""
    now = version_in(workspace.root, path)
    if (now and now.data is None) or (earlier and earlier.whole):
        return NotedEdit(path=path, whole=True)
    before = earlier.after if earlier else _in_head(workspace, path)
    return NotedEdit(
        path=path, before=before, after=now.data if now else None, executable=now.executable if now else None
    )


def _in_head(workspace: Workspace, path: str) -> bytes | None:
    sub_repos = workspace.layout.tasks.settings(workspace.files).sub_repos
    folder = max((folder for folder in sub_repos if is_under(path, folder)), key=len, default="")
    top, inside = workspace.root / folder, path.removeprefix(folder).lstrip("/")
    (is_held,) = git_log.holds(top, [("HEAD", inside)])
    return git.call_bytes(top, "cat-file", "blob", f"HEAD:./{inside}") if is_held else None


def record_on_word(workspace: Workspace, dialog: Dialog, phase: Phase, task: Task, attest: str | None) -> None:
    """For a task that was done elsewhere. No test is run."""
    if not task.is_open:
        raise SpecGap(f"task {task.id} already completed")
    require_no_job(workspace.project(), task)
    body = "No test is run. Say how you know that it is done; the record will quote you."
    if not (word := (attest or dialog.ask(Prompt(f"Record {task.id} as done", body)) or "").strip()):
        remedy = Remedy("give your word", Retry(attest=ASK))
        raise Waiting(f"{task.id} is recorded as done only on your word", "", remedy)
    evidence = _with_files(workspace, phase, task, Evidence("someone outside gsd-tui", attestation=word))

    def build(change: Change) -> None:
        note_work_done_elsewhere(workspace, phase, task, write_record(workspace, change, phase, task, evidence))

    workspace.commit(f"complete {task.id}", build, guard=workspace.layout.tasks.guard(Step.COMPLETE, phase))
    dialog.emit(Marker(f"COMPLETE {task.id} date={date.today().isoformat()}"))
    if paths := open_files(workspace, phase, task):
        dialog.emit(Hint(f"Its commit will hold all that is now uncommitted in: {', '.join(paths)}"))


def _with_files(workspace: Workspace, phase: Phase, task: Task, evidence: Evidence) -> Evidence:
    """Nobody saw the work, so it is taken to be the task's commits, and what is uncommitted among its files."""
    paths = sorted({*open_files(workspace, phase, task), *work_in_commits(workspace, task)})
    start = start_commit(workspace, task) or "HEAD"
    was_there = dict(zip(paths, git_log.holds(workspace.root, [(start, path) for path in paths]), strict=True))
    present = [path for path in paths if workspace.files.exists(path)]
    return replace(
        evidence,
        created=tuple(path for path in present if not was_there[path]),
        modified=tuple(path for path in present if was_there[path]),
        deleted=tuple(path for path in paths if path not in present and was_there[path]),
    )


def open_files(workspace: Workspace, phase: Phase, task: Task) -> list[str]:
    """The uncommitted files that the task lists."""
    named = workspace.layout.tasks.spec(workspace.files, phase, task).files
    listed = [path for entry in named if (path := normalised(entry.removeprefix(f"{workspace.root.as_posix()}/")))]
    return [
        path
        for path in sorted(uncommitted_paths(workspace))
        if not is_denied(path, named=True)
        and any(matches(path, entry) if is_glob(entry) and entry != path else is_under(path, entry) for entry in listed)
    ]


def _noted_change(change: FileChange) -> NotedEdit:
    """The bytes of a link or a huge file are not at hand, so it is committed as it then is."""
    if any(version and version.data is None for version in (change.before, change.after)):
        return NotedEdit(path=change.path, whole=True)
    return _noted(change.edit)


def _noted(edit: FileEdit) -> NotedEdit:
    return NotedEdit(path=edit.path, before=edit.before, after=edit.after, executable=edit.executable)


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
        record=list(map(_noted, record)),
    )
    save_completion(workspace.root, completion)
