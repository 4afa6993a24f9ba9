"""Times preparing a Dalton task in a tree of 50,000 files, against listing the allowed roots.

usage: python -m benchmarks.prepare
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gsd_tui.model.work import Step
from gsd_tui.services.workspace import Workspace

ROOTS = ("src/routes", "src/lib", "server", "db", "migrations", "schema")
# Half of the files are in the allowed roots.
FILES = {"node_modules": 25_000, "src/lib": 15_000, "src/routes": 5_000, "server": 4_000, "db": 1_000}
FILES_IN_A_FOLDER = 25
RUNS = 15
PLAN = {
    "planning/roadmap.md": "## Active Phase\n\n- [Phase 1](planning/phases/phase_1.md)\n",
    "planning/phases/phase_1.md": '## Active Tasks\n\n- [ ] p1-1 "Do it"\n\nAcceptance:\n- It is done\n',
}


def project(root, counts):
    """Its task has no manifest, so every root is expanded."""
    for path, text in PLAN.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    for top, count in counts.items():
        for number in range(count):
            group = number // FILES_IN_A_FOLDER
            folder = root / top / f"area{group // 20}" / f"part{group}"
            if number % FILES_IN_A_FOLDER == 0:
                folder.mkdir(parents=True)
            (folder / f"module{number}.ts").touch()
    return root


def list_roots(root):
    return [(folder, names) for top in ROOTS for folder, _, names in os.walk(root / top)]


def prepare(root):
    workspace = Workspace(root)
    phase = workspace.project().phase("1")
    tasks, task = workspace.layout.tasks, phase.tasks[0]
    files = workspace.files.guarded(tasks.guard(Step.PREPARER, phase))
    return tasks.context(files, task, tasks.spec(files, phase, task), "none", save=False)


def dry_run(root):
    command = [sys.executable, "-m", "gsd_tui", "-C", str(root), "do-next-task", "--dry-run"]
    subprocess.run(command, check=True, capture_output=True)


def milliseconds(jobs):
    """The least processor time of each, its children's included. They take turns, so a busy machine slows all."""

    def spent():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = {name: [] for name in jobs}
    for _ in range(RUNS):
        for name, job in jobs.items():
            started = spent()
            job()
            times[name].append(1000 * (spent() - started))
    return {name: min(found) for name, found in times.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = os.path.join(folder, "state")
        large, small = project(Path(folder, "large"), FILES), project(Path(folder, "small"), {"db": 1})
        context = prepare(large)
        took = milliseconds(
            {
                "listing the allowed roots (os.walk)": lambda: list_roots(large),
                "preparing the task": lambda: prepare(large),
                "start-up: a dry run with one file": lambda: dry_run(small),
                "a dry run in the large tree": lambda: dry_run(large),
            }
        )
    print(f"{sum(FILES.values()):,} files: {len(context.files)} resolved, {context.cut:,} cut")
    for name, spent in took.items():
        print(f"{spent:8.1f} ms  {name}")
    listing, preparing, start_up, whole = took.values()
    print(f"preparing takes {preparing / listing:.2f}x the listing; the target is under 2x")
    print(f"the dry run takes {whole:.0f} ms; twice the listing plus start-up is {2 * listing + start_up:.0f} ms")
    return preparing >= 2 * listing


if __name__ == "__main__":
    sys.exit(main())
