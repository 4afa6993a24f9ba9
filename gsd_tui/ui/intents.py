"""What a key would do in the present situation, or why it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gsd_tui.commands.spec import Call
from gsd_tui.model.actions import ASK, Action, Remedy
from gsd_tui.model.actions.insight import Search
from gsd_tui.model.actions.lifecycle import AddTodo
from gsd_tui.model.actions.loop import QuickTask, ReviewRuns, RunTask
from gsd_tui.model.actions.own_agent import AskOwnAgent
from gsd_tui.model.actions.phases import AddTask, SetTask
from gsd_tui.model.actions.record import CommitPlanning, CommitTask
from gsd_tui.model.actions.reviews import OpenUat, StartUat
from gsd_tui.model.actions.status import Recover, Undo
from gsd_tui.model.actions.unattended import OpenRunSheet
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.next_step import StepKind, current_phase, next_task
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase, PhaseState
from gsd_tui.model.project import Feature
from gsd_tui.model.run_summary import OWNER, RunState, RunSummary
from gsd_tui.model.selection import ready_tasks
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import counted
from gsd_tui.services.details import is_addressable, next_in_phase
from gsd_tui.services.status import Status
from gsd_tui.services.watching import View
from gsd_tui.ui.pages.inbox import GROUP_KEYS
from gsd_tui.ui.pages.node import Node, NodeKind


class Intent(NamedTuple):
    """With a `label` it is worth a place in the footer. `action` is what it launches, if it launches one."""

    label: str = ""
    action: Action | None = None
    why_not: str = ""


def refused(reason: str) -> Intent:
    return Intent(why_not=reason)


@dataclass
class Situation:
    """`pane` is the id of the active pane, and `offers` are the ways on that the last command named."""

    view: View
    status: Status
    node: Node | None
    pane: str
    running: Sequence[Call] = ()
    offers: Sequence[Remedy] = ()
    can_go_back: bool = False

    @property
    def remedies(self) -> Sequence[Remedy]:
        """The selected row's, and the offers. Their keys come before all others."""
        own = self.node.remedies if self.node else ()
        return [*own, *(offer for offer in self.offers if all(offer.key != remedy.key for remedy in own))]

    @cached_property
    def phase(self) -> Phase | None:
        """The selected phase, if a command can name it."""
        phase = self.node.phase if self.node else None
        return phase if phase and is_addressable(self.status.project, phase) else None

    @property
    def task(self) -> Task | None:
        return self.node.task if self.node and self.phase else None

    @property
    def run(self) -> RunSummary | None:
        return self.view.board.run_of(self.node.run_key) if self.node else None

    @cached_property
    def task_to_run(self) -> Task | None:
        """The selected task if it is open, else the selected phase's first ready one, else the project's next."""
        if self.task and self.task.is_open:
            return self.task
        if self.phase and self.phase.counts and not self.phase.claimed and (ready := ready_tasks([self.phase])):
            return ready[0]
        return next_task(self.status.project)


def must_wait(call: Call, running: Sequence[Call]) -> str:
    """Commands run side by side. But none runs twice at once, and no write is taken back under one."""
    takes_back = call.command.service.action in (Undo, Recover)
    for other in running:
        if takes_back or (other.command is call.command and other.values.get("task") == call.values.get("task")):
            return wait_for(other)
    return ""


def do_next(now: Situation) -> Intent:
    if now.status.interrupted:
        return Intent("recover the interrupted write", Recover())
    if now.status.next is None:
        return refused(now.status.idle_reason)
    label, action, _ = now.status.next.remedy
    return Intent("" if action == run(now).action else label, action)


def do_next_in_phase(now: Situation) -> Intent:
    if now.phase is None:
        return refused("Select a phase that is not archived.")
    upcoming = next_in_phase(now.view.workspace, now.status.project, now.phase)
    if upcoming is None:
        is_under_way = now.phase.state in (PhaseState.IN_PROGRESS, PhaseState.PLANNED)
        return refused(f"Phase {now.phase.id} has no {'task that can start' if is_under_way else 'step left'}.")
    label, action, _ = upcoming.remedy
    return Intent("" if upcoming.step.kind is StepKind.RUN or action == do_next(now).action else label, action)


