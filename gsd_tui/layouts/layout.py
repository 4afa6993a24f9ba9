"""One planning folder, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.next_step import NextStep
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles

if TYPE_CHECKING:
    from gsd_tui.layouts.draft_format import DraftFormat
    from gsd_tui.layouts.lifecycle_format import LifecycleFormat
    from gsd_tui.layouts.phase_format import PhaseFormat
    from gsd_tui.layouts.task_format import TaskFormat
    from gsd_tui.layouts.trace_format import TraceFormat
    from gsd_tui.layouts.uat_format import UatFormat
    from gsd_tui.layouts.verification_format import VerificationFormat


class Layout(ABC):
    """The formats that write are imported on first use, which keeps them off the path of every start."""

    name: ClassVar[str]
    folder: ClassVar[str]

    def __init__(self, files: ProjectFiles) -> None:
        self.files = files
        # Where the roadmap lies: `folder`, or a workstream in it.
        self.root = self.folder
        self.workstream: str | None = None
        # For a first frame: a read may leave out the details of finished work.
        self.skims = False

    @abstractmethod
    def read(self, *, archived: bool = False, changed: Collection[str] | None = None) -> Project:
        """Archived phases are always listed, but have their tasks and evidence only with `archived`.

        `changed` promises that no other path has changed since the last read.
        """

    @property
    @abstractmethod
    def tasks(self) -> "TaskFormat": ...

    @property
    @abstractmethod
    def phases(self) -> "PhaseFormat": ...

    @property
    @abstractmethod
    def drafts(self) -> "DraftFormat": ...

    @property
    def lifecycle(self) -> "LifecycleFormat":
        raise SpecGap(f"the {self.name} layout has no milestones, todos or pauses")

    @property
    def uat(self) -> "UatFormat":
        raise SpecGap(f"the {self.name} layout has no UAT")

    @property
    def traces(self) -> "TraceFormat":
        raise SpecGap(f"the {self.name} layout has no requirements")

    def verification_of(self, phase: Phase) -> "VerificationFormat":
        raise SpecGap(f"the {self.name} layout has no verification reports")

    @abstractmethod
    def slash_command(self, step: NextStep) -> str | None:
        """What does the step in a coding agent that has this layout's own prompts."""

    def slash_command_for(self, item: InboxItem) -> str | None:
        """The same for an inbox item that no step deals with."""
        return None

    def requirement_texts(self, phase: Phase) -> dict[str, str]:
        """What each of the phase's requirements says, by id. One that is not found is left out."""
        return {}

    def listed_decisions(self, path: str, text: str) -> list[int] | None:
        """The first line of each, from 0, in a file that lists decisions in a form of the layout's own. Else None."""
        return None

    def with_freshness(self, phase: Phase) -> Phase:
        """The phase with its verification checked against later work, which a read does only for unclaimed phases."""
        return phase

    def root_to_lock(self) -> str | None:
        """The folder whose GSD locks a write must take. Raises if this project must not be written."""
        return None
