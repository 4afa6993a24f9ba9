"""How long `run` takes over eight plans in three levels of dependency, against their critical path.

usage: python -m benchmarks.critical_path [SECONDS]

A scripted agent sleeps through each turn, for a multiple of SECONDS (by default 10). The tests are a `grep`, so all
else is ours: starting, copying, the controls, landing, committing and the verification. The turns differ in length, so
a scheduler that went wave by wave would take 1.5 times the critical path.
"""

import json
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

from benchmarks.timing import GSD_TUI, seconds
from tests.projects import gsd_project, plan
from tests.runners.repositories import commit, repository
from tests.scripted import acp_agent
from tests.support import write_files

# By number, a plan's turn in units and its dependencies.
PLANS = {1: (3, ()), 2: (1, ()), 3: (2, ()), 4: (1, (1,)), 5: (3, (2,)), 6: (1, (3,)), 7: (2, (4, 5)), 8: (3, (6,))}


@cache
def finish(number):
    units, after = PLANS[number]
    return units + max(map(finish, after), default=0)


def task_id(number):
    return f"01-{number:02}"


def make_project(root):
    plans = {
        f"phases/01-catalog/{task_id(number)}-PLAN.md": plan(
            f"Step {number}",
            files=[f"{task_id(number)}.txt"],
            depends_on=map(task_id, after),
            test=f"grep -q done {task_id(number)}.txt",
        )
        for number, (_, after) in PLANS.items()
    }
    return commit(repository(gsd_project(root, plans)), {})


def main(unit):
    sleeps = [
        ["in_task", task_id(number), [["shell", f"sleep {units * unit}"]]] for number, (units, _) in PLANS.items()
    ]
    agent = acp_agent.command(*sleeps, ["shell", 'echo done > "$GSD_TASK_ID.txt"'])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, {"config/gsd-tui/config.toml": f"agents.scripted = {json.dumps(agent)}"})
        homes = {"HOME": name, "XDG_CONFIG_HOME": f"{name}/config", "XDG_STATE_HOME": f"{name}/state"}
        command = [*GSD_TUI, "run", "--agent", "scripted", "--yes"]
        taken = seconds(command, make_project(folder / "project"), {**os.environ, **homes})
    path = max(map(finish, PLANS)) * unit
    print(f"critical path {path:g} s, run {taken:.1f} s: {taken / path:.2f}x (target 1.15x)")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
