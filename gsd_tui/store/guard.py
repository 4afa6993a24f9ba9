"""The list of files that one step of the loop may touch."""

from dataclasses import dataclass

from gsd_tui.model.errors import IoViolation
from gsd_tui.model.paths import is_denied, matches, normalised


@dataclass(frozen=True)
class Guard:
    """Paths and globs. What a step may write, it may also read."""

    step: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()

    def check_read(self, path: str) -> None:
        self._check(path, self.reads + self.writes, "read")

    def check_write(self, path: str) -> None:
        self._check(path, self.writes, "write")

    def check_list(self, folder: str) -> None:
        self._check(folder, self.lists, "list")

    def _check(self, path: str, patterns: tuple[str, ...], verb: str) -> None:
        plain = normalised(path) or path
        named = plain in patterns
        if is_denied(plain, named=named) or not (named or any(matches(plain, pattern) for pattern in patterns)):
            raise IoViolation([path], f"The {self.step} step may not {verb} this path.")
