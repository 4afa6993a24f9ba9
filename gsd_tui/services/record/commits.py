"""Committing a task's work and its record, under the repository's own rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.record import CommitTask
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.commits import Commit, CommitPolicy
from gsd_tui.model.errors import Cancelled, GsdError, Waiting
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.model.text import without_escapes
from gsd_tui.runners import git, git_commit, git_log
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.runners.git_hooks import HookFailed
from gsd_tui.runners.git_programs import commit_programs
from gsd_tui.runners.git_staging import Edit, Entangled
from gsd_tui.runners.line_merge import merged_closely
from gsd_tui.services.consent import Consent, approved_commands
from gsd_tui.services.dialog import Approval, Dialog, Hint, Line, Offer, Output
from gsd_tui.services.record.commit_drafts import (
    CommitDraft,
    RepositoryEdits,
    by_repository,
    subject,
    task_drafts,
)
from gsd_tui.services.record.commit_rules import commits_planning, policy_for
from gsd_tui.services.record.completions import (
    Completion,
    forget_completion,
    noted_completions,
    pending_completions,
    save_completion,
)
from gsd_tui.services.record.history import plan_commits
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import ledger, undo
from gsd_tui.store.change import Change, FileEdit
from gsd_tui.store.journal import Write
from gsd_tui.store.state import make_private_folder, state_folder

_LOCK_PATIENCE_SECONDS = 0.5
# The labels of the writes that a commit makes.
_HOOK_WRITE, _NAMING_WRITE = "take a commit hook's changes", "name the commit of "


class CommitFailed(GsdError):
    """The task stays done, and can be committed later. `output` is the end of what a hook printed."""

    title = "Not committed"
    output = ""


class _WorkGone(GsdError):
    """As after `git stash`, which leaves a new summary behind. Git would hold the record without the code."""


@dataclass
class CommitSession:
    """The commits of one command. A hook is asked about once, unless its script changes meanwhile."""

    workspace: Workspace
    dialog: Dialog
    consent: Consent
    approved: set[str] = field(default_factory=set)

    def approve_filters(self) -> None:
        """They run even to show a commit."""
        programs = (commit_programs(top, self.workspace.root) for top in repositories(self.workspace))
        self._approve([command for found in programs for command in found.configured])

    def approve_all(self) -> None:
        self._approve([offer.command for offer in commit_offers(self.workspace)])

    def _approve(self, commands: Sequence[ProjectCommand]) -> None:
        if offers := [Offer(command) for command in dict.fromkeys(commands) if command.digest not in self.approved]:
            approved_commands(self.dialog, Approval("What git runs for a commit", offers, editable=False), self.consent)
            self.approved.update(offer.command.digest for offer in offers)

    def commit(self, draft: CommitDraft) -> list[Commit]:
        """One commit in each repository that the draft changes."""
        made = []
        committers = [(group, self._committer(group)) for group in by_repository(self.workspace, draft.edits)]
        self._approve([command for _, committer in committers for command in committer.programs.commands])
        for group, committer in committers:
            if commit := committer.commit(group.edits, draft.message):
                made.append(commit._replace(repository=group.folder))
                self.dialog.emit(Line(f"Committed {commit.short} {commit.subject}", tone="good"))
                for path in git_log.changed_paths(self.workspace.root / group.folder, [commit])[commit]:
                    self.dialog.emit(Line(f"  {group.folder}/{path}" if group.folder else f"  {path}"))
        return made

    def commit_task(self, task: Task, note: Completion, *, message: str = "", whole: bool = False) -> list[Commit]:
        """`message` is for the work's commit. With `whole`, its files go in as they are, with the owner's edits."""
        workspace = self.workspace
        try:
            project = workspace.project()
            _enter_branch(workspace, self.dialog, policy_for(workspace, task, project))
            work, *record = drafts_of(workspace, task, note, project)
            if not whole and _is_gone(note, work):
                raise _WorkGone("its changes are no longer in your files")
            edits = [edit._replace(may_be_whole=whole) for edit in work.edits]
            made = self.commit(work._replace(message=message or work.message, edits=edits))
            # An earlier attempt may have been killed just after it committed the work.
            if commits := made or (plan_commits(workspace, task) if edits else []):
                note = _name_commits(workspace, task, note, commits)
                record = drafts_of(workspace, task, note, project)[1:]
            made += [commit for draft in record for commit in self.commit(draft)]
        except Waiting:
            raise
        except GsdError as error:
            note.refusal, note.wants_mending = error.message, note.wants_mending or isinstance(error, HookFailed)
            save_completion(workspace.root, note)
            raise _failure(task, error) from error
        forget_completion(workspace.root, task.key)
        return made

    def _committer(self, group: RepositoryEdits) -> git_commit.Committer:
        root = self.workspace.root
        return git_commit.Committer(
            group.top,
            commit_programs(group.top, root),
            on_output=lambda text: self.dialog.emit(Output(text)),
            cancel=self.dialog.cancel,
            on_rewrite=lambda edits: self._bring_back(group.top, edits),
            on_made=lambda name: ledger.note_commit(root, name),
        )

    def _bring_back(self, top: Path, edits: Sequence[Edit]) -> None:
        """A hook that formats would have changed the project's files, so its changes are merged into them."""

        def build(change: Change) -> list[str]:
            for edit in edits:
                with suppress(ValueError, GsdError):
                    path = (top / edit.path).relative_to(self.workspace.root).as_posix()
                    now = change.read_bytes(path)
                    if now == edit.before:
                        change.write_bytes(path, edit.after)
                    elif now and edit.before and edit.after and (both := merged_closely(edit.before, now, edit.after)):
                        change.write_bytes(path, both)
            return [edit.path for edit in change.edits]

        if paths := self.workspace.commit(_HOOK_WRITE, build):
            self.dialog.emit(Hint(f"A commit hook changed {', '.join(paths)}."))


