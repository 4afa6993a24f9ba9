"""What must keep a phase open, and what an answer must not lose."""

import pytest

from gsd_tui.layouts.gsd.uat import uat_tests
from tests.projects import verification
from tests.reviews import FOLDER, UAT, pending, session, uat_project
from tests.support import run_cli, status

PASSED = {"phases/01-catalog/01-VERIFICATION.md": verification("passed")}
LOOSE_GAP = '- truth: "A tool keeps its photo"\n  status: failed\n  reason: "The photo is gone after a reload"'


def do(root, *words):
    result = run_cli(root, *words)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ("pass on Chrome, FAIL on Safari", "unknown"),
        ("passed, except on the phone", "unknown"),
        ("pass (desktop) / ❌ (mobile)", "unknown"),
        ("pass, but export does not work", "unknown"),
        ("pass (514 passed, 0 failed)", "pass"),
        ("pass, failed before the fix", "pass"),
        ("passed, no longer fails", "pass"),
    ],
)
def test_a_pass_that_is_taken_back_is_no_pass(result, outcome):
    assert [test.outcome for test in uat_tests(session(result))] == [outcome]


@pytest.mark.parametrize("indent", [" ", "  ", "   "])
@pytest.mark.parametrize("which", ["#", "###", "### 2"])
def test_indented_headings_are_headings(indent, which):
    text = session("pass", 'issue\nreported: "Slow"', "[pending]")
    lines = [indent + line if line.startswith(which) else line for line in text.split("\n")]
    assert uat_tests("\n".join(lines)) == uat_tests(text)


def test_a_heading_inside_a_value_is_text():
    text = session("pass").replace("Thing 1 works", "|\n  The page shows:\n\n  ### 2. Totals\n  result: issue")
    assert [test.outcome for test in uat_tests(text)] == ["pass"]


@pytest.mark.parametrize("gap", [LOOSE_GAP, f"{LOOSE_GAP}\n  test: 1"])
def test_an_open_gap_under_passed_tests_is_planned_fixed_and_tried_again(tmp_path, gap):
    root = uat_project(tmp_path, session("pass", status="complete", gaps=gap), PASSED)
    assert status(root)["next"]["action"] == "fix-gaps"
    assert run_cli(root, "complete-phase", "1", "--attest", "Looked").returncode == 3
    do(root, "plan-phase", "1", "--gaps", "--apply")
    assert "reported problem is gone: The photo is gone after a reload" in do(root, "brief", "01-02").stdout
    assert status(root)["next"]["task"] == "01-02"
    do(root, "record-done", "01-02", "--attest", "Fixed it")
    test = uat_tests((root / UAT).read_text())[-1]
    assert test.is_open
    do(root, "uat", "answer", "1", test.number, "pass")
    assert status(root)["phases"][0]["uat"]["issues"] == 0
    assert "The photo is gone after a reload" in (root / UAT).read_text()


def test_a_gap_with_no_test_can_be_answered(tmp_path):
    root = uat_project(tmp_path, session("pass", gaps=LOOSE_GAP), PASSED)
    do(root, "uat", "answer", "1", "2", "pass")
    text = (root / UAT).read_text()
    assert [(test.name, test.outcome) for test in uat_tests(text)][1] == ("A tool keeps its photo", "pass")
    assert "The photo is gone after a reload" in text


def test_the_fix_of_an_issue_is_judged_by_the_report_and_comes_next(tmp_path):
    root = uat_project(tmp_path, pending(2))
    do(root, "uat", "answer", "1", "1", "issue", "--note", "Saws show up too")
    do(root, "plan-phase", "1", "--gaps", "--apply")
    plan = (root / FOLDER / "01-02-PLAN.md").read_text()
    assert "<acceptance_criteria>\n- This reported problem is gone: Saws show up too\n" in plan
    assert (status(root)["next"]["action"], status(root)["next"]["task"]) == ("run", "01-02")


@pytest.mark.parametrize("result", ["pass", "skipped", "blocked", "pending", "issue"])
def test_no_answer_loses_what_was_reported(tmp_path, result):
    report = "issue\nreported: |\n  The date is early.\n\n  Only west of Greenwich.\nseverity: worse than it looks"
    gap = '- truth: "Dates are right"\n  status: failed\n  reason: "User reported: off by one"\n  test: 1'
    text = session(report, gaps=gap).replace("[awaiting human testing]", "[paused until Ann lends her phone]")
    root = uat_project(tmp_path, text)
    do(root, "uat", "answer", "1", "1", result, *["--note", "Now late"] * (result != "pending"))
    text = (root / UAT).read_text()
    said = ("  The date is early.\n\n  Only west of Greenwich.", "worse than it looks", "off by one", "Dates are right")
    assert [words for words in (*said, "until Ann lends her phone") if words not in text] == []
    assert [test.outcome for test in uat_tests(text)] == [result]


def test_ordinary_answers_leave_no_history_behind(tmp_path):
    root = uat_project(tmp_path, pending(2))
    for words in (["1", "issue"], ["2", "blocked"], ["1", "pass"], ["2", "pass"], ["2", "pending"]):
        do(root, "uat", "answer", "1", *words)
    text = (root / UAT).read_text()
    assert "earlier_" not in text and "Earlier Notes" not in text


@pytest.mark.parametrize(("writer", "results"), [("report_digest: ab\n", ["pending", "pass"]), ("", ["pending"] * 2)])
def test_nobody_is_asked_for_a_truth_whose_test_we_saw_pass(tmp_path, writer, results):
    table = (
        "\n| # | Truth | Status | Evidence |\n|---|---|---|---|\n"
        "| 1 | Tools are sorted | ✓ VERIFIED | `pytest` passed and had failed without the work |\n"
        "| 2 | Photos are sharp | ✓ VERIFIED | attested: I looked |\n"
    )
    files = {
        "phases/01-catalog/01-VERIFICATION.md": verification("human_needed", writer) + table,
        "phases/01-catalog/01-01-SUMMARY.md": "## Accomplishments\n\n- Photos are sharp\n- Tools are sorted\n",
    }
    do(uat_project(tmp_path, None, files), "uat", "start", "1")
    found = {test.name: test.outcome for test in uat_tests((tmp_path / UAT).read_text())}
    assert [found["Photos are sharp"], found["Tools are sorted"]] == results


@pytest.mark.parametrize(
    "result", ["FAIL — Saws show up too", "issues-found: Saws show up too", "issue (Saws show up too)"]
)
def test_a_failure_told_in_the_result_is_planned_with_its_words_and_tried_again(tmp_path, result):
    root = uat_project(tmp_path, session(result, status="complete"), PASSED)
    assert status(root)["next"]["action"] == "fix-gaps"
    assert '"note": "Saws show up too"' in do(root, "uat", "list", "--json").stdout
    do(root, "plan-phase", "1", "--gaps", "--apply")
    assert "- This reported problem is gone: Saws show up too\n" in (root / FOLDER / "01-02-PLAN.md").read_text()
    do(root, "record-done", "01-02", "--attest", "Fixed it")
    assert uat_tests((root / UAT).read_text())[0].wants_retest
    assert 'reason: "User reported: Saws show up too"' in (root / UAT).read_text()
    do(root, "uat", "answer", "1", "1", "pass")
    assert "Saws show up too" in (root / UAT).read_text()
