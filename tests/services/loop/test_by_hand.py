"""The loop on `.planning/`, through the real command, with the user as implementer."""

import json
import os
import re
import signal
import subprocess
from datetime import date

import psutil
import pytest

from gsd_tui.model.errors import Cancelled, SpecGap
from gsd_tui.services.demo import demo_project
from tests.dialogs import ScriptedDialog
from tests.projects import plan, roadmap, summary, verification
from tests.services.loop.driving import CACHE, FOLDER, PLAN, SUMMARY, project, run
from tests.support import GSD_TUI, copy_corpus, gsd, read_files, run_cli, status, wait_until, write_files

LOCK = CACHE.replace(".json", ".lock")
ANTI_PATTERN = (
    "| Pattern | Description | Severity |\n|-|-|-|\n| Live DB | Wiped a | b | **Blocking** |\n| Slow | x | advisory |\n"
)


def worked(root, text=None, files=None, **options):
    """A run that was started, and the work done."""
    run(project(root, text, **options), expect=5)
    return write_files(root, files or {"app.py": "done\n"})


def git(root, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def step(name, *markers, task="01-01", phase="1"):
    return [f"START {name} flow=do-next-task phase={phase} task={task}", *markers, f"DONE {name}"]


PREPARED = [
    *step(
        "roadmap_resolver", f"PHASE_ACTIVE 1 {FOLDER}", "PHASE_NEXT 2 .planning/phases/02-loans", task="?", phase="?"
    ),
    *step("phase_loader", f"PHASE_FILE 1 {FOLDER}", "TASKS 1", task="?"),
    *step("task_selector", 'SELECT 01-01 "Write the app"', task="?"),
    *step("context_preparer", "FILES 1", f"CACHE fresh ./{CACHE}", "ROUTE fullstack_impl"),
]
ENDING = [f"PHASE: 1 {FOLDER}", "TASK: 01-01 Write the app", f"CACHE: fresh ./{CACHE}", "DONE do-next-task"]
NEXT_PHASE = {"phases/02-loans/.gitkeep": ""}


def test_a_dry_run_prints_its_markers_and_writes_only_the_cache(tmp_path):
    before = read_files(project(tmp_path, planning=NEXT_PHASE))
    argv = 'ARGV {"task_id":"auto","only":"none","dry_run":true,"raw":"{\\"dry_run\\":true}"}'
    assert run(tmp_path, '{"dry_run":true}', expect=0) == [argv, *PREPARED, *ENDING]
    assert {path for path, _ in read_files(tmp_path).items() ^ before.items()} == {
        CACHE,
        ".opencode/cache/.gitignore",
    }
    cache = json.loads((tmp_path / CACHE).read_text())
    assert (cache["phase"], cache["resolved_files"], cache["VERIFY_OK"]) == (1, ["app.py"], False)


def test_a_full_run_prints_its_markers_and_records_its_evidence(tmp_path):
    worked(tmp_path, planning=NEXT_PHASE)
    assert status(tmp_path)["phases"][0]["tasks"][0]["state"] == "in_progress"
    printed = run(tmp_path, "--yes", "--audit", expect=0)
    assert printed[1:] == [
        *PREPARED,
        *step("impl_surface", "CHANGED 1"),
        *step("test_surface", "TEST pass log=./logs/test-impl.log"),
        *step("complete_task", f"COMPLETE 01-01 date={date.today()}"),
        *ENDING,
    ]
    audited = (tmp_path / "logs/run.log").read_text().splitlines()
    assert [re.fullmatch(r"RUN \S+Z do-next-task phase=\S+ task=\S+ (.*)", line)[1] for line in audited] == printed
    assert "grep -q done app.py" in (tmp_path / SUMMARY).read_text()
    assert json.loads((tmp_path / CACHE).read_text())["VERIFY_OK"] is True
    assert not (tmp_path / LOCK).exists()


@pytest.mark.parametrize("argument", ['{"task":"x"}', '{"only":"ui"}', '{"dry_run":"yes"}', "{", "--attest= "])
def test_bad_arguments_are_usage_errors(tmp_path, argument):
    assert run(project(tmp_path), argument, expect=2) == []


def test_nothing_runs_unconfirmed_and_a_digest_approves_one_text(tmp_path):
    worked(tmp_path, plan(test="touch ran"))
    digest, source, command = run(tmp_path, expect=5)[-1].removeprefix("CONFIRM ").split(" ", 2)
    assert (source, json.loads(command), (tmp_path / "ran").exists()) == (PLAN, "touch ran", False)
    write_files(tmp_path, {PLAN: plan(test="touch other")})
    run(tmp_path, "--confirm", digest, expect=5)
    write_files(tmp_path, {PLAN: plan(test="touch ran")})
    run(tmp_path, "--confirm", digest, expect=0)
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    "command",
    [
        "false",
        "false | tail -5",
        "(seq 100000; false) | head -1",
        "kill -9 $$",
        "true &amp;&amp; false",
        "cat quiet.txt",
    ],
)
def test_a_failure_never_completes_a_task_whatever_the_user_attests(tmp_path, command):
    worked(tmp_path, plan(test=command), source={"quiet.txt": "no tests ran in 0.01s\n"})
    printed = run(tmp_path, "--yes", "--attest", "Looks fine", expect=1)
    assert printed[-1] == "TEST fail log=./logs/test-impl.log"
    assert (not (tmp_path / SUMMARY).exists(), (tmp_path / "app.py").read_text()) == (True, "done\n")


