"""`commit-task` and `commit-planning`: showing what goes into git, and letting its message be changed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.model.actions.record import CommitPlanning, CommitTask
from gsd_tui.model.errors import Cancelled, SpecGap, UsageError
from gsd_tui.model.paths import is_denied, is_under
from gsd_tui.model.selection import typed_task_id
from gsd_tui.model.task import Task
from gsd_tui.runners import git_commit, git_log
from gsd_tui.runners.git_staging import Edit, Entangled
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import NO, Dialog, Diff, Hint, Line, Option, Prompt, Question
from gsd_tui.services.record.commit_drafts import CommitDraft, by_repository, subject
from gsd_tui.services.record.commit_rules import commits_planning, policy_for
from gsd_tui.services.record.commits import (
    CommitSession,
    check_can_commit,
    drafts_of,
    one_at_a_time,
    with_predecessors,
)
from gsd_tui.services.record.completions import (
    Completion,
    NotedEdit,
    noted_completions,
    pending_completions,
    uncommitted_paths,
)
from gsd_tui.services.record.history import plan_commits
from gsd_tui.services.record.unseen_work import open_files, unseen_work
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import undo


class _Preview(NamedTuple):
    message: str
    paths: list[str]
    diff: str


def commit_task(workspace: Workspace, dialog: Dialog, action: CommitTask) -> None:
    """Without a task, every one that was completed here and is not committed, each by itself and in order."""
    check_can_commit(workspace)
    session = CommitSession(workspace, dialog, Consent(action.yes, action.confirm))
    noted = {task.key for task, _ in pending_completions(workspace)}
    queue = _queue(workspace, dialog, action)
    if action.message and not action.task and len(queue) > 1:
        waiting = ", ".join(task.id for task, _ in queue)
        raise UsageError("a message is for one task", f"These are still to be committed: {waiting}.")
    session.approve_filters()
    for task, note in queue:
        work, *record = drafts_of(workspace, task, note, workspace.project())
        work = work._replace(message=_named(action.message if task is queue[-1][0] else None, work.message))
        message = _confirmed(workspace, dialog, f"Commit {task.id}", [work, *record], action)
        if action.dry_run:
            continue
        # Every question comes before the lock, so that one left open holds up no run. A run may commit meanwhile.
        session.approve_all()
        with one_at_a_time(workspace, dialog):
            is_waiting = task.key not in noted or task.key in {other.key for other, _ in noted_completions(workspace)}
            if not (is_waiting and session.commit_task(task, note, message=message, whole=action.with_my_edits)):
                dialog.emit(Hint(f"{task.id} has nothing left to commit."))


def commit_planning(workspace: Workspace, dialog: Dialog, action: CommitPlanning) -> None:
    """Whatever is uncommitted in the planning folder, whoever wrote it."""
    check_can_commit(workspace)
    folder = workspace.layout.folder
    if not commits_planning(workspace, policy_for(workspace, None)):
        raise SpecGap(f"this project keeps {folder}/ out of git", "Git ignores it, or commit_docs is off.")
    _require_no_waiting_task(workspace)
    if not (paths := _committable_planning(workspace)):
        raise SpecGap(f"nothing in {folder}/ is uncommitted")
    write = undo.last_write(workspace.files)
    words = write.label if write and set(write.paths) & set(paths) else "update the planning files"
    message = _named(action.message, subject("docs", _planning_scope(workspace, paths), words))
    draft = CommitDraft(message, [Edit(path, whole=True) for path in paths])
    session = CommitSession(workspace, dialog, Consent(action.yes, action.confirm))
    session.approve_filters()
    message = _confirmed(workspace, dialog, "Commit the planning files", [draft], action)
    if not action.dry_run:
        session.approve_all()
        with one_at_a_time(workspace, dialog):
            _require_no_waiting_task(workspace)
            session.commit(draft._replace(message=message))


def _require_no_waiting_task(workspace: Workspace) -> None:
    if pending := pending_completions(workspace):
        hint = "Its record would say in git that it is done, without its code."
        raise SpecGap(f"{pending[0][0].id} is not committed", hint, Remedy("commit it first", CommitTask(), "c"))


def _planning_scope(workspace: Workspace, paths: Sequence[str]) -> str:
    """GSD's undo of a phase takes back every commit that names it, so only a write to one phase's files does."""
    project = workspace.project()
    phases = [phase for phase in project.phases if phase.path and any(is_under(path, phase.path) for path in paths)]
    if len(phases) != 1:
        return ""
    return workspace.layout.tasks.commit_policy(workspace.files, project, phases[0], None).scope


def _committable_planning(workspace: Workspace) -> list[str]:
    """Not the locks and drafts of the moment, nor a phase whose files config.json keeps private."""
    project, tasks = workspace.project(), workspace.layout.tasks
    private = [
        phase.path
        for phase in project.phases
        if phase.path and not tasks.commit_policy(workspace.files, project, phase, None).commits_planning
    ]
    return [
        path
        for path in sorted(uncommitted_paths(workspace))
        if is_under(path, workspace.layout.folder)
        and not (is_denied(path) or path.endswith((".lock", ".bak")) or ".tmp." in path or "/.drafts/" in path)
        and not any(is_under(path, folder) for folder in private)
    ]


def _queue(workspace: Workspace, dialog: Dialog, action: CommitTask) -> list[tuple[Task, Completion]]:
    pending, wanted = pending_completions(workspace), action.task
    if wanted is None:
        if not pending:
            remedies = [Remedy("commit the planning files", CommitPlanning(), "c")] * bool(
                _committable_planning(workspace)
            )
            raise SpecGap("no task is waiting to be committed", "", *remedies)
        return pending
    project = workspace.project()
    wanted = typed_task_id(project, wanted)
    if noted := next((task for task, _ in pending if task.id == wanted), None):
        return with_predecessors(pending, noted)
    found = project.find_task(wanted)
    if found is None:
        raise SpecGap(f"task {wanted} not found")
    phase, task = found
    if task.is_open:
        raise SpecGap(f"task {task.id} is not done", "", Remedy("run it", RunTask(task.id), "r"))
    # It was completed elsewhere, so all that is known is which files it lists.
    shared = [path for path in _committable_planning(workspace) if path.rpartition("/")[0] == workspace.layout.root]
    own = [path for path in (task.path, task.summary_path) if path in uncommitted_paths(workspace)]
    work, record = open_files(workspace, phase, task), [*own, *shared] if own else []
    if not work and not record:
        raise SpecGap(f"task {task.id} is committed already")
    if not record and not action.with_my_edits and _is_in_git(workspace, task):
        remedy = Remedy("commit them under its name", CommitTask(task.id, with_my_edits=True), "c")
        hint = f"The uncommitted edits in {', '.join(work)} are taken to be yours."
        raise SpecGap(f"task {task.id} is committed already", hint, remedy)
    note = Completion(task_key=task.key, task_id=task.id, title=task.title)
    note.work, note.record = ([NotedEdit(path=path, whole=True) for path in paths if path] for paths in (work, record))
    if not action.with_my_edits:
        unseen = unseen_work(workspace, phase, task)
        note.work = unseen.edits
        if not (action.dry_run or _asks_first(dialog, action)):
            unseen.show(dialog)
    return [(task, note)]


def _asks_first(dialog: Dialog, action: CommitTask | CommitPlanning) -> bool:
    return dialog.attended and not action.yes


def _is_in_git(workspace: Workspace, task: Task) -> bool:
    """By its record or, where that is private, by a commit that names it."""
    (has_record,) = git_log.holds(workspace.root, [("HEAD", task.summary_path or task.path)])
    return has_record or bool(plan_commits(workspace, task))


def _named(given: str | None, usual: str) -> str:
    """Plain words keep the usual prefix, by which GSD's undo and resume find the commit."""
    words = (given or "").strip()
    if not words:
        return usual
    return words if re.match(r"[a-z]+(\([^()]*\))?!?: ", words) else f"{usual.partition(': ')[0]}: {words}"


