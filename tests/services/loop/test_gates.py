"""What stops a run before any work is handed out."""

import os

import pytest

from gsd_tui.model.errors import SpecGap
from tests.projects import plan, summary, verification
from tests.services.dialogs import ScriptedDialog
from tests.services.loop.driving import LOCK, SUMMARY, project, run
from tests.services.shell import run_command
from tests.support import read_files, status, write_files

ANTI_PATTERN = (
    "| Pattern | Description | Severity |\n|-|-|-|\n| Live DB | Wiped a | b | **Blocking** |\n| Slow | x | advisory |\n"
)


@pytest.mark.parametrize(
    ("planning", "arguments", "gap"),
    [
        ({}, ["01-09"], "task 01-09 not found in phase_1.md"),
        ({"phases/01-catalog/01-01-SUMMARY.md": summary()}, ["1-1"], "task 01-01 already completed"),
        ({"phases/01-catalog/01-01-SUMMARY.md": summary()}, [], "no in_progress or pending tasks in phase_1.md"),
        ({"phases/01-catalog/01-VERIFICATION.md": verification()}, [], "no in_progress or pending tasks in phase_1.md"),
        ({"phases/01-catalog/01-01-SUMMARY.md": summary("halted")}, ["01-01", "--force"], "task 01-01 is blocked"),
        (
            {"phases/01-catalog/01-02-PLAN.md": plan(depends_on=["01"])},
            ["01-02"],
            "task 01-02 is blocked: waits for 01-01",
        ),
        ({"phases/01-catalog/01-01-PLAN.md": "<objective>A</objective>"}, [], "acceptance missing for 01-01"),
        ({"async-jobs/a.json": '{"plan_id": "01-01"}'}, ["01-01", "--force"], "task 01-01 is held by the job manifest"),
        ({"async-jobs/a.json": "{"}, ["01-01", "--force"], "bad job manifest .planning/async-jobs/a.json"),
        (
            {".continue-here.md": ANTI_PATTERN},
            ["--yes"],
            "blocking anti-pattern in .planning/.continue-here.md: Live DB",
        ),
    ],
)
def test_gates(tmp_path, planning, arguments, gap):
    before = read_files(project(tmp_path, planning=planning))
    assert run(tmp_path, *arguments, expect=3)[-1].startswith(f"SPEC_GAP {gap}")
    assert read_files(tmp_path) == before


def test_an_acknowledgement_lasts_for_the_run(tmp_path):
    run(project(tmp_path, planning={"phases/01-catalog/.continue-here.md": ANTI_PATTERN}), "--acknowledge", expect=5)
    run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", expect=0)


def test_a_plan_that_ended_blocked_runs_again_when_named(tmp_path):
    run(project(tmp_path, planning={"phases/01-catalog/01-01-SUMMARY.md": summary("blocked")}), "01-01", expect=5)
    run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", expect=0)
    assert status(tmp_path)["phases"][0]["tasks"][0]["state"] == "completed"


def test_a_young_lock_stops_a_run_and_an_old_one_does_not(tmp_path):
    write_files(project(tmp_path), {LOCK: ""})
    assert run(tmp_path, "--dry-run", expect=3)[-1] == "SPEC_GAP: cache locked 01-01"
    os.utime(tmp_path / LOCK, (1, 1))
    run(tmp_path, "--dry-run", expect=0)


@pytest.mark.parametrize("link", ["logs", ".opencode"])
def test_nothing_is_written_through_a_link(tmp_path, link):
    (tmp_path / "outside").mkdir()
    (project(tmp_path / "project") / link).symlink_to(tmp_path / "outside")
    assert run(tmp_path / "project", "--dry-run", "--audit", expect=4)[-1].startswith(f"IO_VIOLATION {link}")
    assert not list((tmp_path / "outside").iterdir())


def test_a_plan_that_a_job_holds_has_no_brief(tmp_path):
    project(tmp_path, planning={"async-jobs/a.json": '{"plan_id": "01-01"}'})
    assert run_command(tmp_path, "brief", "01-01").stdout.startswith("SPEC_GAP task 01-01 is held")


@pytest.mark.parametrize(
    ("planning", "gap"),
    [({".planning/async-jobs/a.json": '{"plan_id": "01-01"}'}, "is held"), ({SUMMARY: summary()}, "already completed")],
)
def test_what_happens_during_a_question_still_stops_the_dispatch(tmp_path, planning, gap):
    root = project(tmp_path / "project")
    dialog = ScriptedDialog(lambda _: bool(write_files(root, planning)))
    with pytest.raises(SpecGap, match=gap):
        dialog.run(root, "do-next-task", "--all", "--exec", f"touch {tmp_path}/ran")
    assert not (tmp_path / "ran").exists()