def own_agent(now: Situation) -> Intent:
    """The selected phase's step, if it has one left, or else the project's."""
    own = next_in_phase(now.view.workspace, now.status.project, now.phase) if now.phase else None
    upcoming = own or now.status.next
    if upcoming is None or upcoming.slash_command is None:
        return refused("No slash command does the next step.")
    is_conversation = upcoming.step.kind in (StepKind.DISCUSS, StepKind.PLAN, StepKind.FIX_GAPS, StepKind.NEW_MILESTONE)
    return Intent("in your agent" if is_conversation else "", AskOwnAgent(upcoming.slash_command))


def run(now: Situation) -> Intent:
    task = now.task_to_run
    if task is None:
        return refused(
            f"No task is ready. {now.status.next.step.reason if now.status.next else now.status.idle_reason}"
        )
    if task.is_with_agent:
        return refused(f"An agent has {task.id} already.")
    if not task.is_ready and not task.retryable:
        ready = ready_tasks([now.phase]) if now.phase else []
        instead = f" {ready[0].id} can: select it." if ready else ""
        return refused(f"{task.id} cannot start: {task.reason or task.state}.{instead}")
    if task.lacks_acceptance or now.status.project.is_read_only:
        why = "does not say when it is done" if task.lacks_acceptance else "is in a project that is only read here"
        return refused(f"{task.id} {why}. Take it to your own agent.")
    verb = "continue" if task.state is TaskState.IN_PROGRESS else "run"
    return Intent(f"{verb} {task.id}", RunTask(task.id))


def dry_run(now: Situation) -> Intent:
    task = now.task_to_run
    return Intent("", RunTask(task.id, dry_run=True)) if task and run(now).action else run(now)


def run_with_agent(now: Situation) -> Intent:
    return run(now)._replace(label="agent")


def run_phase(now: Situation) -> Intent:
    """The selected phase, if it has work left, or else the current one."""
    phase = now.phase if now.phase and now.phase.open_tasks else current_phase(now.status.project)
    if phase is None or not phase.open_tasks:
        return refused("No phase has tasks left to run.")
    has_more = sum(not task.is_with_agent for task in phase.open_tasks) > 1
    return Intent(f"run phase {phase.id}" if has_more else "", OpenRunSheet([phase.id]))


def say(now: Situation) -> Intent:
    run = now.run
    if run is None or run.implementer == OWNER or run.is_over:
        return refused("Select a task that an agent has.")
    return Intent("write to the agent")


def stop(now: Situation) -> Intent:
    return Intent("stop") if now.view.board.runs.is_moving else refused("No run is under way.")


def quick(now: Situation) -> Intent:
    return Intent("", QuickTask(ASK))


def add_todo(now: Situation) -> Intent:
    return Intent("", AddTodo(ASK))


def undo(now: Situation) -> Intent:
    return Intent("", Undo())


def commit(now: Situation) -> Intent:
    recent = now.view.recent
    if recent and not recent.has_repository:
        return refused("This project is not in a git repository.")
    waiting = recent.activity.uncommitted_tasks if recent else []
    if now.task and now.task.id in waiting:
        return Intent(f"commit {now.task.id}", CommitTask(now.task.id))
    if waiting:
        return Intent(f"commit {waiting[0] if len(waiting) == 1 else counted(len(waiting), 'task')}", CommitTask())
    has_planning = bool(recent and recent.activity.can_commit_planning)
    is_done = now.task and now.task.state is TaskState.COMPLETED
    if now.task and is_done and not (has_planning and _only_planning_differs(now)):
        return Intent("", CommitTask(now.task.id))
    return Intent("commit the plan", CommitPlanning()) if has_planning else Intent("", CommitTask())


def _only_planning_differs(now: Situation) -> bool:
    files = now.view.recent.activity.uncommitted if now.view.recent else []
    return all(is_under(path, now.view.workspace.layout.folder) for _, path in files)


