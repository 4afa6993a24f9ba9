"""What a command in the foreground does around a run, and a dry run does not."""

from dataclasses import replace

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.record import CommitTask
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.services.consent import Consent, approved_commands
from gsd_tui.services.dialog import Approval, Dialog, Hint
from gsd_tui.services.loop.request import Request
from gsd_tui.services.loop.upkeep import forget_dead_runs
from gsd_tui.services.proof.commands import task_commands
from gsd_tui.services.record.commits import check_can_commit, commit_offers, enter_branch, repositories
from gsd_tui.services.runs import engine
from gsd_tui.services.runs.assignment import Assignment
from gsd_tui.services.runs.audience import Audience, Given
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.turns import implementer_of
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.transaction import recover


def make_ready(workspace: Workspace, dialog: Dialog, policy: Policy) -> None:
    """What can be refused is refused before any work."""
    implementer_of(policy)
    if policy.commit:
        check_can_commit(workspace)
    if recovered := recover(workspace.files):
        dialog.emit(Hint(recovered))
    engine.tidy(workspace)
    forget_dead_runs(workspace)


def with_approval(
    workspace: Workspace, dialog: Dialog, request: Request, policy: Policy, phase: Phase, tasks: list[Task]
) -> Policy:
    """The plans' own commands, the suite and the hooks, once for all tasks. A changed spec's runner is known later."""
    offers = commit_offers(workspace) if policy.commit else []
    for task in tasks:
        spec = workspace.layout.tasks.spec(workspace.files, phase, task)
        commands = task_commands(workspace, task, spec, changed=(), given=policy.test, suite=policy.suite)
        offers += [offer for offer in (*commands.own_offers, *commands.suite) if not offer.optional]
    unique = {offer.command.digest: offer for offer in offers}
    approval = Approval(f"Tests of phase {phase.id}", list(unique.values()))
    answers = approved_commands(dialog, approval, Consent(request.yes, request.confirm)) if unique else []
    return replace(policy, approved=dict(zip(unique, answers, strict=True)))


def run_to_its_end(
    workspace: Workspace, dialog: Dialog, assignment: Assignment, policy: Policy, given: Given
) -> Policy:
    """Gives the policy with what was approved on the way."""
    if policy.commit:
        enter_branch(workspace, dialog, assignment.phase, assignment.task)
    record = engine.attend(workspace, assignment, policy, Audience(dialog.cancel, dialog, given=given))
    if not record.policy.commit and repositories(workspace):
        dialog.emit(Hint("", [Remedy("commit it", CommitTask(assignment.task.id), "c")]))
    return replace(policy, approved=record.policy.approved)
