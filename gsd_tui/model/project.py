"""Everything that one reading of a planning folder found."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from gsd_tui.model.artifact import Artifact
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import order, phase_id
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.phase import Problem as Problem
from gsd_tui.model.task import Task

# Among workstreams, the roadmap at the top of the planning folder. No folder has this name.
TOP_LEVEL = "."


class Feature(Enum):
    """What a layout keeps in its files. Ask for the one that the work at hand needs."""

    VERIFICATION = auto()
    UAT = auto()
    MILESTONES = auto()
    # The roadmap's ticks are kept apart from the evidence, so the two can disagree and be settled.
    CLAIMS = auto()
    # A task's state is a word that its owner sets.
    TASK_STATUS = auto()
    # The roadmap points at one phase, and tasks are taken from no other.
    ACTIVE_PHASE = auto()


class Milestone(NamedTuple):
    version: str
    name: str
    shipped: bool


class Position(NamedTuple):
    """Where the project says that it is."""

    phase: str | None = None
    phase_complete: bool = False
    milestone_complete: bool = False
    next_phase: str | None = None
    last_activity: str = ""
    stopped_at: str = ""
    # What `stopped_at` or the resume file names.
    stopped_phase: str | None = None
    stopped_task: str | None = None
    # The phase that `last_activity` names.
    active_in: str | None = None
    at_checkpoint: bool = False
    awaits_execution: bool = False
    awaits_verification: bool = False
    resume_file: str = ""
    updated_at: datetime | None = None
    # The file that says so.
    path: str = ""


class Blocker(NamedTuple):
    path: str
    line: int
    text: str
    phases: tuple[str, ...] = ()
    milestones: tuple[str, ...] = ()
    # It holds nothing up: it is a rule to keep or a risk to mind, or a whole phase was built in spite of it.
    is_note: bool = False
    # It reads as advice that names something to settle, which is for whoever plans its phase.
    is_for_planning: bool = False
    # It waits for other people, or for what no agent can do. Work can go around that for any length of time.
    awaits_others: bool = False
    # Work has gone on in spite of it.
    is_old: bool = False


class Handoff(NamedTuple):
    """Where work was paused, by HANDOFF.json or by a pause note alone."""

    path: str
    phase: str | None
    next_action: str = ""
    written_at: datetime | None = None
    # The phases that have had commits since. Where it names none itself, "" stands for work in no phase.
    committed_since: frozenset[str] = frozenset()
    # Its next action is to discuss, plan or execute its phase.
    before_building: bool = False
    unreadable: bool = False

    @property
    def is_note(self) -> bool:
        return self.path.endswith(".md")


class LaterWork(NamedTuple):
    """What git shows since a record's last change. `unplanned` are the commits that name no plan or quick task."""

    commits: int = 0
    unplanned: int = 0
    # A commit says that a person passed the work of its phase.
    is_approved: bool = False
    # Or that of these plans, by their `scope_key`.
    approved_plans: frozenset[str] = frozenset()
    # A commit closes its phase.
    is_closed: bool = False
    # Its milestone has a tag.
    is_released: bool = False


