"""Which phases there are: the roadmap's entries joined to the folders, live and archived, with none lost or doubled."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from gsd_tui.layouts.gsd.names import folder_name, likeness, same_title
from gsd_tui.layouts.gsd.roadmap import Roadmap, RoadmapPhase
from gsd_tui.layouts.gsd.roadmap_scopes import VERSION
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.document import Document
from gsd_tui.model.ids import OrderKey, is_backlog, order
from gsd_tui.model.project import Milestone, Position

_OTHER_ARCHIVES = ("-quick", "-debug", "-todos", "-research")


class Slot(NamedTuple):
    id: str
    title: str
    path: str | None
    entry: RoadmapPhase | None
    milestone: str | None
    shipped: bool
    archived: bool
    backlog: bool = False


class PhaseIndex:
    def __init__(self, reading: Reading, root: str, roadmap: Roadmap, current: str | None, position: Position) -> None:
        self._reading = reading
        self._root = root
        self._roadmap = roadmap
        self._current = current
        self._at_work_on = None if position.phase_complete or position.milestone_complete else position.phase
        self._archives: dict[str, str] = {}
        self._snapshots: dict[str, str] = {}
        for found in reading.entries(f"{root}/milestones"):
            if found.name.endswith("-ROADMAP.md"):
                self._snapshots[found.name.removesuffix("-ROADMAP.md").lower()] = found.path
            elif found.is_folder and not found.name.endswith(_OTHER_ARCHIVES):
                nested = f"{found.path}/phases"
                self._archives[found.name.removesuffix("-phases").lower()] = (
                    nested if reading.files.is_folder(nested) else found.path
                )
        recorded = reading.parsed(f"{root}/MILESTONES.md", _shipped_versions) or ()
        # Some projects keep the roadmap of the milestone under way beside the archived ones.
        if (active := roadmap.scopes.active) and active not in (*recorded, *self._archives):
            self._snapshots.pop(active, None)
        self._closed = {*self._snapshots, *recorded}
        self._last_shipped: dict[str | None, OrderKey] = {}
        self._free: dict[str, list[RoadmapPhase]] = defaultdict(list)
        for entry in self._entries():
            self._free[entry.id].append(entry)
        slots = [*self._live_folders(), *self._archived_folders(), *self._without_folders()]
        self.slots = sorted(slots, key=lambda slot: (order(slot.id), not slot.shipped, order(slot.milestone or "")))

    @property
    def milestones(self) -> tuple[Milestone, ...]:
        known = self._roadmap.scopes.milestones
        versions = {slot.milestone for slot in self.slots if slot.milestone} | {*known, *self._closed}
        versions |= {self._current} if self._current else set()
        unfinished = {slot.milestone for slot in self.slots if not slot.shipped and not slot.backlog}
        closed = {*self._closed, *self._archives, *(version for version in known if known[version].shipped)}
        return tuple(
            Milestone(version, known[version].name if version in known else "", version in closed - unfinished)
            for version in sorted(versions, key=order)
        )

    def _entries(self) -> list[RoadmapPhase]:
        """The roadmap's phases, with those taken out of a shipped milestone that only seem to belong to it."""
        entries = self._roadmap.phases
        restarted = not all(entry.ticked or entry.dropped for entry in entries if entry.by_range and entry.shipped)
        return [
            replace(entry, milestone=None, shipped=False)
            if (restarted and self._is_renumbered(entry)) or self._was_appended(entry)
            else entry
            for entry in entries
        ]

    def _was_appended(self, entry: RoadmapPhase) -> bool:
        """GSD adds a phase as a heading at the end of the file, which may lie under a milestone that has shipped."""
        if not entry.shipped or entry.ticked or entry.dropped or not all(seen.heading for seen in entry.mentions):
            return False
        version = entry.milestone or max(self._snapshots, key=order, default=None)
        if last := self._last_shipped_in(version):
            return order(entry.id)[:1] > last
        # A range alone may date from before the milestone grew.
        return entry.id == self._at_work_on and self._roadmap.scopes.ends_before(version, entry.id)

    def _last_shipped_in(self, version: str | None) -> OrderKey:
        """By the copy of the roadmap that was kept, and the archived folders. Empty if the copy names no phase."""
        if version not in self._last_shipped:
            snapshot = self._snapshot(version)
            ids = [entry.id for entry in snapshot.phases] if snapshot else []
            if ids and version in self._archives:
                ids += [identifier for identifier, _, _ in self._folders(self._archives[version])]
            self._last_shipped[version] = max((order(id_)[:1] for id_ in ids if not is_backlog(id_)), default=())
        return self._last_shipped[version]

    def _is_renumbered(self, entry: RoadmapPhase) -> bool:
        """Where numbering has restarted, a shipped milestone's range covers new phases too; its archive tells."""
        old = self._snapshot_entry(entry.milestone, entry.id) if entry.by_range and entry.shipped else None
        return bool(old and not same_title(old.title, entry.title))

    def _folders(self, parent: str) -> list[tuple[str, str, str]]:
        found = [entry for entry in self._reading.entries(parent) if entry.is_folder and not entry.name.startswith(".")]
        return [(*folder_name(entry.name, self._free), entry.path) for entry in found]

    def _live_folders(self) -> list[Slot]:
        by_id: dict[str, dict[str, str]] = defaultdict(dict)
        for identifier, title, path in self._folders(f"{self._root}/phases"):
            by_id[identifier][path] = title
        return [slot for identifier, titles in by_id.items() for slot in self._folders_of(identifier, titles)]

    def _folders_of(self, identifier: str, titles: dict[str, str]) -> list[Slot]:
        """Numbering may restart while the old folders stay, so each folder takes the entry that is most like it."""
        slots: dict[str, Slot] = {}
        free = self._free[identifier]
        pairs = [(path, entry) for path in titles for entry in free[:64]]
        for path, entry in sorted(pairs, key=lambda pair: self._distance(titles[pair[0]], pair[1])):
            title = titles[path]
            if path in slots or not any(entry is other for other in free[:64]):
                continue
            if same_title(entry.title, title) or not (
                slots or self._is_archived(entry) or (not entry.shipped and self._shipped_as(identifier, title))
            ):
                free.remove(entry)
                slots[path] = self._slot(identifier, title, path, entry)
        twin = next(iter(slots.values()), None)
        for path, title in titles.items():
            if path in slots:
                continue
            if twin and not self._shipped_as(identifier, title):
                self._reading.report(path, 1, f"is a second folder for phase {identifier}, beside {twin.path}")
                slots[path] = twin._replace(title=title or twin.title, path=path)
            else:
                slots[path] = self._slot(identifier, title, path, None)
                twin = twin or slots[path]
        return [slots[path] for path in titles]

    def _distance(self, title: str, entry: RoadmapPhase) -> tuple[bool, bool, float, bool]:
        return (
            not same_title(entry.title, title),
            self._is_archived(entry),
            -likeness(entry.title, title),
            entry.shipped,
        )

    def _shipped_as(self, identifier: str, title: str) -> bool:
        """Whether a folder is that of a phase which shipped and was never moved to an archive."""
        entries = (self._snapshot_entry(v, identifier) for v in self._snapshots if v not in self._archives)
        return any(entry and likeness(entry.title, title) >= 0.5 for entry in entries)

    def _is_archived(self, entry: RoadmapPhase) -> bool:
        return entry.shipped and entry.milestone in self._archives

    def _archived_folders(self) -> list[Slot]:
        slots = []
        for version, parent in self._archives.items():
            for identifier, title, path in self._folders(parent):
                if not (identifier[:1].isdigit() or parent.endswith("phases")):
                    continue
                entry = next(
                    (e for e in self._free.get(identifier, ()) if self._was_archived_as(e, version, title)), None
                )
                if entry:
                    self._free[identifier].remove(entry)
                name = (entry.title if entry else "") or title
                slots.append(Slot(identifier, name, path, entry, version, True, True, is_backlog(identifier)))
        return slots

    def _was_archived_as(self, entry: RoadmapPhase, version: str, title: str) -> bool:
        if entry.milestone == version:
            return entry.shipped or entry.ticked or same_title(entry.title, title)
        if entry.milestone is None:
            return same_title(entry.title, title) and (
                entry.ticked or entry.shipped or self._current in (version, None)
            )
        return (entry.shipped or entry.ticked) and bool(title) and same_title(entry.title, title)

    def _without_folders(self) -> list[Slot]:
        return [self._slot(entry.id, "", None, entry) for entries in self._free.values() for entry in entries]

    def _slot(self, identifier: str, title: str, path: str | None, entry: RoadmapPhase | None) -> Slot:
        title = (entry.title if entry else "") or title
        # GSD appends a new phase to the end of the file, which may be below the Backlog heading.
        if is_backlog(identifier) or (
            entry and entry.in_backlog and not path and order(identifier) < self._last_planned
        ):
            return Slot(identifier, title, path, entry, None, False, False, backlog=True)
        scopes = self._roadmap.scopes
        milestone = entry.milestone if entry else scopes.version_by_range(identifier)
        shipped = entry.shipped if entry else scopes.is_shipped(milestone) and milestone not in self._archives
        if not shipped:
            unplaced = entry is None and milestone is None
            milestone = milestone or self._current
            versions = [milestone] if entry else sorted(self._snapshots, key=order)
            if version := next((v for v in versions if v and self._shipped_in(v, identifier, title)), None):
                milestone, shipped = version, True
            elif unplaced and order(identifier) < self._first_open and self._closed - {*self._archives, self._current}:
                # The roadmap was written anew for this milestone, and starts above the folders of the last.
                milestone, shipped = None, True
        return Slot(identifier, title, path, entry, milestone, shipped, shipped and path is None)

    @cached_property
    def _first_open(self) -> OrderKey:
        return min(
            (order(entry.id) for entry in self._roadmap.phases if not entry.shipped and not is_backlog(entry.id)),
            default=(),
        )

    @cached_property
    def _last_planned(self) -> OrderKey:
        planned = (entry for entry in self._roadmap.phases if not entry.in_backlog and not is_backlog(entry.id))
        return max((order(entry.id) for entry in planned), default=())

    def _shipped_in(self, version: str, identifier: str, title: str) -> bool:
        """GSD's tool closes a milestone without touching the roadmap; the copy that it keeps says what was in it."""
        if version not in self._snapshots:
            return version in self._closed
        entry = self._snapshot_entry(version, identifier)
        return bool(entry and same_title(entry.title, title))

    def _snapshot(self, version: str | None) -> Roadmap | None:
        return self._reading.parsed(self._snapshots[version], Roadmap) if version in self._snapshots else None

    def _snapshot_entry(self, version: str | None, identifier: str) -> RoadmapPhase | None:
        snapshot = self._snapshot(version)
        entry = snapshot.phase(identifier) if snapshot else None
        return entry if entry and entry.milestone in (version, None) else None


def _shipped_versions(text: str) -> list[str]:
    titles = (
        heading.title for heading in Document(text).headings if re.search(r"shipped\W+\d|✅", heading.title, re.I)
    )
    return [version[0].lower() for title in titles if (version := VERSION.search(title))]
