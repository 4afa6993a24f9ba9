"""Trees under test: a start with chosen changes, in which a command runs as it would in the project.

A testbed has one folder. The first tree is a whole copy of the start. For each later one, whatever a command has left
or altered is removed and only the difference is written, so no tree sees another's build outputs.
"""

import os
import secrets
import shlex
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from gsd_tui.model.paths import folders_of, is_denied
from gsd_tui.runners import contents, shell
from gsd_tui.runners.isolation import history
from gsd_tui.runners.isolation.copying import is_real_folder, make_link, remove_tree
from gsd_tui.runners.isolation.places import Site
from gsd_tui.runners.programs import find_bash
from gsd_tui.runners.trees import packages, placing, supplies
from gsd_tui.runners.trees.comparing import OUTPUT_FOLDERS
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.enclosure import Enclosure
from gsd_tui.runners.trees.handed_on import HandedOn
from gsd_tui.runners.trees.secrets import Blanking, LineFilter
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.store.stamps import NO_STAMP, has_stamp
from gsd_tui.store.state import make_private_folder, require_space, writing

# Ignored folders that nearly every project has from us, and that no build reads.
_NOT_BUILT = (".opencode", "logs")


@dataclass(frozen=True)
class Tree:
    """Its files are in `path`. `notes` say where it is not wholly apart from the project."""

    path: Path
    outbox: Path
    notes: list[str]
    _enclosure: Enclosure
    _wrapper: Sequence[str]
    _environment: Mapping[str, str]
    _blanking: Blanking

    def run(
        self,
        command: str,
        *,
        on_output: Callable[[str], None],
        cancel: threading.Event,
        time_limit: float,
        env: Mapping[str, str] | None = None,
        cwd: str = "",
    ) -> shell.Outcome:
        """Runs a command that was written for the real project. `env` is added to the user's environment."""
        redirection = self._enclosure.redirection
        command = f"cd -- {shlex.quote('./' + cwd)} || exit\n{command}" if cwd else command
        added = {name: redirection.text(value) if redirection else value for name, value in (env or {}).items()}
        lines = LineFilter(self._presented, on_output)
        try:
            outcome = shell.run(
                redirection.command(command) if redirection else command,
                cwd=self.path,
                on_output=lines,
                cancel=cancel,
                time_limit=time_limit,
                env={**os.environ, **self._environment, **added},
                wrapper=self._wrapper,
            )
        finally:
            lines.flush()
        if not outcome.passed:
            require_space(self.path)
        # A tail that was cut may begin in the middle of a secret.
        tail = outcome.tail if len(outcome.tail) < shell.TAIL_CHARACTERS else "".join(outcome.tail.split(None, 1)[-1:])
        return replace(outcome, tail=self._presented(tail))

    def shell(self) -> tuple[list[str], Path, dict[str, str]]:
        """The arguments, folder and whole environment of the user's own shell in this tree."""
        program = os.environ.get("SHELL") or find_bash() or os.environ.get("COMSPEC", "/bin/sh")
        return [*self._wrapper, program], self.path, {**os.environ, **self._environment}

    def _presented(self, text: str) -> str:
        return self._blanking(text.replace(str(self.path), str(self._enclosure.site.root)))


