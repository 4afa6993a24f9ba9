"""The project's ignore rules, kept as they were when a scratch copy was made."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.runners import contents, git
from gsd_tui.runners.isolation.history import Repository
from gsd_tui.store.files import ProjectFiles


def keep_rules(root: Path, folders: Iterable[str], repository: Repository | None, store: Path) -> list[str]:
    """Copies each file of rules into `store` under a number, and gives the folder of the repository that it governs.

    The rules that win come first: deeper folders, then the repository's excludes, then the user's.
    """
    prefix = repository.prefix if repository else ""
    ruled = [folder + "/" for folder in folders if os.path.lexists(f"{root}/{folder}/.gitignore")]
    sources = [(prefix + folder, root / folder / ".gitignore") for folder in sorted(["", *ruled], reverse=True)]
    if repository:
        above = Path(prefix).parents
        sources += [(f"{up.as_posix()}/".removeprefix("./"), repository.top / up / ".gitignore") for up in above]
        sources += [("", repository.common / "info" / "exclude"), ("", _own_excludes(root))]
    store.mkdir()
    governed: list[str] = []
    for folder, path in sources:
        with suppress(UnreadableFile):
            if rules := ProjectFiles(path.parent).read_bytes(path.name):
                (store / str(len(governed))).write_bytes(rules)
                governed.append(folder)
    return governed


def _own_excludes(root: Path) -> Path:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git" / "ignore"
    return Path(os.path.realpath(root / (git.answer(root, "config", "--type=path", "core.excludesFile") or default)))


class KeptRules:
    """`prefix` is the project's folder in its repository."""

    def __init__(self, store: Path, governed: list[str], prefix: str) -> None:
        self._store = store
        self._governed = governed
        self._prefix = prefix

    @cached_property
    def _rules(self) -> contents.IgnoreRules:
        files = ProjectFiles(self._store)
        return tuple((folder, contents.ignore_spec(files, str(at))) for at, folder in enumerate(self._governed))

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        """Judges the last name only: the caller knows about the folders above it."""
        path = self._prefix + path + "/" * is_folder
        return contents.is_ignored(path, tuple(rule for rule in self._rules if path.startswith(rule[0])))
