"""How many real plans `run` lands with no person.

usage: python -m benchmarks.unattended_plans [--each N] REPOSITORY...

Each finished plan without a checkpoint is replayed: the project before its first commit, and the files of its commits
as the implementer's work. No command of the repository runs: on the sheet every command is picked and edited to `true`,
and nothing else is approved. That stand-in passes on the old code too, so a plan lands only if its must-haves tell the
work from the start. A plan that names no command waits for a person. It is then replayed once more with the stand-in
as its command, and the totals are printed both ways.
"""

import argparse
import os
import re
import subprocess
import tempfile
import threading
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

from benchmarks.real_plans import check_out, implementer, real_plans, with_commands
from gsd_tui.model.actions.unattended import RunPhase
from gsd_tui.model.errors import GsdError
from gsd_tui.model.run import RunState
from gsd_tui.runners.isolation.copying import remove_tree
from gsd_tui.services.batches.folder import BatchFolder, wait_until
from gsd_tui.services.batches.sheet import draw_up
from gsd_tui.services.batches.starting import start
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_folder

_DEPENDENCIES = re.compile(r"^depends_on:.*\n(?:[ \t]*- .*\n)*", re.MULTILINE)
_NO_COMMAND = "there is no test to run"
_NOBODY = SimpleNamespace(attended=False, cancel=threading.Event(), emit=lambda _: None)


def replay(plan, folder, *, give_command=False):
    """How it ended, and why."""
    root = folder / plan.repository.parent.name
    stand_in = with_commands(plan.text, lambda _: None).replace("<verify>", "<verify><automated>true</automated>")
    # The project did start the plan here, though it may have recorded a dependency only later.
    text = _DEPENDENCIES.sub("depends_on: []\n", stand_in if give_command else plan.text, count=1)
    check_out(plan, root, edits={plan.path: text.encode()})
    remove_tree(state_folder(root))
    workspace = Workspace(root)
    try:
        sheet = draw_up(workspace, RunPhase([plan.id], command=implementer(plan.work(), folder / "work")))
        batch = start(workspace, _NOBODY, answered(sheet))
    except GsdError as error:
        return "not started", error.message
    while not wait_until(lambda: not BatchFolder(root, batch.id).has_process):
        pass
    runs = list(read_run_index(root).runs.values())
    if not runs:
        return "not started", "the project has it as done"
    ending = (
        runs[0].state if runs[0].state is RunState.LANDED else f"{runs[0].state}: {runs[0].question or 'no question'}"
    )
    return ending, "; ".join(runs[0].reasons)


def answered(sheet):
    commands = (
        each._replace(command=replace(each.command, text="true", specs=""), picked=True) for each in sheet.commands
    )
    questions = (question._replace(answer="It holds") for question in sheet.questions)
    return replace(sheet, commands=tuple(commands), questions=tuple(questions), phase=None)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--each", type=int, default=10, help="plans to take from each repository, the oldest first")
    parser.add_argument("repositories", nargs="+", type=Path)
    arguments = parser.parse_args()
    as_written, with_stand_in = Counter(), Counter()
    with tempfile.TemporaryDirectory() as name:
        os.environ |= {"HOME": name, "XDG_CONFIG_HOME": f"{name}/config", "XDG_STATE_HOME": f"{name}/state"}
        Path(name, ".gitconfig").write_text("[user]\nname = Replay\nemail = replay@example.invalid\n")
        for repository in arguments.repositories:
            plans = (plan for plan in real_plans(repository.resolve()) if plan.changed and not plan.has_checkpoint)
            for plan in islice(plans, arguments.each):
                try:
                    first = last = replay(plan, Path(name))
                    if _NO_COMMAND in first[1]:
                        last = replay(plan, Path(name), give_command=True)
                except subprocess.CalledProcessError:
                    print(repository.parent.name, plan.id, "not counted: git cannot check it out", sep="\t")
                    continue
                as_written[first[0]] += 1
                with_stand_in[last[0]] += 1
                remark = "names no command" * (last is not first)
                print(repository.parent.name, plan.id, last[0], remark, last[1][:300], sep="\t", flush=True)
    for title, endings in (("As written", as_written), ("With a command for every plan", with_stand_in)):
        print(title)
        for ending, count in endings.most_common():
            print(f"  {ending}: {count} of {endings.total()} ({count / endings.total():.0%})")


if __name__ == "__main__":
    main()