class Testbed:
    """`folder` is the run's. With `copy`, the trees have the packages that the implementer installed there."""

    __test__ = False

    def __init__(self, root: Path, folder: Path, copy: WorkingCopy | None = None) -> None:
        self._root = root.resolve()
        self._folder = folder
        self._copy = copy
        self._alias = Path(os.path.abspath(root))
        self._enclosure: Enclosure | None = None
        self._site: Site | None = None
        self._start: Start | None = None
        self._stamps: dict[str, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._site:
            self._site.remove()
        self._site = self._enclosure = self._start = None

    def compose(self, start: Start, changes: Iterable[FileChange] = ()) -> Tree:
        """The earlier tree ends here. A change that can never land is left out."""
        changes = [change for change in changes if not change.refusal]
        changed = {change.path for change in changes}
        kept = start.files.keys() - changed
        bare = start.survey.bare_folders
        folders = {*bare, *folders_of([*kept, *bare, *(change.path for change in changes if change.after)])}
        with writing(self._folder), ThreadPoolExecutor(1) as pool:
            site = self._site or self._new_site(start)
            is_first = self._start is None
            making = pool.submit(self._make_repository, start, site) if is_first else None
            if not is_first:
                self._clean(site, start, kept, folders)
            placing.make_folders(site.path, folders)
            if making:
                making.result()
            indexing = pool.submit(history.fill_index, site.path) if is_first and start.repository else None
            enclosure = self._enclosure = self._enclosure or self._enclose(start, site)
            adapt = enclosure.redirection.contents if enclosure.redirection else bytes
            lacking = [path for path in start.files if path in kept and path not in self._stamps]
            self._stamps |= placing.place_files(start, site.path, lacking, adapt, dated_now=not is_first)
            self._start = start
            if indexing:
                indexing.result()
            placing.place_changes(self._root, site.path, [change for change in changes if change.after], adapt)
            entries = supplies.ignored_entries(start, folders, {*changed, *enclosure.sources})
            wrapper, notes = self._supply(enclosure, entries, adapt)
            if not all(is_denied(entry) or entry.partition("/")[0] in _NOT_BUILT for entry in entries):
                self._date_after_outputs(site, start)
        blanking = Blanking(self._root, folders_of(entries) | folders_of(start.secrets))
        return Tree(site.path, site.outbox, notes, enclosure, wrapper, enclosure.environment(), blanking)

    def _new_site(self, start: Start) -> Site:
        depth = 1 + start.survey.rules.prefix.count("/")
        self._site = Site.of(self._root, self._folder, f"test-{os.getpid()}-{secrets.token_hex(2)}", depth)
        self._site.remove_abandoned()
        self._stamps = {}
        make_private_folder(self._site.path)
        make_private_folder(self._site.outbox)
        return self._site

    def _make_repository(self, start: Start, site: Site) -> None:
        history.make_repository(self._root, start.repository, site.path, site.objects)
        history.exclude(site.path, (f"/{folder}" for folder in start.survey.packages))

    def _enclose(self, start: Start, site: Site) -> Enclosure:
        handed_on = HandedOn(self._root)
        real = {folder: handed_on.layers(folder) for folder in {*start.survey.packages, *handed_on.folders}}
        installed = self._copy.package_sources() if self._copy else {}
        # What was installed in the copy names the copy by its path.
        aliases = [self._alias, *handed_on.aliases, *([self._copy.path] if self._copy and installed else [])]
        enclosure = Enclosure(site, start.repository, {**real, **installed}, aliases, confined=False)
        if enclosure.redirection:
            supplies.link_neighbours(site)
        return enclosure

    def _clean(self, site: Site, start: Start, kept: set[str], folders: set[str]) -> None:
        """Leaves only mirrors of packages, and those files of the new tree that nothing has touched."""
        assert self._start and self._enclosure
        earlier = self._start.files if self._start.pack.file == start.pack.file else {}
        prefix, stamps, pending = os.path.join(site.path, ""), {}, [""]
        while pending:
            folder = pending.pop()
            for name in os.listdir(prefix + folder):
                path = folder + name
                is_wanted = path in kept and (start is self._start or earlier.get(path) == start.files[path])
                if is_wanted and has_stamp(prefix + path, stamp := self._stamps.get(path, NO_STAMP)):
                    stamps[path] = stamp
                elif path in folders and is_real_folder(site.path / path):
                    pending.append(path + "/")
                elif path in self._enclosure.sources and is_real_folder(site.path / path):
                    packages.clear_caches(site.path / path)
                elif path != ".git":
                    remove_tree(site.path / path)
        self._stamps = stamps
        remove_tree(site.layers)

    def _supply(
        self, enclosure: Enclosure, entries: list[str], adapt: Callable[[bytes], bytes]
    ) -> tuple[list[str], list[str]]:
        """Gives the wrapper and the notes."""
        tree, overlays, shared = enclosure.site.path, {}, []
        placing.make_folders(tree, folders_of(entries))
        for path in entries:
            real = self._root / path
            if not supplies.is_too_large(self._root, path):
                supplies.copy_entry(real, tree / path, adapt)
            elif enclosure.has_overlays and is_real_folder(real):
                overlays[path] = [real]
            elif not (contents.is_leftover_folder(self._root, path) or real.name in OUTPUT_FOLDERS):
                shared.append(path)
        for path in shared if enclosure.redirection else ():
            make_link(tree / path, str(self._root / path))
        notes = [f"{path} is too large to copy, so the tests used the project's own" for path in shared]
        return enclosure.wrapper(overlays, shared), notes

    def _date_after_outputs(self, site: Site, start: Start) -> None:
        """The project's build outputs may come from a later version of a file, and must not pass for up to date."""
        for path in start.touched():
            if self._stamps.get(path) and not (site.path / path).is_symlink():
                os.utime(site.path / path)
                self._stamps[path] = NO_STAMP
