"""What an answer changes in a UAT file, and what it leaves alone."""

import difflib
import re

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_session.answers import answered
from gsd_tui.layouts.gsd.uat_session.cards import cards
from gsd_tui.layouts.gsd.uat_session.gaps import resolve_gaps
from gsd_tui.model.uat import DEFERRED, Answer, Outcome
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles
from tests.reviews import FOLDER, HARD_NOTE, UAT, pending, session, uat_project
from tests.support import run_cli

PASS, RESET, SKIP = Answer(Outcome.PASS), Answer(Outcome.PENDING), Answer(Outcome.SKIPPED)
BLOCK = Answer(Outcome.BLOCKED, "No phone", "physical-device")
DIAGNOSED = (
    '- truth: "Thing 1 works"\n  status: failed\n  reason: "User reported: slow"\n  severity: major\n  test: 1\n'
    '  root_cause: "No index"\n  artifacts:\n    - path: "db.py"\n      issue: "full scan"'
)


def issue(note="It broke", severity="major"):
    return Answer(Outcome.ISSUE, note, severity)


def after(text, *answers):
    """Without the lines that say when each answer was given."""
    for number, answer in answers:
        text = answered(text, number - 1, answer, "01")
    return re.sub(r"(?m)^tested: .*(\r?\n|\Z)", "", text)


def section(text, title):
    return text.split(f"\n## {title}\n")[1].split("\n## ")[0].strip()


def gaps(text):
    return yaml.safe_load(section(text, "Gaps")) or []


def test_an_issue_changes_just_these_lines():
    before = pending(2)
    text = re.sub(r"updated: \S+", "updated: 2026-03-03T10:00:00Z", after(before, (1, issue("Too slow", "minor"))))
    assert [line for line in difflib.ndiff(before.split("\n"), text.split("\n")) if line[0] == "-"] == [
        *("- [awaiting human testing]", "- result: [pending]", "- total: 0", "- issues: 0", "- pending: 0"),
        "- [none yet]",
    ]
    assert 'result: issue\nreported: "Too slow"\nseverity: minor\n\n### 2.' in text
    current = "number: 2\nname: Check 2\nexpected: |\n  Thing 2 works\nawaiting: user response"
    assert section(text, "Current Test") == current
    assert section(text, "Summary") == "total: 2\npassed: 0\nissues: 1\npending: 1\nskipped: 0"
    assert gaps(text) == [
        {"gap_id": "G-01-1", "truth": "Thing 1 works", "status": "failed", "reason": "User reported: Too slow"}
        | {"severity": "minor", "test": 1, "artifacts": [], "missing": []}
    ]


@pytest.mark.parametrize(
    ("last", "status", "current"),
    [
        (PASS, "complete", "[testing complete]"),
        (issue(), "complete", "[testing complete]"),
        (Answer(Outcome.SKIPPED, "Not ours"), "complete", "[testing complete]"),
        (SKIP, "partial", "[testing paused — 1 item outstanding]"),
        (BLOCK, "partial", "[testing paused — 1 item outstanding]"),
    ],
)
def test_the_last_answer_ends_the_session(last, status, current):
    text = after(pending(2), (1, PASS), (2, last))
    assert (UatFile(text).status, section(text, "Current Test")) == (status, current)
    assert section(after(text, (1, RESET)), "Current Test").startswith("number: 1\n")


answers = st.one_of(
    st.sampled_from([PASS, RESET, SKIP, BLOCK]),
    st.builds(issue, st.text(min_size=1) | st.just(HARD_NOTE), st.sampled_from(["minor", "blocker"])),
    st.builds(
        Answer,
        st.sampled_from([Outcome.SKIPPED, Outcome.PASS]),
        st.sampled_from([HARD_NOTE, DEFERRED + "x"]),
        st.just(""),
    ),
)


@given(st.lists(st.tuples(st.integers(1, 3), answers), min_size=1, max_size=8))
@example([(1, issue(HARD_NOTE)), (2, issue()), (1, issue("Again")), (2, PASS)])
def test_any_answers_read_back_with_one_gap_for_each_issue(given_answers):
    text = after(pending(3), *given_answers)
    last = {1: RESET, 2: RESET, 3: RESET} | dict(given_answers)
    assert [card.answer for card in cards(text)] == list(last.values())
    listed = [] if "\n[none yet]" in text else gaps(text)
    assert sorted((gap["test"], gap["reason"]) for gap in listed) == [
        (number, f"User reported: {answer.note}") for number, answer in last.items() if answer.outcome == "issue"
    ]
    assert "<!--" not in text
    assert text.count("\n  idea: ") == sum(
        a.outcome == "skipped" and a.note.startswith(DEFERRED) for a in last.values()
    )


def test_line_ends_bom_and_odd_bytes_stay():
    before = "\ufeff" + pending(2).replace("Check 2", "Ch\udce9ck 2").replace("\n", "\r\n")
    text = after(before, (1, issue("a\nb")), (2, BLOCK))
    assert text.startswith("\ufeff---\r\n") and "### 2. Ch\udce9ck 2\r\n" in text
    assert "\n" not in text.replace("\r\n", "")


@pytest.mark.parametrize("answer", [PASS, SKIP, RESET])
def test_a_diagnosis_outlives_its_issue_and_is_reopened_with_it(answer):
    closed = after(session("issue", gaps=DIAGNOSED), (1, answer))
    assert [(gap["status"], gap["root_cause"]) for gap in gaps(closed)] == [("resolved", "No index")]
    reopened = after(closed, (1, issue("still slow", "blocker")))
    assert gaps(reopened) == [
        yaml.safe_load(DIAGNOSED)[0] | {"reason": "User reported: still slow", "severity": "blocker"}
    ]


