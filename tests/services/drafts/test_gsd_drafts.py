import json

import pytest

from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.model.actions.lifecycle import NewMilestone
from gsd_tui.runners.evidence import cleaned
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification
from tests.services.dialogs import ScriptedDialog
from tests.services.drafts.drafting import PHASE, done, edit, phases, refused, spec, task, tasks
from tests.support import read_files, run_cli, status, write_files

DRAFT = ".planning/.drafts/phase_1.md"
IN_PHASE = "phases/01-catalog"
FINISHED = {f"{IN_PHASE}/01-01-PLAN.md": plan("List"), f"{IN_PHASE}/01-01-SUMMARY.md": summary()}
WITH_REQUIREMENTS = roadmap("Catalog", "Loans").replace(
    "Catalog works", "Catalog works\n**Requirements**: CAT-01, CAT-02"
)
RESEARCH = "# Research\n\n## Validation Architecture\n\nRun `pytest`.\n"
GAPS = """\
gaps:
  - truth: "Files: are sorted"
    status: failed
    reason: No sort call
    artifacts:
      - path: app.py:12
        issue: a stub
      - path: /etc/passwd
  - truth: Settled
    status: accepted
"""


def apply(guidance, *more):
    return "plan-phase", "1", "--apply", "--guidance", guidance, *more


def test_plans_reach_the_roadmap_and_the_state(tmp_path):
    root = gsd_project(tmp_path, {"config.json": '{"project_code": "TS"}', "STATE.md": state(1, "Ready to plan")})
    done(root, *apply(task("List", "Files: app.py") + task("Search", "Checkpoint: Look") + task("Docs", "After: 1")))
    found = status(root)["phases"][0]
    assert found["path"] == ".planning/phases/TS-01-catalog"
    assert [(task["id"], task["wave"]) for task in found["tasks"]] == [("01-01", 1), ("01-02", 2), ("01-03", 2)]
    assert "- [ ] 01-02-PLAN.md — Search" in (root / ".planning/ROADMAP.md").read_text()
    assert "Status: Ready to execute" in (root / ".planning/STATE.md").read_text()
    assert [part.checkpoint for part in spec(root, "01-02").parts] == ["", "human-verify"]
    assert spec(root, "01-01").parts[0].instructions.endswith("\n\nList")


@pytest.mark.parametrize(
    ("guidance", "error"),
    [
        (task("A", "Requirements: CAT-01") + task("B"), "no plan covers CAT-02"),
        (task("A", "Depends on: 2") + task("B"), "the dependencies form a cycle"),
        (task("A", "Depends on: Z"), '01-01 depends on "Z"'),
        (
            task("A", "Files: src/") + task("B", "Files: ./src/b.py", "After: none"),
            "01-01 and 01-02 both change src/b.py",
        ),
        (task("A", "Files: ../x.py"), "01-01 names ../x.py, which lies outside"),
        (task("A", "Files: .env"), "01-01 names .env, which is a denied path"),
        (task("A", "Test: Check that the page is fine"), "the test of 01-01"),
        (task("A", "Test: pytest || true"), "the test of 01-01 proves nothing"),
    ],
)
def test_plans_are_checked(tmp_path, guidance, error):
    assert refused(gsd_project(tmp_path, {"ROADMAP.md": WITH_REQUIREMENTS}), *apply(guidance)).error.startswith(error)


def test_a_test_above_the_list_serves_all_and_a_mention_covers_a_requirement(tmp_path):
    root = gsd_project(tmp_path, {"ROADMAP.md": WITH_REQUIREMENTS})
    done(root, *apply("Test: `pytest -q`\n- List (CAT-01)\n  - sorted\n- Search\n  - quick, as CAT-02 asks"))
    assert spec(root, "01-02").parts[0].commands == ("pytest -q",)


def test_a_command_that_holds_a_tag_of_the_plan_comes_out_the_same(tmp_path):
    command = "grep -q '</automated><name>&amp;' pom.xml"
    done(gsd_project(tmp_path), *apply(f"A; Acceptance: works; Test: {command}"))
    assert [cleaned(found) for found in spec(tmp_path, "01-01").parts[0].commands] == [f"true && {command}"]


@pytest.fixture
def begun(tmp_path):
    job = {"version": "1.0", "job_id": "7", "backend": "slurm", "plan_id": "01-02", "phase": "1", "status": "running"}
    files = {f"{IN_PHASE}/01-0{n}-PLAN.md": plan(title) for n, title in ((2, "Train"), (3, "Search"))}
    return gsd_project(tmp_path, FINISHED | files | {"async-jobs/7.json": json.dumps(job)})