def check_can_commit(workspace: Workspace) -> None:
    """For a run that is to commit, before it starts."""
    if not (tops := repositories(workspace)):
        raise GsdError("cannot commit: the project is not in a git repository", "Install git and run `git init`.")
    for top in tops:
        git_commit.check_can_commit(top)


def repositories(workspace: Workspace) -> list[Path]:
    """A repository above the project that ignores it, such as one for a home folder, is not the project's."""
    folders = [workspace.root / name for name in ("", *workspace.layout.tasks.settings(workspace.files).sub_repos)]
    return list(dict.fromkeys(found.top for one in folders if (found := git_folder(one)) and not git.is_ignored(one)))


def commit_offers(workspace: Workspace) -> list[Offer]:
    """The hooks, and the filters and signer that the repository itself sets up."""
    commands = (command for top in repositories(workspace) for command in commit_programs(top, workspace.root).commands)
    return [Offer(command) for command in dict.fromkeys(commands)]


def signing_warning(workspace: Workspace) -> str:
    if any(commit_programs(top, workspace.root).signs for top in repositories(workspace)):
        return "Your commits are signed. If your key asks for a passphrase, unlock it first: a run has no terminal."
    return ""


def commit_completed(workspace: Workspace, dialog: Dialog, task: Task, consent: Consent) -> list[Commit]:
    """For a run. Nothing is shown first, and nothing happens if the task is committed already."""
    session = CommitSession(workspace, dialog, consent)
    with one_at_a_time(workspace, dialog):
        queue = with_predecessors(pending_completions(workspace), task)
        for earlier, note in queue[:-1]:
            if note.refusal:
                message = f"{task.id} is done but not committed: it builds on {earlier.id}, whose commit failed"
                raise CommitFailed(message, note.refusal, Remedy("commit both", CommitTask(task.id), "c"))
        return [commit for one, note in queue for commit in session.commit_task(one, note)]


def commit_reverted(
    workspace: Workspace, dialog: Dialog, task: Task, edits: Sequence[FileEdit], consent: Consent
) -> list[Commit]:
    """For the write that took a task's work and its record back. Its earlier commits then count no longer."""
    with one_at_a_time(workspace, dialog):
        forget_completion(workspace.root, task.key)
        if not plan_commits(workspace, task):
            return []
        policy, folder = policy_for(workspace, task), workspace.layout.folder
        kept = [edit for edit in edits if not is_under(edit.path, folder) or commits_planning(workspace, policy)]
        taken = [
            Edit(one.path, one.before, one.after, one.executable, False, is_under(one.path, folder)) for one in kept
        ]
        draft = CommitDraft(subject("revert", policy.scope, task.title), taken)
        return CommitSession(workspace, dialog, consent).commit(draft)


def commit_verification(workspace: Workspace, dialog: Dialog, phase: Phase, consent: Consent) -> list[Commit]:
    """For a run that has just verified the phase. No report reaches git before the work that it is about."""
    report, write = phase.verification.path, undo.last_write(workspace.files)
    policy = workspace.layout.tasks.commit_policy(workspace.files, workspace.project(), phase, None)
    with one_at_a_time(workspace, dialog):
        waiting = {task.key for task, _ in pending_completions(workspace)}
        if not (report and commits_planning(workspace, policy)) or any(task.key in waiting for task in phase.tasks):
            return []
        steps = write.steps if write and report in write.paths else []
        beside = [
            Edit(step.path, step.before.data if step.before else None, step.after.data, may_be_whole=True)
            for step in steps
            if step.after and step.path != report
        ]
        draft = CommitDraft(subject("docs", policy.scope, "verify the phase"), [Edit(report, whole=True), *beside])
        return CommitSession(workspace, dialog, consent).commit(draft)


