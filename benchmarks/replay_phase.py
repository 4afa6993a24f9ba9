"""Replays one finished phase of a real repository, and checks the record that it leaves.

usage: python -m benchmarks.replay_phase REPOSITORY [PHASE]      Without a phase, it lists those that can be replayed.

Each plan's real work is the implementer's, and its real SUMMARY the report. A comparison of files stands in for the
plan's commands, so none of the repository's is run. Then every commit is checked out in a fresh clone.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from benchmarks.real_plans import check_out, git, implementer, real_plans, with_commands, write
from benchmarks.timing import GSD_TUI
from tests.support import gsd

SAME_FILES = """
import json, pathlib, sys
store = pathlib.Path(sys.argv[1])
for path, name in json.loads((store / "work.json").read_text()).items():
    assert (pathlib.Path(path).read_bytes() == (store / name).read_bytes()) if name else not pathlib.Path(path).exists()
"""


def phases(repository):
    """By folder, the plans of each phase that were all planned before the first began, and have no checkpoint."""
    for folder, group in groupby(real_plans(repository), key=lambda plan: plan.path.rpartition("/")[0]):
        plans = list(group)
        planned = git(repository, "ls-tree", "--name-only", plans[0].start, f"{folder}/").split()
        is_whole = {path for path in planned if path.endswith("-PLAN.md")} == {plan.path for plan in plans}
        runs_alone = all(plan.changed and "<automated>" in plan.text and not plan.has_checkpoint for plan in plans)
        if is_whole and runs_alone and all(map(real_summary, plans)):
            yield folder.rpartition("/")[2], plans


def summary_of(plan):
    return plan.path.replace("-PLAN.md", "-SUMMARY.md")


def real_summary(plan):
    added = git(
        plan.repository, "log", "--format=%H", "--diff-filter=A", "--full-history", "HEAD", "--", summary_of(plan)
    ).split()
    return plan.read(added[0], summary_of(plan)) if added else None


def replay(plans, root, stores):
    edits, commands = {}, {}
    for plan in plans:
        store = stores / plan.id
        commands[plan.id] = f"{implementer(plan.work(), store)} && cp {shlex.quote(str(store))}/report $GSD_REPORT"
        write(store, {"report": real_summary(plan), "same.py": SAME_FILES.encode()})
        check = shlex.join([sys.executable, str(store / "same.py"), str(store)])
        edits[plan.path] = with_commands(plan.text, lambda _, check=check: check).encode()
    check_out(plans[0], root, edits=edits)
    for key, value in {"user.name": "Replay", "user.email": "replay@example.invalid"}.items():
        git(root, "config", key, value)
    start = git(root, "rev-parse", "HEAD").strip()
    for plan in plans:
        words = ["do-next-task", plan.id, "--exec", commands[plan.id], "--yes", "--allow-all", "--commit"]
        ran = subprocess.run([*GSD_TUI, *words], cwd=root, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if "PROOF held" in ran.stdout:
            print(f"{plan.id} was held, and is accepted")
            accepted = [*GSD_TUI, *words, "--attest", "As in the real history"]
            ran = subprocess.run(accepted, cwd=root, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert ran.returncode == 0, ran.stdout + ran.stderr
    return start


def check_records(plans, root):
    ours = gsd(root, "history-digest")
    for plan in plans:
        assert gsd(root, "frontmatter", "validate", summary_of(plan), "--schema", "summary")["valid"], plan.id
        assert gsd(root, "verify-summary", summary_of(plan))["checks"]["commits_exist"], plan.id
        extract = gsd(root, "summary-extract", summary_of(plan))
        write(root, {summary_of(plan): real_summary(plan)})
        theirs = gsd(root, "summary-extract", summary_of(plan))
        for key in ("decisions", "patterns"):
            assert all(entry in extract[key] for entry in theirs[key]), (plan.id, key)
    theirs = gsd(root, "history-digest")
    git(root, "checkout", "--", ".")
    for name, digest in {"ours": ours, "theirs": theirs}.items():
        counts = {key: sum(len(phase[key]) for phase in digest["phases"].values()) for key in ("provides", "patterns")}
        print(f"history-digest, {name}: {counts}, {len(digest['decisions'])} decisions")


def check_commits(plans, root, start, clone):
    log = git(root, "log", "--reverse", "--format=%H %s", f"{start}..HEAD").splitlines()
    git(clone.parent, "clone", "--quiet", str(root), clone.name)
    phase = plans[0].id.partition("-")[0]
    # These are the patterns of GSD's undo, for a phase and for a plan.
    assert all(re.search(rf"\(0*{re.escape(phase.lstrip('0'))}(-[0-9]+)?\):", line) for line in log)
    for done, plan in enumerate(plans):
        lines = [line for line in log if f"({plan.id})" in line]
        assert lines == log[2 * done : 2 * done + 2], plan.id
        for is_recorded, line in enumerate(lines):
            git(clone, "checkout", "--quiet", "-B", "checked", line.split()[0])
            # The replayed work has contents but no modes.
            cloned = plan._replace(repository=clone)
            assert all(cloned.read("HEAD", path) == data for path, data in plan.work().items()), line
            summarised = sum(entry["has_summary"] for entry in gsd(clone, "phase-plan-index", phase)["plans"])
            tasks = [
                t
                for p in json.loads(subprocess.check_output([*GSD_TUI, "status", "--json"], cwd=clone))["phases"]
                for t in p["tasks"]
            ]
            state = next(task["state"] for task in reversed(tasks) if task["id"] == plan.id)
            assert (summarised, state) == (done + is_recorded, "completed" if is_recorded else "in_progress"), line
            print(line[:7], line[41:])
    git(clone, "revert", "--no-commit", *(line.split()[0] for line in reversed(log)))
    assert not git(clone, "diff", "--cached", "--name-only", start), "the undo leaves something behind"
    assert not git(root, "status", "--porcelain"), "something is uncommitted"


def main(repository, wanted=None):
    found = dict(phases(Path(repository)))
    if wanted is None:
        print("\n".join(f"{name}: {len(plans)} plans" for name, plans in found.items()))
        return
    with tempfile.TemporaryDirectory() as name:
        folder, plans = Path(name), found[wanted]
        os.environ.update(HOME=name, XDG_STATE_HOME=f"{name}/state", XDG_CONFIG_HOME=f"{name}/config")
        start = replay(plans, folder / "project", folder / "stores")
        check_records(plans, folder / "project")
        check_commits(plans, folder / "project", start, folder / "clone")
    print("GSD's tool, its undo and a fresh clone at each commit agree")


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
