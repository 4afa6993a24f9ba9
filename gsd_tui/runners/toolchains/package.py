"""The folder from which a runner is started."""

import posixpath
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.runners.specs import folders_above
from gsd_tui.store.files import ProjectFiles


@dataclass(frozen=True)
class Package:
    """`folder` is empty for the project's root. Names given to the methods are relative to it.

    `work` is a copy of the project with changes that have not landed. It is looked in first.
    """

    files: ProjectFiles
    folder: str = ""
    work: ProjectFiles | None = None

    def holding(self, path: str, markers: Sequence[str]) -> "Package":
        packages = [replace(self, folder=folder) for folder in folders_above(path)]
        return next((package for package in packages if package.first(markers)), packages[-1])

    def path(self, name: str) -> str:
        return posixpath.join(self.folder, name)

    def relative(self, path: str) -> str:
        return path.removeprefix(self.path(""))

    def first(self, names: Iterable[str]) -> str | None:
        return next((name for name in names if self._holder(name).exists(self.path(name))), None)

    def _holder(self, name: str) -> ProjectFiles:
        return self.work if self.work and self.work.exists(self.path(name)) else self.files

    def lineage(self) -> list["Package"]:
        """This folder and each above it, where a workspace keeps what its packages share."""
        return [replace(self, folder=folder) for folder in folders_above(self.path("."))]

    def inherited(self, *names: str) -> str | None:
        """The way from here to the nearest of these files."""
        found = ((depth, package.first(names)) for depth, package in enumerate(self.lineage()))
        return next(("../" * depth + name for depth, name in found if name), None)

    def text(self, name: str) -> str:
        """Empty if the file is missing or cannot be read: the runner itself will say what is wrong with it."""
        try:
            return (self._holder(name).read_text(self.path(name)) or "").removeprefix("\ufeff")
        except UnreadableFile:
            return ""

    def command(self, text: str, source: str, purpose: str = "test", note: str = "") -> ProjectCommand:
        entering = f"cd {arguments([self.folder])} && " if self.folder else ""
        return ProjectCommand(entering + text, self.path(source), purpose, note)

    def spec_command(self, runner: str, specs: str, source: str) -> ProjectCommand:
        return replace(self.command(f"{runner} {specs}", source), specs=f" {specs}")


def arguments(paths: Iterable[str]) -> str:
    """Paths that neither the shell nor a runner can take for anything else, such as an option."""
    return shlex.join(dict.fromkeys(f"./{path}" if path else "." for path in paths))
