"""Refreshing the roadmap and closing a phase, on GSD's layout."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from gsd_tui.layouts.gsd import health
from gsd_tui.layouts.gsd.edits.closing import close_phase
from gsd_tui.layouts.gsd.edits.pending import project_after, require_readable, same_phase
from gsd_tui.layouts.gsd.edits.roadmap import RoadmapEdit, edit_roadmap
from gsd_tui.layouts.gsd.health.roadmap import way_to_close, ways_to_settle
from gsd_tui.layouts.gsd.lifecycle.pausing import retire_notes
from gsd_tui.layouts.phase_format import PhaseFormat
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.model.actions.insight import VerifyPhase
from gsd_tui.model.actions.reviews import OpenUat, StartUat
from gsd_tui.model.diagnosis import Advice, Disagreement
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.words import NOT_PASSED
from gsd_tui.store.change import Change


class GsdPhases(PhaseFormat):
    shows_refresh = True
    requires_proof = True

    def __init__(self, root: str) -> None:
        self._root = root

    def refresh_roadmap(self, change: Change, project: Project) -> list[Advice]:
        project = project_after(change, self._root)
        require_readable(project.unreadable)
        # A verified phase that STATE has not left is for complete-phase, which also moves STATE on.
        reached = [order(at) for at in (project.position.phase, project.frontier and project.frontier.id) if at]
        left = {phase.key for phase in project.current_phases if any(order(phase.id) < later for later in reached)}

        def refreshed(edit: RoadmapEdit) -> None:
            for phase in project.current_phases:
                closed = phase.state is PhaseState.COMPLETE and (phase.claimed or phase.key in left)
                edit.show_plans(replace(phase, ticked=phase.ticked or closed))
                if closed:
                    edit.close(phase, "")

        edit_roadmap(change, self._root, refreshed)
        slipped = [Advice(f"Line {p.line}: {p.message}.") for p in project.problems if p.path == project.roadmap_path]
        return [*(note for phase in project.current_phases for note in _left_to_owner(phase, left)), *slipped]

    def check_closable(self, phase: Phase) -> None:
        if phase.shipped:
            raise SpecGap(f"phase {phase.id} has already shipped", "Its milestone is closed.")
        require_readable(phase.unreadable)
        verdict = phase.verification.written if phase.claimed else phase.verification.verdict
        if verdict is not Verdict.PASSED:
            hint = "A phase closes on a passed verification."
            raise SpecGap(f"phase {phase.id} {NOT_PASSED[verdict]}", hint, _way_to_pass(phase, verdict))
        if phase.has_gaps:
            remedies = (_way_to_pass(phase, Verdict.GAPS_FOUND), Remedy("test it again", OpenUat(phase.id), "u"))
            raise SpecGap(f"phase {phase.id} has an unresolved UAT issue", "", *remedies)

    def complete_phase(self, change: Change, project: Project, phase: Phase, attestation: str) -> None:
        project = project_after(change, self._root)
        phase = same_phase(project, phase)
        require_readable(project.unreadable)
        self.check_closable(phase)
        retire_notes(change, project, phase)
        decision = attestation and f"Closed on the owner's word, in place of the review checks: {attestation}"
        close_phase(change, self._root, phase, decision, datetime.now(UTC))

    def disagreements(self, change: Change) -> list[Disagreement]:
        return health.disagreements(change, self._root)

    def repair(self, change: Change) -> None:
        health.repair(change, self._root)


def _way_to_pass(phase: Phase, verdict: Verdict) -> Remedy:
    if verdict is Verdict.HUMAN_NEEDED:
        return Remedy("test it", OpenUat(phase.id) if phase.uat else StartUat(phase.id), "u")
    if verdict is Verdict.GAPS_FOUND:
        return Remedy("plan the fixes", PlanPhase(phase.id, gaps=True), "p")
    return Remedy("verify it", VerifyPhase(phase.id), "v")


def _left_to_owner(phase: Phase, left: set[str]) -> Iterator[Advice]:
    if evidence := phase.conflict:
        yield Advice(f"Phase {phase.id} stays ticked, although {evidence}.", ways_to_settle(phase))
    elif phase.state is PhaseState.COMPLETE and not phase.claimed and phase.key not in left:
        yield Advice(f"Phase {phase.id} passed verification.", [way_to_close(phase)])
    if phase.roadmap_line is None:
        yield Advice(f"Phase {phase.id} has a folder, but the roadmap does not list it.")
    if claimed := [task.id for task in phase.open_tasks if task.ticked]:
        yield Advice(f"Ticked without a summary, and left so: {', '.join(claimed)}.")