def second_step(now: Situation) -> Intent:
    second = now.status.second
    return Intent("", second.remedy.action) if second else refused("The files point at one next step only.")


def diff(now: Situation) -> Intent:
    """A run has the review screen. Work that only git knows is shown in the detail pane."""
    task, run = now.node.task if now.node else None, now.run
    if run and (task is None or task.is_open != (run.state is RunState.LANDED)):
        return Intent("review" if run.needs_owner else "diff", ReviewRuns(run.task))
    if task and (task.commits or task.state is TaskState.COMPLETED):
        return Intent("diff")
    if any(run.needs_owner for run in now.status.runs):
        return Intent("review", ReviewRuns())
    return refused(f"{task.id} has no changes yet." if task else "Select a task.")


def search(now: Situation) -> Intent:
    return Intent("" if now.pane == "log" else "search", Search(ASK))


def uat(now: Situation) -> Intent:
    phase, project = now.node.phase if now.node else None, now.status.project
    if not project.has(Feature.UAT):
        return refused(f"The {project.layout} layout has no UAT.")
    if phase and phase.uat:
        return Intent("UAT", OpenUat(phase.id, None if now.phase else phase.uat[0].path))
    if now.phase and now.phase.tasks and not now.phase.open_tasks:
        return Intent("" if now.phase.is_done else "start UAT", StartUat(now.phase.id))
    return Intent("UAT" if any(phase.has_open_uat for phase in project.live_phases) else "", OpenUat())


def set_status(now: Situation) -> Intent:
    return _set_task(now, "status")


def set_priority(now: Situation) -> Intent:
    return _set_task(now, "priority")


def _set_task(now: Situation, field: str) -> Intent:
    return Intent(field, SetTask(now.task.id)) if now.task else Intent("", SetTask(ASK), "Select a task.")


def add_task(now: Situation) -> Intent:
    return Intent("add task" if now.phase else "", AddTask(ASK, ASK))


def cancel(now: Situation) -> Intent:
    return Intent() if now.running else refused("Nothing is running. Press q to quit.")


def enter(now: Situation) -> Intent:
    node = now.node
    if now.pane == "log":
        return Intent("fold")
    if node is None or now.pane not in ("roadmap", "inbox"):
        return refused("Select a row of the roadmap or the inbox.")
    return Intent("read" if node.kind in (NodeKind.TASK, NodeKind.DOCUMENT, NodeKind.PROBLEM) else "")


def read(now: Situation) -> Intent:
    return Intent() if now.node and now.node.place else refused("This row has no file of its own.")


def edit(now: Situation) -> Intent:
    return read(now)._replace(label="" if now.pane == "log" else "edit")


def edit_source(now: Situation) -> Intent:
    return Intent() if now.task else refused("Select a task.")


def copy(now: Situation) -> Intent:
    return Intent("copy")


def find(now: Situation) -> Intent:
    return Intent("filter" if now.pane in ("roadmap", "inbox") else "find")


def back(now: Situation) -> Intent:
    return Intent("back" if now.can_go_back else "")


def selected_items(now: Situation) -> list[InboxItem]:
    """The selected item of the inbox, or all those in its selected group."""
    node = now.node
    rows = [] if node is None else node.children if node.key in GROUP_KEYS else [node]
    return [row.item for row in rows if row.item]


def dismiss(now: Situation) -> Intent:
    items = selected_items(now)
    if not items:
        return refused("Select an item of the inbox.")
    return Intent("restore" if items[0] in now.status.dismissed else "dismiss")


def problems(now: Situation) -> Intent:
    return Intent() if now.status.problems or now.status.old_problems else refused("Every file could be read.")


def workstream(now: Situation) -> Intent:
    return Intent() if len(now.status.project.workstreams) > 1 else refused("This project has no other workstream.")


def wait_for(running: Call) -> str:
    return f"Wait for {running.command.name} to end, or cancel it with Ctrl+C."
