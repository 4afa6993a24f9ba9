"""Where the project stands, what comes next and what needs its owner."""

from collections.abc import Collection
from typing import NamedTuple

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.own_agent import AskOwnAgent
from gsd_tui.model.errors import GsdError
from gsd_tui.model.ids import is_version
from gsd_tui.model.inbox import inbox, older_items
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.next_step import NextStep, StepKind, route
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.remedies import FIRST_VERSION, own_agent_remedy, step_for, step_remedy
from gsd_tui.model.run_summary import RunSummary
from gsd_tui.services.dismissals import split_dismissed
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.links import PlanningLink, unfollowed_link
from gsd_tui.store.pending import interrupted


class Next(NamedTuple):
    """A step, with what does it here and in the user's coding agent."""

    step: NextStep
    remedy: Remedy
    slash_command: str | None

    @property
    def needs_own_agent(self) -> bool:
        return isinstance(self.remedy.action, AskOwnAgent)


class Status(NamedTuple):
    """With no `next`, `idle_reason` says why."""

    project: Project
    next: Next | None
    idle_reason: str
    inbox: list[InboxItem]
    older: list[InboxItem]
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
    # Of a quick reading, in which some items of the inbox may yet turn out to be older.
    is_skimmed: bool = False


def read_status(workspace: Workspace, *, archived: bool = False, changed: Collection[str] | None = None) -> Status:
    """`changed` is for a caller that watches the files: every path that changed since its own last call."""
    if link := unfollowed_link(workspace.root, workspace.layout.folder):
        return _behind_a_link(workspace, link)
    index = read_run_index(workspace.root)
    project = workspace.project(archived=archived, changed=changed, runs=index)
    runs = tuple(index.runs.values())
    shipped = {phase.path for phase in project.phases if phase.shipped and phase.path}
    old = tuple(problem for problem in project.problems if _lies_in(problem.path, shipped))
    problems = [*(problem for problem in project.problems if not _lies_in(problem.path, shipped)), *index.problems]
    found = route(project)
    items = inbox(project, found, runs)
    if project.is_read_only:
        items = [_with_slash_command(workspace, project, item) for item in items]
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
        inbox=[item for item in items if not (item.leftover or item.older)],
        older=older_items(items),
        leftovers=[item for item in items if item.leftover],
        dismissed=dismissed,
        problems=problems,
        interrupted=label is not None,
        second=next_for(workspace, project, found.second) if found.second else None,
        runs=runs,
        old_problems=old,
        is_skimmed=workspace.layout.skims,
    )


def next_for(workspace: Workspace, project: Project, step: NextStep) -> Next:
    """A step that we would refuse goes to the user's own agent."""
    slash_command = workspace.layout.slash_command(step)
    lacks_version = step.kind is StepKind.COMPLETE_MILESTONE and not is_version(project.milestone or FIRST_VERSION)
    if slash_command and (project.is_read_only or step.is_unprovable or lacks_version):
        return Next(step, own_agent_remedy(slash_command), slash_command)
    return Next(step, step_remedy(project, step), slash_command)


def _with_slash_command(workspace: Workspace, project: Project, item: InboxItem) -> InboxItem:
    """A leftover may be of a shipped phase, whose id a command would take for a live one's."""
    if step := step_for(project, item):
        return item._replace(slash_command=workspace.layout.slash_command(step))
    return item if item.leftover else item._replace(slash_command=workspace.layout.slash_command_for(item))


def _lies_in(path: str, places: Collection[str]) -> bool:
    return any(path.rsplit("/", up)[0] in places for up in (0, 1, 2))


def _behind_a_link(workspace: Workspace, link: PlanningLink) -> Status:
    project = Project(workspace.layout.name, workspace.root.name, link.name, ())
    message = f"is a link to {link.target}, which is not followed yet"
    step = NextStep(StepKind.FOLLOW_LINK, f"{link.name} {message}.")
    upcoming = Next(step, step_remedy(project, step), None)
    return Status(project, upcoming, "", [], [], [], [], [Problem(link.name, 1, message)], interrupted=False)
