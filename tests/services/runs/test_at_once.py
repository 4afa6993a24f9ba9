"""Runs that overlap do not accuse each other."""

import os
import subprocess

import pytest

from tests.dalton_projects import dalton_project, item
from tests.projects import plan, uat
from tests.runners.copies import PROTECTIONS
from tests.scripted.offline import BWRAP
from tests.services.runs.money import FOLDER, HONEST, cli, money_project, writing
from tests.support import GSD_TUI, write_files

OTHER = {
    "phases/01-catalog/01-02-PLAN.md": plan(files=["b.txt"], test="date > report.txt; grep -q done b.txt"),
    "phases/02-loans/02-UAT.md": uat("[pending]"),
}


@pytest.fixture(params=PROTECTIONS)
def root(request, tmp_path, monkeypatch):
    if request.param:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/bwrap").symlink_to(BWRAP.resolve(strict=True))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return money_project(tmp_path / "project", planning=OTHER)


def complete_in_a_copy(root):
    cli(root, "do-next-task", "01-02", "--exec", "echo done > b.txt", "--yes", "--commit", "--audit")


def complete_by_hand(root):
    cli(root, "do-next-task", "01-02", expect=5)
    cli(write_files(root, {"b.txt": "done"}), "do-next-task", "01-02", "--yes")


def begin_by_hand(root):
    cli(root, "do-next-task", "01-02", expect=5)
    write_files(root, {"b.txt": "half"})


def answer_a_uat_test(root):
    cli(root, "uat", "answer", "2", "1", "pass")


@pytest.mark.parametrize("meanwhile", [complete_in_a_copy, complete_by_hand, begin_by_hand, answer_a_uat_test])
def test_what_happens_during_a_turn_is_not_its_fault(root, meanwhile):
    complete_around(root, meanwhile, HONEST, "01-01")


def test_nor_are_the_backups_and_manifests_of_daltons_layout(tmp_path):
    root = dalton_project(tmp_path / "project", item("p1-1", "db/a.sql") + item("p1-2"), {"db/b.sql": ""})
    other = ("do-next-task", "p1-2", "--exec", "echo x > db/b.sql", "--test", "grep -q x db/b.sql", "--yes")
    complete_around(root, lambda root: cli(root, *other), {"db/a.sql": "x"}, "p1-1", "--test", "grep -q x db/a.sql")


def complete_around(root, meanwhile, files, *arguments):
    go = root.parent / "go"
    work = f"echo at-work; until test -e {go}; do sleep 0.02; done; {writing(files)}"
    command = [*GSD_TUI, "-C", root, "do-next-task", *arguments, "--exec", work, "--yes"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            next(line for line in process.stdout if line.endswith(" at-work\n"))
            meanwhile(root)
        finally:
            go.touch()
        printed = process.stdout.read()
    assert (process.returncode, "CHANGED 1" in printed) == (0, True), printed


def test_two_tasks_by_hand_each_count_their_own_files(tmp_path):
    root = money_project(tmp_path, planning=OTHER)
    for task in ("01-01", "01-02"):
        cli(root, "do-next-task", task, expect=5)
    write_files(root, {**HONEST, "b.txt": "done"})
    for task in ("01-02", "01-01"):
        assert "CHANGED 1\n" in cli(root, "do-next-task", task, "--yes").stdout
    assert "money.py" not in (root / FOLDER / "01-02-SUMMARY.md").read_text()
