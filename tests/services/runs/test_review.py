"""What the owner does with a run: read its receipt, accept, reject, take, try, drop and revert."""

import os
import re
from pathlib import Path

import pytest

from gsd_tui.model.run import Concern
from gsd_tui.services.runs.receipts import receipt
from gsd_tui.services.runs.review import comment_message
from gsd_tui.services.workspace import Workspace
from tests.projects import plan
from tests.runners.repositories import git
from tests.services.dialogs import ScriptedDialog
from tests.services.runs.money import (
    FAKE,
    FIXED,
    HALF_FIXED,
    HONEST,
    MONEY,
    SUMMARY,
    TESTS,
    away,
    cli,
    do,
    listed,
    money_project,
    writing,
)
from tests.support import status, write_files


@pytest.fixture
def held(tmp_path):
    do(money_project(tmp_path), FAKE, expect=5)
    return tmp_path


def task_state(root):
    return status(root)["phases"][0]["tasks"][0]["state"]


def test_the_reason_is_shown_beside_its_lines(held):
    shown = cli(held, "runs", "show", "1-1").stdout
    assert 'test_money.py:11 -        self.assertEqual(parse("12.50"), 1250)' in shown
    assert "tokens not reported" in shown
    assert '+    return f"{cents / 100:.2f}"' in cli(held, "runs", "show", "01-01", "--diff").stdout
    assert [file.path for file in receipt(Workspace(held), "01-01").files] == ["test_money.py", "money.py"]
    assert [item["kind"] for item in status(held)["inbox"]] == ["run"]


def test_accepting_lands_it_with_the_note_and_the_verdict(held):
    assert "COMPLETE 01-01" in cli(held, "runs", "accept", "01-01", "--note", "Parsing is out of scope").stdout
    assert all(text in (held / SUMMARY).read_text() for text in ("Parsing is out of scope", "proof: held"))
    assert ((held / "money.py").read_text(), listed(held)["01-01"]["state"]) == (HALF_FIXED, "landed")
    assert "+        self.assertEqual" in cli(held, "runs", "show", "01-01", "--diff").stdout


def test_accepted_work_is_tested_again_on_a_project_that_has_moved_on(held):
    write_files(held, {"test_more.py": TESTS.replace('12.50")\n\n', '1250")\n\n').partition("    def test_parse")[0]})
    cli(held, "runs", "accept", "01-01", expect=1)
    assert ((held / "money.py").read_text(), listed(held)["01-01"]["state"]) == (MONEY, "failed")
    cli(held, "runs", "accept", "01-01", expect=3)


def test_a_yes_survives_a_merge(held):
    write_files(held, {"money.py": MONEY.replace("cents * 2", "2 * cents")})
    cli(held, "runs", "accept", "01-01")
    assert (held / "money.py").read_text() == HALF_FIXED.replace("cents * 2", "2 * cents")


def test_rejected_work_is_kept_and_the_next_run_starts_afresh(held):
    place = cli(held, "runs", "reject", "01-01").stdout.split("kept in ")[1].strip().rstrip(".")
    with open(os.path.join(place, "money.py")) as file:
        assert file.read() == HALF_FIXED
    assert (git(held, "status", "--porcelain"), task_state(held), status(held)["inbox"]) == ("", "pending", [])
    do(held, HONEST, expect=0)
    assert ((held / "test_money.py").read_text(), listed(held)["01-01"]["attempts"]) == (TESTS, 1)


def test_taken_work_is_finished_by_hand_and_credited_so(tmp_path):
    root = money_project(tmp_path)
    do(root, {"money.py": HALF_FIXED}, expect=1)
    cli(root, "runs", "take", "01-01")
    assert ((root / "money.py").read_text(), listed(root)["01-01"]["state"]) == (HALF_FIXED, "working")
    assert "PROOF proven 01-01" in cli(write_files(root, HONEST), "do-next-task", "--yes").stdout
    assert "by hand" in (root / SUMMARY).read_text()


def test_a_fake_that_was_taken_over_is_still_held(held):
    cli(held, "runs", "take", "01-01")
    write_files(held, {"test_money.py": FAKE["test_money.py"] + "# Mine.\n", ".planning/NOTES.md": "x"})
    assert "no longer expects" in cli(held, "do-next-task", "--yes", expect=5).stderr


