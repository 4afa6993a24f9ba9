"""States, the next step and the inbox, from real files."""

import json
import os

import pytest

from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification

ONE, TWO = "phases/01-catalog/01", "phases/02-loans/02"
OPEN = {f"{ONE}-01-PLAN.md": plan()}
DONE = OPEN | {f"{ONE}-01-SUMMARY.md": summary()}
LATER_DONE = {f"{TWO}-01-PLAN.md": plan(), f"{TWO}-01-SUMMARY.md": summary()}
CLAIMED = {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])}
ALL_CLAIMED = {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1, 2])}
SHIPPED = {"ROADMAP.md": "## ✅ v1.0 Lending (SHIPPED)\n- [x] Phase 1: Catalog\n"}
RESOLVED_GAP = "## Gaps\n\n- truth: x\n  status: resolved\n  test: 1\n"


def report(status):
    return {f"{ONE}-VERIFICATION.md": verification(status)}


def job(status, plan_id="01-01"):
    return {"async-jobs/a.json": json.dumps({"version": "1.0", "plan_id": plan_id, "status": status})}


def read(root, planning):
    for path in gsd_project(root, planning).rglob("*"):
        os.utime(path, (1, 1))
    return read_status(Workspace(root))


@pytest.mark.parametrize(
    ("planning", "phase_state", "step", "inbox"),
    [
        ({}, "not_started", ("discuss", "1"), []),
        ({f"{ONE}-CONTEXT.md": "x"}, "not_started", ("plan", "1"), []),
        (OPEN, "planned", ("run", "1"), []),
        (DONE | {f"{ONE}-02-PLAN.md": plan()}, "in_progress", ("run", "1"), []),
        (DONE, "executed", ("verify", "1"), []),
        (DONE | report("Passed"), "executed", ("verify", "1"), []),
        (DONE | report("gaps_found"), "gaps", ("fix-gaps", "1"), ["gaps"]),
        (DONE | {f"{ONE}-UAT.md": uat("issue")}, "gaps", ("fix-gaps", "1"), ["gaps"]),
        (DONE | {f"{ONE}-UAT.md": uat("issue") + RESOLVED_GAP}, "needs_review", ("uat", "1"), ["uat"]),
        (DONE | {f"{ONE}-UAT.md": uat("approved")}, "needs_review", ("uat", "1"), ["uat"]),
        (DONE | report("human_needed"), "needs_review", ("uat", "1"), ["verification"]),
        (DONE | report("passed"), "complete", ("complete-phase", "1"), []),
        (DONE | report("passed") | {"STATE.md": state(2)}, "complete", ("discuss", "2"), []),
        (
            DONE | report("passed") | {"STATE.md": state(1, "Phase complete")},
            "complete",
            ("discuss", "2"),
            [],
        ),
        (
            DONE | report("passed") | {"STATE.md": state(1, "Phase complete — ready for verification")},
            "complete",
            ("complete-phase", "1"),
            [],
        ),
        (CLAIMED | DONE | report("passed"), "complete", ("discuss", "2"), []),
        (CLAIMED | DONE | {f"{ONE}-UAT.md": uat("[pending]")}, "done_unverified", ("discuss", "2"), ["uat"]),
        (CLAIMED | OPEN, "conflict", ("discuss", "2"), ["conflict"]),
        (CLAIMED | OPEN | report("passed"), "complete", ("discuss", "2"), []),
        (CLAIMED | DONE | report("gaps_found"), "conflict", ("discuss", "2"), ["conflict"]),
        (OPEN | report("passed"), "complete", ("discuss", "2"), ["older conflict"]),
        (
            OPEN | {"ROADMAP.md": roadmap("Catalog", "Loans") + "- [x] 01-01-PLAN.md\n", "STATE.md": state(1, "Busy")},
            "planned",
            ("discuss", "2"),
            ["conflict"],
        ),
        (OPEN | LATER_DONE | {"STATE.md": state(2)}, "planned", ("verify", "2"), ["older conflict"]),
        (OPEN | LATER_DONE, "planned", ("run", "1"), []),
        (ALL_CLAIMED | DONE, "done_unverified", ("verify", "1"), []),
        (ALL_CLAIMED | DONE | report("passed"), "complete", ("complete-milestone", None), []),
        (SHIPPED | OPEN | report("gaps_found"), "done_unverified", ("new-milestone", None), []),
        (OPEN | {"HANDOFF.json": '{"phase": "01"}'}, "planned", ("resume", "1"), ["handoff"]),
        (CLAIMED | DONE | {"HANDOFF.json": '{"phase": 1}'}, "done_unverified", ("discuss", "2"), ["older handoff"]),
        (OPEN | {"HANDOFF.json": "{"}, "planned", ("run", "1"), ["handoff"]),
        (OPEN | job("failed"), "in_progress", ("reconcile", "1"), ["job"]),
        (OPEN | job("running"), "in_progress", ("discuss", "2"), ["job"]),
        (OPEN | {"async-jobs/a.json": "{"}, "planned", ("reconcile", None), ["job"]),
        (DONE | job("invented"), "executed", ("verify", "1"), []),
        (OPEN | job("running") | {"ROADMAP.md": roadmap("Catalog")}, "in_progress", None, ["job"]),
        (
            OPEN | {f"{ONE}-01-SUMMARY.md": summary("halted"), "ROADMAP.md": roadmap("Catalog")},
            "in_progress",
            None,
            ["blocker"],
        ),
    ],
)
def test_state_next_step_and_inbox(tmp_path, planning, phase_state, step, inbox):
    found = read(tmp_path, planning)
    assert found.project.phases[0].state == phase_state
    assert (found.next and (found.next.step.kind, found.next.step.phase)) == step
    assert [item.kind for item in found.inbox] + [f"older {item.kind}" for item in found.older] == inbox
    assert bool(found.idle_reason) == (step is None)


def test_closed_gaps_lead_back_to_verification(tmp_path):
    fix = {f"{ONE}-02-PLAN.md": plan(keys="gap_closure: true\n"), f"{ONE}-02-SUMMARY.md": summary()}
    assert read(tmp_path, DONE | report("gaps_found") | fix).next.step.kind == "fix-gaps"
    os.utime(tmp_path / f".planning/{ONE}-02-SUMMARY.md", (9, 9))
    assert read_status(Workspace(tmp_path)).next.step.kind == "verify"


def test_only_live_blockers_are_counted(tmp_path):
    blockers = (
        "\n### Blockers/Concerns\n\n- None yet.\n- [Phase 2]: No photos\n  from the club\n- [Phase 1]: Slow import\n"
        "- ~~Old~~\n- RESOLVED: keys\n- The host is down\n\nFrom phase 1:\n- A trap\n<!--\n- Hidden\n-->\n"
    )
    found = read(tmp_path, CLAIMED | {"STATE.md": state(2, more=blockers)})
    assert [item.message for item in found.inbox] == ["The host is down", "[Phase 2]: No photos from the club"]
    assert len(found.leftovers) == 2
