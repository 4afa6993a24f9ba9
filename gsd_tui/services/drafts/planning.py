"""`synthesize-roadmap` and `plan-phase`."""

from collections.abc import Iterator
from contextlib import contextmanager

from gsd_tui.layouts.draft_format import Subject, require_live
from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.actions.drafts import PlanPhase, SynthesizeRoadmap
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.next_step import phase_to_plan, route
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.remedies import step_remedy
from gsd_tui.model.work import Step
from gsd_tui.services.dialog import NO, Dialog, Hint, Marker, Option, Question
from gsd_tui.services.drafts.draft import Draft
from gsd_tui.services.drafts.flow import Flow
from gsd_tui.services.gates import require_acknowledged
from gsd_tui.services.workspace import Workspace


def synthesize_roadmap(workspace: Workspace, dialog: Dialog, action: SynthesizeRoadmap) -> None:
    # It is Dalton's command, so that is the layout that it starts unless the user has asked for another.
    target = workspace if workspace.exists or workspace.options else workspace.reopened(layout="dalton")
    flow = Flow(target, dialog, action)
    with _planner_step(dialog, "synthesize-roadmap", "?"):
        flow.run(lambda: target.layout.drafts.roadmap(target.project()), SynthesizeRoadmap(apply=True))


def plan_phase(workspace: Workspace, dialog: Dialog, action: PlanPhase) -> None:
    workspace.layout.phases.require_roadmap(workspace.files)
    flow, gaps, force = Flow(workspace, dialog, action), action.gaps, action.force
    drafts, project = workspace.layout.drafts, workspace.project()
    chosen = drafts.phase(project, action.phase) if action.phase else _default_phase(project, gaps)
    if not (gaps or flow.has_guidance) and chosen.has_gaps:
        gaps = Draft(workspace, drafts.plan(workspace.files, project, chosen, gaps=True)).is_ours
    require_live(chosen)
    if not force and _is_closed(chosen, gaps):
        _confirm_replanning(dialog, chosen)
        force = True
    require_acknowledged(workspace, dialog, chosen, action.acknowledge)

    def subject() -> Subject:
        now = workspace.project()
        current = drafts.phase(now, chosen.id)
        require_live(current)
        if not force and _is_closed(current, gaps):
            raise _closed(current)
        return drafts.plan(workspace.files, now, current, gaps=gaps)

    with _planner_step(dialog, "plan-phase", chosen.id):
        flow.run(subject, PlanPhase(chosen.id, apply=True, gaps=gaps, force=force, acknowledge=action.acknowledge))
    project = workspace.project()
    _point_to_new_work(dialog, project, chosen, drafts.phase(project, chosen.id))


def _point_to_new_work(dialog: Dialog, project: Project, before: Phase, after: Phase) -> None:
    known = {task.id for task in before.tasks}
    first = next((task for task in after.tasks if task.id not in known and task.is_ready), None)
    if first and project.may_work_in(after.id):
        claim = f" The roadmap still calls phase {after.id} done." if after.claimed else ""
        dialog.emit(Hint(f"{first.id} is the first new task.{claim}", [Remedy("run it", RunTask(first.id), "r")]))
    elif first:
        active = f"Phase {project.position.phase} is active" if project.position.phase else "No phase is active"
        step = route(project).step
        remedies = [step_remedy(project, step)] if step else []
        dialog.emit(Hint(f"{active}, so the tasks of phase {after.id} wait for their turn.", remedies))


@contextmanager
def _planner_step(dialog: Dialog, flow: str, phase: str) -> Iterator[None]:
    dialog.emit(Marker(f"START {Step.PLANNER} flow={flow} phase={phase} task=?"))
    yield
    dialog.emit(Marker(f"DONE {Step.PLANNER}"))


def _default_phase(project: Project, gaps: bool) -> Phase:
    found = (
        next((phase for phase in project.current_phases if phase.has_gaps), None) if gaps else phase_to_plan(project)
    )
    if found:
        return found
    if gaps:
        raise SpecGap("no phase has gaps")
    raise SpecGap("no phase is left to plan", "Name one.", Remedy("add phases", SynthesizeRoadmap(), "a"))


def _is_closed(phase: Phase, gaps: bool) -> bool:
    """UAT comes after verification, so what it finds reopens a phase that passed."""
    return (phase.verification.written is Verdict.PASSED or phase.shipped) and not (gaps and phase.has_gaps)


def _closed(phase: Phase) -> SpecGap:
    why = "its milestone has shipped" if phase.shipped else "its verification passed"
    again = Remedy("plan it again", Retry(force=True), "p")
    return SpecGap(f"phase {phase.id} is closed: {why}", "Completed plans are kept.", again)


def _confirm_replanning(dialog: Dialog, phase: Phase) -> None:
    error = _closed(phase)
    question = Question(error.message.capitalize(), "Completed plans are kept.", (Option("y", "Plan it again"), NO))
    if dialog.choose(question) != "y":
        raise error
