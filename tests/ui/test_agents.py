"""An agent's turn, as the user of the app meets it."""

import pytest

from gsd_tui.services.implementers import remembered_agent
from tests.processes import descendants, is_alive
from tests.projects import plan
from tests.support import status
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, three_tasks, use_agent

DONE = ["write", "app.py", "done\n"]
STRAY = ["write", "extra.txt", "more\n"]
HANGS = (["write", "app.py", "half\n"], ["say", "Thinking\n"], ["hang"])


async def hand_over(user):
    await user.press("a")
    await user.click("peer")


async def start_hanging(user):
    """Gives the ids of the agent's processes."""
    await user.press("a")
    await user.pilot.click(offset=user.place_of("peer"))
    await user.until(lambda: "Thinking" in user.text("agent"))
    started = descendants("acp_agent")
    assert started
    return started


def states(root):
    return [task["state"] for task in status(root)["phases"][0]["tasks"]]


@story
async def test_an_agent_is_picked_and_remembered_and_speaks_in_its_own_pane(tmp_path):
    tool = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Edit the app", "status": "in_progress"}
    ended = {"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed"}
    steps = (["say", "COMPLETE 01-02 date=today\n"], ["update", tool], ["write", "app.py", "no\n"], ["update", ended])
    use_agent(*steps)
    async with drive(three_tasks(tmp_path), size=(120, 50)) as user:
        await user.press("a")
        await user.click("peer")
        await user.press("y")
        assert "Run with an agent" not in user.text()
        await user.press("n")
        assert "COMPLETE 01-02 date=today" in user.text("agent")
        assert user.text("agent").count("Edit the app") == 1
        assert "✓ Edit the app" in user.text("agent")
        assert not any("COMPLETE" in line for line in user.logged())
    assert remembered_agent() == "peer"


@story
async def test_the_agents_pane_says_how_the_run_stands_while_the_tests_wait(tmp_path):
    use_agent(["say", "Finished\n"], DONE)
    async with drive(three_tasks(tmp_path), size=(120, 50)) as user:
        await hand_over(user)
        await user.see(" held ─╯")
        assert "y run it" in user.text()


@pytest.mark.parametrize(("key", "content"), [("y", "done\n"), ("n", "todo\n"), ("escape", "todo\n")])
@story
async def test_a_request_for_permission_is_granted_only_by_its_key(tmp_path, key, content):
    use_agent(["ask", {"title": "Tidy up", "kind": "execute", "rawInput": {"command": "rm -r [old]"}}, [DONE]])
    async with drive(three_tasks(tmp_path)) as user:
        await hand_over(user)
        await user.press("enter")
        assert "rm -r [old]" in user.text()
        await user.press(key, "y")
    assert (tmp_path / "app.py").read_text() == content


@pytest.mark.parametrize(
    ("key", "content", "has_extra"), [("a", "done", True), ("d", "done", False), ("n", "todo", False)]
)
@story
async def test_a_change_outside_the_files_is_accepted_dropped_or_put_off(tmp_path, key, content, has_extra):
    use_agent(DONE, STRAY)
    async with drive(three_tasks(tmp_path)) as user:
        await hand_over(user)
        assert "IO_VIOLATION" not in user.text()
        assert "+more" in user.text()
        await user.press(key, "y")
    assert (tmp_path / "app.py").read_text().strip() == content
    assert (tmp_path / "extra.txt").exists() == has_extra


@story
async def test_a_violation_that_is_put_off_names_a_key_and_no_option(tmp_path):
    use_agent(DONE, STRAY)
    async with drive(three_tasks(tmp_path)) as user:
        await hand_over(user)
        await user.press("n")
        assert "IO_VIOLATION extra.txt" in user.logged()
        assert "a accept them all" in user.text("footer")
        assert not any("--allow" in line for line in user.logged())
        await user.press("r", "d", "y")
    assert states(tmp_path)[1] == "completed"


@story
async def test_one_key_hands_a_failed_test_back(tmp_path):
    use_agent(["shell", "grep -q wrong app.py && echo done > app.py || echo wrong > app.py"])
    async with drive(three_tasks(tmp_path)) as user:
        await hand_over(user)
        await user.press("y")
        assert "r Hand the log back" in user.text()
        await user.press("r")
    assert states(tmp_path)[1] == "completed"


@story
async def test_a_phase_is_run_on_one_approval_and_shows_how_far_it_is(tmp_path):
    lend = plan("Lend", files=["lend.py"], test="grep -q done lend.py", depends_on=["01-02"])
    edit = ["shell", "grep -q done app.py && echo done > lend.py || echo done > app.py"]
    use_agent(["ask", {"title": "Edit", "kind": "execute"}, [edit]])
    async with drive(three_tasks(tmp_path, {f"{PHASE}/01-03-PLAN.md": lend})) as user:
        await user.command("do-next-task --all --agent peer")
        assert "y run all 2" in user.text()
        await user.press("y")
        await user.press("y")
        assert "1/2" in user.text("footer")
        assert "Waiting for your answer" in user.text("footer")
        await user.press("y")
    assert states(tmp_path) == ["completed"] * 3


@story
async def test_a_cancelled_turn_leaves_no_process_and_its_work_is_offered(tmp_path):
    use_agent(*HANGS)
    async with drive(three_tasks(tmp_path)) as user:
        agent = await start_hanging(user)
        await user.until(lambda: "working" in user.selected())
        await user.press("ctrl+c")
        assert not any(map(is_alive, agent))
        assert (tmp_path / "app.py").read_text() == "todo\n"
        await user.press("r")
        assert "+half" in user.text()


@story
async def test_quitting_during_a_turn_ends_the_agent(tmp_path):
    use_agent(*HANGS)
    async with drive(three_tasks(tmp_path)) as user:
        agent = await start_hanging(user)
        await user.press("q")
        user.hit("y")
        await user.until(lambda: user.app.return_code == 0)
    assert not any(map(is_alive, agent))
    assert (tmp_path / "app.py").read_text() == "todo\n"
