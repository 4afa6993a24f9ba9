"""What each commit holds, and what it is called."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.commits import CommitPolicy
from gsd_tui.model.errors import GsdError
from gsd_tui.model.paths import is_under
from gsd_tui.model.task import Task
from gsd_tui.model.text import one_line, shortened
from gsd_tui.runners import git
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.runners.git_staging import Edit
from gsd_tui.runners.line_merge import merged_closely
from gsd_tui.services.record.commit_rules import commits_planning
from gsd_tui.services.record.completions import Completion
from gsd_tui.services.workspace import Workspace

_SUBJECT_LIMIT = 72


class CommitDraft(NamedTuple):
    """`edits` have paths relative to the project."""

    message: str
    edits: list[Edit]


class RepositoryEdits(NamedTuple):
    """The edits that fall in one repository, with paths relative to its `top`. `folder` names a sub-repository."""

    top: Path
    folder: str
    edits: list[Edit]


def task_drafts(
    workspace: Workspace, task: Task, note: Completion, later: Sequence[Completion], policy: CommitPolicy
) -> list[CommitDraft]:
    """The work, and then its record. `later` are the uncommitted tasks that were completed after this one."""
    edits = [_as_it_stands(workspace, edit.edit(), note, later) for edit in note.work]
    work = [edit for edit in edits if not is_under(edit.path, workspace.layout.folder)]
    record = [edit for edit in edits if edit not in work] + [edit.edit() for edit in note.record]
    # A summary is the task's alone. A plan that was never committed goes in with it.
    record = [edit._replace(whole=edit.whole or edit.before is None, may_be_whole=True) for edit in record]
    if task.path not in note.paths and not git.answer(workspace.root, "ls-tree", "HEAD", "--", task.path):
        record.append(Edit(task.path, whole=True))
    is_fix = task.closes_gaps or task.title.lower().startswith("fix")
    drafts = [CommitDraft(subject("fix" if is_fix else "feat", policy.scope, task.title), work)]
    if commits_planning(workspace, policy):
        drafts.append(CommitDraft(subject("docs", policy.scope, "record the result"), record))
    return drafts


def subject(kind: str, scope: str, words: str) -> str:
    lead = f"{kind}({scope}): " if scope else f"{kind}: "
    return lead + shortened(_lowered(one_line(words)).rstrip("."), max(20, _SUBJECT_LIMIT - len(lead)))


def by_repository(workspace: Workspace, edits: Sequence[Edit]) -> Iterator[RepositoryEdits]:
    sub_repos = workspace.layout.tasks.settings(workspace.files).sub_repos
    groups: dict[str, list[Edit]] = {}
    for edit in edits:
        above = (folder.as_posix() for folder in Path(edit.path).parents[:-1])
        folder = next((folder for folder in above if os.path.lexists(workspace.root / folder / ".git")), "")
        if folder and folder not in sub_repos:
            hint = f"Commit it there with git, or list {folder} under planning.sub_repos in config.json."
            raise GsdError(f"{edit.path} belongs to a nested repository", hint)
        groups.setdefault(folder, []).append(edit)
    for folder, group in groups.items():
        found = git_folder(workspace.root / folder)
        if found is None:
            raise GsdError(f"{group[0].path} is not in a git repository", "Install git and run `git init`.")
        inside = [edit._replace(path=(workspace.root / edit.path).relative_to(found.top).as_posix()) for edit in group]
        yield RepositoryEdits(found.top, folder, inside)


def _as_it_stands(workspace: Workspace, edit: Edit, note: Completion, later: Sequence[Completion]) -> Edit:
    """What the owner has added since stays out, unless it mends a refusal or replaces the task's own lines."""
    following = next((other for one in later for other in one.work if other.path == edit.path), None)
    if edit.whole or (following and following.whole):
        return edit
    file = workspace.root / edit.path
    now = following.before if following else file.read_bytes() if file.is_file() else None
    return edit if _is_kept(edit, now) and not note.wants_mending else edit._replace(after=now)


def _is_kept(edit: Edit, now: bytes | None) -> bool:
    """Whatever the line ends, since `before` may be as git stores it."""
    if now is None or edit.after is None:
        return False
    if edit.before is None:
        return edit.after in now
    before, now, after = (text.replace(b"\r\n", b"\n") for text in (edit.before, now, edit.after))
    return merged_closely(before, now, after) == now


def _lowered(title: str) -> str:
    """Commit linters want a small first letter. A name such as README keeps its capitals."""
    return title[:1].lower() + title[1:] if title.partition(" ")[0].istitle() else title
