"""How much of the inbox is real, by the labels in `inbox_labels.json`. docs/states.md says how they were made.

usage: python -m benchmarks.inbox OWNER/NAME=GIT_DIR...

The file holds, for each public project, a commit and what needed its owner there. It is model-labelled. A label is a
kind and a place: a phase, a line of STATE for a blocker, or a file for what lies in no phase or is a list.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.real_plans import git
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace

LABELS = json.loads(Path(__file__).with_name("inbox_labels.json").read_text("utf-8"))
# Kinds that are one matter to the owner.
SAME = {"gaps": "conflict", "verification": "uat", "unverified": "uat"}


def labels_that_fit(item):
    if item.name == "blocker":
        return [f"conflict {item.phase}", f"checkpoint {item.phase}"] if item.task else [f"blocker {item.line}"]
    if item.name in ("debug", "audit", "deferred", "windows", "unreadable"):
        return [f"{item.name} {item.path}"]
    return ["handoff "] if item.name == "handoff" else [f"{SAME.get(item.name, item.name)} {item.phase or ''}"]


def score(root, labels):
    """A label makes only one item real."""
    left = [f"{SAME.get(kind, kind)} {place}" for kind, _, place in (label.partition(" ") for label in labels)]
    status, counts = read_status(Workspace(root)), Counter(labels=len(labels))
    for group, items in (("counted", status.inbox), ("older", status.older)):
        for item in items:
            counts[group] += 1
            if label := next((label for label in labels_that_fit(item) if label in left), None):
                left.remove(label)
                counts[f"real {group}"] += 1
    return counts


def main(arguments):
    total = Counter()
    for name, _, git_dir in (argument.partition("=") for argument in arguments):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = f"{scratch}/state"
            root = Path(scratch, "project")
            git(scratch, "clone", "-q", "--shared", "--no-checkout", os.path.abspath(git_dir), str(root))
            git(root, "sparse-checkout", "set", "--no-cone", "/.planning/", "/.continue-here.md")
            git(root, "checkout", "-q", LABELS[name]["commit"])
            total += score(root, LABELS[name]["needs"])
    for group in ("counted", "older"):
        print(f"{group}: {total[f'real {group}']} of {total[group]} are real")
    print(f"labels: {total['labels']}")


if __name__ == "__main__":
    main(sys.argv[1:])
