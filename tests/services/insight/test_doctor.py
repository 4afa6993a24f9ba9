import pytest

from tests.projects import gsd_project, plan, summary, uat, verification
from tests.services.running import run
from tests.support import gsd, read_files, run_cli, write_files

ROADMAP = """# Roadmap: Shed

## Phases

### 🚧 v1.0 Lending (In Progress)

- [x] **Phase 1: Catalog** - Browse
- [ ] **Phase 2: Loans** - Borrow

### Phase 1: Catalog
**Requirements**: CAT-01
**Plans:** 1/1 plans complete

Plans:
- [x] 01-01-PLAN.md — List

### Phase 2: Loans
**Requirements**: LOAN-01
**Plans:** 1/2 plans executed

Plans:
- [x] 02-01-PLAN.md — Lend
- [ ] 02-02-PLAN.md — Return

## Progress

| Phase | Plans Complete | Status | Completed |
|---|---|---|---|
| 1. Catalog | 1/1 | Complete | 2026-03-02 |
| 2. Loans | 1/2 | In Progress | - |
"""
REQUIREMENTS = """## v1 Requirements

- [x] **CAT-01**: List tools
- [ ] **LOAN-01**: Borrow a tool

## Traceability

| Requirement | Phase | Status |
|---|---|---|
| CAT-01 | Phase 1 | Complete |
| LOAN-01 | Phase 2 | Pending |
"""
STATE = """---
milestone: v1.0
current_phase: "2"
status: executing
progress:
  total_phases: 2
  completed_phases: 1
  total_plans: 3
  completed_plans: 2
  percent: 50
---

## Current Position

Phase: 2 — Loans
Plan: 2 of 2
Status: Ready to execute
Progress: [█████░░░░░] 50%
"""
VERIFICATION = "phases/01-catalog/01-VERIFICATION.md"
HEALTHY = {
    "ROADMAP.md": ROADMAP,
    "REQUIREMENTS.md": REQUIREMENTS,
    "STATE.md": STATE,
    "phases/01-catalog/01-01-PLAN.md": plan("List", keys="requirements: [CAT-01]\n"),
    "phases/01-catalog/01-01-SUMMARY.md": summary(),
    VERIFICATION: verification(),
    "phases/02-loans/02-01-PLAN.md": plan("Lend", keys="requirements: [LOAN-01]\n"),
    "phases/02-loans/02-01-SUMMARY.md": summary(),
    "phases/02-loans/02-02-PLAN.md": plan("Return", keys="requirements: [LOAN-01]\n"),
}


def changed(name, old, new):
    assert old in HEALTHY[name]
    return {name: HEALTHY[name].replace(old, new)}


def wrong(root, *options):
    ran = run(root, "doctor", "--json", *options)
    found = [finding for finding in ran.data["findings"] if finding["kind"] not in ("note", "fixed")]
    assert ran.code == bool(found)
    return [(finding["kind"], f"{finding['path'].removeprefix('.planning/')}:{finding['line']}") for finding in found]


