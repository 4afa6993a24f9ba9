"""Our writes beside those of GSD's own tool, on twin copies, and its reading of ours on real projects."""

import re
import shutil

import pytest

from gsd_tui.model.actions.lifecycle import NewMilestone
from gsd_tui.services.workspace import Workspace
from tests.layouts.gsd.sample_project import (
    CATALOG,
    CATALOG_VERIFIED,
    LOANS,
    ailments,
    close,
    complete,
    do,
    status_of,
    text,
    write_sample,
)
from tests.projects import summary, verification
from tests.support import CORPUS, copy_corpus, gsd, read_files, write_files

pytestmark = pytest.mark.external


def words(root, name):
    """Without blank lines, cell padding and the dash that stands for no date."""
    return [re.sub(r" ?\| ?-? ?\|$", "||", " ".join(line.split())) for line in text(root, name).splitlines() if line]


def position(root):
    state = gsd(root, "state", "json")
    return state["status"], str(state.get("current_phase")), state["progress"]


def outline(root, *options):
    phases = gsd(root, "roadmap", "analyze", *options)["phases"]
    return [(phase["number"].lstrip("0"), phase["name"], phase["disk_status"]) for phase in phases]


def test_a_plan_completes_as_it_does_for_gsd(tmp_path):
    ours, theirs = (
        write_sample(tmp_path / "ours"),
        write_sample(tmp_path / "theirs", {f"{CATALOG}/01-01-SUMMARY.md": summary()}),
    )
    complete(ours, "01-01")
    for command in ("state advance-plan", "roadmap update-plan-progress 1", "requirements mark-complete CAT-01"):
        gsd(theirs, *command.split())
    for name in ("ROADMAP.md", "REQUIREMENTS.md"):
        assert words(ours, name) == words(theirs, name)
    assert position(ours) == position(theirs)
    assert gsd(ours, "phase-plan-index", "1")["incomplete"] == ["01-02"]
    assert gsd(ours, "summary-extract", f".planning/{CATALOG}/01-01-SUMMARY.md")["one_liner"] == "list"
    assert not ailments(ours)


def test_a_phase_closes_as_it_does_for_gsd(tmp_path):
    unplanned = CATALOG_VERIFIED | {"phases/02-loans/02-01-PLAN.md": None}
    ours, theirs = write_sample(tmp_path / "ours", unplanned), write_sample(tmp_path / "theirs", unplanned)
    close(ours, "1")
    gsd(theirs, "phase", "complete", "1")
    for name in ("ROADMAP.md", "REQUIREMENTS.md"):
        assert words(ours, name) == words(theirs, name)
    assert position(ours) == position(theirs)
    assert not ailments(ours)


def test_phases_get_the_numbers_and_folders_that_gsd_gives_them(tmp_path):
    config = {"config.json": '{"project_code": "TS"}'}
    ours, theirs = write_sample(tmp_path / "ours", config), write_sample(tmp_path / "theirs", config)
    do(ours, "add-phase", "Late fees")
    do(ours, "add-phase", "Hot fix", "--after", "1")
    gsd(theirs, "phase", "add", "Late fees")
    gsd(theirs, "phase", "insert", "1", "Hot fix")
    assert outline(ours) == outline(theirs)
    assert read_files(ours).keys() == read_files(theirs).keys() - {".planning/state.json"}
    assert gsd(ours, "phase", "insert", "1", "Another")["phase_number"] == "01.2"


def test_a_milestone_is_archived_as_gsd_archives_it(tmp_path):
    audit = {"v1.0-MILESTONE-AUDIT.md": "# Audit\n"}
    ours = write_sample(tmp_path / "ours", audit)
    for task in ("01-01", "01-02", "02-01"):
        complete(ours, task)
    for number, folder in (("1", CATALOG), ("2", LOANS)):
        close(write_files(ours, {f".planning/{folder}/0{number}-VERIFICATION.md": verification()}), number)
    theirs = shutil.copytree(ours, tmp_path / "theirs")
    do(ours, "complete-milestone", "v1.0", "--yes")
    gsd(theirs, "milestone", "complete", "v1.0", "--name", "Lending", "--confirm")
    assert read_files(ours).keys() == read_files(theirs).keys() - {".planning/state.json", ".planning/REQUIREMENTS.md"}
    assert words(ours, "milestones/v1.0-ROADMAP.md") == words(theirs, "milestones/v1.0-ROADMAP.md")
    assert words(theirs, "MILESTONES.md") == words(ours, "MILESTONES.md")
    assert position(ours)[0] == position(theirs)[0]
    assert not ailments(ours)
    # GSD's tool alone leaves the roadmap unfolded and the requirements in place.
    for root in (ours, theirs):
        do(root, "new-milestone", "--phase", "Photos", "--requirement", "Show a photo")
        assert outline(root) == [("3", "Photos", "no_directory")]
        assert "CAT-01" not in text(root, "REQUIREMENTS.md")
        assert not ailments(root)


@pytest.mark.parametrize("name", CORPUS)
def test_a_real_project_stays_healthy_through_every_step(tmp_path, name):
    root = copy_corpus(name, tmp_path)
    project = Workspace(root).project()
    options = ("--ws", project.workstream) if project.workstream else ()
    # A ticked phase that never had a folder is GSD's complaint wherever its tick is written.
    known = ailments(root, *options) | {
        f"Phase {phase.id} in ROADMAP.md but no directory on disk" for phase in project.phases if not phase.path
    }

    # GSD takes a ticked plan whose title says "Phase 6" for that phase's own tick.
    misread = "STATE.md says current phase is 6 " if name.endswith("memoChron") else ()

    def step(*arguments):
        do(root, *arguments)
        assert all(new.startswith(misread) for new in ailments(root, *options) - known), arguments

    for phase in project.current_phases:
        for task in phase.open_tasks:
            complete(root, task.id)
        if phase.open_tasks:
            assert gsd(root, "phase-plan-index", phase.id, *options)["incomplete"] == []
        if phase.state == "complete" and not phase.open_tasks:
            close(root, phase.id)
    if project.current_phases:
        step("refresh-roadmap", "--yes")
        step("add-phase", "One more")
        step("add-phase", "In between", "--after", project.current_phases[0].id)
        assert {"One more", "In between"} <= {title for _, title, _ in outline(root, *options)}
        step("complete-milestone", project.milestone, "--force", "--yes")
    assert status_of(root).next.remedy.action == NewMilestone()
    step("new-milestone", "--phase", "Fresh start")
    (phase,) = status_of(root).project.current_phases
    assert outline(root, *options) == [(phase.id, "Fresh start", "no_directory")]
    backlog = {phase.id for phase in project.phases if phase.backlog}
    assert backlog <= {phase.id for phase in status_of(root).project.phases if phase.backlog}
