"""`status --json` against GSD's `planning inspect`, in a repository of 10,000 commits.

usage: python -m benchmarks.long_history PROJECT...      Each is copied.

The commits are named for plans, as GSD's are. The project is committed after them, as is usual, and then before them,
so that all the history counts. `status` is timed with HEAD where it last saw it, with one new commit, and on its first
look at the repository.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.real_plans import git
from benchmarks.timing import GSD_TUI, medians, seconds
from tests.support import GSD_TOOLS, NODE

COMMITS = 10_000
RUNS = 7


def add_history(root, plans_are_old):
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all", *["--dry-run"] * (not plans_are_old))
    git(root, "commit", "--quiet", "--allow-empty", "--message", "Start")
    stream = []
    for number in range(COMMITS):
        subject = f"feat({100 + number // 100}-{number // 10 % 10 + 1:02}): step {number}"
        stream += ["commit refs/heads/main", f"committer A <a@example.invalid> {1_700_000_000 + number} +0000"]
        stream += [f"data {len(subject)}", subject, *["from refs/heads/main^0"] * (number == 0)]
        stream += [f"M 100644 inline src/{number % 50}.txt", f"data {len(str(number))}", str(number)]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="\n".join(stream).encode() + b"\n", check=True)
    git(root, "reset", "--quiet", "--hard")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", "Plan")


def compare(root, home):
    environment = {"HOME": str(home), "PATH": os.defpath}

    def ours():
        return seconds([*GSD_TUI, "status", "--json"], root, environment)

    def after_a_commit():
        git(root, "commit", "--quiet", "--allow-empty", "--message", "chore: more")
        return ours()

    def first_look():
        shutil.rmtree(home / ".local", ignore_errors=True)
        return ours()

    def theirs():
        return seconds([NODE, GSD_TOOLS, "planning", "inspect"], root, environment)

    return medians(RUNS, first_look, after_a_commit, ours, theirs)


def main(projects):
    for age in ("new", "old"):
        rows = []
        for project in projects:
            with tempfile.TemporaryDirectory() as folder:
                root = shutil.copytree(project, Path(folder, "project"), copy_function=shutil.copyfile)
                root.chmod(0o755)
                add_history(root, age == "old")
                *ours, theirs = compare(root, Path(folder))
            rows.append([time / theirs for time in ours])
            report(project.name, age, rows[-1])
        report("median", age, map(statistics.median, zip(*rows, strict=True)))


def report(name, age, ratios):
    first, moved, same = ratios
    print(f"{name:<36} {age} plans  unchanged {same:.2f}x  after a commit {moved:.2f}x  first look {first:.2f}x")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
