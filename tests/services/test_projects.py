"""The list of every project."""

import json

from gsd_tui.services.projects import find_projects, remember, summarise
from tests.projects import gsd_project, plan, roadmap, summary, uat
from tests.support import read_files, run_cli, write_files

ONE = "phases/01-catalog/01"


def listed(root, *arguments):
    result = run_cli(root, "projects", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["projects"]


def test_projects_come_most_urgent_first_and_nothing_is_written(tmp_path):
    gsd_project(tmp_path / "a-shipped", {"ROADMAP.md": "## ✅ v1.0 Lending (SHIPPED)\n- [x] Phase 1: Catalog\n"})
    gsd_project(tmp_path / "b-calm", {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])})
    gsd_project(tmp_path / "club/c-testing", {f"{ONE}-UAT.md": uat("[pending]")})
    gsd_project(tmp_path / "d-stopped", {f"{ONE}-01-PLAN.md": plan(), f"{ONE}-01-SUMMARY.md": summary("paused")})
    write_files(tmp_path, {"e-dalton/planning/roadmap.md": "# Pantry\n", "no-project/planning/x.py": ""})
    gsd_project(tmp_path / "b-calm/vendored")
    before = read_files(tmp_path)
    rows = listed(tmp_path)
    assert [row["path"].rpartition("/")[2][0] for row in rows] == ["d", "c", "b", "e", "a"]
    assert {key: rows[2][key] for key in ("name", "progress", "inbox", "runs")} == {
        "name": "Shed",
        "progress": {"done": 1, "total": 2},
        "inbox": 0,
        "runs": [],
    }
    assert (rows[2]["next"]["action"], rows[2]["next"]["phase"]) == ("discuss", "2")
    assert read_files(tmp_path) == before


def test_recent_projects_are_listed_while_they_exist_unless_a_folder_is_named(tmp_path):
    roots = [gsd_project(tmp_path / name) for name in ("here/one", "far/two", "far/gone")]
    for root in roots[1:]:
        remember(root)
    (roots[2] / ".planning").rename(roots[2] / "moved")
    assert find_projects(tmp_path / "here") == [roots[1], roots[0]]
    assert len(listed(tmp_path / "here")) == 2
    assert [row["path"] for row in listed(tmp_path, "here")] == [str(roots[0])]


def test_a_folder_with_no_project_or_no_folder_says_so(tmp_path):
    assert "There is no project in" in run_cli(tmp_path, "projects").stdout
    result = run_cli(tmp_path, "projects", "nowhere")
    assert (result.returncode, "nowhere is not a folder" in result.stderr) == (2, True)


def test_work_by_hand_does_not_put_a_project_among_those_with_agents_at_work(tmp_path):
    for name in ("a", "b"):
        gsd_project(tmp_path / name, {f"{ONE}-01-PLAN.md": plan()})
    assert run_cli(tmp_path / "b", "do-next-task").returncode == 5
    assert summarise(tmp_path / "b").runs
    assert summarise(tmp_path / "b").urgency[1] == summarise(tmp_path / "a").urgency[1]
