"""The UAT screen, as a tester uses it."""

import shlex
import sys
from contextlib import asynccontextmanager

import pytest
from textual import events

from gsd_tui.layouts.gsd.uat_session.cards import cards
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.ui.uat.keys import UAT_KEYS
from gsd_tui.ui.uat.screen import UatScreen
from tests.projects import verification
from tests.reviews import FOLDER, UAT, pending, session, uat_project
from tests.support import REPOSITORY
from tests.ui.driver import drive, story

SECOND = "phases/02-loans/02-UAT.md"


@asynccontextmanager
async def at_uat(root, phase="1", **options):
    async with drive(root, **options) as user:
        user.closed_with = []
        user.app.push_screen(UatScreen(user.bench.state.workspace, phase=phase), user.closed_with.append)
        await user.settle()
        yield user


def answers(root, path=UAT):
    return [card.answer for card in cards((root / path).read_text())]


def results(root, path=UAT):
    return [answer.outcome for answer in answers(root, path)]


def agent_edits(root, old, new):
    text = (root / UAT).read_text()
    assert old in text
    (root / UAT).write_text(text.replace(old, new))


@story
async def test_from_the_inbox_ten_passes_cost_ten_keys_and_more_land_nowhere(tmp_path):
    uat_project(tmp_path, session("skipped", *["[pending]"] * 10), {SECOND: pending(1)})
    async with drive(tmp_path, watch=True) as user:
        await user.press("3")
        user.hit("enter", *"p" * 13, "enter")
        await user.see("1 test skipped")
        await user.settle()
    assert results(tmp_path) == ["skipped", *["pass"] * 10]
    assert results(tmp_path, f".planning/{SECOND}") == ["pending"]


@story
async def test_enter_passes_nothing_and_no_key_goes_round_to_a_test_that_was_passed_by(tmp_path):
    async with at_uat(uat_project(tmp_path, pending(3))) as user:
        await user.type("\njpppp")
        assert results(tmp_path) == ["pending", "pass", "pass"]
        await user.type("np")
    assert results(tmp_path) == ["pass"] * 3


@story
async def test_notes_typed_in_one_burst_stay_notes(tmp_path):
    async with at_uat(uat_project(tmp_path, pending(6))) as user:
        user.hit(*"ipop[/x] upp", "backspace", *"\nresult: pass\n", "tab", "ctrl+s", "p")
        user.hit(*"bqueue", "shift+tab", "ctrl+s", "s", "ctrl+s", *"ldark mode", "ctrl+s", *"Pquick", "ctrl+s")
        await user.see("Plan the fixes")
        await user.settle()
        assert "pop[/x] up result: pass" in user.text()
        await user.press("1")
        assert user.closed_with == [PlanPhase("1", gaps=True)]
    assert answers(tmp_path) == [
        ("issue", "pop[/x] up\nresult: pass", "minor"),
        ("pass", "", ""),
        ("blocked", "queue", "prior-phase"),
        ("skipped", "", ""),
        ("skipped", "Deferred follow-up: dark mode", ""),
        ("pass", "quick", ""),
    ]


@story
async def test_a_paste_goes_into_a_note_and_is_never_keys(tmp_path):
    async with at_uat(uat_project(tmp_path, pending(2))) as user:
        user.app.post_message(events.Paste("ppp"))
        user.hit("i", "ctrl+s")
        await user.see("Write a few words first")
        user.app.post_message(events.Paste("Traceback\n\tline 2"))
        await user.type("!")
        await user.click("cosmetic")
        await user.press("ctrl+s")
    assert answers(tmp_path) == [("issue", "Traceback\n\tline 2!", "cosmetic"), ("pending", "", "")]


@story
async def test_typed_text_survives_a_reload_a_click_and_escape(tmp_path):
    async with at_uat(uat_project(tmp_path, pending(3)), watch=True) as user:
        await user.type("jiToo ")
        agent_edits(tmp_path, "### 1. Check 1", "### 0. Boot\nresult: pass\n\n### 1. Check 1")
        await user.see("Boot")
        await user.click("Check 3")
        user.hit(*"sl", "escape", *"kjiow", "ctrl+s")
        await user.see("Saved test 2: issue")
    assert answers(tmp_path)[2] == ("issue", "Too slow", "major")


@story
async def test_undo_is_exact_and_keeps_what_an_agent_wrote_since(tmp_path):
    before = (uat_project(tmp_path, session("approved", "[pending]")) / UAT).read_bytes()
    async with at_uat(tmp_path) as user:
        assert "The file says “approved”" in user.text()
        await user.type("ppuu")
        assert (tmp_path / UAT).read_bytes() == before and "Check 1" in user.selected()
        user.hit(*"iBad", "ctrl+s")
        await user.see("Saved test 1")
        agent_edits(tmp_path, "Thing 2 works\nresult", "Thing 2 flies\nresult")
        await user.type("uu")
        assert "No answer to take back" in user.text()
    text = (tmp_path / UAT).read_text()
    assert "result: approved\n" in text and "Thing 2 flies" in text and "gap_id" not in text


