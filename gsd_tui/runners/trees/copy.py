"""The copy of a start that an implementer works in."""

from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gsd_tui.model.errors import GsdError, IoViolation
from gsd_tui.model.paths import folders_of, is_denied, is_under
from gsd_tui.runners.isolation import history
from gsd_tui.runners.isolation.agent_config import is_agent_config
from gsd_tui.runners.isolation.copying import is_below_link, is_real_folder, names_in, remove_tree
from gsd_tui.runners.isolation.places import Site
from gsd_tui.runners.trees import packages, placing
from gsd_tui.runners.trees.comparing import REPORT_FOLDER, Comparison
from gsd_tui.runners.trees.handed_on import HandedOn
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.supplies import copy_entry
from gsd_tui.runners.trees.work import Work
from gsd_tui.store import records
from gsd_tui.store.stamps import NO_STAMP
from gsd_tui.store.state import make_private_folder, writing

_NO_WORK = Work()
_MOST_NAMED = 20


class _Record(BaseModel):
    """`start` is a start's number. `stamps` has each of its files that the copy was given."""

    start: int
    stamps: dict[str, Any]


class _ScratchRecord(BaseModel):
    """Of a copy of format 1. Each of `files` is a mode bit, a stamp and a digest."""

    files: dict[str, str]
    named: list[str]


