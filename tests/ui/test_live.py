"""Changes on disk show by themselves, and disturb nothing."""

import shutil
import subprocess
import sys

import pytest

from gsd_tui.runners.isolation.copying import make_link
from gsd_tui.services import watching
from tests.dalton_projects import dalton_project
from tests.projects import plan, roadmap, summary
from tests.support import write_files
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, three_tasks

NOTES = "".join(f"- Note {number}\n" for number in range(1, 300))
STORM = """
from pathlib import Path
for number in range(1500):
    Path(f"notes/{number % 50}").mkdir(parents=True, exist_ok=True)
    Path(f"notes/{number % 50}/{number}.md").write_text("x")
    Path("PROJECT.md").write_text(f"# No{number}")
"""


@story
async def test_a_change_moves_neither_the_cursor_nor_a_fold(tmp_path):
    async with drive(three_tasks(tmp_path), watch=True) as user:
        await user.press("j")
        changes = {f"{PHASE}/01-00-PLAN.md": plan("Clear the ground"), f"{PHASE}/01-02-SUMMARY.md": summary()}
        write_files(tmp_path / ".planning", changes)
        await user.see("✓ 01-02")
        await user.see("Clear the ground")
        assert "● 01-03 Lend a tool" in user.selected()
        await user.press("h", "h")
        write_files(tmp_path / ".planning", {"PROJECT.md": "# Barn\n"})
        await user.see("Barn")
        assert "01-03" not in user.text("roadmap")


@story
async def test_a_document_stays_where_it_was_scrolled_to_when_lines_come_above(tmp_path):
    async with drive(three_tasks(tmp_path, {"notes.md": NOTES}), watch=True) as user:
        await user.type("/notes\n")
        await user.press("2", "pagedown", "pagedown")
        top = user.text("detail").split("\n")[1]
        write_files(tmp_path / ".planning", {"notes.md": "- New\n" * 9 + NOTES.replace("Note 80\n", "Changed\n")})
        await user.see("Changed")
        assert user.text("detail").split("\n")[1] == top


@story
async def test_typed_text_outlives_a_reload(tmp_path):
    async with drive(three_tasks(tmp_path), watch=True) as user:
        for opener, name in (("/", "Barn"), (":", "Hut"), ("f", "Lodge")):
            await user.type(f"{opener}half a thou")
            write_files(tmp_path / ".planning", {"PROJECT.md": f"# {name}\n"})
            await user.see(name)
            await user.type("ght")
            assert "half a thought" in user.text()
            await user.press("escape")


@story
async def test_the_cursor_is_back_in_its_place_once_a_checkout_has_replaced_the_folder(tmp_path, own_home):
    folder = three_tasks(tmp_path) / ".planning"
    async with drive(tmp_path, watch=True) as user:
        await user.press("j")
        folder.rename(own_home / "away")
        await user.see("No plan here yet")
        write_files(folder, {"ROADMAP.md": roadmap("Half way")})
        await user.see("Half way")
        shutil.copytree(own_home / "away", folder, dirs_exist_ok=True)
        await user.until(lambda: "01-03 Lend a tool" in user.selected())


@story
async def test_a_storm_of_changes_ends_on_the_right_screen_and_keys_work_in_it(tmp_path):
    async with drive(three_tasks(tmp_path), watch=True) as user:
        storm = subprocess.Popen([sys.executable, "-c", STORM], cwd=tmp_path / ".planning")
        while storm.poll() is None:
            for key, row in (("j", "01-03"), ("k", "01-02")):
                user.hit(key)
                await user.until(lambda row=row: row in user.selected())
        await user.see("No1499")


@story
async def test_the_first_screen_turns_into_whichever_project_appears(tmp_path):
    async with drive(tmp_path, watch=True) as user:
        assert "Try the demo" in user.text()
        await user.press("j", "tab", "/", "u")
        assert "There is no project here yet" in user.text("footer")
        await user.press("1")
        dalton_project(tmp_path)
        await user.see("Next: run p1-1")


@story
async def test_a_load_that_fails_is_told_and_loses_no_change(tmp_path, monkeypatch):
    async with drive(three_tasks(tmp_path), watch=True) as user:
        with monkeypatch.context() as patch:
            patch.setattr(watching, "read_status", lambda *_, **__: 1 / 0)
            write_files(tmp_path / ".planning", {f"{PHASE}/01-02-SUMMARY.md": summary()})
            await user.see("Unexpected error: ZeroDivisionError")
        write_files(tmp_path / ".planning", {"PROJECT.md": "# Barn\n"})
        await user.see("✓ 01-02")


@story
async def test_a_linked_planning_folder_is_followed_on_a_key_and_then_watched(tmp_path):
    elsewhere = three_tasks(tmp_path / "elsewhere") / ".planning"
    (tmp_path / "shed").mkdir()
    if not make_link(tmp_path / "shed/.planning", str(elsewhere)):
        pytest.skip("this system makes no links, as Wine does not")
    async with drive(tmp_path / "shed", watch=True) as user:
        assert "follow the link (n)" in user.text("header")
        await user.press("n")
        assert "run 01-02 (n)" in user.text("header")
        write_files(elsewhere, {"PROJECT.md": "# Barn\n"})
        await user.see("Barn")
