"""Making one commit, with the repository's hooks, filters and signing, while its owner goes on working.

The commit is built apart from the user's index and files. The branch then moves only if it is still where it was; if
the owner has committed meanwhile, the commit is built again on top of theirs. The branch is locked while the index
takes our files, so that no commit of the owner's can sweep them in.
"""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gsd_tui.model.commits import Commit
from gsd_tui.model.errors import GsdError
from gsd_tui.runners import git, git_log
from gsd_tui.runners.git import Entry
from gsd_tui.runners.git_hooks import HookTree
from gsd_tui.runners.git_programs import CommitPrograms
from gsd_tui.runners.git_staging import Edit, Entangled, Entries, merged_entry, staged, write_entries

_ATTEMPTS = 3
_SIGNING_SECONDS = 180
_LOCK_SECONDS = 3
_UNFINISHED = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


@dataclass
class Committer:
    """`top` is the top of a repository, whose `programs` have been approved."""

    top: Path
    programs: CommitPrograms
    on_output: Callable[[str], None]
    cancel: threading.Event
    # Gets what a hook did to the commit's files, as a formatter does, whether or not it then let the commit pass.
    on_rewrite: Callable[[Sequence[Edit]], None]
    # Gets the commit's hash before the branch moves.
    on_made: Callable[[str], None]

    def commit(self, edits: Sequence[Edit], message: str) -> Commit | None:
        """None if the edits change nothing."""
        check_can_commit(self.top)
        branch = git.answer(self.top, "symbolic-ref", "--quiet", "HEAD")
        for _ in range(_ATTEMPTS):
            parent = head_commit(self.top)
            if not (entries := staged(self.top, parent, edits)):
                return None
            with tempfile.TemporaryDirectory(prefix="gsd-tui-commit-", ignore_cleanup_errors=True) as folder:
                if made := self._attempt(Path(folder), branch, parent, entries, message.strip() + "\n"):
                    return git_log.log(self.top, "--max-count=1", made)[0]
        raise GsdError("the branch kept moving while the commit was made")

    def _attempt(self, folder: Path, branch: str, parent: str, entries: Entries, message: str) -> str:
        disarmed = git.disarming_options(self.top)
        tree = tree_with(self.top, parent, entries, disarmed)
        hooks = HookTree(self.top, folder / self.top.name, self.programs.hooks, self.on_output, self.cancel)
        rewritten: list[Edit] = []
        try:
            if self.programs.hooks:
                hooks.check_out(tree, branch or parent)
                before = {path: _bytes(hooks.path / path) for path in entries}
                try:
                    message = hooks.checked_message(message)
                    tree, disarmed = hooks.staged_tree(), git.disarming_options(self.top)
                    entries = _differences(self.top, parent, tree)
                    before |= {path: _bytes(self.top / path) for path in entries.keys() - before.keys()}
                finally:
                    after = {path: _bytes(hooks.path / path) for path in before}
                    rewritten = [Edit(path, old, after[path]) for path, old in before.items() if old != after[path]]
            commit = self._commit_object(tree, parent, message)
            if not self._move_branch(branch, parent, commit, entries, message, disarmed):
                return ""
        finally:
            if rewritten:
                self.on_rewrite(rewritten)
        if self.programs.hooks:
            if not branch:
                hooks.detach_at(commit)
            # As in git, this hook comes too late to refuse anything.
            with suppress(GsdError):
                hooks.run("post-commit")
        return commit

    def _commit_object(self, tree: str, parent: str, message: str) -> str:
        options = ["--gpg-sign" if self.programs.signs else "--no-gpg-sign", *(["-p", parent] if parent else [])]
        text = os.fsencode(message)
        return (
            git.call_bytes(self.top, "commit-tree", *options, tree, stdin=text, time_limit=_SIGNING_SECONDS)
            .decode()
            .strip()
        )

    def _move_branch(
        self, branch: str, parent: str, commit: str, entries: Entries, message: str, disarmed: list[str]
    ) -> bool:
        """False, with the index as it was, if the branch is no longer at `parent`."""
        reason = "commit: " + message.partition("\n")[0]
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                with git.moving_head(self.top, parent, commit, reason, disarmed):
                    _require_branch(self.top, branch)
                    self.on_made(commit)
                    # The index goes first: if we die here, no commit exists that the index seems to revert.
                    _update_index(self.top, parent, entries, disarmed)
                break
            except git.GitFailed:
                _require_branch(self.top, branch)
                if head_commit(self.top) != parent:
                    return False
                if time.monotonic() > deadline:
                    raise
                # The owner's commit holds a lock, or an editor that shows git's status does, again and again.
                time.sleep(0.1)
        no_hooks = git.disarming_options(self.top, filters=False) if disarmed else []
        git.answer(self.top, *no_hooks, "update-index", "-q", "--refresh")
        return True


