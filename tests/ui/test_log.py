"""The log, and the keys that a command's advice and errors become."""

import re

import pytest

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.lifecycle import Capture
from gsd_tui.model.errors import SpecGap, Waiting
from gsd_tui.services import history
from gsd_tui.services.dialog import Hint, Line, Marker, Output, Progress, Report
from gsd_tui.ui.running import runner
from tests.projects import plan
from tests.support import write_files
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, three_tasks

CRITERION = "A backup is never deleted before --apply is given"
CAPTURE = Remedy("write it down", Capture("Oil the hinges"), "c")


@pytest.fixture
def recover(monkeypatch):
    """Makes the command `recover` emit the given events, and raise the error among them."""

    def script(*events):
        def run(workspace, dialog, *_):
            for event in events:
                if isinstance(event, Exception):
                    raise event
                dialog.emit(event)

        monkeypatch.setattr(history, "recover", run)

    return script


async def run_by_hand(user, root):
    await user.press("r")
    write_files(root, {"app.py": "done\n"})
    await user.press("r", "y")


@story
async def test_a_projects_own_words_reach_the_log_whole(tmp_path):
    task = f'<task type="auto"><name>Back up</name><files>app.py</files><done>{CRITERION}</done></task>\n'
    async with drive(three_tasks(tmp_path, {f"{PHASE}/01-02-PLAN.md": plan(tasks=task)})) as user:
        await user.press("r")
        write_files(tmp_path, {"app.py": "done\n"})
        await user.press("r", "escape")
        assert any(CRITERION in line for line in user.logged())


@story
async def test_steps_fold_under_their_intent_and_every_marker_unfolds_and_is_copied(tmp_path):
    async with drive(three_tasks(tmp_path), size=(120, 60)) as user:
        await user.press("d", "4")
        assert re.search(r"▸ ✓ Gather the task's files +(\d+ s  )?\d\d:\d\d:\d\d", user.text("log"))
        assert "START context_preparer" not in user.text("log")
        while "Gather" not in user.selected():
            await user.press("k")
        await user.press("space")
        assert "START context_preparer" in user.text("log")
        await user.press("h", "y", "m")
        assert "START context_preparer" not in user.text("log")
        markers = user.app.clipboard.split("\n")
        assert markers[0].startswith("ARGV ")
        assert {"DONE context_preparer", "DONE do-next-task"} < set(markers)


@story
async def test_a_search_of_the_log_opens_the_fold_that_hides_its_match(tmp_path, recover):
    recover(Progress("Running the checks"), Output("one needle\n" + "hay\n" * 99), Marker("CHANGED 0"))
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        assert "Running the checks" in user.text("log")
        assert "hay" not in user.text("log")
        await user.type("4/NEEDLE")
        assert "1 of 1" in user.text()
        assert "one needle" in user.selected()


@story
async def test_output_keeps_its_colours_across_pieces(tmp_path, recover):
    recover(Output("\x1b[3"), Marker("CHANGED 0"), Output("\x1b[3"), Output("1mred\x1b[0m plain\n"), Waiting("now"))
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        [entry] = user.bench.grid.log_pane.entries
        [line] = (block for block in entry.blocks() if block.text == "red plain")
        assert [span for span in line.rows(80)[0] if span[0]][1:] == [("red", "bad"), (" plain", "")]


@story
async def test_an_error_offers_its_remedies_as_keys_and_never_an_unseen_approval(tmp_path, recover):
    unseen, foreign = Remedy("approve it", Retry(yes=True)), Remedy("force it", Retry(force=True))
    recover(SpecGap("it is stuck", "", unseen, foreign, CAPTURE))
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        assert "c write it down  Esc close" in user.text()
        assert "approve it" not in user.text()
        await user.press("c")
        assert "+" in user.text() and "Oil the hinges" in user.text()


@story
async def test_a_hints_key_is_shown_for_just_as_long_as_it_works(tmp_path, recover):
    recover(Hint("There is more to do.", [CAPTURE, Remedy("go down", Capture(ASK), "j")]))
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        assert "c write it down  b go down" in user.text("footer")
        assert "c write it down" in user.text("log")
        await user.press("j")
        assert "01-03" in user.selected()
        assert "write it down" not in user.text()


@story
async def test_a_reports_remedy_works_in_the_report(tmp_path, recover):
    recover(Report("Findings", [Line("A hinge squeaks", remedies=[CAPTURE])]))
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        await user.press("c")
        assert "Oil the hinges" in user.text()


@pytest.mark.parametrize(("away_seconds", "calls"), [(600, []), (-1, ["recover is done"])])
@story
async def test_a_command_that_ends_calls_only_a_user_who_is_away(tmp_path, recover, monkeypatch, away_seconds, calls):
    recover()
    monkeypatch.setattr(runner, "AWAY_SECONDS", away_seconds)
    async with drive(three_tasks(tmp_path)) as user:
        await user.command("recover")
        assert user.notifications() == calls
