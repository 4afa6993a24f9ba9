import json

import pytest

from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.markdown.document import Document
from gsd_tui.model.actions.drafts import DiscussPhase
from gsd_tui.model.errors import Cancelled, SpecGap, UsageError
from tests.layouts.gsd.sample_project import ROADMAP, do, status_of, text, write_finished_sample, write_sample
from tests.services.dialogs import ScriptedDialog
from tests.support import read_files, run_cli, status, write_files


def test_a_bare_command_in_an_empty_folder_starts_a_project_and_undo_empties_it(tmp_path):
    assert run_cli(tmp_path, "new-project").returncode == 0
    found = status(tmp_path)
    assert (found["project"], found["milestone"], found["problems"]) == (tmp_path.name, "v1.0", [])
    assert "Business Context" not in text(tmp_path, "PROJECT.md")
    run_cli(tmp_path, "undo")
    assert not list(tmp_path.iterdir())


def test_a_terminal_is_asked_the_short_form(tmp_path):
    work = ("CAT-01: List\nLend", "Catalog :: Find a tool [CAT-01]\nLoans [REQ-01]")
    ScriptedDialog("Shed", "Tools\n---\n# for all", "Lending", *work, "y", "members", None, None, None, "ts").run(
        tmp_path, "new-project"
    )
    project = status_of(tmp_path).project
    assert [(p.id, p.title, p.requirements) for p in project.phases] == [
        ("1", "Catalog", ("CAT-01",)),
        ("2", "Loans", ("REQ-01",)),
    ]
    assert (project.name, project.phases[0].goal, project.position.phase) == ("Shed", "Find a tool", "1")
    assert [row.phases for row in Requirements(text(tmp_path, "REQUIREMENTS.md")).rows] == [("1",), ("2",)]
    titles = [heading.title for heading in Document(text(tmp_path, "PROJECT.md")).headings]
    assert titles[:4] == ["Shed", "What This Is", "Core Value", "Business Context"]
    assert json.loads(text(tmp_path, "config.json"))["project_code"] == "TS"


def test_the_app_shows_the_diff_and_a_no_writes_nothing(tmp_path):
    dialog = ScriptedDialog("n")
    dialog.by_key = True
    with pytest.raises(Cancelled):
        dialog.run(tmp_path, "new-project", "--name", "Shed")
    assert "+# Project State" in dialog.asked[0].diff
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    before = read_files(write_files(tmp_path, {".planning/ROADMAP.md": "mine", "src/a.py": ""}))
    for folder in (tmp_path, tmp_path / "src"):
        with pytest.raises(SpecGap, match=r"ROADMAP\.md already exists"):
            do(folder, "new-project", "--name", "Shed")
    assert read_files(tmp_path) == before


def test_settings_that_were_there_first_stay(tmp_path):
    do(write_files(tmp_path, {".planning/config.json": '{"mode":"yolo"}'}), "new-project", "--name", "Shed")
    assert text(tmp_path, "config.json") == '{"mode":"yolo"}'


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["--code", "../x"], "project code"),
        (["--phase", "Loans [LOAN-01]"], "no requirement LOAN-01"),
        (["--phase", "?!"], "needs a title"),
        (["--requirement", "A-1: x", "--requirement", "A-1: y"], "already a requirement A-1"),
        (["--about", "x" * 20_001], "over the limit"),
    ],
)
def test_bad_input(tmp_path, arguments, fault):
    with pytest.raises(UsageError, match=fault):
        do(tmp_path, "new-project", *arguments)
    assert not list(tmp_path.iterdir())


def test_the_next_milestone_numbers_on_and_keeps_the_backlog(tmp_path):
    do(write_finished_sample(tmp_path), "complete-milestone", "v1.0", "--yes")
    do(tmp_path, "new-milestone", "--name", "Fees", "--goal", "Earn", "--requirement", "Charge", "--phase", "Fines")
    found = status_of(tmp_path)
    (phase,) = found.project.current_phases
    assert (phase.id, phase.milestone, phase.requirements) == ("3", "v1.1", ("REQ-01",))
    assert found.next.remedy.action == DiscussPhase("3")
    assert text(tmp_path, "ROADMAP.md").endswith(ROADMAP[ROADMAP.index("## Backlog") :])
    assert "milestone: v1.1\n" in text(tmp_path, "STATE.md") and "Next Steps" not in text(tmp_path, "STATE.md")
    assert "## Current Milestone: v1.1 Fees\n\nEarn\n" in text(tmp_path, "PROJECT.md")


def test_a_milestone_that_the_roadmap_plans_is_taken_up(tmp_path):
    planned = ROADMAP.replace("## Progress", "### 📋 v2.0 Fees (Planned)\n\n### Phase 3: Fines\n\n## Progress")
    do(write_finished_sample(tmp_path, {"ROADMAP.md": planned}), "complete-milestone", "v1.0", "--yes")
    assert run_cli(tmp_path, "new-milestone").returncode == 0
    assert "### 🚧 v2.0 Fees\n\n### Phase 3: Fines" in text(tmp_path, "ROADMAP.md")
    assert status_of(tmp_path).project.position.phase == "3"


def test_requirements_that_no_archive_holds_are_kept(tmp_path):
    do(write_finished_sample(tmp_path), "complete-milestone", "v1.0", "--yes")
    write_files(tmp_path, {".planning/REQUIREMENTS.md": "# Next\n\n- [ ] **REQ-01**: Mine\n"})
    do(tmp_path, "new-milestone", "--requirement", "Yours")
    found = Requirements(text(tmp_path, "REQUIREMENTS.md")).current
    assert [(requirement.id, requirement.text) for requirement in found] == [("REQ-01", "Mine"), ("REQ-02", "Yours")]


def test_the_gates_of_a_new_milestone(tmp_path):
    with pytest.raises(SpecGap, match=r"v1\.0 is still open"):
        do(write_sample(tmp_path / "open"), "new-milestone", "v1.1")
    do(write_finished_sample(tmp_path / "shipped"), "complete-milestone", "v1.0", "--yes")
    with pytest.raises(SpecGap, match="already shipped"):
        do(tmp_path / "shipped", "new-milestone", "1.0")