@pytest.mark.parametrize(("command", "stop"), [("false || true", 5), ("false; echo ok", 5), (None, 3), ("MISSING", 3)])
def test_without_evidence_only_the_users_word_completes_a_task(tmp_path, command, stop):
    printed = run(worked(tmp_path, plan(test=command)), "--yes", expect=stop)
    assert printed[-1] == ("SPEC_GAP no test for 01-01" if stop == 3 else "WAITING 01-01")
    run(tmp_path, "--yes", "--attest", "Saw the list", expect=0)
    assert all("Saw the list" in (tmp_path / path).read_text() for path in (SUMMARY, "logs/test-impl.log"))


def test_a_test_that_is_meant_to_fail_is_the_users_to_judge(tmp_path):
    run(worked(tmp_path, plan("Write failing tests (RED)", test="false")), "--yes", expect=5)


def test_a_command_quoted_in_prose_runs_only_when_picked(tmp_path):
    tasks = (
        "<task>\n<name>A</name>\n<verify>Run `grep -q done app.py` and look.</verify>\n<done>Works</done>\n</task>\n"
    )
    printed = run(worked(tmp_path, plan(tasks=tasks)), "--yes", expect=3)
    run(tmp_path, "--confirm", printed[-2].split()[1], expect=0)


def test_a_path_of_the_authors_machine_is_rewritten(tmp_path):
    run(worked(tmp_path, plan(test="cd /home/author/shed && grep -q done app.py")), "--yes", expect=0)


def test_with_no_command_the_nearest_specs_run(tmp_path):
    spec = "import unittest, app\nclass T(unittest.TestCase):\n    def test(self):\n        assert app.x == 2\n"
    worked(tmp_path, plan(test=None), {"app.py": "x = 1\n"}, source={"test_app.py": spec})
    assert "test_app" in run(tmp_path, expect=5)[-1]


def test_no_change_is_no_work(tmp_path):
    worked(tmp_path, plan(test="true"), {"app.py": "todo\n", ".planning/NOTES.md": "x", "__pycache__/a.pyc": "x"})
    assert run(tmp_path, "--yes", expect=3)[-1] == "SPEC_GAP no changes produced"
    assert "CHANGED 0" in run(tmp_path, "--yes", "--notes-only", expect=0)


def test_work_before_the_baseline_counts_on_the_users_word(tmp_path):
    assert "CHANGED 1" in run(project(tmp_path, source={"app.py": "done\n"}), "--yes", "--prior-work", expect=0)
    assert "before the run began" in (tmp_path / SUMMARY).read_text()


def test_unlisted_changes_stop_the_run_until_they_are_accepted(tmp_path):
    files = {"app.py": "almost\n", "lib/a.py": "x", "b.py": "x", "tests/test_new.py": "x", "package-lock.json": "{}"}
    worked(tmp_path, plan(files=["app.py", "package.json"]), files)
    assert run(tmp_path, "--yes", expect=4)[-2:] == ["IO_VIOLATION b.py", "IO_VIOLATION lib/a.py"]
    assert run(tmp_path, "--yes", "--allow", "./lib", expect=4)[-1] == "IO_VIOLATION b.py"
    run(tmp_path, "--yes", "--allow-all", expect=1)
    assert "CHANGED 5" in run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", expect=0)
    deviations = (tmp_path / SUMMARY).read_text().partition("## Deviations")[2]
    assert all(path in deviations for path in files if path != "app.py")


def test_a_folder_or_glob_admits_new_files_and_denied_paths_are_dropped(tmp_path):
    named = ["assets/", "db/*.sql", ".env", ".env.example", "../out.py", '"**"', "'app/[id]/page.ts'"]
    files = {"assets/a/b.png": "x", "db/1.sql": "x", ".env.example": "x", "app/[id]/page.ts": "x", "assets/.env": "x"}
    worked(tmp_path, plan(files=named, test="true"), files)
    assert [line for line in run(tmp_path, "--yes", expect=4) if line.startswith(("IO_", "FILES"))] == [
        "FILES 4",
        "IO_VIOLATION assets/.env",
    ]


