"""A Dalton project, from its roadmap to a completed phase."""

import pytest

from tests.dalton_projects import PHASE_1, dalton_project, suite
from tests.support import status, write_files
from tests.ui.driver import drive, story
from tests.ui.projects import use_editor

TASK = "List tools\nAcceptance: It lists them\nFiles: src/lib/tools.js"
BY_HAND = {"planning/roadmap.md": "\ufeff# Shed\r\n\r\nOur notes stay.\r\n\r\n### Phase 1 - Catalog\r\n\r\nTools.\r\n"}


@pytest.fixture(autouse=True)
def editor(monkeypatch, own_home):
    use_editor(monkeypatch, own_home)


async def fill_in(user, text):
    user.hit(*text, "ctrl+s")
    await user.settle()


@pytest.mark.parametrize("files", [{}, BY_HAND], ids=["empty", "edited by hand"])
@story
async def test_the_whole_walk(tmp_path, files):
    async with drive(write_files(tmp_path, files | suite())) as user:
        await (user.pick("draft the roadmap") if files else user.press("r"))
        await fill_in(user, "Catalog\nLoans")
        await user.press("y", "n")
        await fill_in(user, TASK)
        await user.press("y")
        assert user.text("footer").startswith(" r ")
        await user.press("d")
        assert "DONE do-next-task" in user.logged()
        await user.press("r")
        write_files(tmp_path, {"src/lib/tools.js": "export const tools = [1];\n"})
        await user.press("r")
        await user.type("I saw the list\n")
        assert "✓ p1-1" in user.selected()
        await user.pick("review a phase")
        await user.press("enter", "y")
        assert "Review of phase 1" in user.text()
        await user.press("escape", "n", "y", "escape", "y")
        assert "COMPLETE_PHASE_DONE (1)" in user.logged()
        assert "Next: plan phase 2" in user.text("header")
    assert status(tmp_path, "--all")["phases"][0]["state"] == "complete"
    assert ("Our notes stay." in (tmp_path / "planning/roadmap.md").read_text("utf-8")) == bool(files)


@story
async def test_a_draft_that_was_put_off_is_taken_up_again(tmp_path):
    async with drive(dalton_project(tmp_path, files={PHASE_1: None})) as user:
        await user.press("n")
        await fill_in(user, TASK)
        await user.press("n")
        assert not any("--apply" in line for line in user.logged())
        await user.press("n", "ctrl+s", "y")
        assert "p1-1 List tools" in user.text("roadmap")


@story
async def test_a_dalton_task_gets_a_priority_and_a_status_and_a_sibling(tmp_path):
    async with drive(dalton_project(tmp_path)) as user:
        await user.press("p", "3")
        assert "Low priority" in user.text("detail")
        await user.press("s", "3")
        assert "blocked" in user.selected()
        await user.press("A")
        user.hit(*"Sort tools", "tab", "tab", *"They are in order", "ctrl+s")
        await user.settle()
        await user.press("y")
        assert "p1-2 Sort tools" in user.text("roadmap")