def with_predecessors(pending: Sequence[tuple[Task, Completion]], task: Task) -> list[tuple[Task, Completion]]:
    """The task, after the uncommitted ones that it depends on or shares a file with. Without them it would not work."""
    queue: list[tuple[Task, Completion]] = []
    for other, note in reversed(pending):
        paths = {edit.path for edit in note.work}
        if other.key == task.key or any(
            other.id in later.depends_on or paths.intersection(edit.path for edit in its.work) for later, its in queue
        ):
            queue.insert(0, (other, note))
    return queue


def drafts_of(workspace: Workspace, task: Task, note: Completion, project: Project) -> list[CommitDraft]:
    later = [other for _, other in noted_completions(workspace, project) if other.at > note.at]
    return task_drafts(workspace, task, note, later, policy_for(workspace, task, project))


def enter_branch(workspace: Workspace, dialog: Dialog, phase: Phase | None, task: Task | None = None) -> None:
    """Goes to the branch that the project wants for the task or the phase. It never changes a file to do so."""
    task = task or next(iter(phase.tasks if phase else ()), None)
    _enter_branch(workspace, dialog, policy_for(workspace, task))


def _enter_branch(workspace: Workspace, dialog: Dialog, policy: CommitPolicy) -> None:
    for top in repositories(workspace) if policy.branch or policy.protected else ():
        current = git_log.branch(top)
        if policy.branch not in ("", current):
            git_commit.move_to_branch(top, policy.branch)
            dialog.emit(Hint(f"Switched to the branch {policy.branch}, as config.json asks."))
        elif current in policy.protected:
            dialog.emit(Hint(f"The commits go on {current}, which config.json lists as protected."))


@contextmanager
def one_at_a_time(workspace: Workspace, dialog: Dialog) -> Iterator[None]:
    """A lock of its own, since a hook may take minutes and other writes must go on meanwhile."""
    folder = state_folder(workspace.root)
    make_private_folder(folder)
    lock = filelock.FileLock(folder / "commit.lock")
    while not lock.is_locked:
        with suppress(filelock.Timeout):
            lock.acquire(timeout=_LOCK_PATIENCE_SECONDS)
        if not lock.is_locked and dialog.cancel.is_set():
            raise Cancelled("another commit was still under way")
    try:
        yield
    finally:
        lock.release()


def _is_gone(note: Completion, work: CommitDraft) -> bool:
    """A change of mode alone leaves a file's contents as they were too."""
    had_contents = {edit.path for edit in note.work if edit.before != edit.after}
    return bool(work.edits) and all(edit.path in had_contents and edit.before == edit.after for edit in work.edits)


def is_sequel(later: Write, earlier: Write) -> bool:
    """Whether a commit made the later write, as an addition to the earlier."""
    if later.label == _HOOK_WRITE:
        return earlier.label.startswith(("complete ", _NAMING_WRITE)) and bool(set(later.paths) & set(earlier.paths))
    task = later.label.removeprefix(_NAMING_WRITE)
    return later.label.startswith(_NAMING_WRITE) and earlier.label in (_HOOK_WRITE, f"complete {task}")


def _name_commits(workspace: Workspace, task: Task, note: Completion, commits: Sequence[Commit]) -> Completion:
    """The record was written before the work had a commit."""

    def build(change: Change) -> Change:
        workspace.layout.tasks.name_commits(change, task, commits)
        return change

    named = {edit.path: edit for edit in workspace.commit(_NAMING_WRITE + task.id, build).edits}
    record = []
    for noted in note.record:
        if (edit := named.get(noted.path)) and edit.before and edit.after and noted.after:
            noted = noted.model_copy(
                update={"after": merged_closely(edit.before, noted.after, edit.after) or edit.after}
            )
        record.append(noted)
    # The work is in git now. Only the record is left, should its commit fail.
    planning = [edit for edit in note.work if edit.path.startswith(f"{workspace.layout.folder}/")]
    note = note.model_copy(update={"work": planning, "record": record})
    save_completion(workspace.root, note)
    return note


def _failure(task: Task, error: GsdError) -> CommitFailed:
    again = Remedy("commit it again", CommitTask(task.id), "c")
    hint = error.hint
    if isinstance(error, Entangled):
        hint = "Your own edits there were not committed when the task began, and it changed the same lines."
        again = Remedy("commit those files with your edits", CommitTask(task.id, with_my_edits=True), "c")
    if isinstance(error, _WorkGone):
        hint = "If you stashed them, bring them back first."
        again = Remedy("commit its record without them", CommitTask(task.id, with_my_edits=True), "c")
    failure = CommitFailed(f"{task.id} is done but not committed: {error.message}", hint, again)
    if isinstance(error, HookFailed):
        failure.output = without_escapes(error.output)
    return failure
