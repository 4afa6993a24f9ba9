"""What keeps an implementer's writes inside its copy, or notices when they leave it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from gsd_tui.runners.isolation.bubblewrap import Unavailable, check_starts
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.enclosure import Enclosure
from gsd_tui.runners.trees.redirecting import Redirection
from gsd_tui.runners.trees.watching import Watch
from gsd_tui.store.state import state_home, write_atomically, writing

WORK_IS_KEPT = "The work so far is kept in the copy."


class Fence:
    """Enter it around a session. The implementer starts in `cwd`, behind `wrapper`, with `env` added to the user's.

    `path` is where the copy's files are for us, and `report` where the implementer is to write its report. `advice`
    says how to get bubblewrap, the first time that it is missed.
    """

    def __init__(self, root: Path, copy: WorkingCopy) -> None:
        self.root = root.resolve()
        self._copy = copy
        self.path = self.cwd = copy.path
        self.wrapper: Sequence[str] = ()
        self.env: dict[str, str] = {}
        self.description = self.advice = ""
        self.stray_writes: list[str] = []
        self._alias = Path(os.path.abspath(root))
        self._redirection: Redirection | None = None

    def __enter__(self) -> Self:
        copy = self._copy
        sources = {folder: copy.handed_on.layers(folder) for folder in copy.packages}
        aliases = [self._alias, *copy.handed_on.aliases]
        with writing(self.path):
            enclosure = Enclosure(copy.site, copy.start.repository, sources, aliases, confined=True)
            self.wrapper = enclosure.wrapper()
        self.cwd, self._redirection = enclosure.cwd, enclosure.redirection
        self.env = enclosure.environment() | {"GSD_REPORT": str(self.report)}
        if missing := enclosure.unavailable:
            self.description, self.advice = _unprotected(missing), _once(missing.advice)
        else:
            self.description = (
                "The work happens in a copy that bubblewrap puts in the project's place, "
                "so the real project cannot be written."
            )
        return self

    def __exit__(self, *_: object) -> None:
        """Mounts end with the processes that have them, and mirrors stay for the next session."""

    @property
    def report(self) -> Path:
        return self.cwd / self._copy.report.relative_to(self.path)

    @property
    def prevents_writes(self) -> bool:
        return bool(self.wrapper)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Put it around each turn. Afterwards `stray_writes` has what others than gsd-tui wrote to the real project."""
        watch = None if self.prevents_writes else Watch(self.root, self._copy.start.repository, self._copy.packages)
        self.stray_writes = []
        try:
            yield
        finally:
            self.stray_writes = watch.written() if watch else []

    def names_real_project(self, text: str) -> bool:
        """Whether a path or a command would reach past the copy. Under bubblewrap the real path is the copy."""
        return self._redirection is not None and self._redirection.command(text) != text


def missing_protection() -> str:
    """What to tell the user before a run that nobody will watch. Empty where bubblewrap starts."""
    try:
        check_starts()
    except Unavailable as missing:
        return f"{_unprotected(missing)} {_once(missing.advice)}".strip()
    return ""


def _unprotected(missing: Unavailable) -> str:
    consequence = "so a write to the real project is detected and not prevented"
    return f"The work happens in a copy, but {missing.reason}, {consequence}."


def _once(advice: str) -> str:
    """Whoever follows the advice to install it may then need the advice on how to let it start."""
    given = state_home() / "bubblewrap-advice-given"
    if not advice or (given.exists() and given.read_bytes() == advice.encode()):
        return ""
    write_atomically(given, advice.encode())
    return advice
