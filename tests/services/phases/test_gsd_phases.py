import pytest

from tests.dalton_projects import FAILING, suite
from tests.projects import gsd_project, plan, summary, uat, verification
from tests.support import read_files, run_cli, status

FOLDER = "phases/01-catalog"
EXECUTED = {f"{FOLDER}/01-01-PLAN.md": plan(), f"{FOLDER}/01-01-SUMMARY.md": summary()}
VERIFIED = EXECUTED | {f"{FOLDER}/01-VERIFICATION.md": verification()}


def test_refresh_shows_its_diff_and_writes_it_unasked(tmp_path):
    root = gsd_project(tmp_path, EXECUTED)
    before = read_files(root)
    shown = run_cli(root, "refresh-roadmap")
    assert (shown.returncode, shown.stdout) == (0, 'ARGV {"raw":""}\nNORMALIZED roadmap.md\nDONE refresh-roadmap\n')
    assert "+- [x] 01-01-PLAN.md" in shown.stderr
    assert "- [x] 01-01-PLAN.md" in (root / ".planning/ROADMAP.md").read_text()
    assert "needed no change" in run_cli(root, "refresh-roadmap", "--yes").stderr
    assert run_cli(root, "undo").returncode == 0
    assert read_files(root) == before


def test_review_reads_the_plans_files_and_misses_no_deleted_one(tmp_path):
    planned = plan(files=("app.py", "gone.py"), keys="files_deleted: [old.py]\n")
    root = gsd_project(tmp_path, EXECUTED | {f"{FOLDER}/01-01-PLAN.md": planned}, {"app.py": "def f():\n    pass\n"})
    result = run_cli(root, "review-phase")
    assert result.stdout.splitlines()[2:-2] == [
        "FINDING app.py:2 stub: pass",
        "FINDING app.py:1 no test: none nearby is named after it or imports it",
        f"FINDING .planning/{FOLDER}/01-01-PLAN.md:1 missing file: gone.py, which 01-01 names",
    ]
    assert result.returncode == 0


@pytest.mark.parametrize("report", [None, verification("gaps_found")])
def test_no_attestation_stands_in_for_a_passed_verification(tmp_path, report):
    root = gsd_project(tmp_path, EXECUTED | {f"{FOLDER}/01-VERIFICATION.md": report})
    result = run_cli(root, "complete-phase", "1", "--attest", "Fine")
    assert result.returncode == 3
    assert "verification" in result.stdout


def test_a_passed_verification_closes_a_phase_that_has_no_checks(tmp_path):
    root = gsd_project(tmp_path, VERIFIED, {"app.py": "done = 1\n"})
    assert run_cli(root, "complete-phase").stdout.endswith("COMPLETE_PHASE_DONE (1)\nDONE complete-phase\n")
    assert "- [x] **Phase 1" in (root / ".planning/ROADMAP.md").read_text()
    assert status(root)["next"]["phase"] == "2"


def test_a_failing_check_keeps_a_verified_phase_open(tmp_path):
    root = gsd_project(tmp_path, VERIFIED, suite(FAILING))
    assert run_cli(root, "complete-phase", "--yes").returncode == 1
    assert run_cli(root, "complete-phase", "--attest", "It fails for another reason").returncode == 0


def test_task_edits_are_daltons_alone(tmp_path):
    result = run_cli(gsd_project(tmp_path, EXECUTED), "set-task", "01-01", "--status", "blocked")
    assert (result.returncode, result.stdout) == (3, "SPEC_GAP set-task is not part of the gsd layout\n")


def test_closing_a_closed_phase_leaves_the_record_of_later_work(tmp_path):
    root = gsd_project(tmp_path, VERIFIED | {f"{FOLDER}/01-UAT.md": uat("pass", "[pending]")})
    assert "still has 1 open UAT test" in run_cli(root, "complete-phase", "1").stderr
    assert run_cli(root, "pause").returncode == 0
    before = read_files(root)
    assert "COMPLETE_PHASE_DONE (1)" in run_cli(root, "complete-phase", "1").stdout
    assert read_files(root) == before


def test_a_phase_that_waits_for_a_person_is_sent_to_the_session_that_it_has(tmp_path):
    waiting = {f"{FOLDER}/01-VERIFICATION.md": verification("human_needed"), f"{FOLDER}/01-UAT.md": uat("pass")}
    assert "gsd-tui uat list" in run_cli(gsd_project(tmp_path, EXECUTED | waiting), "complete-phase", "1").stderr


def test_a_phase_with_a_stub_does_not_close_unasked(tmp_path):
    root = gsd_project(tmp_path, VERIFIED, {"app.py": "def lend():\n    raise NotImplementedError\n"})
    result = run_cli(root, "complete-phase", "1")
    assert result.returncode == 5 and "app.py:2 is a stub" in result.stderr and "--attest" in result.stderr
    assert run_cli(root, "complete-phase", "1", "--attest", "It is for phase 2").returncode == 0
