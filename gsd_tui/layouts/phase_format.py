"""What keeping the roadmap and its phases in order asks of a layout."""

from typing import Protocol

from gsd_tui.model.diagnosis import Advice, Disagreement
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Priority, Task, TaskState
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


class PhaseFormat(Protocol):
    # Whether a refresh changes what the roadmap claims, so that the user should see its diff.
    shows_refresh: bool
    # Whether `check_closable` asks for proof of the work. If not, the review checks or the user's word must give it.
    requires_proof: bool

    def require_roadmap(self, files: ProjectFiles) -> None:
        """Raises SpecGap if this layout does no work without one, and there is none."""
        return

    def refresh_roadmap(self, change: Change, project: Project) -> list[Advice]:
        """Brings the roadmap into line with the files, dropping no content. Returns what it left for the user."""

    def check_closable(self, phase: Phase) -> None:
        """Raises SpecGap for a gate of this layout's own. That every task is closed is checked by the caller."""

    def complete_phase(self, change: Change, project: Project, phase: Phase, attestation: str) -> None:
        """`attestation` is the user's word in place of the review checks, or empty."""

    def disagreements(self, change: Change) -> list[Disagreement]:
        """Between its files, as they will be once the change has landed. A reading's problems are not repeated."""
        return []

    def repair(self, change: Change) -> None:
        """Mends the disagreements that have one right answer."""
        return

    def set_task(self, change: Change, task: Task, state: TaskState | None, priority: Priority | None) -> None:
        raise SpecGap("a task of this layout has no status or priority to set")

    def add_task(self, change: Change, phase: Phase, title: str, acceptance: str, priority: Priority) -> Task:
        raise SpecGap("a task of this layout is added by planning its phase")