def _require_branch(top: Path, branch: str) -> None:
    if git.answer(top, "symbolic-ref", "--quiet", "HEAD") != branch:
        raise GsdError("another branch was checked out while the commit was made")


def preview(top: Path, edits: Sequence[Edit]) -> tuple[list[str], str]:
    """The files that a commit of these edits would change, and its diff."""
    parent = head_commit(top)
    entries = staged(top, parent, edits)
    trees = (parent or empty_tree(top), tree_with(top, parent, entries, git.disarming_options(top)))
    return sorted(entries), git.call(top, "diff-tree", "-p", "--no-prefix", "--no-ext-diff", "--no-textconv", *trees)


def move_to_branch(top: Path, name: str) -> None:
    """The branch is made at HEAD, or brought up to it. One with commits of its own is the user's to switch to."""
    if git.run(top, "check-ref-format", f"refs/heads/{name}").returncode or name.startswith("-"):
        raise GsdError(f'"{name}" cannot be the name of a branch', "Mend the branch template in config.json.")
    disarmed, head = git.disarming_options(top), head_commit(top)
    tip = git.answer(top, "rev-parse", "--quiet", "--verify", f"refs/heads/{name}")
    if tip and git.run(top, "merge-base", "--is-ancestor", tip, head).returncode:
        hint = "config.json puts this work on that branch. Switch to it with git, and try again."
        raise GsdError(f"the branch {name} has commits that are not checked out", hint)
    if head:
        git.call(top, *disarmed, "branch", "--force", "--no-track", name, head)
    reason = f"checkout: moving from {git_log.branch(top) or head} to {name}"
    git.call(top, *disarmed, "symbolic-ref", "-m", reason, "HEAD", f"refs/heads/{name}")


def check_can_commit(root: Path) -> None:
    if git.answer(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise GsdError("cannot commit: the project is not in a git repository", "Install git and run `git init`.")
    if not (git.answer(root, "var", "GIT_AUTHOR_IDENT") and git.answer(root, "var", "GIT_COMMITTER_IDENT")):
        hint = "Set user.name and user.email with `git config`."
        raise GsdError("cannot commit: git does not know who you are", hint)
    found = git.call(root, "cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in _UNFINISHED))
    for line, what in zip(found.splitlines(), _UNFINISHED.values(), strict=True):
        if not line.endswith(" missing"):
            raise GsdError(f"cannot commit during a {what}", f"Finish or abort the {what} first.")


def head_commit(top: Path) -> str:
    """Empty before the first commit."""
    return git.answer(top, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")


def tree_with(top: Path, parent: str, entries: Entries, disarmed: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        git.call(top, *disarmed, "read-tree", parent or "--empty", env=own_index)
        write_entries(top, entries, disarmed, own_index)
        return git.call(top, *disarmed, "write-tree", env=own_index).strip()


def empty_tree(top: Path) -> str:
    return git.call(top, "hash-object", "-w", "-t", "tree", "--stdin").strip()


def _differences(top: Path, parent: str, tree: str) -> Entries:
    return {path: new for path, (_, new) in _compared(top, "diff-tree", "-r", parent or empty_tree(top), tree).items()}


def _compared(top: Path, command: str, *arguments: str) -> dict[str, tuple[Entry | None, Entry | None]]:
    fields = git.records(top, command, "-z", "--no-renames", "--no-abbrev", *arguments)
    compared = {}
    for line, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = line.removeprefix(":").split()
        compared[path] = (
            Entry(old_mode, old) if int(old_mode) else None,
            Entry(new_mode, new) if int(new_mode) else None,
        )
    return compared


def _update_index(top: Path, parent: str, entries: Entries, disarmed: list[str]) -> None:
    """What the owner had staged in these files stays staged."""
    wanted = dict(entries)
    for path, (old, own) in _compared(top, "diff-index", "--cached", parent or empty_tree(top)).items():
        if path in entries:
            with suppress(Entangled):
                wanted[path] = merged_entry(top, old, own, entries[path])
    write_entries(top, wanted, disarmed)


def _bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None