def test_what_our_test_left_behind_is_not_the_implementers(tmp_path):
    worked(tmp_path, plan(test="date +%N > report.txt && grep -q done app.py"), {"app.py": "almost\n"})
    run(tmp_path, "--yes", expect=1)
    assert "CHANGED 1" in run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", expect=0)


def test_a_pass_holds_only_for_the_contents_that_were_tested(tmp_path):
    worked(tmp_path, plan(test="echo more >> app.py"))
    assert run(tmp_path, "--yes", expect=3)[-1] == "SPEC_GAP verify not ok for 01-01"


def test_a_forged_cache_is_ignored(tmp_path):
    worked(tmp_path, files={"app.py": "wrong\n", "other.py": "x"})
    forged = json.loads((tmp_path / CACHE).read_text()) | {"VERIFY_OK": True, "resolved_files": ["app.py", "other.py"]}
    write_files(tmp_path, {CACHE: json.dumps(forged)})
    run(tmp_path, "--yes", expect=4)
    run(tmp_path, "--yes", "--allow-all", expect=1)


def test_commits_count_ignored_files_do_not_and_commit_takes_only_the_task(tmp_path):
    project(tmp_path, plan(files=["app.py", "new.py"]), source={".gitignore": "*.tmp\n", "mine.txt": "a"})
    git(tmp_path, "init", "-q")
    git(tmp_path, "config", "user.name", "Test")
    git(tmp_path, "config", "user.email", "test@example.com")
    git(tmp_path, "add", "-A")
    git(tmp_path, "commit", "-qm", "Start")
    run(write_files(tmp_path, {"mine.txt": "earlier work"}), expect=5)
    git(write_files(tmp_path, {"app.py": "done\n", "new.py": "x", "a.tmp": "x"}), "commit", "-qm", "Work", "app.py")
    assert "CHANGED 2" in run(tmp_path, "--yes", "--commit", expect=0)
    committed = git(tmp_path, "show", "--name-only", "--format=").split()
    assert {"new.py", SUMMARY} <= set(committed)
    assert git(tmp_path, "status", "--porcelain") == " M mine.txt\n"


def test_checkpoints_are_put_in_order_and_yes_answers_none(tmp_path):
    tasks = (
        '<task type="auto"><name>First</name><action>Alpha</action><done>Works</done></task>\n'
        '<task type="checkpoint:decision"><decision>Which store?</decision></task>\n'
        '<task type="auto"><name>Second</name><action>Omega</action>'
        "<automated>echo run >> runs.log</automated></task>\n"
        '<task type="checkpoint:human-verify"><name>Look</name><how-to-verify>Open it</how-to-verify></task>\n'
    )
    worked(tmp_path, plan(tasks=tasks))
    brief = run_cli(tmp_path, "brief").stdout
    assert ("Alpha" in brief, "Omega" in brief) == (True, False)
    run(tmp_path, "--yes", expect=5)
    assert [(item["kind"], "Which store?" in item["message"]) for item in status(tmp_path)["inbox"]] == [
        ("checkpoint", True)
    ]
    assert run(tmp_path, "--yes", "--attest", "SQLite", expect=5)[-1] == "WAITING 01-01"
    assert all(word in run_cli(tmp_path, "brief").stdout for word in ("SQLite", "Omega"))
    run(tmp_path, "--yes", expect=5)
    run(tmp_path, "--attest", "It shows", expect=0)
    assert (tmp_path / "runs.log").read_text() == "run\n"
    assert all(word in (tmp_path / SUMMARY).read_text() for word in ("SQLite", "It shows"))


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


def test_two_tasks_can_be_under_way(tmp_path):
    worked(tmp_path, planning={"phases/01-catalog/01-02-PLAN.md": plan(files=["b.py"], test="true")})
    run(tmp_path, "01-02", expect=5)
    run(write_files(tmp_path, {"b.py": "x"}), "01-02", "--yes", expect=0)
    assert "CHANGED 1" in run(tmp_path, "--yes", expect=0)


def test_a_young_lock_stops_a_run_and_an_old_one_does_not(tmp_path):
    write_files(project(tmp_path), {LOCK: ""})
    assert run(tmp_path, "--dry-run", expect=3)[-1] == "SPEC_GAP: cache locked 01-01"
    os.utime(tmp_path / LOCK, (1, 1))
    run(tmp_path, "--dry-run", expect=0)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_ended_leaves_no_child_and_no_lock_in_the_way(tmp_path, ending):
    worked(tmp_path, plan(test="sleep 600 & echo $! > logs/child.log; wait $!"))
    process = subprocess.Popen([*GSD_TUI, "-C", tmp_path, "do-next-task", "--yes"], stdin=subprocess.DEVNULL)
    note = tmp_path / "logs/child.log"
    child = psutil.Process(int(wait_until(lambda: note.exists() and note.read_text())))
    assert run(tmp_path, "--yes", expect=3)[-1] == "SPEC_GAP: cache locked 01-01"
    process.send_signal(ending)
    process.wait()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    run(tmp_path, "--yes", "--test", "true", expect=0)