@pytest.mark.parametrize("finding", ["  missing:\n    - an index", "  missing: []\n  It is the index, I think."])
def test_any_addition_to_a_gap_counts_as_a_diagnosis(finding):
    text = after(pending(1), (1, issue())).replace("  missing: []", finding)
    assert finding in after(text, (1, PASS))


def test_a_reason_in_someone_elses_words_is_kept_beside_the_new_report():
    text = after(session("pass", gaps='- test: 1\n  status: resolved\n  reason: "Stale cache"'), (1, issue()))
    assert gaps(text) == [
        {"test": 1, "status": "failed", "severity": "major"}
        | {"reason": "User reported: It broke", "earlier_reason": "Stale cache"}
    ]


def test_a_fix_asks_for_a_retest_which_may_fail_again(tmp_path):
    uat_project(tmp_path, after(pending(2), (1, issue()), (2, issue())))
    change = Change(ProjectFiles(tmp_path))
    resolve_gaps(change, FOLDER, ["G-01-1"], "01-02-PLAN.md")
    fixed = change.read(UAT)
    assert [card.test.wants_retest for card in cards(fixed)] == [True, False]
    assert gaps(after(fixed, (1, PASS)))[0]["resolved_by"] == "01-02-PLAN.md"
    first, _ = gaps(after(fixed, (1, issue())))
    assert (first["status"], first["earlier_fix"], "resolved_by" in first) == ("failed", "01-02-PLAN.md", False)


def test_a_resolved_file_keeps_its_other_retests():
    text = after(session("issue", "issue", "issue", status="resolved", gaps=DIAGNOSED), (3, issue()))
    assert [card.test.wants_retest for card in cards(text)] == [True, True, False]


def test_a_diagnosed_file_stays_so_until_an_issue_lacks_a_diagnosis():
    text = after(session("issue", "skipped", status="diagnosed", gaps=DIAGNOSED), (2, PASS))
    assert [UatFile(text).status, UatFile(after(text, (2, issue()))).status] == ["diagnosed", "complete"]


def test_fuller_instructions_move_into_their_test_and_come_back():
    current = "<!-- keep -->\nnumber: 1\nname: Check 1\nexpected: |\n  Boot it.\n  Then look.\nawaiting: user response"
    text = after(pending(2).replace("[awaiting human testing]", current + "\n\nAsk Ann for a login."), (1, PASS))
    assert (cards(text)[0].instructions, cards(text)[0].expected) == ("Boot it.\nThen look.", "Thing 1 works")
    assert section(after(text, (1, RESET)), "Current Test") == current + "\n\nAsk Ann for a login."
    assert after(text, (1, RESET), (1, PASS)).count("Boot it.") == 1


def test_instructions_for_no_test_are_kept():
    text = after(pending(1).replace("[awaiting human testing]", "number: 7\nname: Gone\nexpected: Boot it"), (1, PASS))
    assert section(text, "Current Test") == "[testing complete]\n\n> Gone\n> Boot it"


def test_an_unknown_result_is_kept_until_it_is_answered_and_then_as_a_note():
    text = after(session("approved by Ann", "[pending]"), (2, PASS))
    assert "result: approved by Ann\n" in text and UatFile(text).status == "partial"
    assert 'result: pass\nwas: "approved by Ann"\n' in after(text, (1, PASS))


def test_a_failure_that_is_confirmed_is_spelled_as_gsd_reads_it():
    before = session("FAIL", gaps='- truth: "Thing 1 works"\n  status: failed\n  test: 1')
    assert 'result: issue\nwas: "FAIL"\n' in after(before, (1, Answer(Outcome.ISSUE)))


def test_repeating_an_answer_writes_nothing():
    text = session("passed (on Linux)", "[pending]")
    assert after(text, (1, PASS), (2, RESET)) == text


def test_a_bare_file_gains_the_sections_that_gsd_reads():
    text = after("## Tests\n### 1. A\n- **Result:** pending\nTry Safari.\n### 2. B\nexpected: Two", (1, issue()))
    assert [heading.title for heading in UatFile(text).document.headings if heading.level == 2] == [
        *("Current Test", "Tests", "Summary", "Gaps")
    ]
    assert '### 1. A\nresult: issue\nreported: "It broke"\nseverity: major\nTry Safari.\n' in text
    assert "expected: Two\nresult: pass\n" in after(text, (2, PASS))


def test_counts_keep_their_remarks():
    text = after(pending(1).replace("issues: 0", "Issues: 0 (two fixed at once)"), (1, BLOCK))
    assert (
        section(text, "Summary")
        == "total: 1\npassed: 0\nIssues: 0 (two fixed at once)\npending: 0\nskipped: 0\nblocked: 1"
    )


def test_tests_with_one_number_have_a_gap_each():
    text = after(pending(2).replace("### 2.", "### 1."), (1, issue("first")), (2, issue("second")))
    assert [gap["gap_id"] for gap in gaps(text)] == ["G-01-1", "G-01-1.2"]
    assert [gap["reason"] for gap in gaps(after(text, (2, PASS)))] == ["User reported: first"]


@pytest.mark.parametrize(("name", "is_quoted"), [("Rework the importer", True), ("Loans", False)])
def test_a_name_that_only_the_current_test_had_is_kept(tmp_path, name, is_quoted):
    current = f"number: 1\nname: {name}\nexpected: Thing 1 works\nawaiting: user response"
    text = pending(2).replace("Check 1", "Loans").replace("[awaiting human testing]", current)
    assert run_cli(uat_project(tmp_path, text), "uat", "answer", "1", "1", "pass").returncode == 0
    assert (f"> name: {name}" in (tmp_path / UAT).read_text("utf-8")) is is_quoted
