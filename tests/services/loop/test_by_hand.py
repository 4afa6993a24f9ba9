"""Whole runs on `.planning/`, through the real command, with the user as implementer."""

import json
import re
from datetime import date

import pytest

from gsd_tui.model.errors import Cancelled
from gsd_tui.services.demo import demo_project
from tests.services.dialogs import ScriptedDialog
from tests.services.loop.driving import CACHE, FOLDER, LOCK, SUMMARY, project, run, worked
from tests.services.shell import run_command
from tests.support import copy_corpus, gsd, read_files, status, write_files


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
        *step("test_surface", "TEST pass log=./logs/test-impl.log", "PROOF checked 01-01"),
        *step("complete_task", f"COMPLETE 01-01 date={date.today()}"),
        *ENDING,
    ]
    audited = (tmp_path / "logs/run.log").read_text().splitlines()
    assert [re.fullmatch(r"RUN \S+Z do-next-task phase=\S+ task=\S+ (.*)", line)[1] for line in audited] == printed
    assert "grep -q done app.py" in (tmp_path / SUMMARY).read_text()
    assert json.loads((tmp_path / CACHE).read_text())["VERIFY_OK"] is True
    assert not (tmp_path / LOCK).exists()


@pytest.mark.parametrize(
    ("argument", "shown"),
    [
        ('{"task":"x"}', '"task_id":"auto"'),
        ('{"only":"ui"}', '"only":"ui"'),
        ("--only=ui", '"only":"ui"'),
        ('{"dry_run":"yes"}', '"dry_run":"yes"'),
        ("{", '"raw":"{"'),
        ("--attest= ", '"task_id":"auto"'),
    ],
)
def test_bad_arguments_are_usage_errors_that_follow_argv(tmp_path, argument, shown):
    (printed,) = run(project(tmp_path), argument, expect=2)
    assert (printed.startswith("ARGV {"), shown in printed) == (True, True)


def test_an_attended_run_asks_instead_of_stopping(tmp_path):
    worked(tmp_path, files={"app.py": "done\n", "b.py": "x"})
    with pytest.raises(Cancelled):
        ScriptedDialog("a", None).run(tmp_path, "do-next-task")
    assert ScriptedDialog(True, None).run(tmp_path, "do-next-task").markers[-1] == "DONE do-next-task"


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
    # --test stands in for the plan's commands, and neither they nor the project's suite are ever run.
    attested = ("--test", "true", "--no-suite", "--yes", "--attest", "Seen")
    for _ in range(4):
        if run_command(root, "do-next-task", task, *attested).returncode != 5:
            break
    stream = ["--ws", found] if (found := status(root)["workstream"]) else []
    plans = gsd(root, "phase-plan-index", task[:2], *stream)["plans"]
    assert [entry["id"] for entry in plans if entry["has_summary"]] == [task]
