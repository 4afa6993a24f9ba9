"""The loop's contract on Dalton's layout, through the real command."""

import json
import os
import re
import time
from datetime import date

import pytest

from tests.dalton_projects import HEAD, PHASE_1, POINTERS, ROADMAP, SECTIONS, dalton_project, item, phase, read, row
from tests.services.shell import run_command
from tests.support import read_files, write_files

TOOLS = "src/lib/tools.js"
CACHE = ".opencode/cache/task-context/p1-1.json"
LOCK = ".opencode/cache/task-context/p1-1.lock"
WORK = ("--exec", f"echo listed >> {TOOLS}")
TEST = ("--test", f"grep -q listed {TOOLS}", "--yes")
PREPARING = f"""\
START roadmap_resolver flow=do-next-task phase=? task=?
PHASE_ACTIVE 1 {PHASE_1}
PHASE_NEXT 2 planning/phases/phase_2.md
DONE roadmap_resolver
START phase_loader flow=do-next-task phase=1 task=?
PHASE_FILE 1 {PHASE_1}
TASKS 1
DONE phase_loader
START task_selector flow=do-next-task phase=1 task=?
SELECT p1-1 "List tools"
DONE task_selector
START context_preparer flow=do-next-task phase=1 task=p1-1
FILES 1
CACHE fresh ./{CACHE}
ROUTE web_impl
DONE context_preparer""".splitlines()
CLOSING = [f"PHASE: 1 {PHASE_1}", "TASK: p1-1 List tools", f"CACHE: fresh ./{CACHE}", "DONE do-next-task"]
NORMALISING = [
    "START roadmap_normalizer flow=do-next-task phase=? task=?",
    "NORMALIZED roadmap.md",
    "DONE roadmap_normalizer",
]


def run(root, *words, status=0):
    result = run_command(root, "do-next-task", *words)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout.splitlines()


def state(root):
    return read(root).find_task("p1-1")[1].state


def cache(root):
    return json.loads((root / CACHE).read_text())


def test_a_dry_run(tmp_path):
    root = dalton_project(tmp_path)
    before = read_files(root / "planning")
    argv = 'ARGV {"task_id":"auto","only":"none","dry_run":true,"raw":"--dry-run"}'
    assert run(root, "--dry-run") == [argv, *PREPARING, *CLOSING]
    assert read_files(root / "planning") == before
    assert cache(root) | {"generated_at": ""} == {
        "schema_version": 2,
        "flow_version": 1,
        "generated_at": "",
        "phase": 1,
        "task_id": "p1-1",
        "title": "List tools",
        "only": "none",
        "acceptance": "It lists them",
        "manifest": {"files": [TOOLS], "source": "inline"},
        "resolved_files": [TOOLS],
        "freshness": "fresh",
        "VERIFY_OK": False,
    }


def test_a_full_run(tmp_path):
    root = dalton_project(tmp_path, row(acceptance=f"It lists them<br>Context Manifest: {TOOLS}"))
    before = read_files(root / "planning")
    assert run(root, *WORK, *TEST)[1:] == [
        *PREPARING,
        "START impl_surface flow=do-next-task phase=1 task=p1-1",
        "CHANGED 1",
        "DONE impl_surface",
        "START test_surface flow=do-next-task phase=1 task=p1-1",
        "TEST pass log=./logs/test-impl.log",
        "PROOF checked p1-1",
        "DONE test_surface",
        "START complete_task flow=do-next-task phase=1 task=p1-1",
        f"COMPLETE p1-1 date={date.today()}",
        "DONE complete_task",
        *CLOSING,
    ]
    after = read_files(root / "planning")
    assert after.pop("phases/phase_1.md").decode().startswith(phase("", f"| p1-1 | List tools | {date.today()} |\n"))
    assert after == {
        "roadmap.md": before["roadmap.md"],
        "roadmap.md.bak": before["roadmap.md"],
        "phases/phase_1.md.bak": before["phases/phase_1.md"],
    }
    assert cache(root)["VERIFY_OK"] is True
    assert not (root / LOCK).exists()


