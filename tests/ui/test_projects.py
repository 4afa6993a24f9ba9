"""The list of every project, small work, and what the tree says of reviews and priorities."""

from tests.dalton_projects import dalton_project
from tests.projects import uat
from tests.support import write_files
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, commit, three_tasks

TODO = "todos/pending/oil.md"
REVIEW = """\
---
status: issues_found
findings:
  critical: 2
---

## Critical Issues

### CR-01: A loan can be negative

### CR-02: The till is never closed
"""


def two_projects(folder):
    three_tasks(folder / "calm", {"PROJECT.md": "# Barn\n"})
    three_tasks(folder / "urgent", {"PROJECT.md": "# Hut\n", f"{PHASE}/01-UAT.md": uat("[pending]")})
    return folder


@story
async def test_a_folder_of_projects_opens_on_their_list_with_the_most_urgent_first(tmp_path):
    async with drive(two_projects(tmp_path)) as user:
        for text in ("Hut", "0/2", "run 01-02", "1 needs you"):
            assert text in user.selected()
        await user.press("j", "enter")
        assert "Barn" in user.text("header")
        assert "01-02 List the tools" in user.selected()


@story
async def test_a_key_switches_project_and_nothing_of_the_last_one_stays(tmp_path):
    async with drive(two_projects(tmp_path) / "calm", watch=True) as user:
        await user.press("d", "P", "enter")
        assert "Hut" in user.text("header")
        assert user.logged() == []
        write_files(tmp_path, {"calm/.planning/PROJECT.md": "# Old\n", "urgent/.planning/PROJECT.md": "# Lodge\n"})
        await user.see("Lodge")
        await user.press("r")
        assert "in progress" in user.selected()


@story
async def test_a_recent_project_is_listed_from_anywhere(tmp_path):
    async with drive(three_tasks(tmp_path / "far/away/down/shed")):
        pass
    (tmp_path / "empty").mkdir()
    async with drive(tmp_path / "empty") as user:
        assert "No plan here yet" in user.text()
        await user.press("P", "enter")
        assert "Shed" in user.text("header")


@story
async def test_a_todo_is_added_and_one_key_makes_it_a_quick_task_that_closes_it(tmp_path, monkeypatch):
    monkeypatch.setattr("gsd_tui.services.implementers.available_agents", list)
    async with drive(commit(three_tasks(tmp_path), "Plan")) as user:
        await user.press("T")
        await user.type("Oil the hinges\n")
        await user.press("y")
        await user.type("/hinges\n")
        await user.press("a")
        assert any(line.startswith("WAITING") for line in user.logged())
        write_files(tmp_path, {"app.py": "oiled\n"})
        await user.press("r")
        await user.type("It no longer squeaks\n")
        await user.press("y")
        assert not list((tmp_path / ".planning/todos/pending").glob("*.md")), user.text()
    assert list((tmp_path / ".planning/quick").glob("*/*SUMMARY.md"))


@story
async def test_a_reviews_findings_are_on_its_phase_and_each_can_become_a_quick_task(tmp_path, monkeypatch):
    monkeypatch.setattr("gsd_tui.services.implementers.available_agents", list)
    async with drive(three_tasks(tmp_path, {f"{PHASE}/01-REVIEW.md": REVIEW}), size=(120, 60)) as user:
        await user.press("h")
        assert "The till is never closed" in user.text("detail").partition("Reviews and audits")[2]
        await user.press("3", "a", "2")
        assert user.logged()[0].startswith("quick 'CR-02: The till is never closed")


@story
async def test_the_tree_shows_priority(tmp_path):
    async with drive(dalton_project(tmp_path)) as user:
        await user.press("p", "1")
        assert "↑ high" in user.selected()
