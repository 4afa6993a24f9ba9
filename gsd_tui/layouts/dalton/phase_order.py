"""Which phase is active, which are next and which are finished, from the roadmap and the names of the phase files."""

from collections.abc import Mapping
from functools import cached_property

from gsd_tui.layouts.dalton.names import ARCHIVE, phase_path
from gsd_tui.layouts.dalton.roadmap import Pointer, Roadmap, Role
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import TaskState


class PhaseOrder:
    """`live` and `archived` give the path of each phase's file. A phase with both is live: it has been reopened."""

    def __init__(self, roadmap: Roadmap, live: Mapping[str, str], archived: Mapping[str, str]) -> None:
        self.roadmap = roadmap
        self.live = live
        self.archived = {phase: path for phase, path in archived.items() if phase not in live}
        self._pointers: dict[str, Pointer] = {pointer.phase: pointer for pointer in reversed(roadmap.pointers)}
        known = {*roadmap.sections, *live, *archived}
        known.update(p.phase for p in roadmap.pointers if p.role is not Role.ACTIVE or p.has_notes)
        # An Active link to a phase that is nowhere else is broken, unless there is nothing else to work on.
        self._broken = {phase for phase in roadmap.named(Role.ACTIVE) if live and phase not in known}
        pointed = (p.phase for p in roadmap.pointers if p.phase not in self._broken or p.title)
        self.ids = sorted({*known, *pointed}, key=int)
        self._ticked = {*roadmap.named(Role.COMPLETED), *self._called(TaskState.COMPLETED)}
        self._dropped = self._called(TaskState.SKIPPED)

    def _called(self, state: TaskState) -> set[str]:
        return {section.id for section in self.roadmap.sections.values() if section.state is state}

    def is_open(self, phase: str) -> bool:
        return not (phase in self._ticked or phase in self._dropped or phase in self.archived)

    @property
    def _named_active(self) -> list[str]:
        return [phase for phase in self.roadmap.named(Role.ACTIVE) if phase not in self._broken]

    @cached_property
    def active(self) -> str | None:
        """Where the pointer names a finished phase, the one after it. With no pointer, the lowest phase file."""
        named = self._named_active
        if named:
            later = [phase for phase in self.ids if int(phase) > int(named[0])]
            candidates = [*named, *self.roadmap.named(Role.NEXT), *later, *self.ids]
        else:
            candidates = [*sorted(self.live, key=int), *self.ids]
        return next(filter(self.is_open, candidates), None)

    def wanted(self, role: Role) -> list[str]:
        """The phases that belong under a role."""
        if role is Role.COMPLETED:
            return [phase for phase in reversed(self.ids) if phase in self._ticked or phase in self.archived]
        if self.active is None:
            return []
        active = list(dict.fromkeys([self.active, *filter(self.is_open, self._named_active)]))
        if role is Role.ACTIVE:
            return active
        waiting = [phase for phase in self.ids if self.is_open(phase) and phase not in active]
        named = [phase for phase in self.roadmap.named(Role.NEXT) if self.is_open(phase) and phase not in active]
        return named or [phase for phase in waiting if int(phase) > int(self.active)][:1]

    def file(self, phase: str) -> str | None:
        return self.live.get(phase) or self.archived.get(phase)

    def link(self, phase: str) -> str:
        """Where the phase's file is, or will be."""
        return self.file(phase) or (phase_path(phase, ARCHIVE) if phase in self._ticked else phase_path(phase))

    def title(self, phase: str) -> str:
        section, pointer = self.roadmap.sections.get(phase), self._pointers.get(phase)
        return (section.title if section else "") or (pointer.title if pointer else "")

    def phase(self, phase: str) -> Phase:
        """What is known of it without opening its file."""
        section, pointer = self.roadmap.sections.get(phase), self._pointers.get(phase)
        return Phase(
            id=phase,
            title=self.title(phase) or f"Phase {phase}",
            path=self.file(phase),
            roadmap_line=section.heading.line + 1 if section else pointer.line + 1 if pointer else None,
            goal=section.goal if section else "",
            ticked=phase in self._ticked,
            dropped=phase in self._dropped and phase not in self._ticked,
            archived=phase in self.archived,
            signed_off=phase in self.archived,
            discussed=True,
        )