def test_the_user_implements_between_two_runs_and_the_backup_is_of_the_start(tmp_path):
    root = dalton_project(tmp_path)
    before = (root / PHASE_1).read_text()
    assert run(root, *TEST, status=5)[-1] == "WAITING p1-1"
    assert '"List tools" (in_progress)' in (root / PHASE_1).read_text()
    assert not (root / LOCK).exists()
    write_files(root, {TOOLS: "listed\n"})
    assert f"COMPLETE p1-1 date={date.today()}" in run(root, *TEST)
    assert (root / f"{PHASE_1}.bak").read_text() == before


def test_the_record_names_the_attestation_deviations_and_changed_tests(tmp_path):
    root = dalton_project(tmp_path, item("p1-1", "src/lib/**"), {"src/lib/tools.spec.rb": "", "src/lib/a_spec.rb": ""})
    work = "echo 1 > src/lib/a_spec.rb; echo 2 > src/lib/new.css"
    assert run(root, "--exec", work, status=4)[-1] == "IO_VIOLATION src/lib/new.css"
    run(root, "--exec", work, "--allow", "src/lib/new.css", "--attest", "Saw the list")
    text = (root / PHASE_1).read_text()
    for line in ("- Attested: Saw the list", "- Changed tests: `src/lib/a_spec.rb`", "- Deviation: src/lib/new.css"):
        assert line in text


def test_the_order_of_selection(tmp_path):
    rows = [
        row("p1-1", priority="H", status="On Hold"),
        row("p1-2", priority="H", status="Done"),
        row("p1-3", priority=""),
        row("p1-4", priority="Low"),
        row("p1-10", priority="M"),
        row("p1-9", priority="Medium"),
        row("p1-11", priority="high"),
        row("p1-12", priority="L", status="In Progress"),
    ]
    for expected in ("p1-12", "p1-11", "p1-9", "p1-10", "p1-4", "p1-3"):
        assert f'SELECT {expected} "List tools"' in run(dalton_project(tmp_path, "".join(rows)), "--dry-run")
        rows = [line for line in rows if f"| {expected} |" not in line]


@pytest.mark.parametrize(("only", "route"), [("web", "web_impl"), ("server", "server_impl"), ("data", "data_impl")])
def test_only_and_routes(tmp_path, only, route):
    root = dalton_project(tmp_path, item("p1-1", TOOLS, "src/lib/server/db.js", "db/tools.sql"))
    output = run(root, json.dumps({"only": only, "dry_run": True}))
    assert {"FILES 1", f"ROUTE {route}"} <= set(output)
    assert output[-2:] == [f"ONLY: {only}", "DONE do-next-task"]
    assert cache(root)["only"] == only


def test_the_cut_is_said(tmp_path):
    root = dalton_project(tmp_path, row(), {f"db/{number}.sql": "" for number in range(44)})
    result = run_command(root, "do-next-task", "--dry-run")
    assert "FILES 40\n" in result.stdout
    assert "5 more files" in result.stderr


