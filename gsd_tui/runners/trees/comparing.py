"""Finding what an implementer changed in its copy.

A new file that git ignores is either something that the work needs, such as `lib/fmt.py` where `lib/` is ignored, or
the output of a tool. The first is part of the work. The second is left behind, and named.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import (
    PLANNING_FOLDERS,
    folders_of,
    is_denied,
    is_package_file,
    is_planning,
    is_under,
    normalised,
)
from gsd_tui.runners import contents
from gsd_tui.runners.isolation.agent_config import is_agent_config
from gsd_tui.runners.isolation.copying import everything_in, is_below_link, names_in
from gsd_tui.runners.trees import packages
from gsd_tui.runners.trees.ignoring import IgnoreRules, text_of
from gsd_tui.runners.trees.start import Start, version_in
from gsd_tui.runners.trees.survey import own_folders
from gsd_tui.runners.trees.work import FileChange, Version, Work, same
from gsd_tui.store.files import MAX_FILE_BYTES
from gsd_tui.store.spelling import Spelling
from gsd_tui.store.stamps import has_stamp

REPORT_FOLDER = ".gsd-tui"
_TASK_CACHE = ".opencode/cache"
# These are a tool's output where they lie at the top of a package. Deeper down they are as often source.
OUTPUT_FOLDERS = {
    *("dist", "build", "_build", "out", "target", "obj", "coverage", "htmlcov", "test-results", "playwright-report"),
    *("tmp", "temp", "log", "logs", "site", "storybook-static"),
}
_OUTPUT_FILE = re.compile(r".*\.(log|pid|tmp|out|map|tsbuildinfo|egg-info|lcov)|coverage\..*|junit.*\.xml|\.coverage.*")
# More new files than this in one ignored folder were made by a tool.
_MOST_IGNORED_FILES = 50


class Comparison:
    """`stamps` has each file that was put into the tree, with its stamp."""

    def __init__(self, start: Start, tree: Path, stamps: Mapping[str, int]) -> None:
        self._start = start
        self._tree = tree
        self._stamps = stamps
        self._prefix = os.path.join(tree, "")
        self._known_folders = folders_of(stamps)
        self._leading_to_named = folders_of([*start.named, *PLANNING_FOLDERS, _TASK_CACHE])
        mirrors = (name for folder in start.survey.packages for name in (folder, f"{folder}.tmp.0"))
        self._skipped = {".git", REPORT_FOLDER, *mirrors, *own_folders(start.root)} - self._known_folders
        self._spelling = Spelling(tree)
        self._is_output_folder = cache(self._judged_as_output)
        self._touched: list[str] = []
        self._ignored: dict[str, list[str]] = {}
        self._left_behind: set[str] = set()
        self.new_package_folders: list[str] = []

    def work(self) -> Work:
        missing = self._walk()
        hooks = [path for path, _ in everything_in(self._tree, ".git/hooks") if not path.endswith(".sample")]
        changes = [change for path in {*self._touched, *missing, *hooks} if (change := self._change(path))]
        changes = self._without_newly_ignored_output(changes)
        changes += self._needed_though_ignored(self._start.survey.rules.after(changes))
        return Work(tuple(sorted(changes, key=lambda change: change.path)), tuple(sorted(self._left_behind)))

    def _walk(self) -> set[str]:
        """Sorts what is in the tree, and gives what is not there any more."""
        missing = set(self._stamps)
        # With each folder goes the topmost ignored one that holds it, if any.
        pending = [("", "")]
        while pending:
            folder, ignored_above = pending.pop()
            for name, is_folder in self._entries(folder):
                path = folder + name
                if path in missing and not is_folder:
                    missing.remove(path)
                    if not has_stamp(self._prefix + path, self._stamps[path]):
                        self._touched.append(path)
                elif path not in self._skipped:
                    is_ignored = ignored_above or self._start.survey.rules.ignore(path, is_folder=is_folder)
                    ignored = ignored_above or (path if is_ignored else "")
                    if not is_folder:
                        self._sort_new_file(path, ignored)
                    elif self._is_entered(path, ignored):
                        pending.append((path + "/", ignored))
        return missing

    def _entries(self, folder: str) -> list[tuple[str, bool]]:
        try:
            with os.scandir(self._prefix + folder) as scan:
                return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in scan]
        except OSError as error:
            # Passing over it would report its files as deleted.
            hint = f"Repair it in {self._tree}, or discard the run."
            raise UnreadableFile(folder or ".", f"cannot be listed in the copy: {error.strerror}", hint) from error

    def _is_entered(self, folder: str, ignored: str) -> bool:
        name = folder.rpartition("/")[2]
        if folder in self._known_folders or folder in self._leading_to_named:
            return True
        is_packages = name == "node_modules" or os.path.isfile(f"{self._prefix}{folder}/pyvenv.cfg")
        if is_packages and packages.installed(self._tree / folder, self._start.root / folder):
            self.new_package_folders.append(folder)
        elif name in ("node_modules", ".git") and not ignored:
            # Denied, and full of files: it counts as a single path.
            self._touched.append(folder)
        elif name in contents.LEFTOVERS and name not in ("node_modules", ".git"):
            pass
        elif not names_in(self._tree / folder):
            self._left_behind.update(() if (self._start.root / folder).is_dir() else [folder + "/"])
        elif contents.is_leftover_folder(self._tree, folder) or (ignored and self._is_output_folder(folder)):
            self._left_behind.add(folder + "/")
        else:
            return True
        return False

    def _judged_as_output(self, folder: str) -> bool:
        above, _, name = folder.rpartition("/")
        if self._always_counts(folder):
            return False
        at_the_top = not above or any(n == "Makefile" or is_package_file(n) for n in names_in(self._tree / above))
        return (name in OUTPUT_FOLDERS and at_the_top) or name.endswith(".egg-info")

    def _sort_new_file(self, path: str, ignored: str) -> None:
        if path in self._start.named or path in self._start.files or path in self._leading_to_named:
            self._touched.append(path)
        elif path.rpartition("/")[2] in contents.LEFTOVERS - {".git", "node_modules"}:
            return
        elif contents.is_transient(path):
            self._left_behind.add(path)
        elif not ignored or self._always_counts(path):
            self._touched.append(path)
        else:
            self._ignored.setdefault(ignored, []).append(path)

    def _always_counts(self, path: str) -> bool:
        """Ignore rules still hold inside a named folder, unless they cover the whole of it."""
        named = (name for name in self._start.named if is_under(path, name))
        hidden = (self._start.survey.rules.cover(name, is_folder=True) for name in named)
        return is_planning(path) or is_under(path, _TASK_CACHE) or any(hidden)

    def _needed_though_ignored(self, new_rules: IgnoreRules) -> list[FileChange]:
        """One that the work has taken out of the ignore rules is an ordinary file."""
        needed = []
        for topmost, paths in self._ignored.items():
            if len(paths) > _MOST_IGNORED_FILES:
                self._left_behind.add(topmost + "/")
                continue
            for change in filter(None, map(self._change, paths)):
                is_text = change.after and change.after.data is not None and b"\0" not in change.after.data
                # The project's own ignored file was not in the copy, so this one knows nothing of it.
                replaces = os.path.lexists(self._start.root / change.path)
                # What is hidden configures a tool or an agent, and must not land unasked.
                configures = "/." in "/" + change.path or is_agent_config(change.path)
                if not (replaces or self._is_output(change.path) or new_rules.cover(change.path, is_folder=False)):
                    needed.append(change)
                elif is_text and not (change.refusal or replaces or configures or self._is_output(change.path)):
                    needed.append(replace(change, ignored=True))
                else:
                    self._left_behind.add(change.path)
        return needed

    def _is_output(self, path: str) -> bool:
        return bool(_OUTPUT_FILE.fullmatch(path.rpartition("/")[2])) or bool(self._output_folder_above(path))

    def _output_folder_above(self, path: str) -> str:
        return min(filter(self._is_output_folder, folders_of([path])), default="")

    def _without_newly_ignored_output(self, changes: list[FileChange]) -> list[FileChange]:
        """A project's first task writes its `.gitignore`, and builds."""
        edited = [change.path for change in changes if change.path.rpartition("/")[2] == ".gitignore" and change.after]
        texts = ((path.removesuffix(".gitignore"), text_of(self._tree / path)) for path in edited)
        rules = IgnoreRules(tuple(sorted(texts, reverse=True)))
        new = (c.path for c in changes if edited and not c.before and c.path not in self._start.named)
        output = {path for path in new if rules.cover(path, is_folder=False) and self._is_output(path)}
        self._left_behind |= {f"{above}/" if (above := self._output_folder_above(path)) else path for path in output}
        return [change for change in changes if change.path not in output]

    def _change(self, path: str) -> FileChange | None:
        start, place = self._start, self._tree / path
        # A file that was renamed to another letter case still opens under its old name on some disks.
        is_there = self._spelling.of(path) == path
        before, after = start.version(path), version_in(self._tree, path) if is_there else None
        if after is None and path not in self._stamps and place.is_dir():
            after = Version("folder")
        if same(before, after):
            return None
        return FileChange(path, before, after, refusal=self._refusal(path, before, after))

    def _refusal(self, path: str, before: Version | None, after: Version | None) -> str:
        root = self._start.root
        if normalised(path) != path:
            return "has a name that is not a plain path"
        if is_denied(path, named=path in self._start.named):
            return "is a denied path"
        if is_agent_config(path) and path not in self._stamps and os.path.lexists(root / path):
            return "is agent configuration that was left out of the copy"
        for side, version, where in ((self._tree, after, "the copy"), (root, before, "the project")):
            if fault := _fault(side, path, version):
                return f"{fault} in {where}"
        if after and (root / path).is_dir():
            return "is a folder in the project"
        if after and any((root / folder).is_file() for folder in folders_of([path])):
            return "lies below a file in the project"
        return ""


def _fault(side: Path, path: str, version: Version | None) -> str:
    if is_below_link(side, path):
        return "lies below a symbolic link"
    if version is None or version.data is not None:
        return ""
    if version.digest.startswith(contents.LINK):
        return "is a symbolic link"
    if version.digest.startswith("unreadable"):
        return "cannot be read"
    if version.digest in ("special", "folder"):
        return "is not a regular file"
    return f"is over the size limit of {MAX_FILE_BYTES >> 20} MB"
