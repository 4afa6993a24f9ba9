"""Finding what an implementer changed in a scratch copy."""

import os
from pathlib import Path

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import is_under
from gsd_tui.runners import contents
from gsd_tui.runners.isolation import copying
from gsd_tui.runners.isolation.baseline import PLANNING_FOLDERS, RULES, WORK, Baseline, is_planning, unpacked
from gsd_tui.runners.isolation.ignoring import KeptRules

# Denied, and full of files: one that is new counts as a single path.
_WHOLE_FOLDERS = {"node_modules", ".git"}


class Comparison:
    def __init__(self, folder: Path, baseline: Baseline) -> None:
        self._work = folder / WORK
        self._prefix = os.path.join(self._work, "")
        self._baseline = baseline
        self._rules = KeptRules(folder / RULES, baseline.ruled_folders, baseline.prefix)
        self._known_folders = copying.folders_of(baseline.files)
        self._leading_to_named = copying.folders_of([*baseline.named, *PLANNING_FOLDERS])
        self._skipped = {".git", *baseline.dependencies}

    def changes(self) -> list[str]:
        missing = set(self._baseline.files)
        changed = [path for path, _ in copying.everything_in(self._work, ".git/hooks") if not path.endswith(".sample")]
        pending = [("", False)]
        while pending:
            folder, inside_ignored = pending.pop()
            for name, is_folder in self._entries(folder):
                path = folder + name
                if path in missing and not is_folder:
                    missing.remove(path)
                    if self._differs(path):
                        changed.append(path)
                elif path not in self._skipped:
                    ignored = inside_ignored or self._is_ignored(path, is_folder)
                    if is_folder and name not in _WHOLE_FOLDERS:
                        if not ignored or self._must_enter(path):
                            pending.append((path + "/", ignored))
                    elif not ignored or self._always_counts(path):
                        changed.append(path)
        return sorted({*changed, *missing})

    def _entries(self, folder: str) -> list[tuple[str, bool]]:
        try:
            with os.scandir(self._prefix + folder) as scan:
                return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in scan]
        except OSError as error:
            # Passing over it would report its files as deleted.
            hint = f"Repair it in {self._work}, or discard the run."
            raise UnreadableFile(folder or ".", f"cannot be listed in the copy: {error.strerror}", hint) from error

    def _differs(self, path: str) -> bool:
        known = unpacked(self._baseline.files[path])
        state = copying.state_of(self._prefix + path, known)
        return state is None or state[:2] != known[:2]

    def _is_ignored(self, path: str, is_folder: bool) -> bool:
        return self._is_leftover(path, is_folder) or self._rules.ignore(path, is_folder=is_folder)

    def _is_leftover(self, path: str, is_folder: bool) -> bool:
        name = path.rpartition("/")[2]
        if name in contents.LEFTOVERS:
            return name not in _WHOLE_FOLDERS
        is_new = is_folder and path not in self._known_folders
        return is_new and any(os.path.lexists(f"{self._prefix}{path}/{mark}") for mark in contents.LEFTOVER_MARKS)

    def _must_enter(self, folder: str) -> bool:
        return folder in self._known_folders or folder in self._leading_to_named or self._always_counts(folder)

    def _always_counts(self, path: str) -> bool:
        if path in self._baseline.named or path in self._leading_to_named:
            return True
        if not contents.LEFTOVERS.isdisjoint(path.split("/")):
            return False
        return is_planning(path) or any(is_under(path, name) and self._is_hidden(name) for name in self._baseline.named)

    def _is_hidden(self, folder: str) -> bool:
        """Ignore rules still hold inside a named folder, unless they cover the whole of it."""
        return any(self._is_ignored(each, is_folder=True) for each in copying.folders_of([folder + "/"]))