@pytest.mark.parametrize(
    ("tasks", "files", "words", "message"),
    [
        (row(acceptance="—"), {}, [], "acceptance missing for p1-1"),
        (None, {"planning/phases/phase_2.md": phase(row("p2-1"))}, ["p2-1"], "task p2-1 not found in phase_1.md"),
        (row(status="On Hold"), {}, [], "no in_progress or pending tasks in phase_1.md"),
        (row(status="Done"), {}, ["p1-1"], "task p1-1 already completed"),
        (row(), {"planning/workspace_map.json/kept": ""}, [], "workspace_map missing"),
        (None, {}, ["--exec", "true"], "no changes produced"),
        (None, {}, WORK, "no test for p1-1"),
        (None, {}, ["--only", "data"], "no data files for p1-1"),
        (None, {}, [*WORK, "--test", f"echo more >> {TOOLS}", "--yes"], "verify not ok for p1-1"),
        (row() + row(title="Again"), {}, [], "duplicate task id p1-1 in phase_1.md"),
        (None, {PHASE_1: None}, [], "phase_loader PHASE_FILE"),
        (None, {PHASE_1: None, ROADMAP: "# Roadmap\n"}, [], "roadmap_resolver PHASE_ACTIVE"),
        (None, {PHASE_1: phase(row()).encode("utf-16")}, [], f"{PHASE_1}: is not UTF-8 text"),
        (
            row(),
            {"planning/context/p1-1.manifest.json": "{}"},
            [],
            "planning/context/p1-1.manifest.json: files is missing",
        ),
    ],
)
def test_each_gap_has_its_marker_and_a_hint(tmp_path, tasks, files, words, message):
    result = run_command(dalton_project(tmp_path, tasks, files), "do-next-task", *words)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (3, f"SPEC_GAP {message}")
    assert result.stderr
    assert "COMPLETE " not in result.stdout


@pytest.mark.parametrize("command", ["do-next-task", "refresh-roadmap", "review-phase", "complete-phase"])
def test_no_project(tmp_path, command):
    result = run_command(tmp_path, command)
    argv, *rest = result.stdout.splitlines()
    assert (result.returncode, argv[:6], rest) == (3, "ARGV {", ["SPEC_GAP missing Dalton project structure"])
    assert read_files(tmp_path) == {}


@pytest.mark.parametrize("argument", ['{"task":"p1-1"}', '{"only":"mobile"}', '{"dry_run":"yes"}', "{oops"])
def test_bad_arguments_are_a_usage_error(tmp_path, argument):
    run(dalton_project(tmp_path), argument, status=2)


def test_a_failed_test_leaves_the_task_open_and_an_agents_changes_out_of_the_project(tmp_path):
    root = dalton_project(tmp_path)
    assert run(root, *WORK, "--test", "false", "--yes", status=1)[-1] == "TEST fail log=./logs/test-impl.log"
    assert (state(root), cache(root)["VERIFY_OK"]) == ("in_progress", False)
    assert "listed" not in (root / TOOLS).read_text()


def test_a_forged_cache_opens_no_file_and_verifies_nothing(tmp_path):
    root = dalton_project(tmp_path)
    run(root, status=5)
    forged = cache(root) | {"VERIFY_OK": True, "resolved_files": [TOOLS, "README.md"]}
    write_files(root, {CACHE: json.dumps(forged), TOOLS: "x", "README.md": "x"})
    assert run(root, status=4)[-1] == "IO_VIOLATION README.md"
    assert run(root, "--allow-all", status=3)[-1] == "SPEC_GAP no test for p1-1"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"schema_version": 1}, "schema_version"),
        ({"flow_version": 0}, "flow_version"),
        ({"phase": 2}, "phase"),
        ({"title": "Other"}, "title"),
        ({"acceptance": "Other"}, "acceptance"),
        ({"manifest": {"files": [], "source": "inline"}}, "manifest"),
        ({"generated_at": "2020-01-01T00:00:00Z"}, "7 days"),
        ({"resolved_files": 3}, "resolved_files"),
    ],
)
def test_a_stale_cache_is_said_and_rewritten(tmp_path, edit, reason):
    root = dalton_project(tmp_path)
    run(root, "--dry-run")
    write_files(root, {CACHE: json.dumps(cache(root) | edit)})
    result = run_command(root, "do-next-task", "--dry-run")
    assert re.search(f"stale .*{reason}", result.stderr)
    assert result.stdout.splitlines()[1:] == PREPARING + CLOSING
    assert all(cache(root)[key] != value for key, value in edit.items())


def test_a_lock_stops_a_run_for_ten_minutes(tmp_path):
    root = dalton_project(tmp_path, files={LOCK: ""})
    assert run(root, "--dry-run", status=3)[-1] == "SPEC_GAP: cache locked p1-1"
    assert (root / LOCK).exists()
    os.utime(root / LOCK, (time.time() - 601,) * 2)
    run(root, "--dry-run")
    assert not (root / LOCK).exists()


