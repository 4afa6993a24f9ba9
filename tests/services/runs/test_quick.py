"""`quick`: a task with no plan and no phase."""

import pytest

from tests.runners.repositories import git
from tests.services.dialogs import ScriptedDialog
from tests.services.runs.money import FAKE, HONEST, cli, listed, money_project, writing
from tests.support import write_files

WORDS = ("quick", "show", "money", "with", "cents")


def test_it_is_proven_recorded_and_committed_with_no_list_of_files(tmp_path):
    root = money_project(tmp_path)
    printed = cli(
        root, *WORDS, "--exec", writing({**HONEST, "util.py": "x = 1\n"}), "--yes", "--commit"
    ).stdout.splitlines()
    ((task, run),) = listed(root).items()
    assert (printed[0][:5], f"PROOF proven {task}" in printed, printed[-1]) == ("ARGV ", True, "DONE quick")
    assert (run["state"], len(list(root.glob(".planning/quick/*/*-SUMMARY.md")))) == ("landed", 1)
    assert "show money with cents" in (root / ".planning/STATE.md").read_text()
    assert git(root, "status", "--porcelain") == ""


def test_the_same_words_go_on_with_work_by_hand(tmp_path):
    cli(money_project(tmp_path), *WORDS, expect=5)
    assert cli(tmp_path, *WORDS, "--yes", expect=3).stdout.endswith("no changes produced\n")
    assert "PROOF proven" in cli(write_files(tmp_path, HONEST), *WORDS, "--yes").stdout
    assert len(listed(tmp_path)) == 1


def test_a_fake_is_held_and_leaves_no_folder(tmp_path):
    cli(money_project(tmp_path), *WORDS, "--exec", writing(FAKE), "--yes", expect=5)
    assert git(tmp_path, "status", "--porcelain") == ""
    cli(tmp_path, "runs", "accept", next(iter(listed(tmp_path))))
    assert (tmp_path / ".planning/quick").is_dir()


def test_an_agents_change_to_ci_waits(tmp_path):
    work = writing({**HONEST, ".github/workflows/ci.yml": "x"})
    assert "CI configuration" in cli(money_project(tmp_path), *WORDS, "--exec", work, "--yes", expect=5).stderr


def test_a_blocking_anti_pattern_of_the_project_is_acknowledged_once(tmp_path):
    money_project(tmp_path, planning={".continue-here.md": "| Pattern | Severity |\n|-|-|\n| Live DB | blocking |\n"})
    assert (
        "SPEC_GAP blocking anti-pattern" in cli(tmp_path, *WORDS, "--exec", writing(HONEST), "--yes", expect=3).stdout
    )
    assert listed(tmp_path) == {}
    cli(tmp_path, *WORDS, "--acknowledge", expect=5)
    cli(write_files(tmp_path, HONEST), *WORDS, "--yes")


@pytest.mark.parametrize("answer", ["y", "n", None])
def test_the_todo_that_it_was_made_from_is_offered_whichever_way_it_lands(tmp_path, answer):
    todo = ".planning/todos/pending/cents.md"
    money_project(tmp_path, planning={todo.removeprefix(".planning/"): "---\ntitle: Show cents\n---\n"})
    cli(tmp_path, "quick", f"Show cents ({todo})", "--exec", writing(FAKE), "--yes", expect=5)
    accepting = ("runs", "accept", next(iter(listed(tmp_path))))
    if answer:
        ScriptedDialog(answer).run(tmp_path, *accepting)
    else:
        assert f"todo done {todo}" in cli(tmp_path, *accepting).stderr
    assert (tmp_path / todo).exists() == (answer != "y")
