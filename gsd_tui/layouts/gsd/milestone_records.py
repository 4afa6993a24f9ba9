"""What a planning root keeps of its milestones besides the roadmap, and so which of them have shipped.

A mark in the roadmap is a claim. The record of shipping is an entry in MILESTONES.md or a copy of the roadmap in
`milestones/`. The milestone under way is decided here, once, from the roadmap, STATE and those records.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from gsd_tui.layouts.gsd.names import FOLDER, is_archive
from gsd_tui.layouts.gsd.roadmap import Roadmap, RoadmapPhase
from gsd_tui.layouts.gsd.state import State
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.document import Document
from gsd_tui.model.ids import VERSION, is_backlog, order
from gsd_tui.model.moments import moment_in, newest
from gsd_tui.store.files import Entry

_OTHER_ARCHIVES = ("quick", "debug", "todos", "research")
_MAX_DEPTH = 3


class PhaseHome(NamedTuple):
    """A folder that holds phase folders. `version` is None where its name gives none."""

    path: str
    version: str | None


class MilestoneRecords:
    def __init__(self, reading: Reading, root: str, roadmap: Roadmap, state: State) -> None:
        self._reading = reading
        self._roadmap = roadmap
        kept = reading.entries(f"{root}/milestones")
        self.snapshots = {
            entry.name.removesuffix("-ROADMAP.md").lower(): entry.path
            for entry in kept
            if entry.name.endswith("-ROADMAP.md")
        }
        homes = [*self._homes(root, kept)]
        shipped_on = reading.parsed(f"{root}/MILESTONES.md", _shipped_versions) or {}
        listed = [*shipped_on]
        self.shipped_at = newest(shipped_on.values())
        self._in_progress = self._working_copy(listed, homes)
        self.snapshots.pop(self._in_progress or "", None)
        self.recorded = {*self.snapshots, *listed}
        self.stated = said = state.milestone and roadmap.scopes.spelling_of(state.milestone)
        if said and not self._unshipped() and roadmap.scopes.is_shipped_by_name(said):
            self.recorded.add(said)
        self.titled = None if self._title_names_the_product(said) else roadmap.scopes.titled
        self.current = self._current(state)
        is_open = not self.is_closed(self.current) or self._awaits_archiving(root, homes)
        # None between milestones, and where the project names none.
        self.open = self.current if is_open else None
        self.live = [f"{root}/phases", *(home.path for home in homes if self._is_live(home))]
        self.archives = [home for home in homes if not self._is_live(home)]
        self.archived = {home.version for home in self.archives if home.version}

    def is_closed(self, version: str | None) -> bool:
        return version in self.recorded or self._roadmap.scopes.is_shipped(version)

    @property
    def left_folders(self) -> bool:
        """Whether a milestone has shipped without moving its phase folders away."""
        closed = {version for version in (*self.recorded, *self._roadmap.scopes.milestones) if self.is_closed(version)}
        return bool(closed - self.archived - {self.open})

    def snapshot(self, version: str | None) -> Roadmap | None:
        return self._reading.parsed(self.snapshots[version], Roadmap) if version in self.snapshots else None

    def _working_copy(self, listed: Sequence[str], homes: list[PhaseHome]) -> str | None:
        """Some projects keep the roadmap of the milestone under way beside the archived ones."""
        scopes = self._roadmap.scopes
        # Where shipping is always entered in MILESTONES.md, the newest copy counts only with its entry.
        later = (version for version in self.snapshots if listed and order(version) > max(map(order, listed)))
        latest = max(later, key=order, default=None)
        recorded = (*listed, *(home.version or "" for home in homes))
        suspects = (version for version in (scopes.active, scopes.titled if listed else None, latest) if version)
        found = (version for version in suspects if version in self.snapshots and not _is_among(version, recorded))
        # A heading may still call a milestone active after it was ticked and copied.
        at_work_on = scopes.active if _has_work_left(self._roadmap.phases, scopes.active) else None
        return next((version for version in found if version == at_work_on or not scopes.is_shipped(version)), None)

    def _title_names_the_product(self, said: str | None) -> bool:
        """As in "Apiary v2", whose milestones are v1.0 and v1.1. It may be the next one only if work is left."""
        scopes = self._roadmap.scopes
        is_bare = scopes.titled not in scopes.listed and "." not in (scopes.titled or "") and "." in (said or "")
        return is_bare and not (self.is_closed(said) and self._unshipped())

    def _current(self, state: State) -> str | None:
        """STATE often goes on naming a milestone that has shipped, or that work has left."""
        scopes, said, unshipped = self._roadmap.scopes, self.stated, self._unshipped()
        stated = self._roadmap.phase(state.position.phase or "")
        at_work_on = stated.milestone if stated else None
        has_work_left = _has_work_left(unshipped, said, None)
        # After a milestone's last phase STATE moves on to the next number, although nothing has been shipped yet.
        has_moved_on = at_work_on and not self.is_closed(at_work_on) and not has_work_left and said != scopes.active
        is_retitled = said and said not in scopes.milestones and order(self.titled or "") > order(said)
        candidates = (
            at_work_on if has_moved_on else self.titled if is_retitled else said,
            scopes.active,
            self.titled,
            self._in_progress,
            at_work_on,
            # One that was put aside before the stated one shipped is not taken up by itself.
            *(entry.milestone for entry in unshipped if order(entry.milestone or "") > order(said or "")),
        )
        latest = max(filter(self.is_closed, (*self.recorded, *scopes.milestones)), key=order, default=None)
        last_shipped = at_work_on if self.is_closed(at_work_on) and not said else said or latest
        return next((version for version in candidates if version and not self.is_closed(version)), last_shipped)

    def _unshipped(self) -> list[RoadmapPhase]:
        phases = self._roadmap.phases
        return [entry for entry in phases if not (entry.shipped or entry.in_backlog or is_backlog(entry.id))]

    def _awaits_archiving(self, root: str, homes: list[PhaseHome]) -> bool:
        """The roadmap marks the last milestone done, but nothing that shipping leaves behind is there."""
        version = self.current
        if version in self.recorded or version in (home.version for home in homes) or self._unshipped():
            return False
        # A workstream may have shipped into the archive at the top, where another's may have the same version.
        at_the_top = f"{FOLDER}/milestones/{version}-ROADMAP.md"
        if root != FOLDER and at_the_top in self._roadmap.document.text and self._reading.files.exists(at_the_top):
            return False
        has_folders = any(entry.is_folder for entry in self._reading.entries(f"{root}/phases"))
        # Shipping deletes REQUIREMENTS.md.
        only_marked = version not in self._roadmap.scopes.called_shipped
        return has_folders and (only_marked or self._reading.files.exists(f"{root}/REQUIREMENTS.md"))

    def _is_live(self, home: PhaseHome) -> bool:
        """Some projects file the phases of the milestone under way where the shipped ones go."""
        has_work = any(entry.milestone in (home.version, None) for entry in self._unshipped())
        return home.version is not None and home.version == self.open and has_work

    def _homes(self, root: str, kept: list[Entry]) -> Iterator[PhaseHome]:
        for entry in kept:
            if entry.is_folder:
                yield from self._homes_in(entry, entry.name.removesuffix("-phases").lower(), 1)
        for parent in (root, f"{root}/phases"):
            for entry in self._reading.entries(parent):
                if entry.is_folder and is_archive(entry.name):
                    yield from self._homes_in(entry, _version_in(entry.name), 1)

    def _homes_in(self, folder: Entry, version: str | None, depth: int) -> Iterator[PhaseHome]:
        if folder.name.lower().endswith(_OTHER_ARCHIVES):
            return
        yield PhaseHome(folder.path, None if version and is_archive(version) and not _version_in(version) else version)
        for entry in self._reading.entries(folder.path) if depth < _MAX_DEPTH else ():
            if entry.is_folder and (entry.name == "phases" or is_archive(entry.name)):
                yield from self._homes_in(entry, _version_in(entry.name) or version, depth + 1)


def _has_work_left(entries: Iterable[RoadmapPhase], *milestones: str | None) -> bool:
    return any(entry.milestone in milestones and not (entry.ticked or entry.dropped) for entry in entries)


def _is_among(version: str, versions: Iterable[str]) -> bool:
    """People write v0.5 in one place and v0.5.0 in another."""
    return version.removesuffix(".0") in (other.removesuffix(".0") for other in versions)


def _version_in(name: str) -> str | None:
    found = re.search(r"(?<![a-z\d])v\d+(?:\.\d+)*", name.lower())
    return found[0] if found else None


def _shipped_versions(text: str) -> dict[str, datetime | None]:
    titles = (
        heading.title for heading in Document(text).headings if re.search(r"shipped\W+\d|✅", heading.title, re.I)
    )
    return {version[0].lower(): moment_in(title) for title in titles if (version := VERSION.search(title))}
