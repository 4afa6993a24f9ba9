"""GSD's side of drafting."""

from gsd_tui.layouts.draft_format import Subject
from gsd_tui.layouts.gsd.drafts.plans import PlansDraft
from gsd_tui.layouts.gsd.drafts.roadmap import RoadmapDraft
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles


class GsdDrafts:
    def __init__(self, root: str) -> None:
        self._root = root

    def roadmap(self, project: Project) -> Subject:
        return RoadmapDraft(self._root, project)

    def phase(self, project: Project, spelling: str) -> Phase:
        return project.phase(spelling)

    def plan(self, files: ProjectFiles, project: Project, phase: Phase, *, gaps: bool) -> Subject:
        return PlansDraft(files, self._root, project, phase, gaps=gaps)
