"""The `uat` commands, as a shell runs them."""

import json
import os
from contextlib import nullcontext

import pytest

from gsd_tui.model.errors import SpecGap, UsageError
from tests.projects import roadmap, verification
from tests.reviews import FOLDER, HARD_NOTE, UAT, pending, session, uat_project
from tests.services.dialogs import ScriptedDialog
from tests.support import read_files, run_cli, status, write_files

REPORT = "phases/01-catalog/01-VERIFICATION.md"
CHECKS = """human_verification:
  - test: Cancel a search
    expected: The full list returns
    why_human: No test covers it
  - "Print a label: it fits <!-- the box"
behavior_unverified_items:
  - truth: A cancelled search frees its cursor
    test: Cancel twice in a row
    expected: No lock error shows
"""
COVERAGE = """---
coverage:
  - {id: D1, description: Tools are sorted, human_judgment: false, verification: [{status: pass}]}
  - {id: D2, description: Photos look sharp, human_judgment: true, verification: [{status: pass}]}
  - {id: D3, description: Paging works, human_judgment: false, verification: [{status: pass}, {status: fail}]}
  - {id: D4, description: Export works, human_judgment: false, verification: []}
---
"""


def uat(root, *words):
    return ScriptedDialog().run(root, "uat", *words)


def listed(root, *words):
    return uat(root, "list", "--json", *words).events[0].value["sessions"]


def test_an_answer_from_the_shell_reads_back_verbatim_and_can_be_undone(tmp_path):
    before = read_files(uat_project(tmp_path, pending(2)))
    done = run_cli(tmp_path, "uat", "answer", "01", "2", "issue", "--note", HARD_NOTE, "--severity", "minor")
    assert (done.returncode, done.stdout) == (0, "Test 2 of phase 1: issue\n")
    assert ": gsd-tui plan-phase 1 --gaps" in done.stderr
    (found,) = json.loads(run_cli(tmp_path, "uat", "list", "--json").stdout)["sessions"]
    assert (found["total"], found["issues"], found["pending"]) == (2, 1, 1)
    assert (found["tests"][1]["note"], found["tests"][1]["severity"]) == (HARD_NOTE, "minor")
    assert {path for path, data in read_files(tmp_path).items() if before.get(path) != data} == {UAT}
    assert run_cli(tmp_path, "undo").returncode == 0
    assert read_files(tmp_path) == before


def test_changing_only_the_severity_keeps_the_words(tmp_path):
    uat(uat_project(tmp_path, pending(1)), "answer", "1", "1", "issue", "--note", "Slow")
    uat(tmp_path, "answer", "1", "1", "issue", "--severity", "cosmetic")
    (test,) = listed(tmp_path)[0]["tests"]
    assert (test["note"], test["severity"]) == ("Slow", "cosmetic")


@pytest.mark.parametrize(
    ("words", "error", "said"),
    [
        ("1 9 pass", SpecGap, "test 9 not found"),
        ("7 1 pass", SpecGap, "phase 7 not found"),
        ("2 1 pass", SpecGap, "no UAT session"),
        ("1 1 pass --file ../x.md", SpecGap, "is no UAT session"),
        ("1 1 pass --severity minor", UsageError, "does not go with pass"),
        ("1 1 fine", UsageError, "invalid choice"),
        ("1 1 pass", UsageError, "is in 2 files"),
        ("1 2 pass", UsageError, "2 tests have the number 2"),
    ],
)
def test_a_doubtful_answer_writes_nothing(tmp_path, words, error, said):
    uat_project(tmp_path, pending(3).replace("### 3.", "### 2."), {"phases/01-catalog/01-HUMAN-UAT.md": pending(1)})
    before = read_files(tmp_path)
    with pytest.raises(error, match=said):
        uat(tmp_path, "answer", *words.split())
    assert read_files(tmp_path) == before


