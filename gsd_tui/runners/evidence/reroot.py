"""Pointing a command at this checkout instead of the one on its author's machine."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui.runners.evidence.tokens import QUOTED

_START = re.compile(r"""(?<![^\s"'=(<>;&|])(?:(?:~|\$HOME|\$\{HOME\})/|[A-Za-z]:[\\/]|/(?=\w))""")
_BARE = re.compile(r"""(?:\\ |[^\s"'`;&|<>()])*""")
_ENTERS = re.compile(
    r"""(?:\b(?:cd|pushd|Set-Location)(?: -[LP-])?|(?:git|make|pnpm|go) -C|--(?:prefix|cwd|dir|directory|rootdir))"""
    r"""[ =]+["']?$"""
)
_HOME = re.compile(
    r"(?:~|\$HOME|\$\{HOME\}|/root|(?:/var)?/home/[^/]+|/Users/[^/]+|/Volumes/[^/]+|/workspaces?"
    r"|(?:[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z])(?:/Users/[^/]+)?)/"
)
_SYSTEM = re.compile(
    r"/(?:tmp|dev|usr|bin|sbin|etc|proc|sys|lib|lib64|run|nix|private|Applications|Library|System|opt/homebrew"
    r"|var/(?!home|www))\b|[A-Za-z]:/(?i:Windows|Program|Temp)"
)
# Folders in which people keep their projects, so that the next name is a project and not a part of one.
_PARENTS = {"code", "dev", "src", "projects", "repos", "git", "github", "work", "workspace", "documents", "desktop"}
_MAX_PATH = 1024


class _Mention(NamedTuple):
    """`quote` is empty outside quotes, the outermost quote if the path opens it, and None deeper inside."""

    start: int
    text: str
    quote: str | None
    is_entered: bool

    @property
    def path(self) -> str:
        return re.sub(r"[\\/]+", "/", self.text.replace("\\ ", " "))


def rerooted(command: str, root: Path, worktrees: Sequence[Path] = ()) -> str:
    """The command with each path into another checkout leading into `root`. `worktrees` are known to be checkouts."""
    command = re.sub(r"""\bcd /[dD] (?=["']?[A-Za-z]:)""", "cd ", command)
    pieces, at = [], 0
    checkout = None
    for mention in _mentions(command):
        found = _worktree(mention, root, worktrees) or _checkout(mention, root, checkout)
        if found is None:
            continue
        checkout = found if mention.is_entered else checkout
        names = re.split(r"(?:/|\\(?! ))+", mention.text)[found.count("/") + 1 :]
        pieces += [command[at : mention.start], "/".join([_spelled(root, mention.quote), *names])]
        at = mention.start + len(mention.text)
    return "".join(pieces) + command[at:]


def _mentions(command: str) -> Iterator[_Mention]:
    quotes = (match for match in QUOTED.finditer(command) if match[0][0] != "\\")
    around = next(quotes, None)
    at = 0
    while match := _START.search(command, at):
        start = match.start()
        while around and around.end() <= start:
            around = next(quotes, None)
        bare = _BARE.match(command, start)
        text, before = bare[0] if bare else "", command[max(0, start - 30) : start]
        quote: str | None = None if before.endswith(("'", '"')) or (around and around.start() < start) else ""
        if around and around.start() == start - 1:
            quote, text = around[0][0], around[0][1:-1]
        if len(text) <= _MAX_PATH:
            yield _Mention(start, text, quote, bool(_ENTERS.search(before)))
        at = start + len(text)


def _worktree(mention: _Mention, root: Path, worktrees: Sequence[Path]) -> str | None:
    """One worktree may lie inside another, so the innermost counts."""
    holders = [folder for folder in (root, *worktrees) if Path(mention.path).is_relative_to(folder)]
    innermost = max(holders, key=lambda folder: len(folder.parts), default=root)
    return None if innermost == root else innermost.as_posix()


def _checkout(mention: _Mention, root: Path, known: str | None) -> str | None:
    """The leading part of the path that stands for the project's root, if it leads into a checkout at all."""
    path = mention.path.rstrip("/")
    expanded = os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", path))
    if _SYSTEM.match(path) or Path(expanded).is_relative_to(root):
        return None
    if known and f"{path}/".startswith(f"{known}/"):
        return known
    home = _HOME.match(path)
    names = path.split("/")
    first = home[0].count("/") if home else 1
    if first >= len(names):
        return None
    if not (home or mention.is_entered) or names[first].startswith(".") or names[first] in ("AppData", "Library"):
        return None
    cuts = range(first + 1, len(names) + 1)
    cut = _named_cut(names, cuts, root) or _existing_cut(names, cuts, root, mention.is_entered)
    if cut is None and mention.is_entered:
        return path
    return "/".join(names[:cut]) if cut else None


def _named_cut(names: list[str], cuts: range, root: Path) -> int | None:
    named = [cut for cut in cuts if names[cut - 1].lower() == root.name.lower()]
    return next((cut for cut in named if _exists(root, names[cut:])), named[-1] if named else None)


def _existing_cut(names: list[str], cuts: range, root: Path, is_entered: bool) -> int | None:
    """Where the longest end of the path starts that exists here, or whose folder does: the task may create the file."""
    inside = [cut for cut in cuts[:-1] if names[cut - 1].lower() not in _PARENTS]
    for cut in inside:
        # A Python project and its package often share a name.
        is_package = is_entered and cut == len(names) - 1 and _exists(root, [names[cut], "__init__.py"])
        if _exists(root, names[cut:]) and not is_package:
            return cut
    return None if is_entered else next((cut for cut in inside if names[cut:-1] and _exists(root, names[cut:-1])), None)


def _exists(root: Path, names: list[str]) -> bool:
    return ".." not in names and os.path.lexists(os.path.join(root, *names))


def _spelled(root: Path, quote: str | None) -> str:
    path = root.as_posix()
    if quote == "'":
        return path.replace("'", "'\\''")
    if quote == '"':
        return re.sub(r'([\\"$`])', r"\\\1", path)
    # Inside a script for another interpreter no quoting is known to be safe.
    return "." if quote is None and shlex.quote(path) != path else shlex.quote(path)
