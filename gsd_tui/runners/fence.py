"""What keeps an implementer's writes inside its scratch copy, or notices when they leave it."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from gsd_tui.runners.isolation import bubblewrap, copying, dependencies, watching
from gsd_tui.runners.programs import absolute_search_path
from gsd_tui.runners.scratch import Scratch
from gsd_tui.store.state import writing

WORK_IS_KEPT = "The work so far is kept in the copy."


class Fence:
    """Enter it around one run. The implementer starts in `cwd`, behind `wrapper`, with `env` added to the user's."""

    def __init__(self, root: Path, scratch: Scratch) -> None:
        self.root = root.resolve()
        self.scratch = scratch
        self.wrapper: Sequence[str] = ()
        self.cwd = scratch.work
        self.env: dict[str, str] = {}
        self.description = ""
        self.stray_writes: list[str] = []
        self._spellings = {str(self.root), os.path.abspath(root)}
        self._before: dict[str, object] = {}

    def __enter__(self) -> Self:
        with writing(self.scratch.work):
            supplied = self._clear_dependencies()
            try:
                self.wrapper = bubblewrap.working_wrapper(self.scratch, supplied)
            except bubblewrap.Unavailable as reason:
                self._watch(supplied, reason)
            else:
                self.cwd = self.root
                self.description = (
                    "The work happens in a copy that bubblewrap puts in the project's place, "
                    "so the real project cannot be written."
                )
        self.env |= {
            "PATH": absolute_search_path(self.env.get("PATH", os.environ.get("PATH", os.defpath))),
            "PWD": str(self.cwd),
            "GIT_CEILING_DIRECTORIES": str(self.cwd.parent),
        }
        return self

    def __exit__(self, *_: object) -> None:
        if not self.wrapper:
            after = watching.stamps(self.root, self.scratch.folder)
            paths = self._before.keys() | after.keys()
            self.stray_writes = sorted(path for path in paths if self._before.get(path) != after.get(path))

    def names_real_project(self, text: str) -> bool:
        """Whether a path or a command would reach past the copy. Under bubblewrap the real path is the copy."""
        if self.wrapper:
            return False
        spellings = set(self._spellings)
        if self.root.is_relative_to(home := Path.home().resolve()):
            below = self.root.relative_to(home).as_posix()
            spellings |= {f"{start}/{below}" for start in ("~", "$HOME", "${HOME}")}
        text = text.replace(str(self.scratch.work), ".")
        return any(re.search(rf"(?<![\w.-]){re.escape(spelling)}(?![\w.-])", text) for spelling in spellings)

    def _clear_dependencies(self) -> list[str]:
        """Removes what an earlier run left in their place, and gives those that can be supplied."""
        work = self.scratch.work
        folders = [folder for folder in self.scratch.dependencies if not copying.is_below_link(work, folder)]
        for folder in folders:
            copying.remove_tree(work / folder)
        return [folder for folder in folders if (self.root / folder).is_dir() and (work / folder).parent.is_dir()]

    def _watch(self, supplied: list[str], reason: bubblewrap.Unavailable) -> None:
        self.description = (
            f"The work happens in a copy, but {reason}, so a write to the real project is detected and not prevented."
        )
        for folder in supplied:
            copying.remove_tree(self.scratch.work / folder)
            # Windows lets only some users make links. The implementer then works without the dependencies.
            with suppress(OSError):
                dependencies.link(self.root / folder, self.scratch.work / folder)
        self.env = self._redirected_environment()
        environments = [self.root / folder for folder in supplied]
        environments += [Path(active) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (active := os.environ.get(name))]
        if sources := dependencies.editable_sources(self.root, environments):
            inherited = self.env.get("PYTHONPATH", os.environ.get("PYTHONPATH"))
            paths = [*(str(self.scratch.work / source) for source in sources), *filter(None, [inherited])]
            self.env["PYTHONPATH"] = os.pathsep.join(paths)
        self._before = watching.stamps(self.root, self.scratch.folder)

    def _redirected_environment(self) -> dict[str, str]:
        """The variables that hold a path in the project, such as an active virtualenv's, pointed at the copy."""
        redirected = {}
        for name, value in os.environ.items():
            moved = os.pathsep.join(map(self._redirected, value.split(os.pathsep)))
            if moved != value and name != "HOME" and not name.startswith("XDG_"):
                redirected[name] = moved
        return redirected

    def _redirected(self, path: str) -> str:
        for spelling in self._spellings:
            if path == spelling or path.startswith(spelling + os.sep):
                return str(self.scratch.work) + path.removeprefix(spelling)
        return path
