"""Runs of format 1 go on. Their files are written here as that release wrote them."""

import hashlib
import json

import pytest

from gsd_tui.services.run_index import run_folder
from gsd_tui.services.workspace import Workspace
from tests.runners.repositories import git
from tests.services.runs.money import (
    FIXED,
    HALF_FIXED,
    HONEST,
    PLAN,
    SUMMARY,
    UNITTEST,
    cli,
    listed,
    money_plan,
    money_project,
    writing,
)
from tests.support import status, write_files

KEY = f"{PLAN}#01-01"
FILES = ["money.py", "test_money.py"]
REPAIR = f"grep -q 'it was 0' && {writing(HONEST)}"


def tracked(root):
    return {path: (root / path).read_bytes() for path in git(root, "ls-files").split()}


def store(root, command=None, **fields):
    """At the start of its run."""
    record = {"format": 1, "task_key": KEY, "started_at": "2026-01-05T10:00:00Z", "manifest": FILES, "files": FILES}
    if command:
        workspace = Workspace(root)
        spec = workspace.layout.tasks.spec(workspace.files, *workspace.project().find_task("01-01"))
        said = json.dumps([command, spec.acceptance, [part.instructions for part in spec.parts]])
        record |= {"implementer": "a command (--exec)", "turn_key": hashlib.sha256(said.encode()).hexdigest()}
    digests = {path: [hashlib.sha256(data).hexdigest(), False, ""] for path, data in tracked(root).items()}
    files = {"run.json": json.dumps(record | fields), "baseline.json": json.dumps({"format": 1, "files": digests})}
    write_files(run_folder(root, KEY), files)


def store_scratch(root, work):
    states = {path: f"0  {hashlib.sha256(data).hexdigest()}" for path, data in tracked(root).items()}
    record = {"format": 1, "root": str(root), "files": states, "named": [*FILES, ".planning"]}
    scratch = write_files(run_folder(root, KEY) / "scratch", {"baseline.json": json.dumps(record)})
    write_files(scratch / "work", tracked(root) | work)


@pytest.fixture
def root(tmp_path):
    return money_project(tmp_path)


def test_work_by_hand_is_proven_against_a_start_from_git(root):
    left = {"report.txt": hashlib.sha256(b"x").hexdigest()}
    store(root, handed_stage=0, by_hand=True, accepted=["util.py"], left_by_tests=left)
    git(write_files(root, {**HONEST, "util.py": "x = 1\n", "report.txt": "x"}), "commit", "-am", "Work")
    assert (status(root)["phases"][0]["tasks"][0]["state"], listed(root)["01-01"]["state"]) == (
        "in_progress",
        "working",
    )
    assert "+    return round" in cli(root, "runs", "show", "01-01", "--diff").stdout
    printed = cli(root, "do-next-task", "--yes").stdout.splitlines()
    assert {"CHANGED 2", "PROOF proven 01-01"} <= set(printed)


def test_an_applied_turn_is_not_repeated(root):
    store(root, "false", handed_stage=0, agent_stage=0, turn_finished=True)
    assert "PROOF proven" in cli(write_files(root, HONEST), "do-next-task", "--exec", "false", "--yes").stdout


def test_an_applied_turn_that_failed_is_repaired(root):
    store(root, REPAIR, handed_stage=0, agent_stage=0, turn_finished=True, tested={"failed": True, "tail": "it was 0"})
    write_files(root, {"money.py": HALF_FIXED})
    assert "PROOF proven" in cli(root, "do-next-task", "--exec", REPAIR, "--yes").stdout
    assert (root / "money.py").read_text() == FIXED


@pytest.mark.parametrize("applied", [{}, {"money.py": HALF_FIXED}], ids=["a first turn", "a second turn"])
def test_work_that_waits_in_a_scratch_copy_lands(root, applied):
    store(root, "false", turn_finished=True)
    store_scratch(write_files(root, applied), {**HONEST, "util.py": "x = 1\n"})
    assert cli(root, "do-next-task", "--exec", "false", expect=4).stdout.endswith("IO_VIOLATION util.py\n")
    assert "PROOF proven" in cli(root, "do-next-task", "--exec", "false", "--yes", "--allow-all").stdout
    assert ((root / "money.py").read_text(), (root / "util.py").exists()) == (FIXED, True)


def test_its_answers_and_its_open_checkpoint_stay(tmp_path):
    tasks = (
        '<task type="checkpoint:decision"><name>Which unit?</name></task>\n'
        f"<task><done>Works</done><automated>{UNITTEST} test_money</automated></task>\n"
        '<task type="checkpoint:human-verify"><name>Look</name></task>\n'
    )
    root = money_project(tmp_path, money_plan(tasks=tasks))
    store(root, handed_stage=1, by_hand=True, answers=[["Which unit?", "Cents"]], waits_at="Look")
    assert [item["kind"] for item in status(write_files(root, HONEST))["inbox"]] == ["checkpoint"]
    cli(root, "runs", "accept", "01-01", "--note", "It shows", "--yes")
    assert all(word in (root / SUMMARY).read_text() for word in ("Cents", "It shows"))