@pytest.mark.parametrize("link", ["logs", ".opencode"])
def test_nothing_is_written_through_a_link(tmp_path, link):
    (tmp_path / "outside").mkdir()
    (project(tmp_path / "project") / link).symlink_to(tmp_path / "outside")
    assert run(tmp_path / "project", "--dry-run", "--audit", expect=4)[-1].startswith(f"IO_VIOLATION {link}")
    assert not list((tmp_path / "outside").iterdir())


def test_undo_takes_the_completion_back_unless_a_file_has_changed(tmp_path):
    before = read_files(worked(tmp_path) / ".planning")
    run(tmp_path, "--yes", expect=0)
    written = (tmp_path / SUMMARY).read_bytes()
    write_files(tmp_path, {SUMMARY: written + b"My note\n"})
    assert run_cli(tmp_path, "undo").returncode == 3
    assert run_cli(write_files(tmp_path, {SUMMARY: written}), "undo").returncode == 0
    assert read_files(tmp_path / ".planning") == before


def test_a_run_can_be_abandoned_and_a_ticked_plan_recorded(tmp_path):
    worked(tmp_path)
    assert run_cli(tmp_path, "abandon-run", "01-01").returncode == 0
    write_files(tmp_path, {".planning/ROADMAP.md": roadmap("Catalog") + "- [x] 01-01-PLAN.md\n"})
    assert [item["kind"] for item in status(tmp_path)["inbox"]] == ["conflict"]
    assert run_cli(tmp_path, "record-done", "01-01").returncode == 5
    assert run_cli(tmp_path, "record-done", "01-01", "--attest", "Shipped in May").returncode == 0
    assert (status(tmp_path)["inbox"], "Shipped in May" in (tmp_path / SUMMARY).read_text()) == ([], True)


def test_an_attended_run_asks_instead_of_stopping(tmp_path):
    worked(tmp_path, files={"app.py": "done\n", "b.py": "x"})
    with pytest.raises(Cancelled):
        ScriptedDialog("a", None).run(tmp_path, "do-next-task")
    assert ScriptedDialog(True).run(tmp_path, "do-next-task").markers[-1] == "DONE do-next-task"


def test_a_change_during_a_checkpoint_voids_the_pass(tmp_path):
    tasks = '<task><done>A</done><automated>true</automated></task>\n<task type="checkpoint:human-verify">Look</task>\n'
    worked(tmp_path, plan(tasks=tasks))
    with pytest.raises(SpecGap, match="verify not ok for 01-01"):
        ScriptedDialog(True, lambda _: write_files(tmp_path, {"app.py": "broken"}) and "y").run(
            tmp_path, "do-next-task"
        )


def test_the_demos_task_fails_until_its_line_is_changed():
    with demo_project("gsd") as root:
        assert status(root)["problems"] == []
        run(root, expect=5)
        money = root / "tally/money.py"
        money.write_text(money.read_text() + "\n")
        run(root, "--yes", expect=1)
        money.write_text(money.read_text().replace("return str(cents)", 'return f"{cents / 100:.2f}"'))
        assert f"COMPLETE 03-02 date={date.today()}" in run(root, "--yes", expect=0)
    assert not root.exists()


@pytest.mark.external
@pytest.mark.parametrize(
    ("name", "task"), [("DnD_Tracker_Pro", "12-01"), ("claude-code-tray", "11-01"), ("devflow", "42-01")]
)
def test_gsd_sees_a_real_plan_as_complete(tmp_path, name, task):
    root = copy_corpus(name, tmp_path)
    run(root, task, "--acknowledge", expect=5)
    files = json.loads((root / CACHE.replace("01-01", task)).read_text())["resolved_files"]
    write_files(root, {next(path for path in files if not path.startswith(".planning")): "work\n"})
    # --test stands in for the plan's commands, which are never run.
    for _ in range(4):
        if run_cli(root, "do-next-task", task, "--test", "true", "--yes", "--attest", "Seen").returncode != 5:
            break
    stream = ["--ws", found] if (found := status(root)["workstream"]) else []
    plans = gsd(root, "phase-plan-index", task[:2], *stream)["plans"]
    assert [entry["id"] for entry in plans if entry["has_summary"]] == [task]
