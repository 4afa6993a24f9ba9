"""The tasks that are done and not yet committed. Each has a note in our state folder that holds its own changes."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.errors import GsdError
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.runners import git
from gsd_tui.runners.git_staging import Edit
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import state_folder


class NotedEdit(BaseModel):
    """As an `Edit`, with its path relative to the project."""

    path: str
    before: records.Blob | None = None
    after: records.Blob | None = None
    executable: bool | None = None
    whole: bool = False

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


def pending_completions(workspace: Workspace, project: Project | None = None) -> list[tuple[Task, Completion]]:
    """Oldest first. A note is left out while its task is open, as after an undo, or lies on another branch."""
    _migrate(workspace)
    notes: list[Completion] = []
    for path in _folder(workspace.root).glob("*.json"):
        with suppress(GsdError):
            notes += filter(None, [records.load(path, Completion)])
    if not notes:
        return []
    tasks = {task.key: task for phase in (project or workspace.project()).phases for task in phase.tasks}
    changed = uncommitted_paths(workspace)
    pending = []
    for note in sorted(notes, key=lambda note: note.at):
        task = note.quick_task() if note.is_quick else tasks.get(note.task_key)
        if task is None or not (workspace.files.exists(task.path) if note.is_quick else not task.is_open):
            continue
        if changed.intersection(_own_paths(note)):
            pending.append((task, note))
        else:
            forget_completion(workspace.root, note.task_key)
    return pending


def _own_paths(note: Completion) -> Sequence[str]:
    """Files that every task writes, such as the roadmap, do not show whether this one was committed with git."""
    new = [edit for edit in note.record if edit.before is None]
    return [edit.path for edit in (*note.work, *(new or note.record))]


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