def test_a_file_or_a_label_says_which_test_is_meant(tmp_path):
    uat_project(tmp_path, pending(3).replace("### 3.", "### 2."), {"phases/01-catalog/01-HUMAN-UAT.md": pending(1)})
    uat(tmp_path, "answer", "1", "1", "pass", "--file", "01-HUMAN-UAT.md")
    uat(tmp_path, "answer", "1", "1", "blocked", "--file", str(tmp_path / UAT))
    uat(tmp_path, "answer", "1", "2#2", "skipped")
    results = [[test["result"] for test in found["tests"]] for found in listed(tmp_path)]
    assert results == [["pass"], ["blocked", "pending", "skipped"]]


def test_an_archived_session_is_listed_on_request_and_answered_by_its_path(tmp_path):
    old = "milestones/v0.9-phases/01-sketch/01-UAT.md"
    uat_project(tmp_path, pending(1), {old: pending(2)})
    uat(tmp_path, "answer", "1", "2", "pass", "--file", f".planning/{old}")
    assert [found["passed"] for found in listed(tmp_path)] == [0]
    assert {found["archived"]: found["passed"] for found in listed(tmp_path, "--all")} == {False: 0, True: 1}


def test_start_draws_on_the_report_the_criteria_and_the_summaries(tmp_path):
    criteria = "Catalog works\n**Success Criteria**:\n  1. Cancel a search\n  2. Drills are listed\n"
    more = {
        "ROADMAP.md": roadmap("Catalog").replace("Catalog works\n", criteria),
        "phases/01-catalog/01-01-SUMMARY.md": COVERAGE,
        "phases/01-catalog/01-02-PLAN.md": "# Plan\n",
        "phases/01-catalog/01-02-SUMMARY.md": "# Summary\n## Accomplishments\n- A page for\n  each tool\n  - detail\n",
        REPORT: verification("human_needed", CHECKS),
    }
    uat(uat_project(tmp_path, None, more), "start", "1")
    tests = listed(tmp_path)[0]["tests"]
    assert [(test["name"], test["result"]) for test in tests] == [
        ("A cancelled search frees its cursor", "pending"),
        ("Cancel a search", "pending"),
        ("Print a label: it fits <!-- the box", "pending"),
        ("Drills are listed", "pending"),
        *((name, "pending") for name in ("Photos look sharp", "Paging works", "Export works", "A page for each tool")),
        ("Tools are sorted", "pass"),
    ]
    assert tests[0]["expected"] == "Cancel twice in a row\n\nThen: No lock error shows"
    assert "<!--" not in (tmp_path / UAT).read_text()


def test_start_reads_checks_that_only_the_body_of_the_report_has(tmp_path):
    body = "## Human Verification Required\n### 1. Colours\n**Test:** Open it\n**Expected:** It is blue\n"
    uat(uat_project(tmp_path, None, {REPORT: verification("human_needed") + body}), "start", "1")
    first = listed(tmp_path)[0]["tests"][0]
    assert (first["name"], first["expected"]) == ("Colours", "Open it\n\nThen: It is blue")


@pytest.mark.parametrize(("phase", "text"), [("1", pending(1)), ("1", "Just some notes\n"), ("2", None)])
def test_start_overwrites_nothing_and_invents_nothing(tmp_path, phase, text):
    before = read_files(uat_project(tmp_path, text))
    assert run_cli(tmp_path, "uat", "start", phase).returncode == 3
    assert read_files(tmp_path) == before


def test_the_last_pass_leads_to_acceptance_and_on(tmp_path):
    uat_project(tmp_path, session("pass", "[pending]"))
    assert ": gsd-tui uat accept 1" in run_cli(tmp_path, "uat", "answer", "1", "2", "pass").stderr
    assert status(tmp_path)["phases"][0]["verification"] == "human_needed"
    assert ": gsd-tui complete-phase 1" in run_cli(tmp_path, "uat", "accept", "1").stderr
    assert (tmp_path / ".planning" / REPORT).read_text() == verification("passed")
    assert status(tmp_path)["next"]["action"] == "complete-phase"


