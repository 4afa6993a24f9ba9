"""The `jobs` commands: nothing runs unseen, and a plan closes only on evidence."""

import json
from contextlib import nullcontext
from datetime import date

import pytest

from gsd_tui.model.errors import Cancelled, CheckFailed, SpecGap, Waiting
from gsd_tui.model.jobs import is_slash_command
from tests.projects import summary
from tests.reviews import FOLDER, MANIFEST, job_project, manifest
from tests.services.dialogs import ScriptedDialog
from tests.support import gsd, read_files, run_cli, status, wait_until, write_files

SUMMARY = f"{FOLDER}/01-01-SUMMARY.md"


def jobs(root, words, *answers):
    return ScriptedDialog(*answers).run(root, "jobs", *words.split())


def states(root):
    return [task["state"] for task in status(root)["phases"][0]["tasks"]]


def test_a_finished_job_closes_its_plan_only_by_the_digest_of_its_command(tmp_path):
    before = read_files(job_project(tmp_path, extra="ignored"))
    asked = run_cli(tmp_path, "jobs", "verify", "01-01", "--yes", "--confirm", "0" * 12)
    marker, digest, source, command = asked.stdout.split(" ", 3)
    assert (asked.returncode, marker, source) == (5, "CONFIRM", MANIFEST)
    assert json.loads(command) == "touch verified && test -s out/model.bin"
    assert read_files(tmp_path) == before
    done = run_cli(tmp_path, "jobs", "verify", "01-01", "--confirm", digest)
    assert (done.returncode, done.stdout) == (0, f"COMPLETE 01-01 date={date.today()}\n")
    assert "test -s out/model.bin" in (tmp_path / SUMMARY).read_text()
    assert (tmp_path / MANIFEST).read_bytes() == before[MANIFEST]
    assert (states(tmp_path), status(tmp_path)["inbox"]) == (["completed", "pending"], [])
    assert run_cli(tmp_path, "jobs", "verify", "01-01", "--confirm", digest).returncode == 3


def test_an_approval_is_not_editable_and_not_remembered(tmp_path):
    job_project(tmp_path, verification_command="false")
    with pytest.raises(CheckFailed):
        jobs(tmp_path, "verify 01-01", True)
    dialog = ScriptedDialog(None)
    with pytest.raises(Cancelled):
        dialog.run(tmp_path, "jobs", "verify", "01-01", "--yes")
    assert not dialog.asked[0].editable


@pytest.mark.parametrize(
    ("meanwhile", "closes"),
    [({"verification_command": "touch swapped"}, True), ({"status": "running"}, False), ({"job_id": "18"}, False)],
)
def test_what_runs_is_what_was_shown(tmp_path, meanwhile, closes):
    def swap(approval):
        write_files(tmp_path, {MANIFEST: manifest(**meanwhile)})
        return True

    job_project(tmp_path)
    with nullcontext() if closes else pytest.raises((SpecGap, Waiting)):
        jobs(tmp_path, "verify 01-01", swap)
    assert [(tmp_path / name).exists() for name in ("verified", "swapped", SUMMARY)] == [True, False, closes]


@pytest.mark.parametrize("command", ["exit 3", "false | tail -1", "test -d out && rm out/model.bin"])
def test_a_check_that_fails_leaves_the_plan_open(tmp_path, command):
    job_project(tmp_path, verification_command=command)
    with pytest.raises(CheckFailed):
        jobs(tmp_path, "verify 01-01", True)
    assert not (tmp_path / SUMMARY).exists()


def test_a_masked_status_is_put_to_the_user(tmp_path):
    job_project(tmp_path, verification_command="test -f nothing || true")
    with pytest.raises(Cancelled):
        jobs(tmp_path, "verify 01-01", True, "n")
    assert not (tmp_path / SUMMARY).exists()