@dataclass(frozen=True)
class Project:
    """`phases` are in the order of their ids. `milestone` is the one being worked on, or the last to ship."""

    layout: str
    name: str
    roadmap_path: str
    phases: tuple[Phase, ...]
    features: frozenset[Feature] = frozenset({Feature.VERIFICATION, Feature.UAT, Feature.MILESTONES, Feature.CLAIMS})
    # It has phases, and its layout runs nothing without a roadmap.
    lacks_roadmap: bool = False
    # Its files are in a form that we read and never write.
    is_read_only: bool = False
    milestone: str | None = None
    milestones: tuple[Milestone, ...] = ()
    # The day on which the last one shipped.
    shipped_at: datetime | None = None
    workstream: str | None = None
    workstreams: tuple[str, ...] = ()
    position: Position = field(default_factory=Position)
    jobs: tuple[Job, ...] = ()
    handoff: Handoff | None = None
    blockers: tuple[Blocker, ...] = ()
    # Those that lie in no phase's folder.
    artifacts: tuple[Artifact, ...] = ()
    problems: tuple[Problem, ...] = ()
    # Those of the problems that leave the roadmap or STATE itself in doubt.
    unreadable: tuple[Problem, ...] = ()
    # For each file that leaves something open.
    later_work: Mapping[str, LaterWork] = field(default_factory=dict)

    def has(self, feature: Feature) -> bool:
        return feature in self.features

    def work_since(self, path: str) -> LaterWork:
        return self.later_work.get(path, LaterWork())

    @property
    def live_phases(self) -> list[Phase]:
        return [phase for phase in self.phases if not phase.archived]

    @cached_property
    def current_phases(self) -> list[Phase]:
        """The work of the milestones that have not shipped."""
        return [phase for phase in self.phases if phase.adds_to_progress and not phase.shipped]

    @property
    def intended_phases(self) -> list[Phase]:
        """The current phases, without an empty folder that the roadmap does not list."""
        phases = self.current_phases
        if self.first_listed:
            return [phase for phase in phases if phase.roadmap_line or phase.has_begun]
        return [phase for phase in phases if phase.id[:1].isdigit() or phase.has_begun]

    @cached_property
    def phases_with_results(self) -> list[Phase]:
        """The current ones in which work was finished. A folder that the roadmap lacks is not later work."""
        phases = self.current_phases
        listed = [phase for phase in phases if phase.roadmap_line is not None]
        return [phase for phase in listed or phases if phase.has_results]

    @property
    def frontier(self) -> Phase | None:
        return self.phases_with_results[-1] if self.phases_with_results else None

    @cached_property
    def last_tried(self) -> Phase | None:
        """The latest of those that a person has seen at work."""
        tried = (phase for phase in reversed(self.phases_with_results) if phase.was_attended or phase.has_passed_a_test)
        return next(tried, None)

    @cached_property
    def first_listed(self) -> Phase | None:
        return next((phase for phase in self.phases if phase.roadmap_line), None)

    def has_results_beyond(self, phase: Phase) -> bool:
        return self.frontier is not None and order(self.frontier.id) > order(phase.id)

    def has_gone_past(self, phase: Phase) -> bool:
        """By any record's word: the roadmap, a later phase or STATE."""
        position = self.position
        if phase.id == position.phase and not phase.claimed:
            # "Completed" may speak of one plan, where its owner keeps summaries at all.
            return (position.phase_complete or position.milestone_complete) and not phase.has_results
        is_before_state = position.phase is not None and order(position.phase) > order(phase.id)
        return phase.claimed or self.has_results_beyond(phase) or is_before_state

    @cached_property
    def verifies_phases(self) -> bool:
        return any(phase.verification.path for phase in self.phases)

    @cached_property
    def skips_verification(self) -> bool:
        """Whether its owner closes phases and goes on, and has verified none."""
        built = [phase for phase in self.live_phases if phase.has_results]
        is_closing = len(built) > 1 and built[0].claimed
        return is_closing and not any(phase.verification.path for phase in built)

    @cached_property
    def goes_without_summaries(self) -> bool:
        """Whether its owner has ticked three phases or more in which no plan has one."""
        return sum(bool(phase.claimed and phase.tasks and not phase.has_results) for phase in self.current_phases) > 2

    @property
    def shipped_versions(self) -> set[str]:
        return {milestone.version for milestone in self.milestones if milestone.shipped}

    @cached_property
    def has_shipped(self) -> bool:
        """Whether the last milestone is closed and no new one has begun."""
        shipped = self.shipped_versions
        return not self.current_phases and bool(shipped) and self.milestone in (*shipped, None)

    def milestone_name(self, version: str) -> str:
        return next((known.name for known in self.milestones if known.version == version), "")

    def phases_of(self, version: str | None) -> list[Phase]:
        """The live phases that ship with a milestone. Where the project names none, its open phases take any name."""
        return [
            phase
            for phase in self.live_phases
            if not phase.backlog
            and (phase.milestone == version or not (self.milestone or phase.milestone or phase.shipped))
        ]

    @property
    def milestone_phases(self) -> list[Phase]:
        """The work of the milestone under way, without that of one that is paused or only planned."""
        own = [phase for phase in self.current_phases if phase.milestone == self.milestone]
        return own or self.current_phases

    @property
    def open_milestone(self) -> str | None:
        """The one that a new phase joins."""
        return None if self.is_between_milestones else self.milestone

    @property
    def is_between_milestones(self) -> bool:
        """Phases that were added since the last one shipped may be under way all the same."""
        return self.has_shipped or self.milestone in self.shipped_versions

    def may_work_in(self, phase_id: str) -> bool:
        """Whether a task of this phase may be taken now."""
        return not self.has(Feature.ACTIVE_PHASE) or phase_id == self.position.phase

    def phase_after(self, phase: Phase) -> Phase | None:
        if self.has(Feature.ACTIVE_PHASE):
            return self.find_phase(self.position.next_phase)
        at = bisect_right(self._unclaimed, order(phase.id), key=lambda other: order(other.id))
        return self._unclaimed[at] if at < len(self._unclaimed) else None

    @cached_property
    def _unclaimed(self) -> list[Phase]:
        return [phase for phase in self.current_phases if not phase.claimed]

    @cached_property
    def _by_id(self) -> dict[str, Phase]:
        best_first = sorted(self.phases, key=lambda phase: (phase.archived, phase.shipped, phase.second_folder))
        return {phase.id: phase for phase in reversed(best_first)}

    def find_phase(self, spelling: str | None) -> Phase | None:
        """Of several with one id, the one that is still being worked on."""
        return self._by_id.get(phase_id(spelling or ""))

    def phase(self, spelling: str) -> Phase:
        phase = self.find_phase(spelling)
        if phase is None:
            known = ", ".join(phase.id for phase in self.live_phases if phase.counts) or "none"
            raise SpecGap(f"phase {spelling} not found", f"The phases are: {known}.")
        return phase

    def find_task(self, task_id: str | None) -> tuple[Phase, Task] | None:
        """By exact id, among the phases that are not archived."""
        found = ((phase, task) for phase in self.live_phases for task in phase.tasks if task.id == task_id)
        return min(found, key=lambda pair: (pair[0].shipped, pair[0].second_folder, not pair[1].is_open), default=None)
