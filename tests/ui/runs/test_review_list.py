"""The review screen with several runs, quick tasks and work by hand."""

import re
import threading

from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.runs.review import ReviewScreen
from gsd_tui.ui.runs.review_state import ReviewState
from tests.projects import plan
from tests.services.runs.money import FIXED, HONEST, away, cli, enqueue, money_plan, money_project, writing
from tests.support import write_files
from tests.ui.driver import drive, story


def states(root):
    return {run.task: run.state for run in read_run_index(root).runs.values()}


async def open_review(user, text):
    await user.press("3", "v")
    await user.see(text)


@story
async def test_runs_are_listed_and_walked_by_number_with_quick_tasks_last(tmp_path):
    ids = ["01-02", "01-9", "01-10"]
    plans = {f"phases/01-catalog/{name}-PLAN.md": plan("Note", files=[name], test=f"test -f {name}") for name in ids}
    root = money_project(tmp_path, planning=plans | {"config.json": "{}"})
    cli(root, "quick", "Break it", "--exec", "echo x > money.py", "--test", "false", "--yes", expect=1)
    for name in reversed(ids):
        away(root, f"echo x > {name}", name, review=True, suite=False)
    (quick,) = states(root).keys() - ids
    async with drive(root) as user:
        await user.press("g", "D")
        await user.see("Review")
        await user.see("accept")
        listed = [found[0] for line in user.text().split("\n") if (found := re.search(rf"01-\d+|{quick}", line[:30]))]
        assert list(dict.fromkeys(listed)) == [*ids, quick], user.text()
        await user.press("n", "a")
        await user.until(lambda: states(root)["01-9"] == "landed")
        await user.press("a")
        await user.until(lambda: states(root)["01-10"] == "landed")
    assert states(root)["01-02"] == "held"


@story
async def test_r_gives_a_failed_quick_task_another_turn(tmp_path):
    root, mended = money_project(tmp_path / "project"), tmp_path / "mended"
    command = f"if [ -e {mended} ]; then {writing(HONEST)}; else echo x > money.py; fi"
    cli(root, "quick", "Show cents", "--exec", command, "--yes", expect=1)
    (quick,) = states(root)
    mended.touch()
    async with drive(root) as user:
        await open_review(user, "run again")
        await user.press("r")
        await user.see("y run all")
        await user.settle()
        await user.press("y")
        await user.until(lambda: states(root) == {quick: "landed"})
    assert (root / "money.py").read_text() == FIXED


@story
async def test_a_change_by_hand_shows_though_another_reading_came_after_its_own(tmp_path, monkeypatch):
    cli(money_project(tmp_path), "do-next-task", expect=5)
    may_read, read = threading.Event(), ReviewState.read
    monkeypatch.setattr(ReviewState, "read", lambda *given, **more: [read(*given, **more), may_read.wait(60)][0])
    may_read.set()
    async with drive(tmp_path) as user:
        await user.app.push_screen(screen := ReviewScreen(Workspace(tmp_path), "01-01"))
        await user.see("test it")
        await user.settle()
        may_read.clear()
        screen._read()
        write_files(tmp_path, HONEST)
        screen.project_changed()
        screen._read()
        may_read.set()
        await user.see("round(float(text)")


@story
async def test_a_checkpoint_that_follows_an_answer_waits_on_its_page_and_a_queued_run_says_what_for(tmp_path):
    checkpoint = '<task type="checkpoint:human-verify"><name>Count it</name></task>\n</tasks>'
    later = {"phases/01-catalog/01-02-PLAN.md": plan("Later", depends_on=["01-01"])}
    root = money_project(tmp_path, money_plan().replace("</tasks>", checkpoint), later)
    away(root, writing(HONEST), review=True)
    enqueue(root, "01-02", command="true")
    async with drive(root) as user:
        await open_review(user, "yours to review")
        await user.press("a")
        await user.see("Checkpoint: Count it")
        await user.press("n")
        await user.see("It waits for 01-01.")
        assert "Enter 01-01 waits" in user.text()
        await user.press("enter")
        await user.see("Checkpoint: Count it")
    assert states(root) == {"01-01": "held", "01-02": "queued"}
