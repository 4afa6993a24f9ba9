"""Answering the sheet, and an agent's questions afterwards."""

import threading

import pytest

from gsd_tui.services.batch_index import read_batches
from gsd_tui.services.batches.commands import stop_all
from gsd_tui.services.implementers import remember_agent
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.runs import sheet
from gsd_tui.ui.runs.sheet_rows import SWITCHES
from tests.projects import gsd_project, plan
from tests.services.runs.money import FIXED, SUMMARY, money_plan, money_project
from tests.support import run_cli, wait_until
from tests.ui.driver import drive, story
from tests.ui.on_a_terminal import app_to_kill
from tests.ui.projects import commit, use_agent

FIX = ["write", "money.py", FIXED]


@pytest.fixture(autouse=True)
def no_run_is_left(tmp_path):
    remember_agent("peer")
    yield
    stop_all(Workspace(tmp_path))


def question(root):
    return next((run.question for run in read_run_index(root).runs.values()), None)


async def open_sheet(user):
    await user.press("R")
    await user.see("peer")


async def go_to(user, text):
    for _ in range(30):
        if text in user.selected():
            return
        await user.press("j")
    raise AssertionError(user.text())


@story
async def test_nothing_starts_until_every_command_has_been_on_screen(tmp_path):
    use_agent(FIX)
    money_project(tmp_path, money_plan(test="\n".join(f"test -f money.py # line {n}" for n in range(40))))
    async with drive(tmp_path, size=(60, 20)) as user:
        user.hit("R", "y", "y")
        await user.see("peer")
        await user.press("enter", "escape", "G", "y")
        assert "read on first" in user.text() and not read_batches(tmp_path)
        for _ in range(8):
            await user.press("space")
        assert "start 1 task" in user.text()
        await user.press("escape")
    assert not read_batches(tmp_path)


@story
async def test_the_answers_reach_the_run(tmp_path):
    use_agent(FIX)
    money_project(tmp_path)
    async with drive(tmp_path, size=(120, 50)) as user:
        await open_sheet(user)
        await go_to(user, "At once")
        await user.press("enter")
        await user.type("none\n")
        assert "no number that fits" in user.text()
        await user.press("enter")
        await user.type("2\n")
        await go_to(user, "Stop at cost")
        await user.press("enter")
        await user.type("$1.50\n")
        await go_to(user, "Hold every task")
        await user.press("enter", "y")
        await user.until(lambda: question(tmp_path) == "review", 120)
    (batch,) = read_batches(tmp_path)
    assert (batch.jobs, batch.max_cost, (tmp_path / SUMMARY).exists()) == (2, 1.5, False)


@story
async def test_a_request_that_the_sheet_did_not_grant_is_shown_whole_and_allowed_with_y(tmp_path):
    use_agent(["ask", {"title": "Look up the rates", "kind": "fetch"}, [FIX]])
    money_project(tmp_path)
    async with drive(tmp_path, watch=True) as user:
        await open_sheet(user)
        await user.press("space", "y")
        await user.until(lambda: question(tmp_path) == "permission", 120)
        await user.see("held")
        await user.press("D")
        await user.see("a allow")
        await user.press("a")
        await user.see("Allow it")
        await user.press("enter")
        assert question(tmp_path) == "permission"
        await user.press("y")
        await user.until((tmp_path / SUMMARY).exists, 120)


@story
async def test_an_agent_that_ends_on_a_question_is_answered_in_the_box(tmp_path):
    use_agent(["if_told", "Yes, always", [FIX], [["say", "Should a debt keep its sign?"]]])
    money_project(tmp_path)
    async with drive(tmp_path, watch=True) as user:
        await open_sheet(user)
        await user.press("space", "y")
        await user.until(lambda: question(tmp_path) == "implementer", 120)
        await user.see("held")
        await user.press("D")
        await user.see("a answer")
        assert "Should a debt keep its sign?" in user.text()
        await user.press("a", "enter")
        assert "Write a few words first" in user.text()
        await user.type("Yes, always\n")
        await user.until((tmp_path / SUMMARY).exists, 120)


def test_a_run_outlives_the_app_that_started_it(tmp_path, own_home):
    go = own_home / "go"
    use_agent(["shell", f"until test -e {go}; do sleep 0.05; done"], FIX)
    money_project(tmp_path)
    with app_to_kill(tmp_path) as type_until:
        type_until("R", "peer")
        # The sheet takes no key in its first moment.
        wait_until(lambda: type_until("y", "") or read_batches(tmp_path), 90)
        wait_until(lambda: [run for run in read_run_index(tmp_path).runs.values() if run.state == "working"], 90)
    go.touch()
    assert run_cli(tmp_path, "runs", "wait").returncode == 0
    assert [(run.state, run.attempts) for run in read_run_index(tmp_path).runs.values()] == [("landed", 1)]


@story
async def test_escape_does_not_close_a_sheet_that_is_starting_its_run(tmp_path, monkeypatch):
    use_agent(FIX)
    may_start, start = threading.Event(), sheet.start
    monkeypatch.setattr(sheet, "start", lambda *arguments: may_start.wait(60) and start(*arguments))
    async with drive(money_project(tmp_path)) as user:
        await open_sheet(user)
        await user.press("space")
        user.hit("y")
        await user.see("Starting…")
        user.hit("escape", "y")
        await user.until(lambda: True)
        assert "Starting…" in user.text() and "cancel" not in user.text()
        may_start.set()
        await user.until(lambda: "Asked once" not in user.text())
    assert len(read_batches(tmp_path)) == 1


@story
async def test_space_reads_on_to_the_last_row_past_a_row_of_several_lines(tmp_path):
    use_agent(FIX)
    deep = {f"phases/01-{'long-' * 20}name/01-01-PLAN.md": plan()}
    async with drive(commit(gsd_project(tmp_path, deep), "Plan"), size=(60, 19)) as user:
        await user.press("R")
        await user.see("Asked once")
        await user.press(*["space"] * 8)
        assert " ".join(SWITCHES["review"].split()[:3]) in user.text()
