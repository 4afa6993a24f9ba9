import pytest

from tests.dalton_projects import FAILING, suite
from tests.projects import gsd_project, plan, summary, verification
from tests.support import read_files, run_cli, status

FOLDER = "phases/01-catalog"
EXECUTED = {f"{FOLDER}/01-01-PLAN.md": plan(), f"{FOLDER}/01-01-SUMMARY.md": summary()}
VERIFIED = EXECUTED | {f"{FOLDER}/01-VERIFICATION.md": verification()}


def test_refresh_shows_its_diff_and_writes_only_on_yes(tmp_path):
    root = gsd_project(tmp_path, EXECUTED)
    before = read_files(root)
    shown = run_cli(root, "refresh-roadmap")
    assert (shown.returncode, shown.stdout, read_files(root)) == (5, 'ARGV {"raw":""}\n', before)
    assert "+- [x] 01-01-PLAN.md" in shown.stderr
    assert run_cli(root, "refresh-roadmap", "--yes").stdout.endswith("NORMALIZED roadmap.md\nDONE refresh-roadmap\n")
    assert "- [x] 01-01-PLAN.md" in (root / ".planning/ROADMAP.md").read_text()
    assert run_cli(root, "refresh-roadmap").returncode == 0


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