@pytest.mark.parametrize(
    "files",
    [
        {},
        changed("ROADMAP.md", "1/2 plans executed", "2 plans"),
        changed("ROADMAP.md", "1/2 plans executed", "TBD"),
        changed("STATE.md", "percent: 50", "percent: 67"),
        changed(
            "REQUIREMENTS.md", "[x] **CAT-01**: List tools\n", "[x] **CAT-01**: List tools\n- [ ] **IDEA-01**: Later\n"
        ),
        {"REQUIREMENTS.md": REQUIREMENTS.replace("[x]", "[ ]").replace("Complete", "Deferred to v2")},
        {"phases/02-loans/02-03-PLAN.md": plan(keys="status: superseded\n")},
        {"phases/02-loans/02-01-SUMMARY.md": summary("halted")},
        {"phases/999.1-idea/.gitkeep": ""},
    ],
)
def test_a_healthy_project_raises_no_alarm_and_is_left_alone(tmp_path, files):
    root = gsd_project(tmp_path, HEALTHY | files)
    before = read_files(root)
    assert wrong(root, "--fix", "--yes") == []
    assert read_files(root) == before


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
@pytest.mark.parametrize(
    ("name", "right", "drifted", "line"),
    [
        ("ROADMAP.md", "[x] 02-01", "[ ] 02-01", 22),
        ("ROADMAP.md", "1/2 plans executed", "0/2 plans executed", 19),
        ("ROADMAP.md", "| 1/2 |", "| 2/2 |", 30),
        ("ROADMAP.md", "| In Progress |", "| Not started |", 30),
        ("ROADMAP.md", "- [ ] 02-02-PLAN.md — Return\n", "", 17),
        ("ROADMAP.md", "[x] **Phase 1", "[ ] **Phase 1", 7),
        ("ROADMAP.md", "| Complete |", "| In Progress |", 29),
        ("REQUIREMENTS.md", "[x] **CAT", "[ ] **CAT", 3),
        ("REQUIREMENTS.md", "| Complete |", "| Pending |", 10),
        ("STATE.md", "completed_plans: 2", "completed_plans: 7", 9),
        ("STATE.md", "total_phases: 2", "total_phases: 1", 6),
        ("STATE.md", "[█████░░░░░] 50%", "[█░░░░░░░░░] 10%", 18),
        ("STATE.md", "Plan: 2 of 2", "Plan: 1 of 1", 16),
        ("STATE.md", 'current_phase: "2"', 'current_phase: "1"', 3),
    ],
)
def test_drift_with_one_right_answer_is_named_and_repaired(tmp_path, name, right, drifted, line, saved):
    root = gsd_project(tmp_path, HEALTHY | {name: saved(changed(name, right, drifted)[name])})
    assert wrong(root) == [("fixable", f"{name}:{line}")]
    assert wrong(root, "--fix", "--yes") == []
    assert (root / ".planning" / name).read_bytes() == saved(HEALTHY[name]).encode()


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (changed("ROADMAP.md", "[ ] 02-02", "[x] 02-02"), "ROADMAP.md:23"),
        (changed("ROADMAP.md", "— Return\n", "— Return\n- [ ] 02-03-PLAN.md — Fines\n"), "ROADMAP.md:24"),
        (changed("ROADMAP.md", "| 1/1 |", "| 3/3 |"), "ROADMAP.md:29"),
        (
            changed("ROADMAP.md", "[x] **Phase 1: Catalog** - Browse", "[ ] **Phase 1: Catalog** (reopened)"),
            "ROADMAP.md:7",
        ),
        (changed("ROADMAP.md", "[x] **Phase 1", "[ ] **Phase 1") | {VERIFICATION: None}, "ROADMAP.md:7"),
        (changed("ROADMAP.md", "LOAN-01", "LOAN-01, LOAN-09"), "ROADMAP.md:17"),
        ({VERIFICATION: verification("gaps_found")}, "ROADMAP.md:7"),
        (changed("REQUIREMENTS.md", "[x] **CAT", "[ ] **CAT") | {VERIFICATION: None}, "REQUIREMENTS.md:3"),
        (
            changed("REQUIREMENTS.md", "[x] **CAT", "[ ] **CAT") | {"phases/01-catalog/01-UAT.md": uat("[pending]")},
            "REQUIREMENTS.md:3",
        ),
        (changed("REQUIREMENTS.md", "[ ] **LOAN", "[x] **LOAN"), "REQUIREMENTS.md:11"),
        (changed("REQUIREMENTS.md", "Phase 2", "Phase 8"), "REQUIREMENTS.md:11"),
        (changed("REQUIREMENTS.md", "Phase 2", "Phase 1"), "REQUIREMENTS.md:11"),
        (changed("STATE.md", "Ready to execute", "Milestone complete"), "STATE.md:17"),
        (changed("STATE.md", "Ready to execute", "Phase complete"), "STATE.md:17"),
        ({"STATE.md": STATE.replace("Phase: 2", "Phase: 7").replace('"2"', "7")}, "STATE.md:15"),
        ({"STATE.md": None}, "STATE.md:1"),
    ],
)
def test_a_claim_that_needs_a_judgement_is_named_and_left(tmp_path, files, place):
    root = gsd_project(tmp_path, HEALTHY | files)
    before = read_files(root)
    assert wrong(root, "--fix", "--yes") == [("judgement", place)]
    assert read_files(root) == before


def test_state_is_moved_on_from_a_phase_that_is_closed(tmp_path):
    behind = STATE.replace("2 — Loans", "1 — Catalog").replace('"2"', '"1"').replace("2 of 2", "1 of 1")
    root = gsd_project(tmp_path, HEALTHY | {"STATE.md": behind})
    assert wrong(root) == [("fixable", "STATE.md:15")]
    assert wrong(root, "--fix", "--yes") == []
    assert "Phase: 2 — Loans\nPlan: 2 of 2\n" in (root / ".planning/STATE.md").read_text("utf-8")


def test_a_repair_is_shown_first_and_can_be_undone(tmp_path):
    root = gsd_project(tmp_path, HEALTHY | changed("ROADMAP.md", "[x] 02-01", "[ ] 02-01"))
    before = read_files(root)
    assert ".planning/ROADMAP.md:22: plan 02-01 has a summary, but is not ticked" in run_cli(root, "doctor").stdout
    shown = run_cli(root, "doctor", "--fix")
    assert (shown.returncode, read_files(root)) == (5, before)
    assert "+- [x] 02-01-PLAN.md" in shown.stderr
    assert run(root, "doctor", "--fix", "--yes").code == run(root, "undo").code == 0
    assert read_files(root) == before


