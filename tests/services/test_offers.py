"""A step that we offer is never refused, and what `status` says never contradicts itself."""

import json
import os
import shutil

import pytest

from gsd_tui.commands.table import call_for
from gsd_tui.model.actions import Retry
from gsd_tui.model.actions.lifecycle import NewMilestone
from gsd_tui.model.actions.own_agent import AskOwnAgent
from gsd_tui.model.errors import CheckFailed, GsdError, Waiting
from gsd_tui.model.next_step import StepKind, next_task
from gsd_tui.model.phase import PhaseState
from gsd_tui.model.remedies import remedies
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, state, summary, verification
from tests.services.dialogs import ScriptedDialog
from tests.support import CORPUS, REPOSITORY, copy_corpus, run_cli, write_files

CASES = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(REPOSITORY.glob("tests/cases/*.json"))}


class Declining(ScriptedDialog):
    """Says no to every question, so no command of the project is ever run."""

    def _answer(self, asked):
        return None


def refusal(root, action, scratch):
    """Having to say that an anti-pattern was read is a question, and a check that fails is a result."""
    if isinstance(action, AskOwnAgent):
        return None
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(root, scratch, symlinks=True)
    if isinstance(action, NewMilestone):
        action = NewMilestone(name="Next", goal="More", phases=["First"])
    try:
        call_for(action).run(Workspace(scratch), Declining())
    except (Waiting, CheckFailed):
        pass
    except GsdError as error:
        if not any(remedy.action == Retry(acknowledge=True) for remedy in error.remedies):
            return f"{action!r}"[:60] + f": {error.message}"
    return None


def refusals(root, scratch):
    status = read_status(Workspace(root))
    steps = [upcoming.remedy for upcoming in (status.next, status.second) if upcoming]
    items = [item for item in status.inbox + status.older if not item.artifact]
    for_items = [remedy for item in items for remedy in remedies(status.project, item)]
    actions = dict.fromkeys(remedy.action for remedy in (*steps, *for_items))
    return [found for action in actions if (found := refusal(root, action, scratch))]


def contradictions(root):
    status = read_status(Workspace(root))
    project, step = status.project, status.next.step if status.next else None
    kind, phase = step.kind if step else None, project.find_phase(step.phase) if step else None
    shipped = {milestone.version for milestone in project.milestones if milestone.shipped}
    explained = {item.phase for item in status.inbox + status.older + status.leftovers}
    under_way = (PhaseState.IN_PROGRESS, PhaseState.PLANNED)
    claims = {
        "neither a step nor a reason": step is None and not status.idle_reason,
        "a shipped milestone has open phases": any(phase.milestone in shipped for phase in project.current_phases),
        "ships what has shipped": kind is StepKind.COMPLETE_MILESTONE and project.milestone in shipped,
        "sends the owner to shipped work": phase is not None and phase.shipped,
        "nothing is left, but a phase is under way and the inbox is silent": kind is StepKind.COMPLETE_MILESTONE
        and any(phase.state in under_way and phase.id not in explained for phase in project.current_phases),
        "resumes a handoff that it calls old": kind is StepKind.RESUME
        and any(item.kind == "handoff" and item.can_wait for item in status.inbox + status.older),
        "runs a task that it calls done": kind is StepKind.RUN
        and not any(task.id == step.task and task.is_ready and not task.unrecorded for task in phase.tasks),
        "offers one step twice": status.second is not None and status.second.step == step,
    }
    return [claim for claim, holds in claims.items() if holds]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "run" not in case])
def test_in_an_invented_project(tmp_path, name):
    root = write_files(tmp_path / "project", CASES[name]["files"])
    assert contradictions(root) == []
    assert refusals(root, tmp_path / "copy") == []


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"config.json": '{"phase_naming": "custom"}'}, "/gsd-discuss-phase 1"),
        ({"config.json": '{"mode": "yolo" "depth": 1}'}, "/gsd-discuss-phase 1"),
        ({"phases/01-catalog/01-01-PLAN.md": "<objective>List the tools</objective>\n"}, "/gsd-execute-phase 1"),
        (
            {"ROADMAP.md": roadmap("Catalog", ticked=[1]), "STATE.md": state(2).replace("v1.0", "tool-loans")},
            "/gsd-complete-milestone",
        ),
    ],
)
def test_a_step_that_we_would_refuse_goes_to_the_users_agent(tmp_path, files, command):
    found = json.loads(run_cli(gsd_project(tmp_path, files), "status", "--json").stdout)["next"]
    assert (found["command"], found["slash_command"]) == (None, command)
    assert f"To do it in your agent: {command}\n" in run_cli(tmp_path, "status").stdout


