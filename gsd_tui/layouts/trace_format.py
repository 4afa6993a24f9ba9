"""What a layout with requirements knows of them, and of the work that answers for each."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task


class Reach(Enum):
    CURRENT = auto()
    LATER = auto()
    OUT_OF_SCOPE = auto()


class Requirement(NamedTuple):
    """`ticked` is None without a checkbox. Lines count from 0."""

    id: str
    text: str
    line: int
    ticked: bool | None
    reach: Reach


class Source(NamedTuple):
    """A file of requirements. `milestone` is None for the live one, and `mapped` pairs its ids with phases."""

    path: str
    milestone: str | None
    requirements: Sequence[Requirement]
    mapped: Sequence[tuple[str, str]]


class Thread(NamedTuple):
    """One phase's part in a requirement. `phase` is None where the project has no such phase."""

    phase_id: str
    phase: Phase | None
    plans: tuple[Task, ...]


class TraceFormat(Protocol):
    def sources(self) -> Iterator[Source]:
        """The live file, then the archived ones from the highest version down."""

    def tracer(self, project: Project, source: Source) -> Callable[[str], list[Thread]]:
        """What gives the threads of a requirement of that source, by its id."""
