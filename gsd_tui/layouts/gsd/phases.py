"""Refreshing the roadmap and closing a phase, on GSD's layout."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits.closing import close_phase
from gsd_tui.layouts.gsd.edits.pending import project_after, same_phase
from gsd_tui.layouts.gsd.edits.roadmap import RoadmapEdit, edit_roadmap
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.next_step import route
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.words import NOT_PASSED
from gsd_tui.store.change import Change


class GsdPhases:
    refresh_needs_review = True

    def __init__(self, root: str) -> None:
        self._root = root

    def refresh_roadmap(self, change: Change, project: Project) -> list[str]:
        project = project_after(change, self._root)
        # A verified phase that STATE has not left is for complete-phase, which also moves STATE on.
        left = {phase.key for phase in route(project).passed_over}

        def refreshed(edit: RoadmapEdit) -> None:
            for phase in project.current_phases:
                closed = phase.state is PhaseState.COMPLETE and (phase.claimed or phase.key in left)
                edit.show_plans(replace(phase, ticked=phase.ticked or closed))
                if closed:
                    edit.close(phase, "")

        edit_roadmap(change, self._root, refreshed)
        slipped = [f"Line {p.line}: {p.message}." for p in project.problems if p.path == project.roadmap_path]
        return [*(note for phase in project.current_phases for note in _left_to_owner(phase, left)), *slipped]

    def check_closable(self, phase: Phase) -> None:
        if phase.shipped:
            raise SpecGap(f"phase {phase.id} has already shipped", "Its milestone is closed.")
        verdict = phase.verification.written if phase.claimed else phase.verification.verdict
        if verdict is not Verdict.PASSED:
            hint = f"A phase closes on a passed verification. Run `gsd-tui {_way_to_pass(phase, verdict)}`."
            raise SpecGap(f"phase {phase.id} {NOT_PASSED[verdict]}", hint)
        if phase.has_gaps:
            hint = f"Run `gsd-tui plan-phase {phase.id} --gaps`, or test it again."
            raise SpecGap(f"phase {phase.id} has an unresolved UAT issue", hint)

    def complete_phase(self, change: Change, project: Project, phase: Phase, attestation: str) -> None:
        phase = same_phase(project_after(change, self._root), phase)
        self.check_closable(phase)
        for entry in change.files.entries(phase.path) if phase.path else ():
            if entry.name.startswith(".continue-here") and entry.name.endswith(".md"):
                change.delete(entry.path)
        decision = attestation and f"Closed on the owner's word, in place of the review checks: {attestation}"
        close_phase(change, self._root, phase, decision, datetime.now(UTC))


def _way_to_pass(phase: Phase, verdict: Verdict) -> str:
    if verdict is Verdict.HUMAN_NEEDED:
        return "uat list" if phase.uat else f"uat start {phase.id}"
    return f"plan-phase {phase.id} --gaps" if verdict is Verdict.GAPS_FOUND else f"verify-phase {phase.id}"


def _left_to_owner(phase: Phase, left: set[str]) -> Iterator[str]:
    if evidence := phase.conflict:
        yield f"Phase {phase.id} stays ticked, although {evidence}. Run `gsd-tui settle {phase.id} reopen` or `accept`."
    elif phase.state is PhaseState.COMPLETE and not phase.claimed and phase.key not in left:
        yield f"Phase {phase.id} passed verification. Run `gsd-tui complete-phase {phase.id}` to close it."
    if phase.roadmap_line is None:
        yield f"Phase {phase.id} has a folder, but the roadmap does not list it."
    if claimed := [task.id for task in phase.open_tasks if task.ticked]:
        yield f"Ticked without a summary, and left so: {', '.join(claimed)}."
