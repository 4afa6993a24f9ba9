"""Bringing an implementer's work into the project untested, for its owner to finish."""

from dataclasses import replace

from gsd_tui.model.run import OWNER
from gsd_tui.model.text import counted
from gsd_tui.model.work import Step
from gsd_tui.runners.trees.merging import UNRECOVERABLE, stage, unrecoverable
from gsd_tui.services.dialog import Hint
from gsd_tui.services.runs.assignment import step_guard
from gsd_tui.services.runs.catching_up import merged, require_branch
from gsd_tui.services.runs.file_rules import digest, task_work
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.run import Run


def take_into_project(run: Run) -> None:
    """It can be repeated until the copy is gone."""
    workspace, turns = run.workspace, run.record.turns
    require_branch(run)
    now, result = merged(run, whole := task_work(run))
    refused = {change.path: change.refusal for change in result.work if change.refusal}
    refused |= dict.fromkeys(unrecoverable(workspace.root, result.work), UNRECOVERABLE)
    for path, why in refused.items():
        run.note(f"The change to {path} is left out: it {why}.")
    work = result.work.without(refused)
    if (unwritten := whole.only([*refused, *result.conflicts])) or unwritten.left_behind:
        run.note(f"What did not come into the project as it was is {run.trees.set_aside(unwritten, run.task.id)}")
    writing = run.trees.from_project(work)
    guard = step_guard(workspace, Step.IMPLEMENT, run.phase, tuple(writing.paths))
    label = f"take the work on {run.task.id}"
    workspace.commit(label, lambda change: stage(change, writing), guard=guard, group=run.record.id)
    turns.taken = {change.path: digest(change.after) for change in work}
    hand_to_owner(run)
    run.save()
    run.end_session()
    run.trees.hand_on_packages()
    # A start from after the write, which would otherwise pass for one of ours and so for no part of the work.
    run.trees.remove_copy(now.caught_up(keeping=work.paths))
    run.dialog.emit(Hint(f"{counted(len(work), 'file')} of {run.task.id} came into the project."))
    if result.conflicts:
        run.note(f"Resolve the conflict with the project's own changes in: {', '.join(result.conflicts)}")


def hand_to_owner(run: Run) -> None:
    turns = run.record.turns
    run.record.policy = replace(run.record.policy.with_implementer_of(Policy()), unattended=False)
    turns.implementer, turns.follow_ups, turns.strays, turns.last = OWNER, [], [], None
    turns.handed_to_owner = True
    run.record.tested = None
