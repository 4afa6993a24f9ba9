"""Runs that are killed, doubled, moved to another branch or out of room."""

import os
import shlex
import subprocess
import sys

import pytest

from tests.runners.repositories import git
from tests.scripted import acp_agent
from tests.services.batches.phases import DO_IT, FOLDER, MARK, step
from tests.support import GSD_TUI, wait_until, write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The faults are made with POSIX tools.")
# Stops at this point the first time that it gets there.
PAUSE = f'if mkdir "${MARK}/paused" 2>/dev/null; then sleep 600; fi'


def assert_each_plan_once(phase, *tasks):
    own = [f"{kind}({task})" for task in tasks for kind in ("feat", "docs")]
    assert phase.commits in (own, [*own, "docs(01)"])
    for task in tasks:
        assert git(phase.root, "show", f"HEAD:{task}.txt") == "done\n"
    assert git(phase.root, "status", "--porcelain").split() in ([], ["??", f"{FOLDER}/01-VERIFICATION.md"])


def pausing_in(phase, moment):
    test = f"{PAUSE}; " * (moment == "test") + "grep -q done 01-01.txt"
    control = f"grep -q done 01-01.txt || {{ {PAUSE}; false; }}"
    verified = f"if [ -e {FOLDER}/01-02-SUMMARY.md ]; then {PAUSE}; fi; grep -q done 01-01.txt"
    phase.plan(step(1, test={"control": control, "verification": verified}.get(moment, test)), step(2, 1))
    if moment == "turn":
        phase.does("01-01", f"{DO_IT}; {PAUSE}")
    if moment == "hook":
        write_files(phase.root / ".git/hooks", {"pre-commit": f"#!/bin/sh\n{PAUSE}\n"}).joinpath("pre-commit").chmod(
            0o755
        )


@pytest.mark.parametrize("moment", ["turn", "test", "control", "hook", "verification"])
def test_after_the_run_is_killed_the_next_gives_each_plan_once(phase, moment):
    pausing_in(phase, moment)
    phase.run("--detach")
    wait_until((phase.control / "paused").exists, 120)
    phase.scheduler().kill()
    wait_until(lambda: not phase.processes())
    phase.run("1")
    assert phase.turns == ["01-01"] * (2 if moment == "turn" else 1) + ["01-02"]
    assert_each_plan_once(phase, "01-01", "01-02")
    assert (phase.root / FOLDER / "01-VERIFICATION.md").exists()


def test_a_run_in_the_foreground_ends_with_its_command_even_if_that_is_killed(phase):
    pausing_in(phase, "test")
    with phase.start() as command:
        wait_until((phase.control / "paused").exists, 120)
        command.kill()
    phase.run()
    assert phase.turns == ["01-01", "01-02"]
    assert_each_plan_once(phase, "01-01", "01-02")


def test_an_interrupted_command_stops_its_run_before_it_ends(phase):
    pausing_in(phase, "turn")
    with phase.start() as command:
        wait_until((phase.control / "paused").exists, 120)
        command.terminate()
    assert phase.states == {"01-01": "stopped", "01-02": "stopped"}


def test_a_killed_agent_lands_nothing_and_the_next_run_lets_it_go_on(phase):
    once = f"[ -e $GSD_TASK_ID.txt ] || {DO_IT}"
    argv = acp_agent.command(["shell", f"{once}; {PAUSE}"])
    phase.plan(step(1)).use_agent(argv)
    phase.run("--detach")
    wait_until((phase.control / "paused").exists, 120)
    for process in phase.processes():
        if process.info["cmdline"] == list(argv):
            process.kill()
    phase.command("runs", "wait", expect=5)
    assert not (phase.root / "01-01.txt").exists()
    phase.run()
    assert_each_plan_once(phase, "01-01")


def test_two_runs_never_take_one_task(phase):
    phase.plan(step(1), step(2, 1))
    commands = [phase.start("1"), phase.start("1")]
    assert [command.wait(240) for command in commands] == [0, 0]
    assert phase.turns == ["01-01", "01-02"]
    assert_each_plan_once(phase, "01-01", "01-02")


def test_a_task_that_another_command_works_on_is_waited_for(phase):
    phase.plan(step(1), step(2, 1))
    phase.hold("01-01")
    foreground = [*GSD_TUI, "-C", str(phase.root), "do-next-task", *phase.implementer, "--yes", "--commit"]
    with subprocess.Popen(foreground, env=phase.environment, stdin=subprocess.DEVNULL):
        phase.wait_for_turns("01-01")
        phase.run("--detach")
        phase.release("01-01")
    phase.command("runs", "wait")
    assert phase.turns == ["01-01", "01-02"]


def test_a_branch_switch_lands_nothing_on_the_wrong_branch(phase):
    phase.plan(step(1), step(2, 1), step(3))
    phase.hold("01-01")
    phase.run("--detach", "--jobs", "1")
    phase.wait_for_turns("01-01")
    git(phase.root, "switch", "-c", "other")
    phase.release("01-01")
    phase.command("runs", "wait", expect=5)
    assert (phase.commits, git(phase.root, "status", "--porcelain")) == ([], "")
    git(phase.root, "switch", "main")
    phase.run("--jobs", "1")
    assert phase.turns.count("01-01") == 1
    assert_each_plan_once(phase, "01-01", "01-03", "01-02")


@pytest.mark.external
def test_a_full_disk_parks_the_run(phase, tmp_path):
    """Our state folder lies on a small disk of its own, which the first turn fills."""
    disk = tmp_path / "disk"
    disk.mkdir()
    phase.plan(step(1), step(2, 1))
    phase.does("01-01", f"{DO_IT}; cat /dev/zero > {disk}/filler 2>/dev/null; true")
    gsd_tui = f"{shlex.join(GSD_TUI)} -C {phase.root}"
    run = f"{gsd_tui} run {shlex.join(phase.implementer)} --yes"
    script = f"""
        mount -t tmpfs -o size=16m tmpfs {disk} || exit
        {run}; echo "first $?"; {gsd_tui} runs list --json
        rm {disk}/filler; {run}; echo "second $?"
    """
    environment = {**phase.environment, "XDG_STATE_HOME": str(disk)}
    unshare = ["unshare", "--mount", *["--map-root-user"] * bool(os.getuid())]
    result = subprocess.run(
        [*unshare, "sh", "-c", script], env=environment, capture_output=True, text=True, timeout=240
    )
    said = result.stdout + result.stderr
    assert all(text in said for text in ("first 5", '"held"', "disk is full", "second 0")), said
    assert "Traceback" not in said
    assert_each_plan_once(phase, "01-01", "01-02")
