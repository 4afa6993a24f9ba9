"""`synthesize-roadmap` and `plan-phase`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gsd_tui.layouts.draft_format import Subject
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.work import Step
from gsd_tui.services.dialog import NO, Dialog, Hint, Marker, Option, Question
from gsd_tui.services.drafts.draft import Draft
from gsd_tui.services.drafts.flow import Flow
from gsd_tui.services.drafts.request import Request
from gsd_tui.services.gates import require_acknowledged
from gsd_tui.services.workspace import Workspace


def synthesize_roadmap(workspace: Workspace, dialog: Dialog, **options: Any) -> None:
    flow = Flow(workspace, dialog, Request(**options))
    with _planner_step(dialog, "synthesize-roadmap", "?"):
        flow.run(lambda: workspace.layout.drafts.roadmap(workspace.project()))


def plan_phase(
    workspace: Workspace, dialog: Dialog, phase: str | None, gaps: bool, force: bool, acknowledge: bool, **options: Any
) -> None:
    request = Request(**options)
    flow = Flow(workspace, dialog, request)
    drafts, project = workspace.layout.drafts, workspace.project()
    chosen = drafts.phase(project, phase) if phase else _default_phase(project, gaps)
    if not (gaps or flow.has_guidance) and chosen.has_gaps:
        gaps = Draft(workspace, drafts.plan(workspace.files, project, chosen, gaps=True)).is_ours
    require_live(chosen)
    if not force and _is_closed(chosen, gaps):
        _confirm_replanning(dialog, chosen)
        force = True
    require_acknowledged(workspace, dialog, chosen, acknowledge)

    def subject() -> Subject:
        now = workspace.project()
        current = drafts.phase(now, chosen.id)
        require_live(current)
        if not force and _is_closed(current, gaps):
            raise _closed(current)
        return drafts.plan(workspace.files, now, current, gaps=gaps)

    with _planner_step(dialog, "plan-phase", chosen.id):
        flow.run(subject)
    _point_to_new_work(dialog, chosen, drafts.phase(workspace.project(), chosen.id))


def _point_to_new_work(dialog: Dialog, before: Phase, after: Phase) -> None:
    known = {task.id for task in before.tasks}
    if first := next((task for task in after.tasks if task.id not in known and task.is_ready), None):
        claim = f" The roadmap still calls phase {after.id} done." if after.claimed else ""
        dialog.emit(Hint(f"`gsd-tui do-next-task {first.id}` starts the first new task.{claim}"))


@contextmanager
def _planner_step(dialog: Dialog, flow: str, phase: str) -> Iterator[None]:
    dialog.emit(Marker(f"START {Step.PLANNER} flow={flow} phase={phase} task=?"))
    yield
    dialog.emit(Marker(f"DONE {Step.PLANNER}"))


def _default_phase(project: Project, gaps: bool) -> Phase:
    if gaps:
        found = [phase for phase in project.current_phases if phase.has_gaps]
    else:
        unfinished = [phase for phase in project.current_phases if not (phase.claimed or phase.is_done)]
        current = [phase for phase in unfinished if phase.id == project.position.phase]
        unplanned = [] if project.position.binding else [phase for phase in unfinished if not phase.tasks]
        found = [*(phase for phase in current if not phase.tasks), *unplanned, *current, *unfinished]
    if not found:
        hint = "Name a phase, or add some with `gsd-tui synthesize-roadmap`."
        raise SpecGap("no phase has gaps") if gaps else SpecGap("no phase is left to plan", hint)
    return found[0]


def require_live(phase: Phase) -> None:
    if phase.archived:
        raise SpecGap(f"phase {phase.id} is closed and archived", "Put further work into a new phase.")


def _is_closed(phase: Phase, gaps: bool) -> bool:
    """UAT comes after verification, so what it finds reopens a phase that passed."""
    return (phase.verification.written is Verdict.PASSED or phase.shipped) and not (gaps and phase.has_gaps)


def _closed(phase: Phase) -> SpecGap:
    why = "its milestone has shipped" if phase.shipped else "its verification passed"
    return SpecGap(f"phase {phase.id} is closed: {why}", "Add --force to plan it again. Completed plans are kept.")


def _confirm_replanning(dialog: Dialog, phase: Phase) -> None:
    error = _closed(phase)
    question = Question(error.message.capitalize(), "Completed plans are kept.", (Option("y", "Plan it again"), NO))
    if dialog.choose(question) != "y":
        raise error
