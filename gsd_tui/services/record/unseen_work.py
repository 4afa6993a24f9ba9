"""What the commit of a task holds when the task was done outside gsd-tui.

Only its listed files can count. If the task was started here, the start of that run shows what the owner had in them
before, and that stays out. Otherwise nothing tells an earlier edit from the work, so all of it is shown.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.model.paths import is_denied, is_glob, is_under, matches, normalised
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.runners import git, git_log
from gsd_tui.runners.git_ignore import ignored_paths
from gsd_tui.runners.trees.start import Start, version_in
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.dialog import Dialog, Diff, Hint, Output
from gsd_tui.services.record.completions import NotedEdit, pending_completions, uncommitted_paths
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import FileEdit, unified_diff

_MOST_NAMED = 10


class UnseenWork(NamedTuple):
    """`others` are the files that a fresh clone will lack, or have in an older form."""

    edits: list[NotedEdit]
    is_told_apart: bool
    others: list[str]

    @property
    def paths(self) -> list[str]:
        return [edit.path for edit in self.edits]

    def show(self, dialog: Dialog) -> None:
        if self.is_told_apart:
            dialog.emit(Hint(f"Its commit holds what has changed since it was started, in: {_some(self.paths)}"))
        elif self.edits:
            lead = "Nobody saw the work begin, so its commit holds all that is uncommitted in its files."
            dialog.emit(Hint(f"{lead} An edit of your own must be taken out of them first:"))
            diff = "".join(map(_diff, self.edits))
            dialog.emit(Diff(diff) if dialog.attended else Output(diff))
        if self.others:
            dialog.emit(Hint(f"Not in git, and left out of its commit: {_some(self.others)}"))


def unseen_work(workspace: Workspace, phase: Phase, task: Task) -> UnseenWork:
    listed, uncommitted = _listed(workspace, phase, task), uncommitted_paths(workspace)
    paths = _among(uncommitted, listed)
    earlier = {edit.path: edit for _, note in pending_completions(workspace) for edit in note.work}
    # With no change since its start, the work was there before that too.
    since = _since_its_start(workspace, task).only(paths)
    edits = [*map(NotedEdit.of_change, since)] or [_as_it_is_now(workspace, path, earlier.get(path)) for path in paths]
    present = [path for path in listed if workspace.files.exists(path) and not _in_git(workspace, path)]
    rest = (uncommitted | ignored_paths(workspace.root, present)) - earlier.keys() - {edit.path for edit in edits}
    return UnseenWork(edits, bool(since), sorted(path for path in rest if not is_under(path, workspace.layout.folder)))


def open_files(workspace: Workspace, phase: Phase, task: Task) -> list[str]:
    """The uncommitted files that the task lists."""
    return _among(uncommitted_paths(workspace), _listed(workspace, phase, task))


def _listed(workspace: Workspace, phase: Phase, task: Task) -> list[str]:
    named = workspace.layout.tasks.spec(workspace.files, phase, task).files
    return [path for entry in named if (path := normalised(entry.removeprefix(f"{workspace.root.as_posix()}/")))]


def _among(paths: set[str], listed: Sequence[str]) -> list[str]:
    return [
        path
        for path in sorted(paths)
        if not is_denied(path, named=True)
        and any(matches(path, entry) if is_glob(entry) and entry != path else is_under(path, entry) for entry in listed)
    ]


def _since_its_start(workspace: Workspace, task: Task) -> Work:
    with suppress(GsdError):
        if start := Start.open(workspace.root, run_folder(workspace.root, task.key)):
            return start.work_in_project()
    return Work()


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
    top, inside = _repository_of(workspace, path)
    (is_held,) = git_log.holds(top, [("HEAD", inside)])
    return git.call_bytes(top, "cat-file", "blob", f"HEAD:./{inside}") if is_held else None


def _in_git(workspace: Workspace, path: str) -> bool:
    return bool(git.tracked_below(*_repository_of(workspace, path)))


def _repository_of(workspace: Workspace, path: str) -> tuple[Path, str]:
    """The project's folder or a sub-repository's, and the path from there."""
    sub_repos = workspace.layout.tasks.settings(workspace.files).sub_repos
    folder = max((folder for folder in sub_repos if is_under(path, folder)), key=len, default="")
    return workspace.root / folder, path.removeprefix(folder).lstrip("/") or "."


def _diff(edit: NotedEdit) -> str:
    return f"file {edit.path} differs\n" if edit.whole else unified_diff(FileEdit(edit.path, edit.before, edit.after))


def _some(paths: Sequence[str]) -> str:
    return ", ".join(paths[:_MOST_NAMED]) + f", and {len(paths) - _MOST_NAMED} more" * (len(paths) > _MOST_NAMED)
