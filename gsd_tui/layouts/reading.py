"""One generous pass over a project: a file that cannot be read costs an entry in `problems`, and nothing more."""

from collections.abc import Callable
from typing import TypeVar

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.project import Problem
from gsd_tui.store.files import Entry, ProjectFiles

T = TypeVar("T")


class Reading:
    def __init__(self, files: ProjectFiles) -> None:
        self.files = files
        self.problems: list[Problem] = []

    def report(self, path: str, line: int, message: str) -> None:
        self.problems.append(Problem(path, line, message))

    def parsed(self, path: str, parse: Callable[[str], T]) -> T | None:
        try:
            return self.files.parsed(path, parse)
        except UnreadableFile as error:
            self.report(path, 1, error.reason)
            return None

    def entries(self, folder: str) -> list[Entry]:
        try:
            return self.files.entries(folder)
        except UnreadableFile as error:
            self.report(folder, 1, error.reason)
            return []
