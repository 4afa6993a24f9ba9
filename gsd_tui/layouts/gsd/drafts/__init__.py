"""GSD's side of drafting."""

from gsd_tui.layouts.discussion import Discussion, EarlierDecision, Recorded
from gsd_tui.layouts.draft_format import DraftFormat, Subject, require_live
from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.drafts.decisions_index import earlier_decisions
from gsd_tui.layouts.gsd.drafts.discussion import record_discussion
from gsd_tui.layouts.gsd.drafts.documents import DocumentDraft
from gsd_tui.layouts.gsd.drafts.kinds import KINDS, Place, kinds_named
from gsd_tui.layouts.gsd.drafts.plans import PlansDraft
from gsd_tui.layouts.gsd.drafts.roadmap import RoadmapDraft
from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


class GsdDrafts(DraftFormat):
    def __init__(self, root: str) -> None:
        self._root = root

    def roadmap(self, project: Project) -> Subject:
        return RoadmapDraft(self._root, project)

    def phase(self, project: Project, spelling: str) -> Phase:
        return project.phase(spelling)

    def plan(self, files: ProjectFiles, project: Project, phase: Phase, *, gaps: bool) -> Subject:
        return PlansDraft(files, self._root, project, phase, gaps=gaps)

    def document_kinds(self, files: ProjectFiles, name: str, *, force: bool) -> list[str]:
        config, wanted = read_config(files, self._root), kinds_named(name)
        for switch in (kind.switch for kind in wanted if kind.switch and not force):
            if not switch.is_on(config):
                anyway = Remedy("draft it anyway", Retry(force=True), "d")
                raise SpecGap(f"{switch.key} is off in config.json", "Turn it on there.", anyway)
        return [known for known, kind in KINDS.items() if kind in wanted]

    def document(self, files: ProjectFiles, project: Project, kind: str, phase: str | None) -> Subject:
        wanted = KINDS[kind]
        spelling = {Place.TOP: None, Place.PHASE: phase or project.position.phase}.get(wanted.place, phase)
        if wanted.place is Place.PHASE and spelling is None:
            raise UsageError(f"{wanted.file} belongs to a phase", "Give its number after the kind.")
        owner = project.phase(spelling) if spelling else None
        if owner and (owner.path is None or wanted.place is Place.PHASE):
            require_live(owner)
        return DocumentDraft(files, self._root, project, wanted, owner)

    def earlier_decisions(self, files: ProjectFiles, project: Project, phase: Phase) -> list[EarlierDecision]:
        return earlier_decisions(files, self._root, project, phase)

    def record_discussion(self, change: Change, project: Project, phase: Phase, said: Discussion) -> Recorded:
        return record_discussion(change, self._root, project, phase, said)
