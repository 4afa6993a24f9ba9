from gsd_tui.model.actions.drafts import DiscussPhase
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.services.details import is_addressable, next_in_phase, phase_details
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, summary, verification

FINISHED = {
    "ROADMAP.md": roadmap("Catalog", "Loans", "Fines", ticked=[1]),
    "phases/01-catalog/01-01-PLAN.md": plan(),
    "phases/01-catalog/01-01-SUMMARY.md": summary(),
    "phases/01-catalog/01-VERIFICATION.md": verification(keys="covered_files: [gone.py]\n"),
    "phases/03-fines/03-01-PLAN.md": plan(),
    "milestones/v0.9-phases/03-old/03-01-PLAN.md": plan(),
}


def test_a_finished_phase_turns_out_stale_only_on_a_look(tmp_path):
    workspace = Workspace(gsd_project(tmp_path, FINISHED))
    phase = workspace.project().phase("1")
    details = phase_details(workspace, phase)
    assert (phase.verification.stale, details.phase.verification.stale) == (False, True)
    assert len(details.documents) == 3


def test_each_open_phase_has_its_own_next_step_and_an_archived_namesake_has_none(tmp_path):
    workspace = Workspace(gsd_project(tmp_path, FINISHED))
    project = workspace.project(archived=True)
    steps = {
        (phase.id, is_addressable(project, phase)): upcoming and upcoming.remedy.action
        for phase in project.phases
        for upcoming in [next_in_phase(workspace, project, phase)]
    }
    assert steps == {
        ("1", True): None,
        ("2", True): DiscussPhase("2"),
        ("3", True): RunTask("03-01"),
        ("3", False): None,
    }
