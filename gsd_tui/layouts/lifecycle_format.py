"""What a layout with milestones does for a project, from its start to its shipping."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem
from gsd_tui.store.change import Change

BUSINESS_FIELDS = ("Customer", "Revenue model", "Success metric", "Strategy notes")


class Charter(NamedTuple):
    """`business` holds the lines of the Business Context by label; without any, the section is left out."""

    name: str
    about: str
    core_value: str
    business: Mapping[str, str]


class NewPhase(NamedTuple):
    """`references` are the documents that its plans must follow."""

    title: str
    goal: str = ""
    requirements: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    references: tuple[str, ...] = ()


class NewMilestone(NamedTuple):
    """`requirements` are texts by id."""

    version: str
    name: str
    requirements: Mapping[str, str]
    phases: Sequence[NewPhase]
    goal: str = ""


class RequirementIds(NamedTuple):
    """Those `defined` now, those of them that are `kept` when a milestone opens, and all that were ever `used`."""

    defined: Collection[str]
    kept: Collection[str]
    used: Collection[str]


class Settlement(StrEnum):
    REOPEN = "reopen"
    ACCEPT = "accept"
    SKIP = "skip"
    DONE = "done"


class Pausing(NamedTuple):
    """`command` goes on with the work in a coding agent, and `uncommitted` are lines of `git status --porcelain`."""

    phase: Phase | None
    task: str | None
    command: str
    note: str
    uncommitted: Sequence[str]


class Resumed(NamedTuple):
    """What was written down at a pause. `notes` are the paths of the pause notes, which stay."""

    phase: str | None
    phase_name: str
    timestamp: str
    # Nothing if work still stands where it was paused.
    why_old: str
    action: str
    remarks: str
    completed: Sequence[str]
    remaining: Sequence[str]
    blockers: Sequence[str]
    human_actions: Sequence[str]
    decisions: Sequence[str]
    # None where nobody wrote them down.
    uncommitted: Sequence[str] | None
    notes: Sequence[str]


class LifecycleFormat(Protocol):
    """Each method works from the files as `change` has them, and raises SpecGap for a gate that is closed."""

    def version_label(self, typed: str) -> str:
        """A milestone's version as the files spell it. Raises UsageError for a text that is none."""

    def require_no_project(self, change: Change) -> None: ...

    def start_project(self, change: Change, charter: Charter, first: NewMilestone, code: str | None) -> str:
        """`code` starts the name of each phase's folder. Gives the path of the project's description."""

    def requirement_ids(self, change: Change) -> RequirementIds: ...

    def open_milestone(self, change: Change, new: NewMilestone) -> None: ...

    def add_phase(self, change: Change, new: NewPhase, after: str | None, taken: Collection[str]) -> Phase:
        """At the end of the open milestone, or `after` a phase. `taken` are numbers that it must not get."""

    def capture(self, change: Change, idea: str) -> str:
        """Gives the backlog's path."""

    def add_todo(self, change: Change, text: str, area: str, severity: str | None) -> str:
        """Gives its path."""

    def finish_todo(self, change: Change, path: str) -> str:
        """Gives its new path."""

    def settle(self, change: Change, phase: Phase, how: Settlement, reason: str, decision: str) -> None:
        """`reason` is the owner's, and `decision` the sentence that records it."""

    def audit(self, change: Change, version: str) -> list[Problem]:
        """What is still open in the milestone."""

    def ship(self, change: Change, version: str, name: str, known_gaps: Collection[str]) -> str:
        """Refuses a finding of the audit that is not among `known_gaps`. Gives the path of the list of milestones."""

    def to_review(self, change: Change) -> list[Problem]:
        """What to ask of each part of the project's description, once a milestone has shipped."""

    def pause(self, change: Change, where: Pausing) -> Sequence[str]:
        """Gives the paths of the handoff and of the note."""

    def is_written_by_pause(self, path: str) -> bool: ...

    def resume(self, change: Change) -> Resumed: ...

    def discard_handoff(self, change: Change) -> str:
        """Gives its path."""
