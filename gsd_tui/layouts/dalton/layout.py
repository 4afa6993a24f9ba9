"""`planning/` behind the Layout interface."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from gsd_tui.layouts.dalton.names import FOLDER, roadmap_path
from gsd_tui.layouts.dalton.reader import read_project
from gsd_tui.layouts.layout import Layout
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.next_step import NextStep, StepKind
from gsd_tui.model.project import Project

if TYPE_CHECKING:
    from gsd_tui.layouts.draft_format import DraftFormat
    from gsd_tui.layouts.phase_format import PhaseFormat
    from gsd_tui.layouts.task_format import TaskFormat

_SLASH_COMMANDS = {
    StepKind.RUN: "/do-next-task",
    StepKind.PLAN: "/plan-phase {}",
    StepKind.COMPLETE_PHASE: "/complete-phase {}",
    StepKind.NEW_MILESTONE: "/synthesize-roadmap",
}


class DaltonLayout(Layout):
    name = "dalton"
    folder = FOLDER

    def read(self, *, archived: bool = False, changed: Collection[str] | None = None) -> Project:
        """An archived phase is one file, so it is always read. `files` remembers each parse until its file changes."""
        return read_project(Reading(self.files))

    @property
    def tasks(self) -> "TaskFormat":
        from gsd_tui.layouts.dalton.tasks import DaltonTasks

        return DaltonTasks(roadmap_path(self.files))

    @property
    def phases(self) -> "PhaseFormat":
        from gsd_tui.layouts.dalton.phases import DaltonPhases

        return DaltonPhases(roadmap_path(self.files))

    @property
    def drafts(self) -> "DraftFormat":
        from gsd_tui.layouts.dalton.drafts import DaltonDrafts

        return DaltonDrafts()

    def slash_command(self, step: NextStep) -> str | None:
        command = _SLASH_COMMANDS.get(StepKind.PLAN if step.is_unprovable else step.kind)
        return command.format(step.phase) if command else None
