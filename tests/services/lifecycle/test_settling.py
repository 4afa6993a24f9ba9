import json
from datetime import date

import pytest

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.model.errors import SpecGap
from tests.layouts.gsd.sample_project import (
    CATALOG,
    CATALOG_VERIFIED,
    LOANS,
    ROADMAP,
    STATE,
    ailments,
    do,
    status_of,
    text,
    write_sample,
)
from tests.projects import summary, uat, verification
from tests.support import gsd, read_files

MOVED_ON = {
    "STATE.md": STATE.replace("1 of 2 (Catalog)", "2 of 2 (Loans)").replace("phase: 1", "phase: 2"),
    f"{LOANS}/02-01-SUMMARY.md": summary(),
}
CLAIMED = MOVED_ON | {
    "ROADMAP.md": ROADMAP.replace("[ ] **Phase 1", "[x] **Phase 1").replace(
        "0/2 | Not started | -", "2/2 | Done | 2026-01-02"
    )
}
REPORT = f"{CATALOG}/01-VERIFICATION.md"
GAPS = "gaps:\n  - truth: Search ignores case\n    status: failed\n"
CONFLICTS = {
    "open plans": CLAIMED,
    "gaps": CLAIMED | CATALOG_VERIFIED | {REPORT: verification("gaps_found", GAPS)},
    "an issue": CLAIMED | CATALOG_VERIFIED | {f"{CATALOG}/01-UAT.md": uat("pass", 'issue\nreported: "too slow"')},
}
conflicts = pytest.mark.parametrize("files", CONFLICTS.values(), ids=CONFLICTS)


def in_inbox(root):
    """Older items and leftovers too."""
    found = status_of(root)
    return [item.kind for item in (*found.inbox, *found.older, *found.leftovers) if item.phase == "1"]


@pytest.mark.parametrize(("conflict", "is_leftover"), [("open plans", True), ("gaps", False), ("an issue", False)])
def test_later_results_make_a_leftover_only_of_missing_summaries(tmp_path, conflict, is_leftover):
    found = status_of(write_sample(tmp_path, CONFLICTS[conflict]))
    assert [item.kind for item in (found.leftovers if is_leftover else found.inbox) if item.phase == "1"] == [
        "conflict"
    ]


@conflicts
def test_reopening_makes_the_phase_the_next_work(tmp_path, files):
    assert in_inbox(write_sample(tmp_path, files)) == ["conflict"]
    do(tmp_path, "settle", "1", "reopen", "--note", "Too early")
    found = status_of(tmp_path)
    assert not found.project.phase("1").claimed and found.next.step.phase == "1"
    assert "conflict" not in in_inbox(tmp_path) and "2026-01-02" not in text(tmp_path, "ROADMAP.md")
    assert f"- [Phase 1]: Reopened by the owner on {date.today()}" in text(tmp_path, "STATE.md")


@conflicts
def test_accepting_ends_the_conflict_on_the_record(tmp_path, files):
    before = read_files(write_sample(tmp_path, files))
    do(tmp_path, "settle", "1", "accept", "--note", 'Good "enough"\n---\nfor now')
    found = status_of(tmp_path)
    assert found.project.phase("1").is_done and found.next.step.phase == "2"
    assert not in_inbox(tmp_path) and not found.problems
    assert 'Good "enough" --- for now' in text(tmp_path, "STATE.md")
    do(tmp_path, "undo")
    assert read_files(tmp_path) == before


def test_accepted_gaps_become_overrides_and_a_check_by_hand_stays_open(tmp_path):
    keys = GAPS + "overrides:\n  - must_have: Old\n    reason: Agreed\nhuman_verification: [{test: Look}]\n"
    do(write_sample(tmp_path, CONFLICTS["gaps"] | {REPORT: verification("gaps_found", keys)}), "settle", "1", "accept")
    found = frontmatter(Document(text(tmp_path, REPORT)))
    assert [entry["must_have"] for entry in found.entries("overrides")] == ["Old", "Search ignores case"]
    assert found.text("status") == "human_needed" and found.entries("gaps")
    assert in_inbox(tmp_path) == ["verification"]
    assert "verification" in [item.kind for item in status_of(tmp_path).inbox if item.phase == "1"]


