"""The project as it will be once a change has landed, so that every count is worked out from the files."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from gsd_tui.layouts.gsd.reader import read_project
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.states import settled
from gsd_tui.store.change import Change
from gsd_tui.store.files import Entry, ProjectFiles, decode

T = TypeVar("T")


def project_after(change: Change, root: str) -> Project:
    return settled(read_project(Reading(_ChangedFiles(change)), root, {}, archived=False))


def same_phase(project: Project, phase: Phase) -> Phase:
    """The phase of an earlier reading in a later one."""
    found = next((other for other in project.phases if other.key == phase.key), project.find_phase(phase.id))
    if found is None:
        raise SpecGap(f"phase {phase.id} not found", "It has been removed meanwhile. Nothing was written.")
    return found


def require_readable(problems: Sequence[Problem]) -> None:
    """A file that cannot be read may hide a reason to stop."""
    for problem in problems:
        raise SpecGap(
            f"{problem.path} {problem.message}", f"Mend it first, at line {problem.line}. Nothing was written."
        )


class _ChangedFiles(ProjectFiles):
    """Shows the files that the change writes or deletes. A folder that it empties still shows."""

    def __init__(self, change: Change) -> None:
        super().__init__(change.files.root, change.files.guard)
        self._on_disk = change.files
        self._pending = {edit.path: edit.after for edit in change.edits}

    def read_bytes(self, path: str) -> bytes | None:
        return self._pending[path] if path in self._pending else super().read_bytes(path)

    def exists(self, path: str) -> bool:
        return self._pending[path] is not None if path in self._pending else super().exists(path)

    def parsed(self, path: str, parse: Callable[[str], T]) -> T | None:
        if path not in self._pending:
            return self._on_disk.parsed(path, parse)
        data = self._pending[path]
        return None if data is None else parse(decode(data))

    def entries(self, folder: str) -> list[Entry]:
        found = {entry.path: entry for entry in super().entries(folder)}
        for path, data in self._pending.items():
            if data is None:
                found.pop(path, None)
            elif path.startswith(f"{folder}/"):
                name, below, _ = path.removeprefix(f"{folder}/").partition("/")
                found[f"{folder}/{name}"] = Entry(name, f"{folder}/{name}", bool(below))
        return sorted(found.values())
