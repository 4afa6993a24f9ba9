"""Running a repository's commit hooks in a tree of their own.

Hooks stash, format and stage. In the project they would do that to files that the owner is editing, and would judge
edits that are not in the commit. So they get a checkout of exactly what is to be committed. Its git folder is a
linked worktree's, made by hand: it shares the branch, the objects and the settings, but is registered nowhere, so a
crash leaves nothing in the repository. What git ignores in the project, such as installed packages, is linked in,
and so are the files of its submodules.
"""

import os
import shlex
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gsd_tui.model.errors import Cancelled, GsdError
from gsd_tui.runners import git, shell
from gsd_tui.runners.git_programs import Hook
from gsd_tui.runners.isolation.copying import names_in

HOOK_SECONDS = 600
_CHECKOUT_SECONDS = 600


class HookFailed(GsdError):
    def __init__(self, hook: Hook, outcome: shell.Outcome) -> None:
        super().__init__(f"the {hook.event} hook refused the commit ({outcome.summary})")
        self.output = outcome.tail


class HookTree:
    def __init__(
        self, top: Path, path: Path, hooks: Sequence[Hook], on_output: Callable[[str], None], cancel: threading.Event
    ) -> None:
        """`path` is a folder that does not exist yet."""
        self.path = path
        self._top, self._hooks, self._on_output, self._cancel = top, hooks, on_output, cancel
        self._links: list[str] = []

    def check_out(self, tree: str, head: str) -> None:
        """`head` is the branch's full name, or the commit of a detached HEAD."""
        own = self.path / ".git"
        own.mkdir(parents=True)
        common = self._top / git.call(self._top, "rev-parse", "--git-common-dir").rstrip("\n")
        (own / "commondir").write_bytes(os.fsencode(common.absolute()) + b"\n")
        (own / "HEAD").write_bytes(os.fsencode(f"ref: {head}\n" if head.startswith("refs/") else f"{head}\n"))
        arguments = (*self._no_hooks, "-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u", tree)
        git.call_bytes(self.path, *arguments, env={"GIT_LFS_SKIP_SMUDGE": "1"}, time_limit=_CHECKOUT_SECONDS)
        ignored = git.records(self._top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        for name in sorted(name.rstrip("/") for name in (*ignored, *self._in_submodules())):
            link = self.path / name
            with suppress(OSError):
                if link.parent.resolve().is_relative_to(self.path.resolve()):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(self._top / name, (self._top / name).is_dir())
                    self._links.append(name)

    def _in_submodules(self) -> list[str]:
        """A checkout leaves their folders empty, and git refuses a link in place of one."""
        entries = git.records(self._top, "ls-files", "-z", "--stage") if (self._top / ".gitmodules").exists() else ()
        folders = [entry.partition("\t")[2] for entry in entries if entry.startswith(git.SUBMODULE_MODE)]
        return [f"{folder}/{name}" for folder in folders for name in names_in(self._top / folder) if name != ".git"]

    def checked_message(self, message: str) -> str:
        """Runs the hooks that may refuse a commit, and gives the message as they left it."""
        file = self.path / ".git" / "COMMIT_EDITMSG"
        self.run("pre-commit")
        file.write_bytes(os.fsencode(message))
        self.run("prepare-commit-msg", file.as_posix(), "message")
        self.run("commit-msg", file.as_posix())
        return os.fsdecode(file.read_bytes())

    def staged_tree(self) -> str:
        """With whatever the hooks have staged, but for our links."""
        links = git.nul_joined(self._links)
        git.call(self.path, *self._no_hooks, "update-index", "--force-remove", "-z", "--stdin", stdin=links)
        return git.call(self.path, *self._no_hooks, "write-tree").strip()

    def detach_at(self, commit: str) -> None:
        git.call(self.path, *self._no_hooks, "update-ref", "HEAD", commit)

    @cached_property
    def _no_hooks(self) -> list[str]:
        """Our own calls must not fire the hooks of other events, which nobody has approved."""
        return git.disarming_options(self._top, filters=False)

    def run(self, event: str, *arguments: str) -> None:
        for hook in self._hooks:
            if hook.event != event:
                continue
            outcome = shell.run(
                f"{hook.line} {shlex.join(arguments)}",
                cwd=self.path,
                env={**git.own_environment(), "GIT_EDITOR": ":"},
                on_output=self._on_output,
                cancel=self._cancel,
                time_limit=HOOK_SECONDS,
            )
            if outcome.ending is shell.Ending.CANCELLED:
                raise Cancelled(f"the {event} hook was stopped")
            if not outcome.passed:
                raise HookFailed(hook, outcome)
