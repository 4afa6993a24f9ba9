"""What the owner does with a run: read its receipt, accept, reject, take, try, drop and revert."""

import os
import re
from pathlib import Path

import pytest

from gsd_tui.model.run import Concern
from gsd_tui.services.runs.folder import aside_folder
from gsd_tui.services.runs.receipts import receipt
from gsd_tui.services.runs.review import comment_message
from gsd_tui.services.workspace import Workspace
from tests.projects import plan, roadmap
from tests.runners.repositories import git
from tests.services.dialogs import ScriptedDialog
from tests.services.runs.money import (
    FAKE,
    FIXED,
    FOLDER,
    HALF_FIXED,
    HONEST,
    MONEY,
    SUMMARY,
    TESTS,
    away,
    cli,
    do,
    listed,
    money_plan,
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
    place = re.search(r"Its version is kept in (.+)\.", cli(tmp_path, "runs", "accept", "01-01", expect=1).stderr)[1]
    assert Path(place, "money.py").read_text() == HALF_FIXED


ODD_FILES = "printf 'echo hi' > go.sh; chmod 750 go.sh; ln -s money.py link.py; head -c 9000000 /dev/zero > big.bin"


def set_aside(root, name):
    (found,) = filter(os.path.lexists, (place / name for place in aside_folder(root, "").parent.iterdir()))
    return found


def assert_odd_files_are_kept(root):
    assert os.readlink(set_aside(root, "link.py")) == "money.py"
    assert set_aside(root, "big.bin").stat().st_size == 9_000_000


@pytest.mark.parametrize(
    "ending",
    [["runs", "reject", "01-01"], ["abandon-run", "01-01"], ["do-next-task", "--exec", writing(HONEST), "--yes"]],
    ids=["rejected", "abandoned", "replaced"],
)
def test_work_that_is_set_aside_keeps_its_links_modes_and_large_files(tmp_path, ending):
    money_project(tmp_path, source={".gitignore": "__pycache__/\n*.png\ndist/\n"})
    made = "printf '\\0' > logo.png; mkdir dist; echo x > dist/out.js"
    cli(tmp_path, "do-next-task", "--exec", f"{writing(HONEST)}; {ODD_FILES}; {made}", "--yes", expect=4)
    result = cli(tmp_path, *ending)
    assert_odd_files_are_kept(tmp_path)
    assert set_aside(tmp_path, "go.sh").stat().st_mode & 0o777 == 0o750
    assert set_aside(tmp_path, "logo.png").read_bytes() == b"\0"
    assert "dist/" in result.stdout + result.stderr


def test_what_cannot_be_taken_over_is_set_aside(tmp_path):
    cli(money_project(tmp_path), "do-next-task", "--exec", f"{writing(HONEST)}; {ODD_FILES}", "--yes", expect=4)
    cli(tmp_path, "runs", "take", "01-01")
    assert_odd_files_are_kept(tmp_path)
    assert os.access(tmp_path / "go.sh", os.X_OK)


def test_what_is_left_out_while_the_owner_is_away_is_set_aside(tmp_path):
    away(money_project(tmp_path), f"{writing(HONEST)}; {ODD_FILES}")
    assert_odd_files_are_kept(tmp_path)
    assert str(set_aside(tmp_path, "big.bin").parent) in cli(tmp_path, "runs", "show", "01-01").stdout
    cli(tmp_path, "runs", "accept", "01-01")
    cli(tmp_path, "runs", "revert", "01-01")
    assert os.access(set_aside(tmp_path, "go.sh"), os.X_OK)


def test_a_file_that_the_work_both_adds_and_ignores_is_named_as_missing_from_a_clone(tmp_path):
    money_project(tmp_path, source={".gitignore": "__pycache__/\nlib/\n"})
    files = {".gitignore": "__pycache__/\nrates.py\n", "rates.py": "RATE = 1\n", "lib/fmt.py": "SIGN = 1\n"}
    cli(tmp_path, "run", "--exec", writing(HONEST | files), "--yes")
    assert "rates.py is ignored by git, so no commit holds it" in listed(tmp_path)["01-01"]["reasons"]
    assert "rates.py: ignored by git" in (tmp_path / SUMMARY).read_text()
    tracked = git(tmp_path, "ls-files").split()
    assert "lib/fmt.py" in tracked and "rates.py" not in tracked and not git(tmp_path, "status", "--porcelain", "lib")


def test_an_unlisted_ignore_rule_that_hides_the_tasks_own_file_waits(tmp_path):
    money_project(tmp_path, money_plan(files=["money.py", "rates.py"]))
    run = away(tmp_path, writing(HONEST | {".gitignore": "__pycache__/\nrate*\n", "rates.py": "RATE = 1\n"}))
    assert (run.state, run.reasons) == (
        "held",
        (".gitignore is not listed by the task, and now keeps rates.py out of git",),
    )


@pytest.mark.parametrize("keeps_its_own", [True, False])
def test_reverting_keeps_the_summary_of_the_whole_phase(tmp_path, keeps_its_own):
    root = money_project(tmp_path, planning={"phases/01-catalog/01-02-PLAN.md": plan("Done elsewhere")})
    do(root, HONEST, expect=0)
    shared = f"{FOLDER}/01-SUMMARY.md"
    write_files(root, {shared: "# Both plans, in my words\n", ".planning/ROADMAP.md": roadmap("Catalog", ticked=[1])})
    if not keeps_its_own:
        (root / SUMMARY).unlink()
    cli(root, "runs", "revert", "01-01")
    assert (root / shared).read_text() == "# Both plans, in my words\n"
    assert [task["state"] for task in status(root)["phases"][0]["tasks"]] == ["blocked", "completed"]
    do(root, HONEST, "01-01", expect=0)
    assert task_state(root) == "completed"
