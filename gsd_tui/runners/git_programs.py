"""The programs that a repository has git start for a commit: its hooks, its filters and its signer.

What the user set up for all their repositories is theirs. What lies in this one came with the project, and so needs
approval like any of its commands. Hooks always do, since they run the project's code.
"""

import hashlib
import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.text import printable, shortened
from gsd_tui.runners import git

HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_FILTER = re.compile(r"filter\..*\.(?:clean|smudge|process)")
_SIGNER = re.compile(r"gpg\.(?:.*\.)?(?:program|defaultkeycommand)")
_MAX_SHOWN_CHARACTERS = 1200
_MAX_SCRIPT_BYTES = 1 << 20


class Hook(NamedTuple):
    event: str
    path: Path
    command: ProjectCommand


class CommitPrograms(NamedTuple):
    hooks: list[Hook]
    configured: list[ProjectCommand]
    signs: bool

    @property
    def commands(self) -> list[ProjectCommand]:
        return [*(hook.command for hook in self.hooks), *self.configured]


def commit_programs(top: Path, root: Path) -> CommitPrograms:
    """For the repository at `top`. Files are named as seen from the project's `root`."""
    signs = git.answer(top, "config", "--type=bool", "commit.gpgSign") == "true"
    common = top / git.answer(top, "rev-parse", "--git-common-dir")
    # The last value is the one with which our own calls switch hooks off.
    folders = git.records(top, "config", "-z", "--type=path", "--get-all", "core.hooksPath")[:-1]
    folder = top / folders[-1] if folders else common / "hooks"
    hooks = [_hook(event, folder / event, root) for event in HOOKS if _is_program(folder / event)]
    fields = git.records(top, "config", "-z", "--list", "--show-scope")
    configured = []
    for scope, setting in zip(fields[::2], fields[1::2], strict=True):
        key, _, text = setting.partition("\n")
        if text and scope in ("local", "worktree") and (_FILTER.fullmatch(key) or (signs and _SIGNER.fullmatch(key))):
            configured.append(ProjectCommand(text, _shown(common / "config", root), key))
    return CommitPrograms(hooks, configured, signs)


def _is_program(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def _hook(event: str, path: Path, root: Path) -> Hook:
    """The command names its script's contents, so that an approval does not outlive a change to it."""
    # Husky's hooks only hand over to a script of the same name, one folder up.
    scripts = [script for script in (path, path.parent.parent / event) if script is path or path.parent.name == "_"]
    texts = [_start_of(script) for script in scripts if script.is_file()]
    contents = hashlib.sha256(b"\0".join(texts)).hexdigest()[:8]
    shown = "" if b"\0" in texts[-1] else printable(texts[-1].decode(errors="replace")).strip()
    name = _shown(path, root)
    text = f"{shlex.quote(name)}  # contents {contents}"
    return Hook(event, path, ProjectCommand(text, name, f"{event} hook", shortened(shown, _MAX_SHOWN_CHARACTERS)))


def _start_of(script: Path) -> bytes:
    with script.open("rb") as file:
        return file.read(_MAX_SCRIPT_BYTES)


def _shown(path: Path, root: Path) -> str:
    path = Path(os.path.normpath(path))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