def test_what_the_reader_met_is_listed_on_both_layouts(tmp_path):
    root = gsd_project(tmp_path / "gsd", HEALTHY | {"phases/02-loans/02-02-PLAN.md": "---\nkey: `a\n---\n"})
    assert wrong(root) == [("problem", "phases/02-loans/02-02-PLAN.md:2")]
    roadmap = "# Roadmap\n\n### Phase 1 — One\n\n## Active Phase\n\n- [Phase 5](planning/phases/phase_5.md)\n"
    root = write_files(
        tmp_path / "dalton", {"planning/roadmap.md": roadmap, "planning/phases/phase_1.md": "# Phase 1\n"}
    )
    assert wrong(root, "--fix", "--yes") == [("problem", "planning/roadmap.md:7")]


def test_our_own_commands_leave_nothing_to_repair(tmp_path):
    root = gsd_project(tmp_path, HEALTHY, {"app.py": "done = True\n"})
    for words in (
        ("record-done", "02-02", "--attest", "Done"),
        ("verify-phase", "2", "--yes", "--attest", "Seen"),
        ("add-phase", "Fines"),
        ("complete-phase", "2", "--attest", "Seen"),
    ):
        assert run(root, *words).code == 0
        assert wrong(root) == [], words
    assert "[x] **Phase 2" in (root / ".planning/ROADMAP.md").read_text("utf-8")


@pytest.mark.external
def test_gsds_own_commands_leave_nothing_to_repair(tmp_path):
    root = gsd_project(tmp_path, HEALTHY | {"phases/02-loans/02-02-SUMMARY.md": summary()})
    for words in (
        "state advance-plan",
        "state update-progress",
        "roadmap update-plan-progress 2",
        "requirements mark-complete LOAN-01",
    ):
        gsd(root, *words.split())
    assert wrong(root) == []
    write_files(root, {".planning/phases/02-loans/02-VERIFICATION.md": verification()})
    for words in ("phase complete 2", "state sync", "milestone complete v1.0 --name Lending --confirm"):
        gsd(root, *words.split())
        assert wrong(root) == [], words


def test_findings_of_one_sort_are_one(tmp_path):
    names = [f"CAT-0{number}" for number in range(2, 7)]
    listed = "".join(f"- [ ] **{name}**: More\n" for name in names)
    files = changed("REQUIREMENTS.md", "- [ ] **LOAN", listed + "- [ ] **LOAN")
    files |= changed("ROADMAP.md", ": CAT-01", ": CAT-01, " + ", ".join(names))
    (finding,) = run(gsd_project(tmp_path, HEALTHY | files), "doctor", "--json").data["findings"]
    assert finding["message"] == f"5 requirements are still open, but their phases are complete: {', '.join(names)}"
    assert (finding["kind"], [place["line"] for place in finding["places"]]) == ("judgement", [4, 5, 6, 7, 8])


@pytest.mark.parametrize(
    "files",
    [
        dict.fromkeys(name for name in HEALTHY if name.startswith("phases/01")),
        dict.fromkeys(name for name in HEALTHY if name.startswith("phases/"))
        | {"ROADMAP.md": ROADMAP.replace("[x]", "[ ]").replace("| Complete |", "| |")},
        changed("STATE.md", "_plans: 3\n  completed_plans: 2", "_plans: 9\n  completed_plans: 8")
        | changed("ROADMAP.md", "1/1 plans", "7/7 plans"),
        changed("STATE.md", "_plans: 3\n  completed_plans: 2", "_plans: 9\n  completed_plans: 8")
        | {"milestones/v0.9-phases/00.5-spike/.gitkeep": ""},
    ],
    ids=["a finished phase has no files", "no phase has files", "the roadmap counts more", "an archive may count"],
)
def test_no_count_falls_where_work_may_be_missing_from_the_files(tmp_path, files):
    files = HEALTHY | files
    root = gsd_project(tmp_path, files)
    run(root, "doctor", "--fix", "--yes")
    assert (root / ".planning/STATE.md").read_text(encoding="utf-8") == files["STATE.md"]


def test_nothing_agrees_and_nothing_is_repaired_during_a_merge(tmp_path):
    conflict = "<<<<<<< HEAD\nPlan: 2 of 2\n=======\nPlan: 1 of 2\n>>>>>>> theirs"
    files = changed("STATE.md", "Plan: 2 of 2", conflict) | changed("ROADMAP.md", "[x] 02-01", "[ ] 02-01")
    before = read_files(gsd_project(tmp_path, HEALTHY | files))
    assert ("problem", "STATE.md:16") in wrong(tmp_path, "--fix", "--yes") and read_files(tmp_path) == before


@pytest.mark.parametrize(("percent", "after"), [(67, 67), (60, 60), (90, 50)])
def test_a_percentage_falls_only_if_no_way_of_counting_gets_that_far(tmp_path, percent, after):
    text = STATE.replace("50", str(percent)).replace("completed_phases: 1", "completed_phases: 0")
    root = gsd_project(tmp_path, HEALTHY | {"STATE.md": text})
    run(root, "doctor", "--fix", "--yes")
    assert f"percent: {after}\n" in (root / ".planning/STATE.md").read_text("utf-8")