def _confirmed(
    workspace: Workspace, dialog: Dialog, title: str, drafts: Sequence[CommitDraft], action: CommitTask | CommitPlanning
) -> str:
    """The message of the first draft, as the user leaves it."""
    message = drafts[0].message
    if not (action.dry_run or _asks_first(dialog, action)):
        return message
    previews = [_preview(workspace, draft) for draft in drafts]
    if action.dry_run:
        for preview in (preview for preview in previews if preview.paths):
            dialog.emit(Line(preview.message, tone="title"))
            for path in preview.paths:
                dialog.emit(Line(f"  {path}"))
            dialog.emit(Diff(preview.diff))
        return message
    options = (Option("y", "Commit"), *[Option("m", "Edit the message")] * bool(previews[0].paths), NO)
    while shown := [preview for preview in (previews[0]._replace(message=message), *previews[1:]) if preview.paths]:
        body = "\n\n".join("\n  ".join([preview.message, *preview.paths]) for preview in shown)
        answer = dialog.choose(Question(title, body, options, "".join(preview.diff for preview in shown)))
        if answer == "y":
            break
        if answer != "m":
            raise Cancelled("nothing more was committed")
        message = _named(
            dialog.ask(Prompt("Commit message", "Leave it empty to keep the one that was shown.", text=message)),
            message,
        )
    return message


def _preview(workspace: Workspace, draft: CommitDraft) -> _Preview:
    paths, diffs = [], []
    for group in by_repository(workspace, draft.edits):
        try:
            changed, diff = git_commit.preview(group.top, group.edits)
        except Entangled:
            changed, diff = git_commit.preview(group.top, [edit._replace(may_be_whole=True) for edit in group.edits])
        paths += [f"{group.folder}/{path}".lstrip("/") for path in changed]
        diffs.append(diff)
    return _Preview(draft.message, paths, "".join(diffs))
