"""What has happened, from git and the plan, and the user's own agent."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from gsd_tui.services.interactive import open_in_split
from gsd_tui.store.settings import settings_file
from gsd_tui.ui.draw.lines import text_of
from gsd_tui.ui.pages.chart import progress_chart
from tests.projects import roadmap, summary
from tests.support import wait_until, write_files
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, commit, three_tasks


@story
async def test_commits_of_another_agent_show_live_and_are_news_only_once(tmp_path):
    commit(three_tasks(tmp_path), "docs: plan the shed", hours_ago=2)
    async with drive(tmp_path, watch=True) as user:
        commit(write_files(tmp_path, {"app.py": "half\n"}), "feat(01-02): list half", hours_ago=1)
        commit(write_files(tmp_path, {"app.py": "most\n"}), "feat(01-02): list most", hours_ago=3 / 60)
        await user.see("2 commits, 3 min ago")
        await user.see("feat(01-02): list most")
        await user.press("D")
        assert "+most" in user.text("detail")
        await user.press("escape", "g")
        assert "· feat(01-02): list half" in user.text("detail").partition("In the last week")[2]
    write_files(tmp_path, {"notes.txt": "mine\n"})
    async with drive(tmp_path, size=(160, 40)) as user:
        new, _, earlier = user.text("activity").partition("Earlier")
        assert "Nothing has happened" in new.partition("Since you last looked")[2]
        assert "?? notes.txt" in new
        assert "list most" in earlier


@story
async def test_a_quiet_project_shows_its_last_commits_and_one_that_is_pulled_is_news_whatever_its_date(tmp_path):
    commit(three_tasks(tmp_path), "docs: plan the shed", hours_ago=900)
    async with drive(tmp_path, watch=True) as user:
        await user.press("g")
        assert "docs: plan the shed" in user.text("detail").partition("Before that")[2].partition("Next")[0]
        await user.press("G")
        commit(write_files(tmp_path, {"notes.txt": "x\n"}), "chore: tidy", hours_ago=800)
        await user.see("1 new chore: tidy")


@story
async def test_an_edit_to_the_code_shows_at_the_first_key_after_a_while(tmp_path, monkeypatch):
    commit(three_tasks(tmp_path), "docs: plan the shed")
    async with drive(tmp_path, size=(160, 40)) as user:
        write_files(tmp_path, {"notes.txt": "mine\n"})
        await user.press("k")
        assert "notes.txt" not in user.text("activity")
        monkeypatch.setattr("gsd_tui.ui.state.RECENT_FRESH_SECONDS", 0)
        await user.press("j")
        assert "?? notes.txt" in user.text("activity")


@story
async def test_a_done_task_leads_with_its_result(tmp_path):
    commit(three_tasks(tmp_path), "docs: plan the shed")
    commit(write_files(tmp_path, {"app.py": "done\n"}), "feat(01-02): list the tools")
    commit(write_files(tmp_path, {f".planning/{PHASE}/01-02-SUMMARY.md": summary()}), "docs(01-02): record it")
    async with drive(tmp_path) as user:
        await user.press("k")
        result = user.text("detail").partition("Result")[2].partition("Acceptance")[0]
        assert "feat(01-02): list the tools" in result
        assert "+1 −1" in result
        await user.press("D")
        assert "-todo" in user.text("detail")


@story
async def test_a_phases_requirements_have_their_text(tmp_path):
    files = {
        "ROADMAP.md": roadmap("Catalog").replace("**Goal", "**Requirements**: CAT-01, CAT-09\n**Goal"),
        "REQUIREMENTS.md": "# Needs\n\n- [ ] **CAT-01**: Tools are listed\n",
    }
    async with drive(three_tasks(tmp_path, files)) as user:
        await user.press("h")
        assert "CAT-01  Tools are listed" in user.text("detail")
        assert "CAT-09" in user.text("detail")


def test_the_chart_rises_with_each_done_task():
    start = time.mktime((2026, 3, 1, 12, 0, 0, 0, 0, -1))
    [chart] = progress_chart([start + days * 86400 for days in (0, 3, 3, 9)], 4)
    assert [text_of(row) for row in chart.rows(19)] == [
        "4 ▏               █",
        "  ▏     ███████████",
        "  ▏     ███████████",
        "0 ▏████████████████",
        "   01 Mar    10 Mar",
    ]
    assert progress_chart([start, start], 4) == []


@story
async def test_one_key_starts_the_users_own_agent_and_what_it_writes_shows(tmp_path, own_home, monkeypatch):
    monkeypatch.delenv("TMUX", raising=False)
    script = "import sys; open('.planning/PROJECT.md', 'w').write('# Got ' + sys.argv[1])"
    write_files(settings_file().parent, {"config.toml": f"own_agent = {json.dumps([sys.executable, '-c', script])}\n"})
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("j", "j", "j")
        assert "i in your agent  /gsd-discuss-phase 2" in user.text("detail")
        await user.press("i")
        assert "Got /gsd-discuss-phase 2" in user.text("header")


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_under_tmux_it_starts_in_a_split_and_no_name_is_taken_for_a_command(tmp_path, tmp_path_factory, monkeypatch):
    folder = tmp_path / "a #(touch ran) #{pane_id};"
    folder.mkdir()
    tmux = ["tmux", "-S", str(tmp_path_factory.mktemp("t") / "s")]
    subprocess.run([*tmux, "-f", os.devnull, "new", "-d", "-x", "80", "-y", "24", "cat"], check=True, cwd=tmp_path)
    try:
        monkeypatch.setenv("TMUX", f"{tmux[2]},0,0")
        monkeypatch.setenv("TMUX_PANE", "%0")
        script = "import sys; open('told', 'w').write(sys.argv[1])"
        assert open_in_split([sys.executable, "-c", script, "/gsd-x $HOME `a`;"], folder, side_by_side=False)
        wait_until(lambda: (folder / "told").exists() and (folder / "told").read_text() == "/gsd-x $HOME `a`;")
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)
    assert not (tmp_path / "ran").exists()
