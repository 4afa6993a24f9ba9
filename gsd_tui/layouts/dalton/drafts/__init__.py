"""Dalton's side of drafting. A draft is the whole file as it will be."""

from gsd_tui.layouts.dalton.drafts.phase import PhaseDraft
from gsd_tui.layouts.dalton.drafts.roadmap import RoadmapDraft
from gsd_tui.layouts.draft_format import DraftFormat, Subject
from gsd_tui.model.errors import UsageError
from gsd_tui.model.ids import phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles


class DaltonDrafts(DraftFormat):
    def roadmap(self, project: Project) -> Subject:
        return RoadmapDraft(project)

    def phase(self, project: Project, spelling: str) -> Phase:
        """A phase file is a phase, whether or not the roadmap has its section yet."""
        number = phase_id(spelling)
        if not (number.isascii() and number.isdecimal() and len(number) < 10):
            raise UsageError(f"{spelling} is not a phase number", "Dalton's phases are whole numbers.")
        return project.find_phase(number) or Phase(number, f"Phase {number}")

    def plan(self, files: ProjectFiles, project: Project, phase: Phase, *, gaps: bool) -> Subject:
        if gaps:
            raise UsageError("planning for gaps needs verification or UAT files, which Dalton's layout does not have")
        return PhaseDraft(project, phase)
