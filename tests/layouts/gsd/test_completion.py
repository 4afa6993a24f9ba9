from datetime import date

import pytest

from gsd_tui.layouts.gsd.completion import complete_plan, halt_plan
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.work import CheckResult, Evidence
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change
from tests.layouts.gsd.sample_project import (
    CATALOG,
    REQUIREMENTS,
    ROADMAP,
    complete,
    status_of,
    text,
    write_sample,
)
from tests.projects import plan, summary, uat
from tests.support import read_files, write_files


def test_a_plan_completes_in_all_four_files(tmp_path):
    evidence = Evidence("you", created=("a b.py",), checks=(CheckResult("pytest | tail", "exit 0"),))
    complete(write_sample(tmp_path), "01-01", evidence)
    assert text(tmp_path, "ROADMAP.md") == (
        ROADMAP.replace("- [ ] 01-01", "- [x] 01-01")
        .replace("2 plans", "1/2 plans executed")
        .replace("0/2 | Not started", "1/2 | In Progress")
    )
    # CAT-02 is still owed by the second plan.
    assert text(tmp_path, "REQUIREMENTS.md") == REQUIREMENTS.replace("[ ] **CAT-01", "[x] **CAT-01").replace(
        "CAT-01 | Phase 1 | Pending", "CAT-01 | Phase 1 | Complete"
    )
    state = text(tmp_path, "STATE.md")
    position = "Phase: 1 of 2 (Catalog)\nPlan: 2 of 2\nStatus: Ready to execute\n"
    assert f"{position}Last activity: {date.today()} — Completed 01-01-PLAN.md\n" in state
    assert "current_phase: 1\nstatus: executing # set by hand\n" in state
    assert "  completed_plans: 1\n" in state
    assert "| Phase 1 P01 | - | 1 tasks | 1 files |" in state
    written = text(tmp_path, f"{CATALOG}/01-01-SUMMARY.md")
    assert frontmatter(Document(written)).nested("key_files").texts("created") == ["a b.py"]
    assert "```sh\npytest | tail\n```\n\nResult: exit 0" in written


def test_after_the_last_plan_the_phase_awaits_verification(tmp_path):
    complete(write_sample(tmp_path), "01-02")
    complete(tmp_path, "01-01")
    assert "Plan: 2 of 2\nStatus: Phase complete — ready for verification" in text(tmp_path, "STATE.md")
    assert "status: verifying" in text(tmp_path, "STATE.md")
    assert "- [ ] **Phase 1" in text(tmp_path, "ROADMAP.md")
    assert "[x] **CAT-02" in text(tmp_path, "REQUIREMENTS.md")


def test_a_plan_of_another_phase_leaves_the_position(tmp_path):
    complete(write_sample(tmp_path), "02-01")
    state = text(tmp_path, "STATE.md")
    assert "Phase: 1 of 2 (Catalog)\nPlan: 1 of 2\nStatus: Ready to execute" in state
    assert "Stopped at: Completed 02-01-PLAN.md" in state


def test_the_position_leaves_a_closed_phase(tmp_path):
    complete(write_sample(tmp_path, {"ROADMAP.md": ROADMAP.replace("[ ] **Phase 1", "[x] **Phase 1")}), "02-01")
    assert "Phase: 2 of 2 (Loans)\nPlan: 1 of 1" in text(tmp_path, "STATE.md")
    assert 'current_phase: "2"' in text(tmp_path, "STATE.md")


def stale_completion(root):
    workspace = Workspace(root)
    phase, task = workspace.project().find_task("01-01")
    return workspace, lambda change: complete_plan(change, ".planning", phase, task, Evidence("you"))


def test_counts_come_from_the_files_and_the_summary_lands_last(tmp_path):
    workspace, build = stale_completion(write_sample(tmp_path))
    write_files(tmp_path / ".planning" / CATALOG, {"01-02-SUMMARY.md": summary(), "01-03-PLAN.md": plan("Sort")})
    change = Change(workspace.files)
    build(change)
    assert change.edits[-1].path.endswith("01-01-SUMMARY.md")
    assert "2/3 plans executed" in change.read(".planning/ROADMAP.md")
    assert "- [x] 01-02-PLAN.md — search\n- [ ] 01-03-PLAN.md — Sort\n" in change.read(".planning/ROADMAP.md")


