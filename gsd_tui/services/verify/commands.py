"""Running the test commands of a phase's plans, each text once, and the tests that its summaries name."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from gsd_tui.layouts.verification_format import Promises
from gsd_tui.model.assessment import Check, Result, Subject
from gsd_tui.model.text import one_line
from gsd_tui.runners.toolchains import runner_commands
from gsd_tui.runners.trees.handed_on import HandedOn
from gsd_tui.runners.trees.start import Start, remove_trees
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.services.checks import Checked, InProject, Place, run_at
from gsd_tui.services.consent import Consent, approved_commands
from gsd_tui.services.dialog import Approval, Dialog, Hint, Offer, Progress
from gsd_tui.services.proof.named_tests import named_files
from gsd_tui.services.proof.plan_commands import plan_commands
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_folder


def run_commands(
    workspace: Workspace,
    dialog: Dialog,
    title: str,
    plans: Sequence[Promises],
    named_tests: Sequence[str],
    consent: Consent,
) -> tuple[dict[str, Checked], list[Check]]:
    """The runs by the text that was offered, which the user may have edited, and what they show for each plan."""
    planned = [(plan, own) for plan in plans for own in plan_commands(workspace.root, plan.task, plan.spec)]
    runners = runner_commands(workspace.files, named_files(named_tests, workspace.files), by_name=True)
    wanted = [
        *(own.offer for _, own in planned),
        *(Offer(replace(runner, purpose="named tests")) for runner in runners),
    ]
    offers: dict[str, Offer] = {}
    for offer in sorted(wanted, key=lambda offer: offer.optional):
        offers.setdefault(offer.command.text, offer)
    answers = approved_commands(dialog, Approval(title, list(offers.values())), consent)
    approved = {text: command for text, command in zip(offers, answers, strict=True) if command}
    runs = {}
    with _place(workspace, dialog) as place:
        for number, (text, command) in enumerate(approved.items(), 1):
            dialog.emit(Progress("Test commands", number, len(approved)))
            runs[text] = run_at(place, dialog, command)
    checks = [
        _judged(plan, runs[own.offer.command.text], meant_to_fail=own.meant_to_fail)
        for plan, own in planned
        if own.offer.command.text in runs
    ]
    return runs, checks


@contextmanager
def _place(workspace: Workspace, dialog: Dialog) -> Iterator[Place]:
    """The project, unless it still lacks packages that a task installed. Only a copy has those."""
    root = workspace.root
    if not (folders := HandedOn(root).folders):
        yield InProject(root)
        return
    dialog.emit(
        Hint(f"A task added packages that {', '.join(folders)} lacks, so the tests run in a copy that has them.")
    )
    folder = state_folder(root) / f"verifying-{os.getpid()}"
    try:
        with Testbed(root, folder) as testbed:
            yield testbed.compose(Start.keep(root, folder, [workspace.layout.folder]))
    finally:
        remove_trees(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _judged(plan: Promises, run: Checked, *, meant_to_fail: bool) -> Check:
    check = Check(Subject.COMMAND, f"`{one_line(run.command.text)}` passes", plan.task.id)
    if run.failed and meant_to_fail:
        return check.found(Result.OPEN, f"{run.result}; the plan meant it to fail until later work was done")
    if run.hidden_failure:
        return check.found(Result.OPEN, run.result)
    return check.found(Result.FAILED if run.failed else Result.HOLDS if run.passed else Result.UNCHECKED, run.result)