def test_an_accepted_issue_is_put_off_and_never_passed(tmp_path):
    do(write_sample(tmp_path, CONFLICTS["an issue"]), "settle", "1", "accept")
    assert [test.outcome for test in status_of(tmp_path).project.phase("1").uat_tests] == ["pass", "skipped"]
    assert "Deferred follow-up: too slow" in text(tmp_path, f"{CATALOG}/01-UAT.md")


def test_accepting_puts_off_a_gap_that_has_no_test(tmp_path):
    session = uat("pass") + '\n## Gaps\n\n- truth: "Search is quick"\n  status: failed\n'
    write_sample(tmp_path, CLAIMED | CATALOG_VERIFIED | {f"{CATALOG}/01-UAT.md": session})
    assert status_of(tmp_path).project.phase("1").has_uat_gaps
    do(tmp_path, "settle", "1", "accept")
    assert [test.outcome for test in status_of(tmp_path).project.phase("1").uat_tests] == ["pass", "skipped"]


@pytest.mark.parametrize(("how", "state"), [("skip", "skipped"), ("done", "done_unverified")])
def test_a_phase_that_was_passed_over(tmp_path, how, state):
    assert [(item.kind, item.phase) for item in status_of(write_sample(tmp_path, MOVED_ON)).older] == [
        ("conflict", "1")
    ]
    do(tmp_path, "settle", "1", how)
    assert status_of(tmp_path).project.phase("1").state == state and not in_inbox(tmp_path)
    assert status_of(tmp_path).project.position.phase == "2"
    do(tmp_path, "settle", "1", "reopen")
    assert status_of(tmp_path).project.phase("1").state in ("planned", "executed")


def test_a_plan_that_a_job_holds_is_not_closed_on_anyones_word(tmp_path):
    job = json.dumps({"version": "1.0", "plan_id": "01-01", "status": "running"})
    with pytest.raises(SpecGap, match="job holds 01-01"):
        do(write_sample(tmp_path, {"async-jobs/a.json": job}), "settle", "1", "done")


@pytest.mark.parametrize(
    ("words", "gate"),
    [
        ("2 reopen", "open already"),
        ("2 accept", "no conflict"),
        ("1 skip", "already marked"),
        ("999.1 done", "backlog"),
    ],
)
def test_the_gates(tmp_path, words, gate):
    with pytest.raises(SpecGap, match=gate):
        do(write_sample(tmp_path, CLAIMED), "settle", *words.split())


@pytest.mark.external
@conflicts
def test_gsd_finds_nothing_left_to_do_in_an_accepted_phase(tmp_path, files):
    do(write_sample(tmp_path, files), "settle", "1", "accept")
    assert gsd(tmp_path, "phase-plan-index", "1")["incomplete"] == []
    expected = "passed" if REPORT in files else "missing"
    assert gsd(tmp_path, "verification", "status", f".planning/{CATALOG}")["status"] == expected
    assert not ailments(tmp_path)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("### Phase 1: Catalog ✔\n", "### Phase 1: Catalog\n"),
        ("### Phase 1: Catalog — Superseded by the kiosk\n", "> ### Phase 1: Catalog — Superseded by the kiosk\n"),
        ("- [ ] ~~Phase 1: Catalog~~\n", "- [ ] Phase 1: Catalog\n"),
        (
            "## ✅ v1.0 Lending (Complete)\n\n### Phase 1: Catalog\n\n### Phase 2: Loans\n",
            "## 🚧 v1.0 Lending\n\n### Phase 1: Catalog\n\n### Phase 2: Loans\n**Status:** Complete\n",
        ),
    ],
)
def test_reopening_takes_back_whatever_closes_the_phase(tmp_path, before, after):
    do(write_sample(tmp_path, {"ROADMAP.md": f"# Roadmap\n\n{before}"}), "settle", "1", "reopen")
    phase = status_of(tmp_path).project.phase("1")
    assert not (phase.claimed or phase.dropped)
    assert all(line in text(tmp_path, "ROADMAP.md").splitlines() for line in after.splitlines())