def test_a_summary_that_appeared_meanwhile_is_kept(tmp_path):
    workspace, build = stale_completion(write_sample(tmp_path))
    before = read_files(write_files(tmp_path, {f".planning/{CATALOG}/01-01-list-SUMMARY.md": summary()}))
    with pytest.raises(SpecGap, match="task 01-01 already completed"):
        workspace.commit("complete", build)
    assert read_files(tmp_path) == before


def test_a_blocked_summary_is_replaced_and_its_text_kept(tmp_path):
    earlier = summary("blocked") + "```\nThe database was down\n```\n"
    complete(write_sample(tmp_path, {f"{CATALOG}/01-01-SUMMARY.md": earlier}), "01-01")
    assert earlier in text(tmp_path, f"{CATALOG}/01-01-SUMMARY.md")
    assert status_of(tmp_path).project.find_task("01-01")[1].state == "completed"


@pytest.mark.parametrize(
    ("name", "task", "expected"),
    [
        ("01-03-plan-b-PLAN.md", "01-03", "01-03-plan-b-SUMMARY.md"),
        ("plans/PLAN-03.md", "01-03", "plans/SUMMARY-03.md"),
    ],
)
def test_the_summary_is_named_after_its_plan(tmp_path, name, task, expected):
    complete(write_sample(tmp_path, {f"{CATALOG}/{name}": plan()}), task)
    assert status_of(tmp_path).project.find_task(task)[1].summary_path == f".planning/{CATALOG}/{expected}"


def test_a_gap_plan_leaves_its_test_wanting_a_retest(tmp_path):
    gaps = "".join(f"- gap_id: G-01-{test}\n  status: failed\n  test: {test}\n" for test in (1, 2))
    session = {f"{CATALOG}/01-UAT.md": f"{uat('issue', 'issue')}## Gaps\n\n{gaps}"}
    complete(write_sample(tmp_path, session | {f"{CATALOG}/01-03-PLAN.md": plan(keys="gap_ids: [G-01-1]\n")}), "01-03")
    assert [test.wants_retest for test in status_of(tmp_path).project.phase("1").uat_tests] == [True, False]


def test_the_other_files_may_be_absent(tmp_path):
    before = read_files(write_sample(tmp_path, dict.fromkeys(["ROADMAP.md", "STATE.md", "REQUIREMENTS.md"])))
    complete(tmp_path, "01-01")
    assert read_files(tmp_path).keys() - before.keys() == {f".planning/{CATALOG}/01-01-SUMMARY.md"}


def test_a_file_in_utf16_is_not_edited(tmp_path):
    before = read_files(write_sample(tmp_path, {"ROADMAP.md": ROADMAP.encode("utf-16")}))
    with pytest.raises(SpecGap, match="is not UTF-8"):
        complete(tmp_path, "01-01")
    assert read_files(tmp_path) == before


def test_a_halted_plan_blocks_its_dependents_and_ticks_nothing(tmp_path):
    workspace = Workspace(write_sample(tmp_path, {f"{CATALOG}/01-02-PLAN.md": plan(depends_on=["01-01"])}))
    phase, task = workspace.project().find_task("01-01")
    workspace.commit("halt", lambda change: halt_plan(change, ".planning", phase, task, "No quota\n---\n# left"))
    first, second = status_of(tmp_path).project.phase("1").tasks
    assert first.halted and second.awaits == ("01-01",)
    assert "- No quota --- # left" in text(tmp_path, f"{CATALOG}/01-01-SUMMARY.md")
    assert "[x]" not in text(tmp_path, "ROADMAP.md") + text(tmp_path, "REQUIREMENTS.md")


def test_a_row_that_names_only_the_plans_file_is_ticked(tmp_path):
    roadmap = ROADMAP.replace("02-01-PLAN.md", "01-borrow-PLAN.md")
    plans = {"phases/02-loans/02-01-PLAN.md": None, "phases/02-loans/01-borrow-PLAN.md": plan("Borrow")}
    write_sample(tmp_path, {"ROADMAP.md": roadmap} | plans)
    complete(tmp_path, Workspace(tmp_path).project().phase("2").tasks[0].id)
    assert "Plans:\n\n- [x] 01-borrow-PLAN.md — borrow\n\n" in text(tmp_path, "ROADMAP.md")
