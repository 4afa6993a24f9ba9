"""Where the project stands, what comes next and what needs its owner."""

from collections.abc import Collection
from typing import NamedTuple

from gsd_tui.model.actions import Remedy
from gsd_tui.model.errors import GsdError
from gsd_tui.model.inbox import InboxItem, inbox
from gsd_tui.model.jobs import JobStatus
from gsd_tui.model.next_step import Action, NextStep, route
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.remedies import step_remedy
from gsd_tui.model.run import RunSummary
from gsd_tui.services.dismissals import split_dismissed
from gsd_tui.services.hints import shell_line
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.pending import interrupted


class Next(NamedTuple):
    """A step, with what does it here and in the user's coding agent."""

    step: NextStep
    remedy: Remedy
    words: list[str]
    command: str
    slash_command: str | None


class Status(NamedTuple):
    """With no `next`, `idle_reason` says why."""

    project: Project
    next: Next | None
    idle_reason: str
    inbox: list[InboxItem]
    leftovers: list[InboxItem]
    dismissed: list[InboxItem]
    problems: list[Problem]
    # A write was cut short, and until it is recovered the files may disagree.
    interrupted: bool
    # Another reading of the files that is nearly as likely as `next`.
    second: Next | None = None
    # The latest run of each task, and of each quick task.
    runs: tuple[RunSummary, ...] = ()
    # Those of files that have shipped. They are not counted.
    old_problems: tuple[Problem, ...] = ()


def read_status(workspace: Workspace, *, archived: bool = False, changed: Collection[str] | None = None) -> Status:
    """`changed` is for a caller that watches the files: every path that changed since its own last call."""
    runs = read_run_index(workspace.root)
    project = workspace.project(archived=archived, changed=changed, runs=runs)
    problems = [*project.problems, *runs.problems]
    found = route(project)
    items = inbox(project, found, runs.checkpoints)
    dismissed: list[InboxItem] = []
    label = None
    try:
        if label := interrupted(workspace.files):
            message = f'the change "{label}" was interrupted; recover it, or the next write will'
            problems.insert(0, Problem(workspace.layout.root, 1, message))
        items, dismissed = split_dismissed(workspace, items)
    except GsdError as error:
        problems.append(Problem(workspace.layout.root, 1, f"{error.message}. {error.hint}"))
    return Status(
        project=project,
        next=next_for(workspace, project, found.step) if found.step else None,
        idle_reason=found.idle_reason,
        inbox=[item for item in items if not item.leftover],
        leftovers=[item for item in items if item.leftover],
        dismissed=dismissed,
        problems=problems,
        interrupted=label is not None,
        runs=tuple(runs.runs.values()),
        second=next_for(workspace, project, found.second) if found.second else None,
    )


def next_for(workspace: Workspace, project: Project, step: NextStep) -> Next:
    words = _words(project, step)
    return Next(
        step, step_remedy(project, step), words, shell_line(workspace, words), workspace.layout.slash_command(step)
    )


def _words(project: Project, step: NextStep) -> list[str]:
    phase, task = step.phase or "", step.task or ""
    match step.action:
        case Action.RESUME:
            return ["resume"]
        case Action.RECONCILE:
            job = next(job for job in project.jobs if job.plan_id == step.task)
            if job.fault:
                return ["jobs", "list"]
            return ["jobs", "verify" if job.status is JobStatus.FINISHED else "resume", task]
        case Action.RUN | Action.REVIEW:
            return ["do-next-task", task]
        case Action.UAT:
            return ["uat", "list"] if project.phase(phase).uat else ["uat", "start", phase]
        case Action.FIX_GAPS:
            return ["plan-phase", phase, "--gaps"]
        case Action.VERIFY | Action.DISCUSS | Action.PLAN:
            return [f"{step.action}-phase", phase]
        case Action.COMPLETE_PHASE:
            return ["complete-phase", phase]
        case Action.COMPLETE_MILESTONE:
            return ["complete-milestone", project.milestone or "v1.0"]
        case Action.NEW_MILESTONE:
            return ["new-milestone"] if project.has_shipped and project.verifies else ["synthesize-roadmap"]
