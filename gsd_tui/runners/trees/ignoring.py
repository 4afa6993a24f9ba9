"""The project's ignore rules, kept as they were at a start, so that editing them hides nothing."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import folders_of, is_under
from gsd_tui.runners import contents, git
from gsd_tui.runners.isolation.history import Repository
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.store.files import ProjectFiles


@dataclass(frozen=True)
class IgnoreRules:
    """`texts` holds each file of rules with the folder of the repository that it governs, those that win first.

    `prefix` is the project's folder in its repository. In `repositories`, which are nested, only their own rules hold.
    """

    texts: tuple[tuple[str, str], ...]
    prefix: str = ""
    repositories: tuple[str, ...] = ()

    @classmethod
    def of(cls, root: Path, folders: set[str], others: Iterable[str], repository: Repository | None) -> "IgnoreRules":
        """`folders` hold files of the project, and `others` are the rest."""
        prefix = repository.prefix if repository else ""
        ruled = [folder + "/" for folder in (*folders, *others) if os.path.lexists(f"{root}/{folder}/.gitignore")]
        sources = [(prefix + folder, root / folder / ".gitignore") for folder in sorted(["", *ruled], reverse=True)]
        if repository:
            above = Path(prefix).parents
            sources += [(f"{up.as_posix()}/".removeprefix("./"), repository.top / up / ".gitignore") for up in above]
            sources += [("", repository.common / "info" / "exclude"), ("", _own_excludes(root))]
        nested = sorted(folder for folder in folders if os.path.lexists(f"{root}/{folder}/.git"))
        return cls(tuple((folder, text) for folder, path in sources if (text := text_of(path))), prefix, tuple(nested))

    def after(self, changes: Iterable[FileChange]) -> "IgnoreRules":
        """The rules that git will go by once these changes have landed."""
        texts = list(self.texts)
        for change in changes:
            if change.path.rpartition("/")[2] == ".gitignore" and not change.refusal:
                folder = self.prefix + change.path.removesuffix(".gitignore")
                if change.before and change.before.text:
                    earlier = next((each for each in texts if each[0] == folder), None)
                    texts = [each for each in texts if each is not earlier]
                texts.insert(0, (folder, change.after.text if change.after else ""))
        return replace(self, texts=tuple(sorted(texts, key=lambda each: each[0], reverse=True)))

    @cached_property
    def _specs(self) -> contents.IgnoreRules:
        return tuple((folder, contents.parsed_rules(text)) for folder, text in self.texts)

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        """Judges the last name only: the caller knows about the folders above it."""
        if any(is_under(nested, path) for nested in self.repositories):
            return False
        inside = max((f"{self.prefix}{each}/" for each in self.repositories if is_under(path, each)), default="")
        path = self.prefix + path + "/" * is_folder
        rules = tuple(rule for rule in self._specs if path.startswith(rule[0]) and rule[0].startswith(inside))
        return contents.is_ignored(path, rules)

    def cover(self, path: str, *, is_folder: bool) -> bool:
        """Whether the path, or a folder above it, is ignored."""
        above = (self.ignore(folder, is_folder=True) for folder in folders_of([path]))
        return self.ignore(path, is_folder=is_folder) or any(above)


def text_of(path: Path) -> str:
    with suppress(UnreadableFile):
        return ProjectFiles(path.parent).read_text(path.name) or ""
    return ""


def _own_excludes(root: Path) -> Path:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git" / "ignore"
    return Path(os.path.realpath(root / (git.answer(root, "config", "--type=path", "core.excludesFile") or default)))
