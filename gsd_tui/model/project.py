"""Everything that one reading of a planning folder found."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import phase_id
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task


class Problem(NamedTuple):
    path: str
    line: int
    message: str


class Milestone(NamedTuple):
    version: str
    name: str
    shipped: bool


class Position(NamedTuple):
    """Where the project says that it is. A `binding` position is the only phase that tasks are taken from."""

    phase: str | None = None
    phase_complete: bool = False
    milestone_complete: bool = False
    binding: bool = False
    next_phase: str | None = None


class Blocker(NamedTuple):
    path: str
    line: int
    text: str
    phases: tuple[str, ...] = ()
    milestones: tuple[str, ...] = ()


class Handoff(NamedTuple):
    path: str
    phase: str | None
    next_action: str = ""


class Note(NamedTuple):
    """An open quick task, debug note or todo."""

    kind: str
    title: str
    path: str


@dataclass(frozen=True, slots=True)
class Project:
    """`phases` are in the order of their ids. `verifies` is whether the layout keeps verification reports."""

    layout: str
    name: str
    roadmap_path: str
    phases: tuple[Phase, ...]
    verifies: bool = True
    milestone: str | None = None
    milestones: tuple[Milestone, ...] = ()
    workstream: str | None = None
    workstreams: tuple[str, ...] = ()
    position: Position = field(default_factory=Position)
    jobs: tuple[Job, ...] = ()
    handoff: Handoff | None = None
    blockers: tuple[Blocker, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def live_phases(self) -> list[Phase]:
        return [phase for phase in self.phases if not phase.archived]

    @property
    def current_phases(self) -> list[Phase]:
        """The work of the milestones that have not shipped."""
        return [phase for phase in self.phases if phase.counts and not phase.shipped]

    @property
    def has_shipped(self) -> bool:
        """Whether the last milestone is closed and no new one has begun."""
        shipped = {milestone.version for milestone in self.milestones if milestone.shipped}
        return not self.current_phases and bool(shipped) and self.milestone in (*shipped, None)

    def find_phase(self, spelling: str | None) -> Phase | None:
        """Of several with one id, the one that is still being worked on."""
        wanted = phase_id(spelling or "")
        found = [phase for phase in self.phases if phase.id == wanted]
        return min(found, key=lambda phase: (phase.archived, phase.shipped), default=None)

    def phase(self, spelling: str) -> Phase:
        phase = self.find_phase(spelling)
        if phase is None:
            known = ", ".join(phase.id for phase in self.live_phases if phase.counts) or "none"
            raise SpecGap(f"phase {spelling} not found", f"The phases are: {known}.")
        return phase

    def find_task(self, task_id: str | None) -> tuple[Phase, Task] | None:
        """By exact id, among the phases that are not archived."""
        found = ((phase, task) for phase in self.live_phases for task in phase.tasks if task.id == task_id)
        return min(found, key=lambda pair: (pair[0].shipped, not pair[1].is_open), default=None)