def test_replanning_adds_to_what_is_there(begun):
    before = read_files(begun / PHASE)
    done(begun, *apply(task("List") + task("Train") + task("Sort")))
    assert before.items() < read_files(begun / PHASE).items()
    assert [found[:2] for found in tasks(begun)][2:] == [("01-03", "Search"), ("01-04", "Sort")]


@pytest.mark.parametrize("task_id", ["01-01", "01-02", "1-1"])
def test_a_plan_with_a_summary_or_a_job_is_never_rewritten(begun, task_id):
    done(begun, "plan-phase", "1", "--guidance", task("Sort"))
    edit(begun / DRAFT, "## 01-04", f"## {task_id}")
    assert "new work needs a new id" in refused(begun, "plan-phase", "1", "--apply").error


def test_an_open_plan_is_rewritten_by_its_title_and_superseded_by_its_absence(begun):
    done(begun, *apply(task("search", "Files: find.py")))
    assert spec(begun, "01-03").files == ("find.py",)
    done(begun, "plan-phase", "1", "--guidance", task("Sort", "After: none"))
    edit(begun / DRAFT, "## 01-03: search", "")
    done(begun, "plan-phase", "1", "--apply")
    assert [found[2] for found in tasks(begun)] == ["completed", "waiting", "skipped", "pending"]
    assert "01-03" not in (begun / ".planning/ROADMAP.md").read_text()


@pytest.mark.parametrize("name", ["01-04-PLAN.md", "01-09-PLAN.md", "01-04-SUMMARY.md"])
def test_what_others_wrote_since_the_draft_is_left_alone(begun, name):
    done(begun, "plan-phase", "1", "--guidance", task("Sort"))
    write_files(begun / PHASE, {name: plan("Theirs")})
    refused(begun, "plan-phase", "1", "--apply")


def test_the_closed_phase_gate(tmp_path):
    root = gsd_project(tmp_path, FINISHED | {f"{IN_PHASE}/01-VERIFICATION.md": verification()})
    assert refused(root, *apply(task("Sort"))).error == "phase 1 is closed: its verification passed"
    assert "closed" in refused(root, "plan-phase", "1", "--gaps").error
    assert not (root / DRAFT).exists()
    ScriptedDialog("y").run(root, "plan-phase", "1", "--review-only")
    done(root, *apply(task("Sort"), "--force"))
    assert tasks(root) == [("01-01", "List", "completed"), ("01-02", "Sort", "pending")]


@pytest.mark.parametrize("words", [apply(task("Sort")), ("discuss-phase", "1", "--decision", "Use SQLite")])
def test_the_anti_pattern_gate(tmp_path, words):
    table = (
        "| Pattern | Description | Severity | Prevention |\n|---|---|---|---|\n| Live DB | Wiped | blocking | Temp |"
    )
    root = gsd_project(tmp_path, {f"{IN_PHASE}/.continue-here.md": f"## Critical Anti-Patterns\n\n{table}\n"})
    assert "Live DB" in refused(root, *words).error
    done(root, *words, "--acknowledge")


def test_nyquist_validation_wants_its_file_unless_it_is_off(tmp_path):
    root = gsd_project(tmp_path, {f"{IN_PHASE}/01-RESEARCH.md": RESEARCH, f"{IN_PHASE}/01-PATTERNS.md": "# P\n"})
    assert refused(root, *apply(task("A"))).error == "phase 1 has no VALIDATION file"
    done(root, "draft", "validation", "1", "--apply")
    done(root, "plan-phase", "1", "--apply")
    assert "01-PATTERNS.md" in (root / PHASE / "01-01-PLAN.md").read_text()
    (root / PHASE / "01-VALIDATION.md").unlink()
    write_files(root, {".planning/config.json": '{"workflow": {"nyquist_validation": false, "pattern_mapper": false}}'})
    done(root, *apply(task("B")))
    assert "01-PATTERNS.md" not in (root / PHASE / "01-02-PLAN.md").read_text()