def test_a_report_that_asks_for_a_person_and_names_no_check_can_be_tested(tmp_path):
    root = gsd_project(tmp_path / "project", {"phases/01-catalog/01-VERIFICATION.md": verification("human_needed")})
    assert read_status(Workspace(root)).next.step.kind is StepKind.UAT
    assert refusals(root, tmp_path / "copy") == []


@pytest.mark.parametrize("verdict", ["gaps_found", "human_needed"])
def test_a_phase_with_an_open_plan_is_not_offered_a_verification(tmp_path, verdict):
    files = {"01-01-PLAN.md": plan(), "01-01-SUMMARY.md": summary(), "01-02-PLAN.md": plan()}
    files["01-VERIFICATION.md"] = verification(verdict)
    root = gsd_project(tmp_path / "project", {f"phases/01-catalog/{name}": text for name, text in files.items()})
    assert len(read_status(Workspace(root)).inbox) == 1
    assert refusals(root, tmp_path / "copy") == []


def test_a_phase_that_the_roadmap_does_not_list_is_not_offered_a_mark_in_it(tmp_path):
    files = {"01-a/01-01-PLAN.md": plan(), "02-b/02-01-PLAN.md": plan(), "02-b/02-01-SUMMARY.md": summary()}
    files = {f"phases/{name}": text for name, text in files.items()} | {"ROADMAP.md": None, "STATE.md": None}
    root = gsd_project(tmp_path / "project", files)
    assert [item.phase for item in read_status(Workspace(root)).older] == ["1"]
    assert refusals(root, tmp_path / "copy") == []


def test_a_ticked_plan_that_others_wait_for_is_recorded_before_the_next_phase_is_begun(tmp_path):
    files = {
        "ROADMAP.md": roadmap("Catalog", "Loans").replace("### Phase 2", "- [x] 01-01-PLAN.md\n\n### Phase 2"),
        "phases/01-catalog/01-01-PLAN.md": plan(),
        "phases/01-catalog/01-02-PLAN.md": plan(keys="depends_on: [01-01]\n"),
    }
    root = gsd_project(tmp_path / "project", files, {"app.py": ""})
    found = json.loads(run_cli(root, "status", "--json").stdout)["next"]
    assert (found["action"], found["command"]) == ("record", "gsd-tui record-done 01-01")
    assert (contradictions(root), refusals(root, tmp_path / "copy")) == ([], [])
    assert next_task(read_status(Workspace(root)).project) is None


def test_where_ids_repeat_the_plan_that_is_recorded_is_the_one_that_was_offered(tmp_path):
    files = {
        "ROADMAP.md": roadmap("Catalog", "Loans").replace("### Phase 2", "- [x] 01-PLAN.md\n\n### Phase 2"),
        "phases/01-catalog/01-PLAN.md": plan(),
        "phases/01-catalog/02-PLAN.md": plan(keys="depends_on: [01]\n"),
        "phases/02-loans/01-PLAN.md": plan(),
    }
    found = json.loads(run_cli(gsd_project(tmp_path, files, {"app.py": ""}), "status", "--json").stdout)["next"]
    assert (found["phase"], found["command"]) == ("1", "gsd-tui record-done 01")
    run_cli(tmp_path, "record-done", "01", "--attest", "I tried it")
    assert [path.parent.name for path in tmp_path.glob(".planning/phases/*/*SUMMARY.md")] == ["01-catalog"]


@pytest.mark.skipif(os.name == "nt", reason="a link needs rights that Windows seldom gives")
def test_so_does_a_step_that_would_write_through_a_link(tmp_path):
    linked = gsd_project(tmp_path) / ".planning/ROADMAP.md"
    linked.symlink_to(linked.rename(linked.with_name("plan.md")).name)
    assert read_status(Workspace(tmp_path)).next.remedy.action == AskOwnAgent("/gsd-discuss-phase 1")


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
def test_in_a_real_project(tmp_path, name):
    root = copy_corpus(name, tmp_path)
    assert (contradictions(root), refusals(root, tmp_path / "copy")) == ([], [])
