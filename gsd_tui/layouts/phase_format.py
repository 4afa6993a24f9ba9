"""What refreshing the roadmap and closing a phase ask of a layout."""

from typing import Protocol

from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change


class PhaseFormat(Protocol):
    # Whether a refresh changes what the roadmap claims, and so must be shown before it is written.
    refresh_needs_review: bool

    def refresh_roadmap(self, change: Change, project: Project) -> list[str]:
        """Brings the roadmap into line with the files, dropping no content. Returns what it left for the user."""

    def check_closable(self, phase: Phase) -> None:
        """Raises SpecGap for a gate of this layout's own. That every task is closed is checked by the caller."""

    def complete_phase(self, change: Change, project: Project, phase: Phase, attestation: str) -> None:
        """`attestation` is the user's word in place of the review checks, or empty."""