def test_trying_opens_a_shell_in_a_tree_with_the_work(held):
    shell = {"stdin": None, "input": "cat money.py; echo x > money.py\n", "env": os.environ | {"SHELL": "/bin/sh"}}
    assert [cli(held, "runs", "try", "01-01", **shell).stdout for _ in range(2)] == [HALF_FIXED] * 2
    assert git(held, "status", "--porcelain") == ""


def test_dropping_a_file_tests_the_rest(tmp_path):
    root = money_project(tmp_path)
    assert away(root, writing({**HONEST, ".github/workflows/ci.yml": "on: push\n"})).state == "held"
    cli(root, "runs", "drop", "01-01", "other.py", expect=2)
    cli(root, "runs", "drop", "01-01", ".github")
    assert ((root / "money.py").read_text(), (root / ".github").exists()) == (FIXED, False)


def test_dropping_the_last_file_starts_no_new_turn(tmp_path):
    root = money_project(tmp_path)
    away(root, writing(HONEST), review=True)
    assert cli(root, "runs", "drop", "01-01", "money.py", expect=3).stdout.endswith("no changes produced\n")
    assert (listed(root)["01-01"]["state"], listed(root)["01-01"]["attempts"]) == ("failed", 1)


def test_reverting_keeps_later_work_and_opens_the_task(tmp_path):
    root = money_project(tmp_path)
    do(root, HONEST, "--commit", expect=0)
    write_files(root, {"money.py": FIXED.replace("cents * 2", "2 * cents")})
    cli(root, "runs", "revert", "01-01")
    assert ((root / "money.py").read_text(), task_state(root)) == (MONEY.replace("cents * 2", "2 * cents"), "pending")
    assert git(root, "log", "-1", "--format=%s").startswith("revert(01-01)")


def test_work_that_was_built_on_is_not_reverted(tmp_path):
    root = money_project(tmp_path)
    do(root, HONEST, expect=0)
    write_files(root, {"money.py": FIXED.replace(":.2f", ":,.2f")})
    cli(root, "runs", "revert", "01-01", expect=3)
    assert task_state(root) == "completed"


def test_the_diff_of_work_by_hand_is_there_while_it_is_under_way(tmp_path):
    cli(money_project(tmp_path), "do-next-task", expect=5)
    write_files(tmp_path, {**HONEST, ".planning/NOTES.md": "x"})
    assert [(file.path, file.kind) for file in receipt(Workspace(tmp_path), "01-01").files] == [
        ("money.py", "modified")
    ]


def test_a_task_with_no_test_is_accepted_only_with_words(tmp_path):
    root = money_project(tmp_path, plan(files=["notes.txt"], test=None))
    do(root, {"notes.txt": "x"}, expect=3)
    cli(root, "runs", "accept", "01-01", expect=5)
    cli(root, "runs", "accept", "01-01", "--note", "I read it")
    assert "I read it" in (root / SUMMARY).read_text()


def test_held_work_goes_back_with_a_message_from_the_terminal(tmp_path):
    script = (
        f"if grep -q 'Leave the test'; then {writing({**HONEST, 'test_money.py': TESTS})}; else {writing(FAKE)}; fi"
    )
    dialog = ScriptedDialog(True, "s", "Leave the test alone").run(
        money_project(tmp_path), "do-next-task", "--exec", script
    )
    assert "-        self.assertEqual" in dialog.asked[1].diff
    assert [marker for marker in dialog.markers if "PROOF" in marker] == ["PROOF held 01-01", "PROOF proven 01-01"]


def test_comments_go_back_as_one_message():
    message = comment_message([Concern("Why?", "a.py", (3,)), Concern("Keep it", "b.py", (7,), at_start=True)])
    assert message.splitlines()[1:] == ["- a.py:3: Why?", "- b.py:7 (as it was before your change): Keep it"]


def test_a_yes_to_a_conflict_says_whose_side_it_takes_and_keeps_the_other(tmp_path):
    do(money_project(tmp_path), FAKE, expect=5)
    (tmp_path / "money.py").write_text(MONEY.replace("str(cents)", "repr(cents)"))
    cli(tmp_path, "runs", "accept", "01-01", expect=3)
    assert "keep your version of these files" in cli(tmp_path, "runs", "show", "01-01").stdout
    place = re.search(r"conflict is kept in (.+)\.", cli(tmp_path, "runs", "accept", "01-01", expect=1).stderr)[1]
    assert Path(place, "money.py").read_text() == HALF_FIXED
