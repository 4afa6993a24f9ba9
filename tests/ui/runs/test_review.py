"""From the sheet to the review, on the demo and with its scripted agent."""

import subprocess

import pytest

from gsd_tui.services.demo import demo_project
from gsd_tui.services.run_index import read_run_index
from gsd_tui.ui.runs.review_keys import REVIEW_KEYS
from tests.support import REPOSITORY, run_cli
from tests.ui.driver import drive, story

SUMMARY = ".planning/phases/03-settling-up/03-02-SUMMARY.md"


@pytest.fixture
def demo():
    with demo_project("gsd") as root:
        yield root


@pytest.fixture
def held(demo):
    """The agent has changed the test and not the code."""
    result = run_cli(demo, "run", "03-02", "--agent", "demo", "--yes")
    assert result.returncode == 5, result.stdout + result.stderr
    return demo


def states(root):
    return {run.task: run.state for run in read_run_index(root).runs.values()}


def subjects(root):
    return subprocess.run(["git", "log", "--format=%s"], cwd=root, capture_output=True, text=True).stdout


async def review(user):
    await user.press("3", "v")
    await user.see("12.50")


@story
async def test_a_faked_fix_is_caught_answered_with_a_comment_and_lands_with_what_waited_for_it(demo):
    async with drive(demo, watch=True) as user:
        await user.press("R")
        await user.see("python3 -m unittest -q tests.test_money")
        await user.press("enter", "escape")
        assert not states(demo)
        await user.press("space", "y")
        await user.until(lambda: states(demo).get("03-02") == "held")
    assert '"12.50"' in (demo / "tests/test_money.py").read_text()

    async with drive(demo, watch=True) as user:
        await review(user)
        lines = user.text().split("\n")
        note = next(at for at, line in enumerate(lines) if "▲" in line)
        assert "assertEqual" in lines[note - 1]
        await user.press("tab", "j", "j", "c")
        await user.type("Fix the [b]code[/b]\n")
        await user.see("You: Fix the [b]code[/b]")
        await user.press("m", "enter")
        await user.until(lambda: states(demo) == {"03-02": "landed", "03-03": "landed"}, 180)
        await user.see("failed before this change")
        await user.press("l")
        assert "Transcript of 03-02" in user.text()
        said = "\n".join(block.text for block in user.app.screen.query_one("#agent").blocks)
        assert "- tests/test_money.py:5: Fix the [b]code[/b]" in said
    assert "(03-02)" in subjects(demo)


@story
async def test_one_key_accepts_and_another_reverts(held):
    async with drive(held, size=(60, 20)) as user:
        await review(user)
        await user.press("enter", "a")
        await user.see("U revert")
        assert '"1250"' in (held / "tests/test_money.py").read_text() and (held / SUMMARY).exists()
        await user.press("U")
        await user.see("Revert it")
        await user.press("y")
        await user.until(lambda: not (held / SUMMARY).exists())
    assert '"12.50"' in (held / "tests/test_money.py").read_text()


@story
async def test_a_key_that_was_typed_before_the_work_was_shown_accepts_nothing(held):
    async with drive(held) as user:
        await user.press("3")
        user.hit("v", "a", "a")
        await user.see("12.50")
        await user.settle()
    assert states(held) == {"03-02": "held"}


@story
@pytest.mark.parametrize(("key", "verb", "lands"), [("x", "Reject it", False), ("T", "Take it", True)])
async def test_work_is_rejected_or_taken_over(held, key, verb, lands):
    async with drive(held) as user:
        await review(user)
        await user.press(key)
        await user.see(verb)
        await user.press("y")
        await user.until(lambda: states(held) != {"03-02": "held"})
    assert ('"1250"' in (held / "tests/test_money.py").read_text(), (held / SUMMARY).exists()) == (lands, False)


@story
async def test_a_dropped_file_leaves_the_work(held):
    async with drive(held) as user:
        await review(user)
        await user.press("tab", "d")
        await user.see("Leave it out")
        await user.press("y")
        await user.see("No file has changed since 03-02 was started")
    assert not (held / SUMMARY).exists()


@story
async def test_the_shell_of_try_is_in_a_tree_with_the_work(held, tmp_path, monkeypatch):
    shell = tmp_path / "shell"
    shell.write_text(f"#!/bin/sh\ncat tests/test_money.py > {held.parent}/{held.name}.seen\n")
    shell.chmod(0o755)
    monkeypatch.setenv("SHELL", str(shell))
    seen = held.parent / f"{held.name}.seen"
    async with drive(held) as user:
        await review(user)
        await user.press("t")
        await user.until(seen.exists)
    assert '"1250"' in seen.read_text()
    seen.unlink()


@story
async def test_comments_are_not_lost_by_leaving(held):
    async with drive(held) as user:
        await review(user)
        await user.press("tab", "c")
        await user.type("Why?\n")
        await user.press("q")
        await user.see("have not been sent")
        await user.press("n")
        assert "You: Why?" in user.text()


@story
async def test_the_dalton_demo_runs_its_phase():
    with demo_project("dalton") as root:
        async with drive(root) as user:
            await user.press("R")
            await user.see("Demo agent")
            await user.press("space", "y")
            await user.until(lambda: states(root) == {"p2-2": "landed", "p2-3": "landed"}, 180)
        assert "+= item.amount" in (root / "pantry/shopping.py").read_text()


def test_the_manual_has_every_key():
    page = (REPOSITORY / "docs/review.md").read_text("utf-8")
    assert [key.help for key in REVIEW_KEYS.values() if key.help not in page] == []
