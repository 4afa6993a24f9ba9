"""The tasks that are done and not yet committed. Each has a note in our state folder that holds its own changes."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.errors import GsdError
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.runners import git
from gsd_tui.runners.git_staging import Edit
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.services.record.commit_rules import commits_planning, policy_for
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records
from gsd_tui.store.change import FileEdit
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import state_folder


class NotedEdit(BaseModel):
    """As an `Edit`, with its path relative to the project."""

    path: str
    before: records.Blob | None = None
    after: records.Blob | None = None
    executable: bool | None = None
    whole: bool = False

    @classmethod
    def of(cls, edit: FileEdit) -> "NotedEdit":
        return cls(path=edit.path, before=edit.before, after=edit.after, executable=edit.executable)

    @classmethod
    def of_change(cls, change: FileChange) -> "NotedEdit":
        """The bytes of a link or a huge file are not at hand, so it is committed as it then is."""
        if change.lacks_contents:
            return cls(path=change.path, whole=True)
        return cls.of(change.edit)

    def edit(self) -> Edit:
        return Edit(self.path, self.before, self.after, self.executable, self.whole)


class Completion(BaseModel):
    """`refusal` says why the last attempt to commit it failed."""

    format: int = 2
    task_key: str
    task_id: str
    title: str
    is_quick: bool = False
    at: float = 0
    work: list[NotedEdit] = []
    record: list[NotedEdit] = []
    refusal: str = ""
    # A hook refused its files, so the owner is expected to mend them.
    wants_mending: bool = False

    @property
    def paths(self) -> list[str]:
        return [edit.path for edit in (*self.work, *self.record)]

    def quick_task(self) -> Task:
        return Task(id=self.task_id, phase="", title=self.title, path=self.task_key.rpartition("#")[0])


class _LastCompletion(BaseModel):
    """Format 1 knew only the last task, and only its paths."""

    task_id: str
    task_key: str
    title: str
    paths: list[str]


def save_completion(root: Path, completion: Completion) -> None:
    records.save(_file(root, completion.task_key), completion)


def forget_completion(root: Path, task_key: str) -> None:
    remove_file(_file(root, task_key))


def noted_completions(workspace: Workspace, project: Project | None = None) -> list[tuple[Task, Completion]]:
    """Oldest first. A note is left out while its task is open, as after an undo, or lies on another branch."""
    _migrate(workspace)
    notes: list[Completion] = []
    for path in _folder(workspace.root).glob("*.json"):
        with suppress(GsdError):
            notes += filter(None, [records.load(path, Completion)])
    phases = (project or workspace.project()).phases if notes else ()
    closed = {task.key: task for phase in phases for task in phase.tasks if not task.is_open}
    quick = (note.quick_task() for note in notes if note.is_quick)
    closed |= {task.key: task for task in quick if workspace.files.exists(task.path)}
    return [
        (closed[note.task_key], note) for note in sorted(notes, key=lambda note: note.at) if note.task_key in closed
    ]


def pending_completions(workspace: Workspace, project: Project | None = None) -> list[tuple[Task, Completion]]:
    """Those that the owner has not committed with git meanwhile. The others are forgotten."""
    if project is None and any(_folder(workspace.root).glob("*.json")):
        project = workspace.project()
    noted = noted_completions(workspace, project)
    changed = uncommitted_paths(workspace) if noted else set()
    pending = []
    for task, note in noted:
        has_record = changed.intersection(_own_record(note)) and commits_planning(
            workspace, policy_for(workspace, task, project)
        )
        if has_record or changed.intersection(edit.path for edit in note.work):
            pending.append((task, note))
        else:
            forget_completion(workspace.root, note.task_key)
    return pending


def _own_record(note: Completion) -> list[str]:
    """Files that every task writes, such as the roadmap, do not show whether this one was committed."""
    return [edit.path for edit in note.record if edit.before is None] or [edit.path for edit in note.record]


def uncommitted_paths(workspace: Workspace) -> set[str]:
    folders = ("", *workspace.layout.tasks.settings(workspace.files).sub_repos)
    lines = ((folder, line) for folder in folders for line in git.uncommitted(workspace.root / folder))
    return {f"{folder}/{line[3:]}".lstrip("/") for folder, line in lines}


def _migrate(workspace: Workspace) -> None:
    path = state_folder(workspace.root) / "completed.json"
    if last := records.load(path, _LastCompletion):
        work = [NotedEdit(path=path, whole=True) for path in last.paths]
        save_completion(workspace.root, Completion(**last.model_dump(exclude={"paths"}), work=work))
        remove_file(path)


def _folder(root: Path) -> Path:
    return state_folder(root) / "completions"


def _file(root: Path, task_key: str) -> Path:
    return _folder(root) / f"{hashlib.sha256(task_key.encode(errors='replace')).hexdigest()[:24]}.json"
