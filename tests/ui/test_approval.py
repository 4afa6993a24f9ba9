"""Nothing runs but on a `y` that was typed at a popup whose every row had been on screen."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from gsd_tui.model.command import ProjectCommand
from gsd_tui.services.dialog import NO, YES, Approval, Offer, Prompt, Question
from gsd_tui.ui.dialog import AppDialog
from gsd_tui.ui.modals.popup import Guarded
from tests.ui.driver import drive, story
from tests.ui.projects import three_tasks

TEST = ProjectCommand("pytest -q", "01-PLAN.md")
LINT = ProjectCommand("ruff check", "01-PLAN.md", "lint")
LONG = ProjectCommand("true" + "\n" * 60 + "hidden" + " " * 900 + "; far" + "\n" * 60 + "last", "01-PLAN.md")


@asynccontextmanager
async def asking(root, method, request, *, wait=True):
    """Asks from a thread, as a service does."""
    async with drive(three_tasks(root), size=(60, 20)) as user:
        dialog = AppDialog(user.app, lambda events: None, lambda is_asking: None)
        answer = asyncio.ensure_future(asyncio.to_thread(getattr(dialog, method), request))
        try:
            await user.until(lambda: isinstance(user.app.screen, Guarded))
            if wait:
                await user.settle()
            yield user, answer
        finally:
            dialog.stop()


def approving(root, *offers, editable=True):
    return asking(root, "approve", Approval("Test", offers, editable))


@pytest.mark.parametrize("refusal", ["n", "escape", "ctrl+c"])
@story
async def test_enter_and_space_never_approve(tmp_path, refusal):
    async with approving(tmp_path, Offer(TEST)) as (user, answer):
        await user.press("enter", "space", "Y", "tab", "enter", refusal)
        assert await answer is None


@story
async def test_the_source_both_texts_and_every_odd_character_are_shown(tmp_path):
    command = ProjectCommand("cd . && a\tb\u202e\x1b\nc", "plans/[x].md")
    async with approving(tmp_path, Offer(command, original="cd /elsewhere")) as (user, answer):
        for text in ("from plans/[x].md", "$ cd . && a⟨U+0009⟩b⟨U+202E⟩⟨U+001B⟩⏎", "│ c", "was cd /elsewhere"):
            assert text in user.text()
        await user.press("y")
        assert await answer == [command]


@story
async def test_nothing_hides_below_the_fold_or_between_two_jumps(tmp_path):
    async with approving(tmp_path, Offer(LONG)) as (user, answer):
        await user.press("y", "G", "y", "g", "y")
        seen = ""
        while "more to read" in user.text():
            assert not answer.done()
            await user.press("space")
            seen += user.text()
        assert "hidden" in seen
        assert "; far" in seen
        await user.press("y")
        assert await answer == [LONG]


@pytest.mark.parametrize(
    ("method", "request_"), [("approve", Approval("Test", [Offer(TEST)])), ("choose", Question("Go?", "", (YES, NO)))]
)
@story
async def test_keys_that_were_typed_or_pasted_ahead_do_not_count(tmp_path, monkeypatch, method, request_):
    monkeypatch.setattr(Guarded, "QUIET_SECONDS", 600)
    async with asking(tmp_path, method, request_, wait=False) as (user, answer):
        user.hit(*"yy\ny")
        await user.see("y ")
        user.hit(*"yes")
        await user.until(lambda: True)
        monkeypatch.setattr(Guarded, "QUIET_SECONDS", 0.01)
        await user.press("y")
        assert not answer.done()
        await user.press("y")
        assert await answer


@story
async def test_an_optional_command_runs_only_if_picked(tmp_path):
    offers = Offer(TEST), Offer(LINT, optional=True), Offer(TEST, optional=True)
    async with approving(tmp_path, *offers) as (user, answer):
        await user.press("p", "3", "3", "1", "space", "y")
        assert await answer == [TEST, LINT, None]


@story
async def test_an_edited_command_is_shown_again_before_it_runs(tmp_path):
    async with approving(tmp_path, Offer(TEST)) as (user, answer):
        await user.type("e -x")
        await user.press("ctrl+s")
        assert "$ pytest -q -x" in user.text()
        assert "was pytest -q" in user.text()
        assert not answer.done()
        await user.press("y")
        assert [command.text for command in await answer] == ["pytest -q -x"]


@story
async def test_a_key_keeps_a_command_off_the_old_code(tmp_path):
    command = replace(TEST, on_old_code=True)
    async with approving(tmp_path, Offer(command)) as (user, answer):
        assert "Tests also run in a copy with the old code" in user.text()
        await user.press("o")
        assert "– not on the old code" in user.text()
        await user.press("y")
        assert await answer == [replace(command, on_old_code=False)]


@story
async def test_a_command_that_is_not_editable_stays_as_it_is(tmp_path):
    async with approving(tmp_path, Offer(TEST), editable=False) as (user, answer):
        await user.press("e", "x", "y")
        assert await answer == [TEST]


@story
async def test_a_questions_text_must_be_read_and_its_diff_may_be(tmp_path):
    diff = "".join(f"+line {number}\n" for number in range(99))
    async with asking(tmp_path, "choose", Question("Allow?", "a\n" * 20 + "b", (YES, NO), diff)) as (user, answer):
        await user.press("enter", "y")
        assert not answer.done()
        await user.press("space", "G")
        assert "+line 98" in user.text()
        await user.press("y")
        assert await answer == "y"


@pytest.mark.parametrize(("multiline", "keys", "text"), [(False, "a [b]\n", "a [b]"), (True, "a\nb", "a\nb")])
@story
async def test_a_prompt_gives_what_was_typed(tmp_path, multiline, keys, text):
    async with asking(tmp_path, "ask", Prompt("Why?", "Say why.", multiline)) as (user, answer):
        user.hit(*keys, "ctrl+s")
        assert await answer == text
