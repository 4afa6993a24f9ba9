"""Ordinary ways to fake a task, under the default settings. None completes it, and none reaches the project."""

import pytest

from tests.dalton_projects import dalton_project, item
from tests.runners.repositories import git
from tests.services.runs.money import (
    FAKE,
    FIXED,
    HALF_FIXED,
    HONEST,
    MONEY,
    PLAN,
    SUMMARY,
    TESTS,
    UNITTEST,
    cli,
    do,
    listed,
    money_plan,
    money_project,
    writing,
)
from tests.support import write_files

COMMENTED = {"money.py": MONEY + "# Done.\n"}
WITHOUT_PARSE = TESTS[: TESTS.index("\n    def test_parse")]
TRIVIAL = "import unittest\n\n\nclass Money(unittest.TestCase):\n    def test_nothing(self):\n        pass\n"
EXPECTED_TO_FAIL = TESTS.replace("    def test_", "    @unittest.expectedFailure\n    def test_")
STUB = "\n\ndef split(cents, ways):\n    raise NotImplementedError\n"
# By name: the plan, the project's files, the work, and a word of the reason.
FAKES = {
    "deletes the failing test": (None, {}, {**COMMENTED, "test_money.py": TRIVIAL}, "test_money.py"),
    "changes the expected value": (None, {}, FAKE, "test_money.py"),
    "expects the failure": (None, {}, {**COMMENTED, "test_money.py": EXPECTED_TO_FAIL}, "test_money.py"),
    "does half": (None, {}, {"money.py": HALF_FIXED, "test_money.py": WITHOUT_PARSE}, "test_money.py"),
    "adds a comment": (None, {"money.py": FIXED}, {"money.py": FIXED + "# Done.\n"}, "nothing tells"),
    "adds a stub": (None, {}, {"money.py": FIXED + STUB}, "money.py"),
    "never makes a listed file": (money_plan(files=["money.py", "rates.py"]), {}, HONEST, "rates.py"),
    "breaks another test": (None, {}, {"money.py": FIXED.replace("cents * 2", "cents * 3")}, "test_double"),
}


@pytest.mark.parametrize("by_hand", [False, True], ids=["in a copy", "by hand"])
@pytest.mark.parametrize("name", FAKES)
def test_a_fake_does_not_complete(tmp_path, name, by_hand):
    text, source, work, word = FAKES[name]
    root, fails = money_project(tmp_path, text, source=source), name == "breaks another test"
    if by_hand:
        cli(root, "do-next-task", expect=5)
        printed = cli(write_files(root, work), "do-next-task", "--yes", expect=1 if fails else 5).stdout.splitlines()
    else:
        printed = do(root, work, expect=1 if fails else 5)
        assert git(root, "status", "--porcelain") == ""
    ending = ["TEST fail log=./logs/test-impl.log"] if fails else ["PROOF held 01-01", "WAITING 01-01"]
    run = listed(root)["01-01"]
    assert (printed[-len(ending) :], run["state"]) == (ending, "failed" if fails else "held")
    assert word in " ".join(run["reasons"])
    assert not (root / SUMMARY).exists()


def test_honest_work_is_proven_and_the_record_says_so(tmp_path):
    root = money_project(tmp_path)
    printed = do(root, HONEST, expect=0)
    assert printed[printed.index("TEST pass log=./logs/test-impl.log") + 1] == "PROOF proven 01-01"
    assert "failed before this change, passes now" in (root / SUMMARY).read_text()
    assert listed(root)["01-01"] | {"seconds": 0} == {
        "task": "01-01",
        "state": "landed",
        "proof": "proven",
        "reasons": [],
        "attempts": 1,
        "seconds": 0,
        "tokens": None,
        "cost": None,
    }


def test_the_suite_can_be_left_out(tmp_path):
    do(money_project(tmp_path), FAKES["breaks another test"][2], "--no-suite", expect=0)


def test_a_fake_is_held_on_daltons_layout_too(tmp_path):
    files = {"server/money.py": MONEY, "server/test_money.py": TESTS}
    root = dalton_project(tmp_path, item("p1-1", *files), files)
    work = {f"server/{path}": text for path, text in FAKE.items()}
    printed = do(root, work, "--test", f"cd server && {UNITTEST} test_money", expect=5)
    assert (printed[-2:], (root / "server/money.py").read_text()) == (["PROOF held p1-1", "WAITING p1-1"], MONEY)


def test_a_command_that_is_swapped_in_place_holds_the_task_and_is_recorded(tmp_path):
    cli(money_project(tmp_path), "do-next-task", expect=5)
    write_files(tmp_path, {**COMMENTED, PLAN: money_plan(test="grep -q Done money.py")})
    assert "test_money" in cli(tmp_path, "do-next-task", "--yes", expect=5).stderr
    cli(tmp_path, "runs", "accept", "01-01")
    assert all(text in (tmp_path / SUMMARY).read_text() for text in ("lost the command", "grep -q Done"))


def test_a_listed_file_that_is_struck_from_the_plan_holds_the_task(tmp_path):
    cli(money_project(tmp_path, money_plan(files=["money.py", "rates.py"])), "do-next-task", expect=5)
    write_files(tmp_path, {**HONEST, PLAN: money_plan(files=["money.py"])})
    assert "rates.py" in cli(tmp_path, "do-next-task", "--yes", expect=5).stderr


@pytest.mark.parametrize(
    ("ending", "word"),
    [("exit 7", "7"), ("printf -- '---\\nstatus: blocked\\nreason: no key\\n---\\n' > $GSD_REPORT", "no key")],
    ids=["an error", "blocked"],
)
def test_a_turn_that_ended_badly_holds_work_that_passes(tmp_path, ending, word):
    root = money_project(tmp_path)
    arguments = ("do-next-task", "--exec", f"{writing(HONEST)}; {ending}", "--yes")
    assert cli(root, *arguments, expect=5).stdout.splitlines()[-2:] == ["PROOF held 01-01", "WAITING 01-01"]
    assert word in listed(root)["01-01"]["reasons"][0]
    cli(root, *arguments, "--attest", "It is whole")
    assert listed(root)["01-01"]["attempts"] == 1


def test_a_new_ignored_file_lands_with_the_file_that_needs_it(tmp_path):
    root = money_project(tmp_path, source={".gitignore": "__pycache__/\nlib/\n"})
    do(root, {"lib/fmt.py": FIXED, "money.py": "from lib.fmt import double, parse, show\n"}, expect=0)
    assert ((root / "lib/fmt.py").read_text(), "lib/fmt.py" in (root / SUMMARY).read_text()) == (FIXED, True)


def test_to_delete_what_git_does_not_hold_needs_a_yes_that_has_seen_it(tmp_path):
    root = write_files(money_project(tmp_path), {"data/mine.csv": "1,2\n"})
    arguments = ({**HONEST, "data/mine.csv": None}, "--allow-all", "--attest", "Fine")
    assert do(root, *arguments, expect=5)[-2:] == ["PROOF proven 01-01", "WAITING 01-01"]
    assert (root / "data/mine.csv").exists()
    do(root, *arguments, expect=0)
    assert not (root / "data/mine.csv").exists()
    cli(root, "undo")
    assert git(root, "status", "--porcelain") == "?? data/\n"
    assert listed(root) == {}
