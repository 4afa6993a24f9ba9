"""Each inbox item has keys that deal with it, and can be dismissed."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gsd_tui.commands.table import call_for
from gsd_tui.model.actions.reviews import OpenUat
from gsd_tui.model.remedies import remedies
from gsd_tui.services import dismissals
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification
from tests.reviews import UAT, manifest
from tests.support import CORPUS, SHARED, needs_corpus, run_cli, write_files

PLAN, SUMMARY, REPORT, SESSION = (
    f"phases/01-catalog/01-{name}.md" for name in ("01-PLAN", "01-SUMMARY", "VERIFICATION", "UAT")
)
BUILT = {PLAN: plan(), SUMMARY: summary()}
HUMAN = BUILT | {REPORT: verification("human_needed")}
LATER = {"phases/02-loans/02-01-PLAN.md": plan(), "phases/02-loans/02-01-SUMMARY.md": summary(), "STATE.md": state(2)}
TICKED = {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])}
HANDOFF = {"HANDOFF.json": json.dumps({"phase": "1"})}


def job(**fields):
    return {PLAN: plan(), "async-jobs/1.json": manifest(**fields)}


def checked(workspace, status, item):
    """Each remedy is a command that this layout has, on a key of its own that the app leaves free."""
    found = remedies(status.project, item)
    keys = [remedy.key for remedy in found]
    assert len(set(keys)) == len(keys) and not set(keys) & set("jkgGhlqeynxzftw")
    assert not any(call_for(remedy.action).command.unavailable(workspace) for remedy in found)
    return [spelled(remedy.action) for remedy in found]


def spelled(action):
    if isinstance(action, OpenUat):
        return f"uat open {action.phase} {action.path}"
    call = call_for(action)
    return f"{call.command.name} {call.raw}".strip()


def offered(root, kind):
    workspace = Workspace(root)
    status = read_status(workspace)
    return checked(
        workspace, status, next(item for item in status.inbox + status.older + status.leftovers if item.kind == kind)
    )


@pytest.mark.parametrize(
    ("files", "kind", "commands"),
    [
        (HANDOFF, "handoff", "resume, resume --discard"),
        (HANDOFF | LATER, "handoff", "resume --discard"),
        (job(), "job", "jobs verify 01-01, jobs abort 01-01, jobs skip 01-01, jobs list"),
        (
            job(status="failed"),
            "job",
            "jobs resume 01-01, jobs abort 01-01, jobs skip 01-01, jobs list, jobs resubmit 01-01",
        ),
        (job(status="running"), "job", "jobs list"),
        (job(plan_id=7), "job", "jobs list"),
        (HUMAN | {SESSION: uat("[pending]")}, "uat", f"uat open 1 {UAT}"),
        (HUMAN, "verification", "uat start 1, verify-phase 1"),
        (HUMAN | {SESSION: uat("skipped")}, "verification", f"uat open 1 {UAT}, verify-phase 1"),
        (HUMAN | {SESSION: uat("pass")}, "verification", f"uat open 1 {UAT}, uat accept 1, verify-phase 1"),
        (BUILT | LATER, "verification", "verify-phase 1"),
        (BUILT | {SESSION: uat("issue")}, "gaps", f"plan-phase 1 --gaps, uat open 1 {UAT}"),
        (BUILT | {REPORT: verification("gaps_found")}, "gaps", "plan-phase 1 --gaps, verify-phase 1"),
        (
            {PLAN: plan(), REPORT: verification("gaps_found")},
            "gaps",
            "do-next-task 01-01, plan-phase 1 --gaps",
        ),
        ({PLAN: plan()} | TICKED, "conflict", "settle 1 reopen, settle 1 accept, do-next-task 01-01"),
        ({PLAN: plan(), REPORT: verification()}, "conflict", "record-done 01-01, do-next-task 01-01"),
        (BUILT | {REPORT: verification()} | LATER, "conflict", "complete-phase 1"),
        (LATER, "conflict", "plan-phase 1, settle 1 done, settle 1 skip"),
        ({PLAN: plan(), SUMMARY: summary("blocked")}, "blocker", "do-next-task 01-01"),
    ],
)
def test_what_deals_with_an_item(tmp_path, files, kind, commands):
    assert offered(gsd_project(tmp_path, files), kind) == commands.split(", ")


def test_a_retest_does_not_deal_with_the_gaps_of_a_report(tmp_path):
    fixed = {PLAN: plan(keys="gap_closure: true\n"), SESSION: uat("issue").replace("testing", "diagnosed")}
    gsd_project(tmp_path, BUILT | fixed | {REPORT: verification("gaps_found")})
    assert offered(tmp_path, "uat") == [f"uat open 1 {UAT}"]
    assert offered(tmp_path, "gaps")[0] == "plan-phase 1 --gaps"


def test_a_run_that_waits_at_a_checkpoint_can_be_continued_or_given_up(tmp_path):
    checkpoint = '<task type="checkpoint:decision">\n<name>Pick a store</name>\n<done>Picked</done>\n</task>\n'
    gsd_project(tmp_path, {PLAN: plan(files=(), tasks=checkpoint)})
    assert run_cli(tmp_path, "do-next-task").returncode == 5
    assert offered(tmp_path, "checkpoint") == ["do-next-task 01-01", "abandon-run 01-01"]


def test_a_blocked_dalton_task_can_be_unblocked(tmp_path):
    table = (
        "| ID | Task | Status | Notes / Acceptance Criteria |\n|---|---|---|---|\n| p1-1 | Build | blocked | Works |\n"
    )
    files = {"roadmap.md": "### Phase 1 — One\n", "phases/phase_1.md": f"# Phase 1 – One\n\n## Active Tasks\n\n{table}"}
    write_files(tmp_path / "planning", files)
    assert offered(tmp_path, "blocker") == ["set-task p1-1 --status pending"]


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
@needs_corpus
def test_every_item_of_a_real_project_but_a_blocker_has_a_remedy(name):
    workspace = Workspace(SHARED / "corpus" / name)
    status = read_status(workspace, archived=True)
    for item in status.inbox + status.leftovers:
        assert (
            checked(workspace, status, item) or item.name in ("blocker", "debug", "audit", "setup") or item.leftover
        ), item


def with_sessions(root, count):
    gsd_project(root, {f"phases/{n:02}-part/{n:02}-UAT.md": uat("[pending]") for n in range(3, 3 + count)})
    return Workspace(root), read_status(Workspace(root)).inbox


def test_an_item_stays_dismissed_until_its_source_changes_or_it_is_restored(tmp_path):
    workspace, items = with_sessions(tmp_path, 3)
    dismissals.dismiss(workspace, items)
    assert (read_status(workspace).inbox, read_status(workspace).dismissed) == ([], items)
    write_files(tmp_path, {items[0].path: uat("[pending]") + "\n"})
    dismissals.restore(workspace, items[1:2])
    assert read_status(workspace).inbox == items[:2]


def test_two_apps_lose_none_of_each_others_dismissals(tmp_path):
    workspace, items = with_sessions(tmp_path, 12)
    with ThreadPoolExecutor(4) as apps:
        list(apps.map(lambda item: dismissals.dismiss(Workspace(tmp_path), [item]), items))
    assert read_status(workspace).inbox == []


def test_the_oldest_dismissals_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(dismissals, "MAX_DISMISSALS", 2)
    workspace, items = with_sessions(tmp_path, 3)
    for at in (0, 1, 0, 2):
        dismissals.dismiss(workspace, [items[at]])
    assert read_status(workspace).inbox == [items[1]]