@pytest.mark.parametrize(
    ("artifact", "error"),
    [
        *((artifact, CheckFailed) for artifact in ("out/other.bin", "out/*.csv", "", "dangling", "the model is in S3")),
        *((artifact, SpecGap) for artifact in ("../outside", "{outside}", "link")),
    ],
)
def test_without_its_artifacts_nothing_runs(tmp_path, artifact, error):
    root = tmp_path / "project"
    write_files(tmp_path, {"outside": "data"})
    job_project(root, expected_artifacts=["out/model.bin", artifact.format(outside=tmp_path / "outside")])
    (root / "link").symlink_to(tmp_path / "outside")
    (root / "dangling").symlink_to(root / "nothing")
    with pytest.raises(error):
        jobs(root, "verify 01-01", True)
    assert not (root / "verified").exists() and not (root / SUMMARY).exists()


def test_artifacts_may_be_folders_patterns_or_absolute_within_the_project(tmp_path):
    job_project(tmp_path, expected_artifacts=["out/", "out/*.bin", str(tmp_path.resolve() / "out/model.bin")])
    assert jobs(tmp_path, "verify 01-01", True).markers == [f"COMPLETE 01-01 date={date.today()}"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"async-jobs/17.json": manifest(version="2.0")}, "17.json: version is '2.0'"),
        ({"async-jobs/17.json": manifest(status="done")}, "17.json: status is 'done'"),
        ({"async-jobs/17.json": manifest(expected_artifacts="a model")}, "17.json: expected_artifacts"),
        ({"async-jobs/18.json": manifest()}, "18.json: 2 manifests name this plan"),
        ({"async-jobs/18.json": "{"}, "18.json: not valid JSON"),
        ({"async-jobs/18.json": manifest(plan_id=None)}, "18.json: plan_id"),
    ],
)
def test_a_bad_manifest_fails_closed(tmp_path, files, said):
    before = read_files(job_project(tmp_path, files))
    for command in ("verify", "resume", "resubmit", "abort", "skip"):
        with pytest.raises(SpecGap, match=said):
            jobs(tmp_path, f"{command} 01-01")
    assert read_files(tmp_path) == before
    assert said.partition(": ")[2] in "\n".join(line.text for line in jobs(tmp_path, "list").events[0].lines)


@pytest.mark.parametrize(
    ("fields", "closed"),
    [
        ({"status": "verified"}, True),
        ({"expected_artifacts": ["a model in the bucket"]}, True),
        ({"plan_id": "1-1"}, False),
        ({"plan_id": "09-09", "status": "verified"}, False),
    ],
)
def test_a_stray_manifest_of_no_open_plan_is_a_problem_and_stops_nothing(tmp_path, fields, closed):
    job_project(tmp_path, {"phases/01-catalog/01-01-SUMMARY.md": summary() if closed else None}, **fields)
    found = status(tmp_path)
    assert ([problem["path"] for problem in found["problems"]], found["inbox"]) == ([MANIFEST], [])
    assert found["next"]["task"] == ("01-02" if closed else "01-01")


@pytest.mark.parametrize("command", ["verify", "resume", "resubmit", "skip"])
def test_a_running_job_is_only_reported(tmp_path, command):
    before = read_files(job_project(tmp_path, status="running", resume_command="touch resumed"))
    result = run_cli(tmp_path, "jobs", command, "01-01")
    assert (result.returncode, result.stdout, read_files(tmp_path)) == (5, "WAITING 01-01\n", before)


def test_a_failed_job_shows_its_details_and_its_choices(tmp_path):
    before = read_files(job_project(tmp_path, status="timeout", terminal_details={"reason": "wall clock", "code": 9}))
    resumed = run_cli(tmp_path, "jobs", "resume", "01-01")
    assert resumed.returncode == 5 and "reason: wall clock" in resumed.stdout and "jobs skip 01-01" in resumed.stderr
    assert run_cli(tmp_path, "jobs", "verify", "01-01").returncode == 3
    assert run_cli(tmp_path, "jobs", "abort", "01-01").returncode == 0
    assert (read_files(tmp_path), states(tmp_path)) == (before, ["waiting", "blocked"])