def test_verification_gaps_become_a_plan_once(tmp_path):
    root = gsd_project(tmp_path, FINISHED | {f"{IN_PHASE}/01-VERIFICATION.md": verification("gaps_found", GAPS)})
    done(root, "plan-phase", "--gaps", "--apply", "--guidance", "Test: pytest -k sort")
    fix = Plan((root / PHASE / "01-02-PLAN.md").read_text())
    assert (fix.frontmatter.text("gap_closure"), fix.frontmatter.texts("gap_ids")) == ("true", ["G-01-V1"])
    assert (fix.spec.files, fix.spec.parts[0].commands) == (("app.py",), ("pytest -k sort",))
    assert fix.spec.acceptance[0].endswith("are sorted") and "No sort call" in fix.spec.parts[0].instructions
    assert "planned already, in 01-02" in refused(root, "plan-phase", "1", "--gaps").hint


def test_uat_issues_reopen_a_phase_that_passed_and_their_fix_asks_for_a_retest(tmp_path):
    passed = {f"{IN_PHASE}/01-VERIFICATION.md": verification(), f"{IN_PHASE}/01-UAT.md": uat("pass", "[pending]")}
    root = gsd_project(tmp_path, FINISHED | passed)
    done(root, "uat", "answer", "1", "2", "issue", "--note", "saws show up")
    done(root, "plan-phase", "1", "--gaps")
    done(root, "plan-phase", "1", "--apply")
    assert "saws show up" in spec(root, "01-02").parts[0].instructions
    result = run_cli(root, "do-next-task", "01-02", "--exec", "echo x > app.py", "--allow-all", "--attest", "Looked")
    assert "COMPLETE 01-02" in result.stdout, result.stdout + result.stderr
    assert status(root)["next"]["action"] == "uat"


def test_each_workstream_has_its_own_drafts(tmp_path):
    root = gsd_project(tmp_path, {"workstreams/web/ROADMAP.md": roadmap("Pages")})
    result = run_cli(root, "--workstream", "web", "plan-phase", "1", "--guidance", task("Home"))
    assert "DRAFT_READY path=.planning/.drafts/workstreams/web/phase_1.md" in result.stdout
    done(root, "plan-phase", "1", "--guidance", task("List"))
    assert run_cli(root, "--workstream", "web", "plan-phase", "1", "--apply").returncode == 0
    assert "Home" in (root / ".planning/workstreams/web/phases/01-pages/01-01-PLAN.md").read_text()


def test_a_roadmap_update_keeps_every_line(tmp_path):
    before = "\ufeff" + (roadmap("Catalog", "Loans", ticked=[1]) + "## Notes\n\nMine.\n").replace("\n", "\r\n")
    root = gsd_project(tmp_path, {"ROADMAP.md": before})
    done(root, "synthesize-roadmap", "--apply", "--guidance", "- Fines: late tools cost\n  - Fines add up")
    assert phases(root)[2:] == [("3", "Fines")]
    after = iter((root / ".planning/ROADMAP.md").read_bytes().decode().split("\r\n"))
    assert all(line in after for line in before.split("\r\n"))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("Phase 1:", "Step:", "the draft drops phase 1, which is complete"),
        ("- [x]", "- [ ]", "the draft changes whether phase 1 is complete"),
        ("- [ ] **Phase 2", "- [x] **Phase 2", "the draft changes whether phase 2 is complete"),
        ("### Phase 3", "### Phase 2", "phase 2 has more than one section"),
        ("Fines", "TBD", "title missing for phase 3"),
    ],
)
def test_a_roadmap_draft_is_checked(tmp_path, old, new, error):
    root = gsd_project(tmp_path, {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])})
    done(root, "synthesize-roadmap", "--guidance", "Fines")
    edit(root / ".planning/.drafts/roadmap_preview.md", old, new)
    assert refused(root, "synthesize-roadmap", "--apply").error == error


def test_no_phase_is_added_to_a_milestone_that_has_shipped(tmp_path):
    shipped = (
        "# Roadmap\n\n## Milestones\n\n- ✅ **v1.0 First** - Phases 1-1 (shipped 2026-01-01)\n\n- [x] Phase 1: A\n"
    )
    assert refused(gsd_project(tmp_path, {"ROADMAP.md": shipped}), "synthesize-roadmap").offers == [NewMilestone()]


def test_acceptance_text_is_all_that_a_plan_needs(tmp_path):
    root = gsd_project(tmp_path)
    done(root, "plan-phase", "1", "--apply", "--guidance", "List; Acceptance: Every tool is listed")
    planned = spec(root, "01-01")
    assert planned.acceptance == ("Every tool is listed",)
    assert not any(part.commands for part in planned.parts)
