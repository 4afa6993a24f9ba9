"""`status --json` against GSD's `planning inspect`, in a repository of 10,000 commits.

usage: python -m benchmarks.long_history PROJECT...      Each is copied, and needs an open plan.

The commits are named for plans, as GSD's are. The project is committed after them, as is usual, and then before them,
so that all the history counts. `status` is timed with HEAD where it last saw it, with one new commit, and on its first
look at the repository.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from itertools import product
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
    for project, age in product(projects, ("new", "old")):
        with tempfile.TemporaryDirectory() as folder:
            root = shutil.copytree(project, Path(folder, "project"), copy_function=shutil.copyfile)
            root.chmod(0o755)
            add_history(root, age == "old")
            first, moved, same, theirs = compare(root, Path(folder))
        ratios = (
            f"unchanged {same / theirs:.2f}x  after a commit {moved / theirs:.2f}x  first look {first / theirs:.2f}x"
        )
        print(f"{project.name:<32} {age} plans  GSD {theirs * 1000:5.0f} ms  {ratios}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
