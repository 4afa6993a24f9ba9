"""The programs that a repository has git start for a commit: its hooks, its filters and its signer.

What the user set up for all their repositories is theirs. What lies in this one came with the project, and so needs
approval like any of its commands. Hooks always do, since they run the project's code.
"""

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.text import printable, shortened
from gsd_tui.runners import git

HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_FILTER = re.compile(r"filter\..*\.(?:clean|smudge|process)")
_SIGNER = re.compile(r"gpg\.(?:.*\.)?(?:program|defaultkeycommand)")
_HOOK_EVENT = re.compile(r"hook\.(.+)\.event")
_MAX_SHOWN_CHARACTERS = 1200
_MAX_SCRIPT_BYTES = 1 << 20


class Hook(NamedTuple):
    """`line` is for a shell, and gets the hook's arguments added."""

    event: str
    line: str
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
    fields = git.records(top, "config", "-z", "--list", "--show-scope")
    settings = [setting.partition("\n")[::2] for setting in fields[1::2]]
    keys = [key for key, _ in settings]
    signs = "commit.gpgsign" in keys and git.answer(top, "config", "--type=bool", "commit.gpgSign") == "true"
    common = top / git.answer(top, "rev-parse", "--git-common-dir")
    folder = common / "hooks"
    # The last value is the one with which our own calls switch hooks off.
    if keys.count("core.hookspath") > 1:
        folder = top / git.records(top, "config", "-z", "--type=path", "--get-all", "core.hooksPath")[-2]
    hooks = []
    for event in HOOKS:
        hooks += _configured_hooks(top, event, settings)
        hooks += [_hook(event, folder / event, root)] if _is_program(folder / event) else []
    configured = []
    for scope, (key, text) in zip(fields[::2], settings, strict=True):
        if text and scope in ("local", "worktree") and (_FILTER.fullmatch(key) or (signs and _SIGNER.fullmatch(key))):
            configured.append(ProjectCommand(text, _shown(common / "config", root), key))
    return CommitPrograms(hooks, configured, signs)


def _configured_hooks(top: Path, event: str, settings: Sequence[tuple[str, str]]) -> list[Hook]:
    """Those of `hook.<name>.event` and `.command`, in the order in which git runs them: before the hook's script."""
    names: list[str] = []
    for key, value in settings:
        # An empty value takes the hook off every event, and naming an event again moves it to the end.
        if (found := _HOOK_EVENT.fullmatch(key)) and value in (event, ""):
            names = [name for name in names if name != found[1]] + [found[1]] * bool(value)
    last = dict(settings)
    return [
        Hook(event, line, ProjectCommand(line, f"git's setting hook.{name}.command", f"{event} hook"))
        for name in names
        if (line := last.get(f"hook.{name}.command")) and _is_enabled(top, name) and _is_enabled(top, event)
    ]


def _is_enabled(top: Path, name: str) -> bool:
    return git.answer(top, "config", "--type=bool", f"hook.{name}.enabled") != "false"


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
    line = shlex.quote(path.absolute().as_posix())
    return Hook(event, line, ProjectCommand(text, name, f"{event} hook", shortened(shown, _MAX_SHOWN_CHARACTERS)))


def _start_of(script: Path) -> bytes:
    with script.open("rb") as file:
        return file.read(_MAX_SCRIPT_BYTES)


def _shown(path: Path, root: Path) -> str:
    path = Path(os.path.normpath(path))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