class WorkingCopy:
    """It lacks the project's secrets, ignored files and agent configuration. A fence supplies installed packages."""

    def __init__(self, start: Start, stamps: dict[str, int]) -> None:
        self.start = start
        self.site = _site(start.root, start.folder)
        self.path = self.site.path
        self.report = self.path / REPORT_FOLDER / "REPORT.md"
        self._stamps = stamps
        self._new_package_folders: list[str] | None = None

    @classmethod
    def create(cls, start: Start, work: Work = _NO_WORK) -> "WorkingCopy":
        """With `work` in it already. It replaces the run's earlier copy."""
        copy = cls(start, {})
        copy.remove()
        with writing(copy.path):
            try:
                make_private_folder(copy.path)
                copy._fill(start.files, work)
            except BaseException:
                copy.remove()
                raise
        return copy

    @classmethod
    def open(cls, root: Path, folder: Path) -> "WorkingCopy | None":
        """None unless the run whose folder this is has a whole copy."""
        site = _site(root.resolve(), folder)
        record = records.load(_record_file(site), _Record)
        start = Start.open(root, folder, record.start) if record and site.path.is_dir() else None
        return cls(start, record.stamps) if start and record else None

    @classmethod
    def adopt(cls, root: Path, folder: Path, scratch: Path) -> "WorkingCopy | None":
        """A copy with the work that a `scratch` folder of format 1 holds. That folder is left as it is."""
        old = records.load(scratch / "baseline.json", _ScratchRecord)
        if old is None or not is_real_folder(scratch / "work"):
            return None
        states = {path: state.split(" ", 2) for path, state in old.files.items()}
        digests = {path: (digest, executable == "1") for path, (executable, _, digest) in states.items()}
        start = Start.rebuilt(root, folder, digests, old.named, beside=scratch / "work")
        return cls.create(start, Comparison(start, scratch / "work", dict.fromkeys(digests, NO_STAMP)).work())

    @property
    def packages(self) -> list[str]:
        return self.start.survey.packages

    def work(self) -> Work:
        """What is new, changed, deleted or of another mode. The ignore rules are those of the start."""
        if self.path.is_symlink():
            raise GsdError("the implementer's copy was replaced by a link", "Discard the run.")
        comparison = Comparison(self.start, self.path, self._stamps)
        work = comparison.work()
        self._new_package_folders = comparison.new_package_folders
        installed = (f"{folder}/{name}" for folder in self._package_folders() for name in self._installed_in(folder))
        without_installs = (folder for folder in self.packages if not self._installed_in(folder))
        edited = (f"{folder}/{path}" for folder in without_installs for path in packages.edited(self._layer(folder)))
        return replace(work, installed=tuple(installed), left_behind=(*work.left_behind, *islice(edited, _MOST_NAMED)))

    def package_sources(self) -> dict[str, Sequence[Path]]:
        """The layers of each folder into which the implementer has installed something."""
        folders = [folder for folder in self._package_folders() if self._installed_in(folder)]
        return {folder: self._layers(folder) for folder in folders}

    def hand_on_packages(self) -> None:
        """Call it once the work has landed. Later tasks get what was installed, and this copy loses it."""
        if sources := self.package_sources():
            self.handed_on.take(sources, self.path)

    @cached_property
    def handed_on(self) -> HandedOn:
        return HandedOn(self.start.root)

    def _package_folders(self) -> list[str]:
        if self._new_package_folders is None:
            self.work()
        return sorted({*self.packages, *(self._new_package_folders or ())})

    def _layers(self, folder: str) -> list[Path]:
        own = self.path / folder
        if is_real_folder(own) and names_in(own) and not is_below_link(self.path, folder):
            return [own]
        return [*self.handed_on.layers(folder), self._layer(folder)]

    def _layer(self, folder: str) -> Path:
        return self.site.layer(folder) / "upper"

    def _installed_in(self, folder: str) -> list[str]:
        return packages.installed(self._layers(folder)[-1], self.handed_on.layers(folder)[0])

    def export(self, paths: Collection[str], folder: Path) -> None:
        """Copies these as they are, with their modes. A link stays a link."""
        placing.make_folders(folder, folders_of(paths))
        for path in paths:
            if not is_below_link(self.path, path):
                copy_entry(self.path / path, folder / path, bytes)

    def drop(self, paths: Iterable[str]) -> None:
        """Makes each path what it is in the start."""
        paths = set(paths)
        if outside := [path for path in paths if {"", ".", ".."}.intersection(path.split("/"))]:
            raise IoViolation(outside, "The path leads outside the project.")
        with writing(self.path):
            for path in paths - folders_of(self._stamps):
                if not is_below_link(self.path, path):
                    remove_tree(self.path / path)
            self._restore(paths & self._stamps.keys())
        self._save()

    def reset(self, start: Start, work: Work) -> None:
        """Makes the copy one of a newer start, with `work` in it. What was built or installed in it stays.

        A crash in here leaves no copy, so save the work first.
        """
        before, after = self.start.files, start.files
        stale = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
        stale.update(self.work().paths)
        with writing(self.path):
            remove_tree(_record_file(self.site))
            remove_tree(self.path / ".git")
            placing.clear(self.path, stale)
            self.start, self._stamps = start, {path: s for path, s in self._stamps.items() if path not in stale}
            self._fill(stale & after.keys(), work, dated_now=True)

    def _fill(self, paths: Iterable[str], work: Work, *, dated_now: bool = False) -> None:
        start, repository = self.start, self.start.repository
        withheld = _withheld(start)
        given = [path for path in paths if path not in withheld]
        bare = [folder for folder in start.survey.bare_folders if not is_agent_config(folder)]
        with ThreadPoolExecutor(1) as pool:
            made = pool.submit(history.make_repository, start.root, repository, self.path, self.site.objects)
            indexed = pool.submit(history.fill_index, self.path) if repository else made
            placing.make_folders(self.path, {REPORT_FOLDER, *bare, *folders_of([*given, *bare])})
            self._stamps |= placing.place_files(start, self.path, given, dated_now=dated_now)
        made.result()
        indexed.result()
        history.exclude(self.path, [f"/{REPORT_FOLDER}/", *(f"/{folder}" for folder in self.packages)])
        if repository:
            history.hide_absence(self.path, withheld)
        # Work that began by hand may hold a change to a secret.
        landable = [change for change in work if not (change.refusal or is_denied(change.path, named=True))]
        placing.place_changes(start.root, self.path, landable)
        self._save()

    def _restore(self, paths: set[str]) -> None:
        placing.clear(self.path, paths)
        placing.make_folders(self.path, folders_of(paths))
        self._stamps |= placing.place_files(self.start, self.path, paths, dated_now=True)

    def remove(self) -> None:
        with writing(self.site.folder):
            # The record goes first: beside half a copy it would read as work that deleted files.
            remove_tree(_record_file(self.site))
        self.site.remove()

    def _save(self) -> None:
        records.save(_record_file(self.site), _Record.model_construct(start=self.start.number, stamps=self._stamps))


def _site(root: Path, folder: Path) -> Site:
    return Site.of(root, folder, "copy")


def _record_file(site: Site) -> Path:
    return site.folder / "copy.json"


def _withheld(start: Start) -> set[str]:
    """Secrets, and agent configuration that the task does not name."""
    at_the_top = (path for path in start.files if path.startswith(".") or "/" not in path)
    configuration = [path for path in at_the_top if is_agent_config(path)]
    unnamed = (path for path in configuration if is_denied(path) or not any(is_under(path, n) for n in start.named))
    return start.secrets.union(unnamed)
