"""What an action would do in the present situation, or why it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gsd_tui.model.inbox import InboxItem
from gsd_tui.model.next_step import Action as Step
from gsd_tui.model.phase import Phase, PhaseState
from gsd_tui.model.selection import chosen_task, ready_tasks
from gsd_tui.model.task import Task, TaskState
from gsd_tui.services.details import is_addressable, next_in_phase
from gsd_tui.services.status import Next, Status
from gsd_tui.services.watching import View
from gsd_tui.ui.pages.inbox import DISMISSED_KEY, LEFTOVERS_KEY
from gsd_tui.ui.pages.node import Node, NodeKind
from gsd_tui.ui.pages.parts import step_words

OPEN_UAT = ("uat", "open")


class Intent(NamedTuple):
    """With a `label` it is worth a place in the footer. `words` are the command that it runs, if it runs one."""

    label: str = ""
    words: Sequence[str] = ()
    why_not: str = ""


def refused(reason: str) -> Intent:
    return Intent(why_not=reason)


@dataclass
class Situation:
    """`pane` is the id of the active pane, and `running` the title of the command that is under way, if any."""

    view: View
    status: Status
    node: Node | None
    pane: str
    running: str = ""
    can_go_back: bool = False
    just_completed: bool = False

    @cached_property
    def phase(self) -> Phase | None:
        """The selected phase, if a command can name it."""
        phase = self.node.phase if self.node else None
        return phase if phase and is_addressable(self.status.project, phase) else None

    @property
    def task(self) -> Task | None:
        return self.node.task if self.node and self.phase else None

    @cached_property
    def task_to_run(self) -> Task | None:
        """The selected task if it is open, else the selected phase's first ready one, else the project's next."""
        if self.task and self.task.is_open:
            return self.task
        if self.phase and self.phase.counts and not self.phase.claimed and (ready := ready_tasks([self.phase])):
            return ready[0]
        project, step = self.status.project, self.status.next.step if self.status.next else None
        task = chosen_task(project, step.task if step and step.action is Step.RUN else None)
        return task if task and (not project.position.binding or task.phase == project.position.phase) else None


def do_next(now: Situation) -> Intent:
    if now.status.interrupted:
        return Intent("recover the interrupted write", ["recover"])
    upcoming = now.status.next
    if upcoming is None:
        return refused(now.status.idle_reason)
    return Intent("" if upcoming.words == run(now).words else step_words(upcoming), _words_of(upcoming))


def do_next_in_phase(now: Situation) -> Intent:
    if now.phase is None:
        return refused("Select a phase that is not archived.")
    upcoming = next_in_phase(now.view.workspace, now.status.project, now.phase)
    if upcoming is None:
        is_under_way = now.phase.state in (PhaseState.IN_PROGRESS, PhaseState.PLANNED)
        return refused(f"Phase {now.phase.id} has no {'task that can start' if is_under_way else 'step left'}.")
    is_offered = upcoming.step.action is Step.RUN or (now.status.next and upcoming.words == now.status.next.words)
    return Intent("" if is_offered else step_words(upcoming), _words_of(upcoming))


def _words_of(upcoming: Next) -> Sequence[str]:
    """Where the shell can only list a phase's tests, the app opens them."""
    return (*OPEN_UAT, upcoming.step.phase or "") if upcoming.words == ["uat", "list"] else upcoming.words


def run(now: Situation, *flags: str, label: str = "") -> Intent:
    task = now.task_to_run
    if task is None:
        return refused(
            f"No task is ready. {now.status.next.step.reason if now.status.next else now.status.idle_reason}"
        )
    if not task.is_ready and not task.retryable:
        ready = ready_tasks([now.phase]) if now.phase else []
        instead = f" {ready[0].id} can: select it." if ready else ""
        return refused(f"{task.id} cannot start: {task.reason or task.state}.{instead}")
    verb = "continue" if task.state is TaskState.IN_PROGRESS else "run"
    return Intent(label if flags else f"{verb} {task.id}", ["do-next-task", task.id, *flags])


def dry_run(now: Situation) -> Intent:
    return run(now, "--dry-run")


def run_with_agent(now: Situation) -> Intent:
    intent = run(now)
    return intent._replace(label="agent") if not intent.why_not else intent


def run_phase(now: Situation) -> Intent:
    return run(now, "--all")


def always(now: Situation) -> Intent:
    return Intent()


def commit(now: Situation) -> Intent:
    return Intent("commit" if now.just_completed else "")


def search(now: Situation) -> Intent:
    return Intent("search")


def uat(now: Situation) -> Intent:
    phase, project = now.node.phase if now.node else None, now.status.project
    if not project.verifies:
        return refused(f"The {project.layout} layout has no UAT.")
    if phase and phase.uat:
        path = [] if now.phase else [phase.uat[0].path]
        return Intent("UAT", [*OPEN_UAT, phase.id, *path])
    if now.phase and now.phase.tasks and not now.phase.open_tasks:
        return Intent("" if now.phase.is_done else "start UAT", ["uat", "start", now.phase.id])
    return Intent("UAT" if any(phase.has_open_uat for phase in project.live_phases) else "", OPEN_UAT)


def set_status(now: Situation) -> Intent:
    return _set_task(now, "status")


def set_priority(now: Situation) -> Intent:
    return _set_task(now, "priority")


def _set_task(now: Situation, field: str) -> Intent:
    return Intent(field, ["set-task", now.task.id]) if now.task else Intent("", ["set-task"], "Select a task.")


def add_task(now: Situation) -> Intent:
    return Intent("add task" if now.phase else "")


def cancel(now: Situation) -> Intent:
    return Intent() if now.running else refused("Nothing is running. Press q to quit.")


def enter(now: Situation) -> Intent:
    node = now.node
    if node is None or now.pane not in ("roadmap", "inbox"):
        return refused("Select a row of the roadmap or the inbox.")
    return Intent("read" if node.kind in (NodeKind.TASK, NodeKind.DOCUMENT, NodeKind.PROBLEM) else "")


def read(now: Situation) -> Intent:
    return Intent() if now.node and now.node.place else refused("This row has no file of its own.")


def edit(now: Situation) -> Intent:
    return Intent("edit") if now.node and now.node.place else refused("This row has no file of its own.")


def edit_source(now: Situation) -> Intent:
    return Intent() if now.task else refused("Select a task.")


def copy(now: Situation) -> Intent:
    return Intent("copy")


def find(now: Situation) -> Intent:
    return Intent("find" if now.pane == "detail" else "filter")


def back(now: Situation) -> Intent:
    return Intent("back" if now.can_go_back else "")


def selected_items(now: Situation) -> list[InboxItem]:
    """The selected item of the inbox, or all those in its selected group."""
    node = now.node
    rows = [] if node is None else node.children if node.key in (LEFTOVERS_KEY, DISMISSED_KEY) else [node]
    return [row.item for row in rows if row.item]


def dismiss(now: Situation) -> Intent:
    items = selected_items(now)
    if not items:
        return refused("Select an item of the inbox.")
    return Intent("restore" if items[0] in now.status.dismissed else "dismiss")


def problems(now: Situation) -> Intent:
    return Intent() if now.status.problems else refused("Every file could be read.")


def workstream(now: Situation) -> Intent:
    return Intent() if len(now.status.project.workstreams) > 1 else refused("This project has no other workstream.")
