"""Runs that another process owns, as the app shows them."""

import pytest

from tests.support import run_cli
from tests.ui.driver import drive, story
from tests.ui.projects import commit, three_tasks, use_agent

TOOL = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Edit the app", "status": "in_progress"}


@pytest.fixture
def root(tmp_path):
    yield commit(three_tasks(tmp_path), "Plan")
    run_cli(tmp_path, "runs", "stop")


def start(root, *options):
    assert run_cli(root, "run", "--agent", "peer", "--detach", "--yes", *options).returncode == 0


@story
async def test_an_app_that_is_opened_later_finds_the_run_and_its_transcript_and_can_stop_it(root):
    use_agent(["say", "Thinking\n"], ["update", TOOL], ["hang"])
    start(root)
    async with drive(root, watch=True) as user:
        await user.until(lambda: "Edit the app" in user.text("roadmap"))
        assert "working" in user.text("roadmap")
        assert "queued" in user.text("roadmap")
        assert user.window_title() == "◐ 1 running · Shed · gsd-tui"
        await user.type("/01-02\n")
        await user.until(lambda: "Thinking" in user.text("agent"))
        await user.press("S", "a")
        await user.until(lambda: "stopped" in user.selected())
        await user.until(user.notifications)


@story
async def test_a_run_that_comes_to_wait_calls_the_owner_and_the_pages_say_what_it_spent(root):
    use_agent(["write", "app.py", "done\n"])
    async with drive(root, watch=True) as user:
        start(root, "--review")
        await user.until(lambda: any("01-02 waits for you" in line for line in user.logged()))
        await user.until(lambda: user.window_title().startswith("? 1 waiting"))
        assert user.notifications()[0].startswith("Shed: ")
        await user.see("peer · 1 turn")
        assert "no tokens or cost reported" in user.text("detail")
        await user.press("h")
        assert "In all:" in user.text("detail")


@story
async def test_the_end_of_a_run_is_told_when_only_its_verification_was_left(root):
    use_agent(["write", "app.py", "done\n"])
    run_cli(root, "record-done", "01-03", "--attest", "It was there")
    run_cli(root, "run", "--agent", "peer", "--yes", "--review", "--no-commit")
    async with drive(root, watch=True) as user:
        assert run_cli(root, "runs", "accept", "01-02").returncode == 0
        await user.until(lambda: any("Phase 1: 1 landed" in line for line in user.notifications()))