@pytest.mark.parametrize("watch", [False, True])
@story
async def test_a_change_to_the_test_on_screen_is_put_to_the_user(tmp_path, watch):
    async with at_uat(uat_project(tmp_path, pending(3)), watch=watch) as user:
        agent_edits(tmp_path, "Thing 1 works", "Thing 1 flies")
        await user.see("flies" if watch else "works")
        await user.type("ppy")
        assert "-expected: Thing 1 works" in user.text() and results(tmp_path) == ["pending"] * 3
        await user.press("y")
        await user.see("Saved test 1")
    assert results(tmp_path) == ["pass", "pending", "pending"]
    assert "Thing 1 flies" in (tmp_path / UAT).read_text()


@story
async def test_a_quick_key_does_not_pass_a_test_that_has_only_just_appeared(tmp_path, monkeypatch):
    monkeypatch.setattr("gsd_tui.services.uat.queue.NOTICING_SECONDS", 3600)
    async with at_uat(uat_project(tmp_path, pending(2))) as user:
        agent_edits(tmp_path, "### 2. Check 2", "### 2. New\nresult: [pending]\n\n### 3. Check 2")
        await user.type("pp")
        assert "Test 2 has changed" in user.text()
        await user.press("n")
    assert results(tmp_path) == ["pass", "pending", "pending"]


@story
async def test_a_note_outlives_a_write_that_fails(tmp_path):
    async with at_uat(uat_project(tmp_path, pending(1))) as user:
        await user.type("iMy words")
        (tmp_path / UAT).rename(tmp_path / "real.md")
        (tmp_path / UAT).symlink_to(tmp_path / "real.md")
        await user.press("ctrl+s")
        assert "symbolic link" in user.text()
        (tmp_path / "real.md").replace(tmp_path / UAT)
        await user.press("escape", "ctrl+s")
    assert answers(tmp_path) == [("issue", "My words", "major")]


@story
async def test_a_file_that_is_deleted_leaves_the_wrap_up(tmp_path):
    async with at_uat(uat_project(tmp_path, pending(2))) as user:
        (tmp_path / UAT).unlink()
        await user.press("p")
        assert "no longer in its file" in user.text()
        await user.press("escape", "k", "p", "u")
    assert not (tmp_path / UAT).exists()


@story
async def test_one_queue_walks_all_phases_and_archived_ones_on_request(tmp_path):
    old = "milestones/v0.9-phases/01-sketch/01-UAT.md"
    uat_project(tmp_path, session("pass", "[pending]"), {SECOND: pending(1), old: pending(1)})
    async with at_uat(tmp_path, None, size=(60, 20)) as user:
        assert "Phase 1 · test 2 of 2" in user.text() and "p pass" in user.text()
        await user.type("ppp")
        assert results(tmp_path, f".planning/{old}") == ["pending"]
        await user.type("Ap")
    assert [results(tmp_path, f".planning/{path}") for path in (SECOND, old)] == [["pass"], ["pass"]]


@story
async def test_from_no_session_to_a_phase_that_can_be_completed(tmp_path):
    report = verification("human_needed", "human_verification: [{test: Search, expected: Drills show}]\n")
    uat_project(tmp_path, None, {"phases/01-catalog/01-VERIFICATION.md": report})
    (tmp_path / ".planning/config.json").unlink()
    async with drive(tmp_path) as user:
        await user.press("u")
        await user.see("Write it")
        await user.press("y")
        await user.see("Drills show")
        await user.type("pp")
        assert "1  Accept it without a security review" in user.text()
        await user.press("1", "y")
        assert "status: passed" in (tmp_path / FOLDER / "01-VERIFICATION.md").read_text()
        assert "Every test passed" in user.text("log")


@story
async def test_a_retest_shows_the_report_and_the_diagnosis(tmp_path):
    gap = "- test: 2\n  status: resolved\n  root_cause: No index\n  resolved_by: 01-02-PLAN.md"
    text = session("pass", 'issue\nreported: "Slow \\u001b[2J"', gaps=gap)
    async with at_uat(uat_project(tmp_path, text)) as user:
        assert all(words in user.text() for words in ("retest", "Slow \ufffd[2J", "No index", "01-02-PLAN.md"))
        await user.press("i", "ctrl+s")
    assert answers(tmp_path)[1].note == "Slow \x1b[2J"
    assert "status: failed" in (tmp_path / UAT).read_text()


@story
async def test_the_help_and_the_manual_name_every_key(tmp_path):
    manual = (REPOSITORY / "docs" / "uat.md").read_text()
    async with at_uat(uat_project(tmp_path, pending(1))) as user:
        await user.press("?")
        assert [key.help for key in UAT_KEYS if key.help not in user.text() or key.help not in manual] == []


@story
async def test_ones_own_edit_raises_no_question(tmp_path, monkeypatch):
    script = (
        "import sys, pathlib; f = pathlib.Path(sys.argv[-1]); f.write_text(f.read_text().replace('works', 'flies'))"
    )
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    async with at_uat(uat_project(tmp_path, pending(2))) as user:
        await user.type("eyp")
        assert user.app.clipboard == "Thing 1 flies"
    assert results(tmp_path) == ["pass", "pending"]