@pytest.mark.parametrize(
    ("text", "more", "said"),
    [
        (session("pass", "skipped"), {}, "1 UAT test of phase 1 not passed: 2"),
        (session("pass") + "```\n", {}, "never closed"),
        (session("pass"), {"phases/01-catalog/01-re-UAT.md": pending(1).encode("utf-16")}, "not UTF-8"),
        (None, {}, "no UAT session"),
        (session("pass"), {REPORT: verification("gaps_found")}, "gaps in its verification"),
        (session("pass"), {REPORT: None}, "has no verification"),
        (session("pass"), {"config.json": None}, "no security review"),
        (
            session("pass"),
            {"config.json": None, "phases/01-catalog/01-SECURITY.md": "---\nthreats_open: 2\n---\n"},
            ": 2",
        ),
    ],
)
def test_acceptance_stops_at_a_closed_gate(tmp_path, text, more, said):
    before = read_files(uat_project(tmp_path, text, more))
    with pytest.raises(SpecGap, match=said):
        uat(tmp_path, "accept", "1")
    assert read_files(tmp_path) == before


@pytest.mark.parametrize("ticked", [(), (1,)])
def test_acceptance_does_not_freshen_a_stale_report(tmp_path, ticked):
    uat_project(tmp_path, session("pass"), {"ROADMAP.md": roadmap("Catalog", ticked=ticked)})
    os.utime(tmp_path / ".planning" / REPORT, (1, 1))
    with pytest.raises(SpecGap, match="has changed since it was verified"):
        uat(tmp_path, "accept", "1")


def test_acceptance_passes_the_security_gate_and_closes_a_session_that_was_answered_by_hand(tmp_path):
    uat_project(tmp_path, session("pass", status="partial"), {"config.json": None})
    write_files(tmp_path, {f"{FOLDER}/01-SECURITY.md": "---\nthreats_open: 0\n---\n"})
    uat(tmp_path, "accept", "1")
    assert (tmp_path / UAT).read_text().startswith("---\nstatus: complete\n")


def test_force_does_without_a_security_review_but_not_with_open_threats(tmp_path):
    uat_project(tmp_path, session("pass"), {"config.json": None})
    review = (
        write_files(tmp_path, {f"{FOLDER}/01-SECURITY.md": "---\nthreats_open: 1\n---\n"}) / FOLDER / "01-SECURITY.md"
    )
    with pytest.raises(SpecGap, match="threats_open: 1"):
        uat(tmp_path, "accept", "1", "--force")
    review.unlink()
    uat(tmp_path, "accept", "1", "--force")
    assert "status: passed" in (tmp_path / ".planning" / REPORT).read_text()


def test_checks_from_a_later_verification_must_be_tested_too(tmp_path):
    text = session("pass").replace("Check 1", "Cancel a search by hand")
    uat_project(tmp_path, text, {REPORT: verification("human_needed", CHECKS)})
    with pytest.raises(SpecGap, match="2 checks that no test covers"):
        uat(tmp_path, "accept", "1")
    for _ in range(2):
        uat(tmp_path, "start", "1", "--extend")
    assert [test["result"] for test in listed(tmp_path)[0]["tests"]] == ["pass", "pending", "pending"]
    for number in "23":
        uat(tmp_path, "answer", "1", number, "pass")
    uat(tmp_path, "accept", "1")
    assert status(tmp_path)["phases"][0]["verification"] == "passed"


@pytest.mark.parametrize(("started", "accepted"), [("T12:00:01Z", True), ("T00:00:00Z", True), ("T11:00:00Z", False)])
def test_a_session_that_was_made_from_the_report_may_reword_its_checks(tmp_path, started, accepted):
    keys = f"source: [01-VERIFICATION.md]\nstarted: 2026-03-03{started}\nupdated:"
    report = verification("human_needed", "verified: 2026-03-03T12:00:00Z\n" + CHECKS)
    uat_project(tmp_path, session("pass", "pass", "pass").replace("updated:", keys), {REPORT: report})
    with nullcontext() if accepted else pytest.raises(SpecGap, match="3 checks that no test covers"):
        uat(tmp_path, "accept", "1")


def test_a_summary_that_lists_nothing_is_tested_by_its_plans_title(tmp_path):
    uat(uat_project(tmp_path, None, {"phases/01-catalog/01-01-SUMMARY.md": "# Summary\n\nDone.\n"}), "start", "1")
    assert [test["name"] for test in listed(tmp_path)[0]["tests"]] == ["Write the app"]
