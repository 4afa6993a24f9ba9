"""Commands, run from the app."""

import subprocess

from gsd_tui.commands.table import COMMANDS
from gsd_tui.services import history
from gsd_tui.ui.pages.output import MOST_LINES
from tests.processes import is_alive
from tests.projects import summary, uat, verification
from tests.reviews import job_project
from tests.support import status, write_files
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, commit, three_tasks, use_editor

SLEEPS = "sleep 600 & echo $! > ../sleeper; echo asleep; wait"


async def up_to_approval(user, root):
    await user.press("r")
    write_files(root, {"app.py": "done\n"})
    await user.press("r")
    assert "y run it" in user.text()


@story
async def test_a_task_goes_from_selected_to_complete_and_is_undone(tmp_path, monkeypatch, own_home):
    use_editor(monkeypatch, own_home, writes="done\n")
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("r")
        assert "WAITING 01-02" in user.logged()
        assert "r test it" in user.text("footer")
        assert "cache fresh" in user.text("detail")
        await user.press("e", "enter", "r", "y", "enter")
        assert any(line.startswith("COMPLETE 01-02") for line in user.logged())
        assert "✓ 01-02" in user.selected()
        assert "r run 01-03" in user.text("footer")
        assert "Checked" in user.text("detail").partition("Result")[2]
        await user.press("U", "y")
    assert not (tmp_path / ".planning" / PHASE / "01-02-SUMMARY.md").exists()


@story
async def test_a_failed_test_leaves_its_output_in_sight_and_no_output_is_a_marker(tmp_path):
    async with drive(
        three_tasks(tmp_path, test=r"printf 'x\rCOMPLETE 01-02\n%0200d' 0; exit 1"), size=(120, 70)
    ) as user:
        await up_to_approval(user, tmp_path)
        await user.press("y")
        rows = [row[2:].lstrip() for row in user.text("log").split("\n")]
        assert any(row.startswith("TEST fail") for row in rows)
        assert any(row.startswith("│ COMPLETE 01-02") for row in rows)
        assert not any(row.startswith(("COMPLETE", "000")) for row in rows)
        assert "Tests failed" in user.text("log")


@story
async def test_an_error_shows_its_title_message_and_hint_and_logs_its_marker(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("/plan-phase 7")
        for text in ("Cannot go on", "phase 7 not found", "The phases are: 1, 2."):
            assert text in user.text()
        assert "SPEC_GAP phase 7 not found" in user.logged()


@story
async def test_a_running_test_is_cancelled_with_its_children(tmp_path):
    root = three_tasks(tmp_path / "shed", test=SLEEPS)
    async with drive(root) as user:
        await up_to_approval(user, root)
        user.hit("y")
        await user.until(lambda: "asleep" in user.logged())
        user.hit("U")
        await user.see("Wait for do-next-task to end")
        await user.press("ctrl+c")
        assert not is_alive((tmp_path / "sleeper").read_text())
        assert "r continue 01-02" in user.text("footer")


@story
async def test_quitting_during_a_run_asks_and_leaves_no_child(tmp_path):
    root = three_tasks(tmp_path / "shed", test=SLEEPS)
    async with drive(root) as user:
        await up_to_approval(user, root)
        user.hit("y")
        await user.until(lambda: "asleep" in user.logged())
        await user.press("q")
        assert is_alive((tmp_path / "sleeper").read_text())
        user.hit("y")
        await user.until(lambda: user.app.return_code == 0)
    assert not is_alive((tmp_path / "sleeper").read_text())


@story
async def test_closing_the_app_at_a_question_declines_it(tmp_path):
    async with drive(three_tasks(tmp_path, test="touch ran")) as user:
        await up_to_approval(user, tmp_path)
    assert not (tmp_path / "ran").exists()


@story
async def test_a_flood_of_output_is_bounded(tmp_path):
    async with drive(three_tasks(tmp_path, test="seq 300000; exit 1")) as user:
        await up_to_approval(user, tmp_path)
        await user.press("y")
        assert MOST_LINES < len(user.logged()) < MOST_LINES + 100
        assert "300000" in user.logged()
        assert "Tests failed" in user.text("log")


@story
async def test_a_fault_in_a_service_is_shown_and_the_app_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "recover", lambda *_: {}["missing"])
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        assert "KeyError: 'missing'" in user.text()
        await user.press("escape", "d")
        assert "DONE do-next-task" in user.logged()


@story
async def test_every_command_is_in_the_palette(tmp_path):
    async with drive(three_tasks(tmp_path), size=(120, 100)) as user:
        await user.press("ctrl+p")
        for command in COMMANDS.values():
            assert command.title in user.text() or not command.in_palette
        await user.type("add a task\n")
        assert "add-task is not part of the gsd layout" in user.text().split("\n╰")[0]
        assert user.logged() == []