DRIFTED = {
    "no pointer": {ROADMAP: SECTIONS},
    "a link to nowhere": {ROADMAP: SECTIONS + "Active Phase: [x](planning/phases/phase_7.md)\n"},
    "a padded link": {ROADMAP: SECTIONS + POINTERS.replace("phase_1", "phase_01")},
    "archived by hand": {
        ROADMAP: SECTIONS + "Active Phase: [Phase 0](planning/phases/phase_0.md)\n",
        "planning/archive/phase_0.md": phase(),
    },
}


@pytest.mark.parametrize("drift", DRIFTED)
def test_drift_is_repaired_in_memory_by_a_dry_run_and_on_disk_by_a_full_one(tmp_path, drift):
    root = dalton_project(tmp_path, files=DRIFTED[drift])
    before = read_files(root / "planning")
    assert run(root, "--dry-run")[1:6] == NORMALISING + PREPARING[:2]
    assert read_files(root / "planning") == before
    assert run(root, status=5)[1:6] == NORMALISING + PREPARING[:2]
    assert read_files(root / "planning").get("roadmap.md.bak") == before.get("roadmap.md")
    assert run(root, "--dry-run")[1:3] == PREPARING[:2]


@pytest.mark.parametrize(
    "pointer", [f"Active Phase: [One]({PHASE_1})", f"Active: One {PHASE_1}", f"PHASE_ACTIVE 1 {PHASE_1}"]
)
def test_a_roadmap_that_resolves_is_not_repaired(tmp_path, pointer):
    root = dalton_project(tmp_path, files={ROADMAP: pointer})
    assert run(root, *WORK, *TEST)[1:4] == [*PREPARING[:2], "DONE roadmap_resolver"]
    assert (root / ROADMAP).read_text() == pointer


def test_hand_edits_to_the_phase_file_while_a_run_waits_are_kept(tmp_path):
    root = dalton_project(tmp_path)
    run(root, status=5)
    edited = (root / PHASE_1).read_text().replace("## Active Tasks\n\n", f"## Active Tasks\n\n{HEAD}{row('p1-2')}\n")
    write_files(root, {PHASE_1: edited.replace("\n", "\r\n"), TOOLS: "listed"})
    run(root, *TEST)
    assert [(task.id, task.state) for task in read(root).phase("1").tasks] == [
        ("p1-1", "completed"),
        ("p1-2", "pending"),
    ]


def test_a_waiting_run_keeps_the_files_that_its_globs_resolved_to(tmp_path):
    root = dalton_project(tmp_path, item("p1-1", "src/lib/**"), {"src/lib/old.js": "x"})
    run(root, status=5)
    (root / "src/lib/old.js").unlink()
    write_files(root, {TOOLS: "listed", "src/lib/new.js": "x"})
    assert [line for line in run(root, *TEST, status=4) if "VIOLATION" in line] == ["IO_VIOLATION src/lib/new.js"]


def test_the_audit_log_has_a_line_for_each_marker(tmp_path):
    root = dalton_project(tmp_path)
    markers = run(root, "--dry-run", "--audit")
    logged = [
        re.fullmatch(r"RUN \S+ do-next-task phase=\S+ task=\S+ (.*)", line)
        for line in (root / "logs/run.log").read_text().splitlines()
    ]
    assert [match[1] for match in logged] == markers


def test_a_command_that_the_acceptance_quotes_runs_only_when_picked(tmp_path):
    dalton_project(tmp_path, row(acceptance=f"`grep -q listed {TOOLS}` passes"))
    *_, offered, gap = run(tmp_path, *WORK, "--yes", status=3)
    assert gap == "SPEC_GAP no test for p1-1"
    assert "TEST pass log=./logs/test-impl.log" in run(tmp_path, *WORK, "--confirm", offered.split()[1])
