"""Which phases there are, and the milestone of each: the roadmap's entries joined to the folders, live and archived.

No folder is lost or doubled. Numbering may restart with a milestone while the old folders stay, so a number alone
joins nothing: titles tell which folder is whose, and the copies in `milestones/` tell what has shipped.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from gsd_tui.layouts.gsd.milestone_records import MilestoneRecords
from gsd_tui.layouts.gsd.names import folder_name, is_archive, likeness, same_title
from gsd_tui.layouts.gsd.roadmap import Roadmap, RoadmapPhase
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.ids import OrderKey, is_backlog, order
from gsd_tui.model.project import Milestone, Position


class Slot(NamedTuple):
    id: str
    title: str
    path: str | None
    entry: RoadmapPhase | None
    milestone: str | None
    shipped: bool
    archived: bool
    backlog: bool = False
    second_folder: bool = False


class PhaseIndex:
    def __init__(self, reading: Reading, roadmap: Roadmap, records: MilestoneRecords, position: Position) -> None:
        self._reading = reading
        self._roadmap = roadmap
        self._records = records
        self._at_work_on = None if position.phase_complete or position.milestone_complete else position.phase
        self._last_shipped: dict[str | None, OrderKey] = {}
        self._free: dict[str, list[RoadmapPhase]] = defaultdict(list)
        for entry in self._entries():
            self._free[entry.id].append(entry)
        slots = [*self._live_folders(), *self._archived_folders(), *self._without_folders()]
        self.slots = sorted(slots, key=lambda slot: (order(slot.id), not slot.shipped, order(slot.milestone or "")))

    @property
    def milestones(self) -> tuple[Milestone, ...]:
        records, known = self._records, self._roadmap.scopes.milestones
        named = {*self._roadmap.scopes.listed, records.titled, *records.recorded, records.current}
        versions = {slot.milestone for slot in self.slots} | named
        unfinished = {slot.milestone for slot in self.slots if not slot.shipped} | {records.open}
        return tuple(
            Milestone(
                version,
                known[version].name if version in known else "",
                version not in unfinished and (records.is_closed(version) or version in records.archived),
            )
            for version in sorted(filter(None, versions), key=order)
        )

    def _entries(self) -> list[RoadmapPhase]:
        """The roadmap's phases, with those taken out of a shipped milestone that only seem to belong to it."""
        entries = self._roadmap.phases
        restarted = not all(entry.ticked or entry.dropped for entry in entries if entry.by_range and entry.shipped)
        found = []
        for entry in entries:
            if entry.shipped and entry.milestone and entry.milestone == self._records.open:
                entry = replace(entry, shipped=False, ticked=True)
            elif (restarted and self._is_renumbered(entry)) or self._was_appended(entry):
                twin = self._roadmap.phase(entry.id)
                # It is only the section of a phase that the roadmap lists as open.
                if twin and not twin.shipped and same_title(twin.title, entry.title):
                    continue
                entry = replace(entry, milestone=None, shipped=False)
            found.append(entry)
        return found

    def _was_appended(self, entry: RoadmapPhase) -> bool:
        """GSD adds a phase as a heading at the end of the file, which may lie under a milestone that has shipped."""
        if not entry.shipped or entry.ticked or entry.dropped or not all(seen.heading for seen in entry.mentions):
            return False
        version = entry.milestone or max(self._records.snapshots, key=order, default=None)
        if last := self._last_shipped_in(version):
            return order(entry.id)[:1] > last
        # A range alone may date from before the milestone grew.
        return entry.id == self._at_work_on and self._roadmap.scopes.ends_before(version, entry.id)

    def _last_shipped_in(self, version: str | None) -> OrderKey:
        """By the copy of the roadmap that was kept, and the archived folders. Empty if the copy names no phase."""
        if version not in self._last_shipped:
            snapshot = self._records.snapshot(version)
            ids = [entry.id for entry in snapshot.phases] if snapshot else []
            for home in self._records.archives if ids else ():
                ids += [identifier for identifier, _, _ in self._folders(home.path)] if home.version == version else []
            self._last_shipped[version] = max((order(id_)[:1] for id_ in ids if not is_backlog(id_)), default=())
        return self._last_shipped[version]

    def _is_renumbered(self, entry: RoadmapPhase) -> bool:
        """Where numbering has restarted, a shipped milestone's range covers new phases too; its archive tells."""
        old = self._snapshot_entry(entry.milestone, entry.id) if entry.by_range and entry.shipped else None
        return bool(old and not same_title(old.title, entry.title))

    def _folders(self, parent: str) -> list[tuple[str, str, str]]:
        return [
            (*folder_name(entry.name, self._free), entry.path)
            for entry in self._reading.entries(parent)
            if entry.is_folder and not (entry.name.startswith((".", "_")) or entry.name == "phases")
            if not is_archive(entry.name)
        ]

    def _live_folders(self) -> list[Slot]:
        by_id: dict[str, dict[str, str]] = defaultdict(dict)
        for parent in self._records.live:
            for identifier, title, path in self._folders(parent):
                if identifier[:1].isdigit() or parent.endswith("phases"):
                    by_id[identifier][path] = title
        return [slot for identifier, titles in by_id.items() for slot in self._folders_of(identifier, titles)]

    def _folders_of(self, identifier: str, titles: dict[str, str]) -> list[Slot]:
        """Each entry takes the folder that is most like it. Of two that both fit, an empty one comes second."""
        slots: dict[str, Slot] = {}
        free = self._free[identifier]
        empty = {path for path in titles if len(titles) > 1 and self._is_empty(path)}
        pairs = [(path, entry) for path in titles for entry in free[:64]]
        for path, entry in sorted(pairs, key=lambda pair: self._distance(titles[pair[0]], pair[0] in empty, pair[1])):
            title = titles[path]
            if path in slots or not any(entry is other for other in free[:64]):
                continue
            if same_title(entry.title, title) or not (slots or self._is_archived(entry) or self._is_old(title, entry)):
                free.remove(entry)
                slots[path] = self._slot(identifier, title, path, entry)
        twin = next(iter(slots.values()), None)
        for path, title in titles.items():
            if path in slots:
                continue
            slots[path] = self._slot(identifier, title, path, None)
            if twin and not (slots[path].shipped and not twin.shipped):
                self._reading.report(path, 1, f"is a second folder for phase {identifier}, beside {twin.path}")
                slots[path] = twin._replace(title=title or twin.title, path=path, second_folder=True)
            twin = twin or slots[path]
        return [slots[path] for path in titles]

    def _is_empty(self, folder: str) -> bool:
        return all(entry.name.startswith(".") for entry in self._reading.entries(folder))

    def _distance(self, title: str, is_empty: bool, entry: RoadmapPhase) -> tuple[bool, bool, bool, float, bool]:
        fits = same_title(entry.title, title)
        return not fits, self._is_archived(entry), is_empty, -likeness(entry.title, title), entry.shipped

    def _is_old(self, title: str, entry: RoadmapPhase) -> bool:
        """Whether a folder whose title is not the open entry's is that of a phase which shipped and was never moved."""
        if entry.shipped:
            return False
        records = self._records
        kept = [self._snapshot_entry(v, entry.id) for v in records.snapshots if v not in records.archived]
        if any(kept):
            return any(old and likeness(old.title, title) >= 0.5 for old in kept)
        return self._has_restarted and not entry.ticked and not likeness(entry.title, title)

    def _is_archived(self, entry: RoadmapPhase) -> bool:
        return entry.shipped and entry.milestone in self._records.archived

    def _archived_folders(self) -> list[Slot]:
        slots = []
        for parent, version in self._records.archives:
            for identifier, title, path in self._folders(parent):
                if not (identifier[:1].isdigit() or identifier in self._free or parent.endswith("phases")):
                    continue
                entry = next(
                    (e for e in self._free.get(identifier, ()) if self._was_archived_as(e, version, title)), None
                )
                if entry:
                    self._free[identifier].remove(entry)
                name = (entry.title if entry else "") or title
                milestone = version or (entry.milestone if entry and entry.shipped else None)
                slots.append(Slot(identifier, name, path, entry, milestone, True, True, is_backlog(identifier)))
        return slots

    def _was_archived_as(self, entry: RoadmapPhase, version: str | None, title: str) -> bool:
        is_done = entry.shipped or entry.ticked
        if version and entry.milestone == version:
            return is_done or same_title(entry.title, title)
        if version and entry.milestone is None:
            return same_title(entry.title, title) and (is_done or self._records.current in (version, None))
        return is_done and bool(title) and same_title(entry.title, title)

    def _without_folders(self) -> list[Slot]:
        return [self._slot(entry.id, "", None, entry) for entries in self._free.values() for entry in entries]

    def _slot(self, identifier: str, title: str, path: str | None, entry: RoadmapPhase | None) -> Slot:
        title = (entry.title if entry else "") or title
        if is_backlog(identifier) or (entry and entry.in_backlog and not path and self._stays_in_backlog(identifier)):
            return Slot(identifier, title, path, entry, None, False, False, backlog=True)
        milestone, shipped = self._listed_in(entry, title) if entry else self._unlisted_in(identifier, title)
        return Slot(identifier, title, path, entry, milestone, shipped, shipped and path is None)

    def _stays_in_backlog(self, identifier: str) -> bool:
        """GSD appends a new phase to the end of the file, below the Backlog heading, and may count on from 999."""
        parent = self._roadmap.phase(identifier.partition(".")[0])
        if "." in identifier and parent and not (parent.in_backlog or parent.shipped):
            return False
        return not self._last_planned <= order(identifier) < order("999")

    def _listed_in(self, entry: RoadmapPhase, title: str) -> tuple[str | None, bool]:
        """The milestone of a phase that the roadmap has, and whether it has shipped with it."""
        records = self._records
        version = entry.milestone or records.current
        if entry.shipped:
            return entry.milestone, True
        if version and version in records.recorded:
            # Work that was added after its milestone shipped joins the next one.
            return (version, True) if self._shipped_in(version, entry.id, title) else (records.open, False)
        return entry.milestone or (None if self._roadmap.is_set_apart(entry, version) else records.open), False

    def _unlisted_in(self, identifier: str, title: str) -> tuple[str | None, bool]:
        """Likewise for a folder that the roadmap does not have."""
        records = self._records
        ranged = self._roadmap.scopes.version_by_range(identifier)
        if ranged != records.open and self._roadmap.scopes.is_shipped(ranged) and ranged not in records.archived:
            return ranged, True
        for version in sorted(records.snapshots, key=order):
            if self._shipped_in(version, identifier, title):
                return version, True
        # The roadmap was written anew for this milestone, and either starts above the old folders or at 1 again.
        is_below = order(identifier) < self._first_open
        if not ranged and records.left_folders and (is_below or (self._has_restarted and identifier[:1].isdigit())):
            return None, True
        return records.open if records.is_closed(ranged) else ranged or records.open, False

    @cached_property
    def _first_open(self) -> OrderKey:
        """Once all have shipped, the last: shipping brings no older folder back to life."""
        entries = [entry for entry in self._roadmap.phases if not is_backlog(entry.id)]
        version = self._records.open
        unshipped = (order(e.id) for e in entries if not e.shipped or (version and e.milestone == version))
        return min(unshipped, default=order(entries[-1].id) if entries else ())

    @cached_property
    def _has_restarted(self) -> bool:
        """Whether the roadmap counts from 1 again over the folders of a shipped milestone."""
        first = self._roadmap.phase("1")
        kept = (self._snapshot_entry(version, "1") for version in self._records.snapshots)
        is_same = first is not None and any(old and same_title(old.title, first.title) for old in kept)
        return first is not None and not (first.shipped or is_same) and self._records.left_folders

    @cached_property
    def _last_planned(self) -> OrderKey:
        planned = (entry for entry in self._roadmap.phases if not entry.in_backlog and not is_backlog(entry.id))
        return max((order(entry.id) for entry in planned), default=())

    def _shipped_in(self, version: str, identifier: str, title: str) -> bool:
        """GSD's tool closes a milestone without touching the roadmap; the copy that it keeps says what was in it."""
        if version not in self._records.snapshots:
            entry = self._roadmap.phase(identifier)
            return entry is not None and (entry.milestone == version or entry.ticked or version == self._records.stated)
        entry = self._snapshot_entry(version, identifier)
        return bool(entry and same_title(entry.title, title))

    def _snapshot_entry(self, version: str | None, identifier: str) -> RoadmapPhase | None:
        snapshot = self._records.snapshot(version)
        entry = snapshot.phase(identifier) if snapshot else None
        return entry if entry and entry.milestone in (version, None) else None