def test_skip_halts_the_plan_and_what_depends_on_it(tmp_path):
    job_project(tmp_path, status="failed", terminal_details="out of memory\n---\nstatus: complete")
    jobs(tmp_path, "resume 01-01", "s")
    assert "out of memory" in (tmp_path / SUMMARY).read_text()
    assert states(tmp_path) == ["blocked", "blocked"]
    assert "job" not in [item["kind"] for item in status(tmp_path)["inbox"]]
    with pytest.raises(SpecGap, match="already halted"):
        jobs(tmp_path, "skip 01-01")


@pytest.mark.parametrize(("command", "leaves"), [("resubmit", "submitted"), ("resume", "resumed")])
def test_resubmitting_and_resuming_run_just_their_own_command(tmp_path, command, leaves):
    before = read_files(job_project(tmp_path, status="cancelled", resume_command="touch resumed"))
    jobs(tmp_path / "out", f"{command} 01-01", True)
    assert read_files(tmp_path) == before | {leaves: b""}


def test_a_resubmitted_job_outlives_the_command_that_started_it(tmp_path):
    waits = "for _ in $(seq 3000); do test -e go && exec touch finished; sleep 0.01; done"
    job_project(tmp_path, status="failed", submit_command=f"({waits}) >/dev/null 2>&1 &")
    jobs(tmp_path, "resubmit 01-01", True)
    write_files(tmp_path, {"go": ""})
    wait_until((tmp_path / "finished").exists)


def test_gsds_resume_command_is_our_own_reconcile(tmp_path):
    job_project(tmp_path, resume_command="/gsd:execute-phase 1; touch planted")
    (approval,) = jobs(tmp_path, "resume 01-01", True).asked
    assert approval.offers[0].command.purpose == "verification"
    assert (tmp_path / SUMMARY).exists() and not (tmp_path / "planted").exists()


@pytest.mark.parametrize("command", ["verify", "resume", "resubmit"])
def test_any_other_slash_command_is_handed_to_the_user(tmp_path, command):
    text = "/gsd-debug; touch planted"
    job_project(tmp_path, verification_command=text, resume_command=text, submit_command=text)
    with pytest.raises(Waiting) as stopped:
        jobs(tmp_path, f"{command} 01-01")
    assert text in stopped.value.hint


def test_a_program_is_no_slash_command():
    texts = (" /review now", "$gsd-execute-phase 4", "/usr/bin/make", "/check.sh", "$HOME/run")
    assert [is_slash_command(text) for text in texts] == [True, True, False, False, False]


def test_the_list_spells_out_what_a_command_hides(tmp_path):
    job_project(tmp_path, verification_command="true\r\x1b[2K\u202e\nrm x", expected_artifacts=["gone"])
    shown = run_cli(tmp_path, "jobs", "list").stdout
    assert "true⟨U+000D⟩⟨U+001B⟩[2K⟨U+202E⟩⏎\n" in shown and "gone (missing)" in shown
    (job,) = json.loads(run_cli(tmp_path, "jobs", "list", "--json").stdout)["jobs"]
    assert (job["plan_id"], job["open"], job["missing_artifacts"]) == ("01-01", True, ["gone"])


@pytest.mark.external
@pytest.mark.parametrize(
    ("words", "answers", "runnable"), [("verify 01-01", [True], ["01-02"]), ("skip 01-01", [], [])]
)
def test_gsd_reads_the_outcome_as_we_do(tmp_path, words, answers, runnable):
    jobs(job_project(tmp_path), words, *answers)
    assert gsd(tmp_path, "phase-plan-index", "1")["runnable"] == runnable


def test_a_job_is_found_by_its_plans_id_however_padded(tmp_path):
    done = run_cli(job_project(tmp_path), "jobs", "verify", "1-1")
    done = run_cli(tmp_path, "jobs", "verify", "1-1", "--confirm", done.stdout.split()[1])
    assert (done.returncode, done.stdout) == (0, f"COMPLETE 01-01 date={date.today()}\n")