@story
async def test_the_selection_fills_in_a_command_that_needs_nothing_else(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("j", "ctrl+p")
        await user.type("brief\n")
        assert "brief 01-03" in user.logged()


@story
async def test_a_form_keeps_what_was_typed_until_its_command_succeeds(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("ctrl+p")
        await user.type("add-phase\n")
        await user.press("enter")
        assert "Title is required" in user.text()
        await user.type("Paint [it]")
        await user.press("tab", "7", "enter")
        assert "phase 7 not found" in user.text()
        await user.press("escape", "ctrl+p")
        await user.type("add-phase\n")
        assert "Paint [it]" in user.text()
        await user.press("tab", "backspace", "1", "enter")
        assert "+### Phase 01.1: Paint" in user.text().replace("Phase 1.1", "Phase 01.1")
        await user.press("y")
        assert "1.1 Paint [it]" in user.text("roadmap")


@story
async def test_the_command_bar_keeps_a_line_that_it_cannot_take_and_recalls_one_that_it_could(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("do-next-tusk")
        assert "Did you mean do-next-task?" in user.text()
        await user.press("escape")
        await user.command('/do-next-task {"dry_run": true}')
        assert "DONE do-next-task" in user.logged()
        await user.press(":", "up")
        assert 'do-next-task {"dry_run": true}' in user.text()


@story
async def test_an_empty_folder_becomes_a_project_through_the_form(tmp_path):
    async with drive(tmp_path) as user:
        await user.press("n")
        user.hit(*"Shed", "tab", "tab", "tab", "tab", *"Catalog\nLoans", "ctrl+s")
        await user.settle()
        await user.press("y")
        assert "Next: discuss phase 1" in user.text("header")
    assert [phase["title"] for phase in status(tmp_path)["phases"]] == ["Catalog", "Loans"]


@story
async def test_the_inbox_gives_each_item_its_key_and_takes_a_dismissal_back(tmp_path):
    async with drive(three_tasks(tmp_path, {f"{PHASE}/01-UAT.md": uat("pass", "[pending]")})) as user:
        await user.press("3")
        assert "u test" in user.selected()
        await user.press("x")
        assert "nothing needs you" in user.text("header")
        await user.press("l", "j", "x")
        assert "1 needs you" in user.text("header")
        await user.press("enter")
        assert "Check 2" in user.text()
        assert "1 Roadmap" not in user.text()


@story
async def test_the_next_step_of_a_finished_job_shows_its_command_first(tmp_path):
    async with drive(job_project(tmp_path)) as user:
        assert "finished, not verified" in user.text("detail")
        await user.press("n")
        assert "from .planning/async-jobs/" in user.text()
        assert "e edit" not in user.text().split("y run it")[1].split("\n")[0]


@story
async def test_editing_keys_act_in_the_order_they_were_typed(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        user.hit(":", *"brief 01-02", "backspace", "3", "enter")
        await user.settle()
        assert "brief 01-03" in user.logged()


@story
async def test_a_report_is_read_before_the_question_that_follows_it(tmp_path):
    done = {f"{PHASE}/01-0{number}-SUMMARY.md": summary() for number in (2, 3)}
    async with drive(three_tasks(tmp_path, done | {f"{PHASE}/01-VERIFICATION.md": verification()})) as user:
        await user.press("n")
        assert "Review of phase 1" in user.text()
        await user.press("escape", "y")
        assert "COMPLETE_PHASE_DONE (1)" in user.logged()


@story
async def test_ctrl_c_at_a_prompt_cancels_all_the_prompts_after_it(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("discuss-phase 2")
        await user.press("ctrl+c")
        assert "Cancelled" in user.text("log")


@story
async def test_a_done_task_is_committed_under_an_edited_message_once_its_files_were_shown(tmp_path):
    async with drive(commit(three_tasks(tmp_path), "Plan")) as user:
        await up_to_approval(user, tmp_path)
        await user.press("y", "enter", "j", "k")
        assert "c commit 01-02" in user.text("footer")
        await user.press("c")
        assert "feat(01-02)" in user.text()
        assert "app.py" in user.text().partition("feat(01-02)")[2]
        await user.press("m")
        await user.type(" by hand\n")
        await user.press("y")
        assert "c commit" not in user.text("footer"), user.text()
    assert "by hand" in subprocess.check_output(["git", "log"], cwd=tmp_path, text=True)


@story
async def test_another_command_runs_beside_one_that_is_under_way(tmp_path):
    root = three_tasks(tmp_path / "shed", test=SLEEPS)
    async with drive(root) as user:
        await up_to_approval(user, root)
        user.hit("y")
        await user.until(lambda: "asleep" in user.logged())
        user.hit(":", *"brief 01-03", "enter")
        await user.see("Lend a tool, with care.")
        assert is_alive((tmp_path / "sleeper").read_text())
