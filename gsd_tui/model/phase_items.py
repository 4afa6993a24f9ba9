"""What one phase needs of its owner."""

from collections.abc import Iterable, Iterator

from gsd_tui.model.artifact_items import artifact_items
from gsd_tui.model.check_items import check_items, has_old_gaps
from gsd_tui.model.commits import scope_key
from gsd_tui.model.ids import order
from gsd_tui.model.inbox_item import InboxItem, InboxKind, run_item, unreadable_item
from gsd_tui.model.next_step import Route, StepKind
from gsd_tui.model.phase import Phase, PhaseState
from gsd_tui.model.project import Feature, Project
from gsd_tui.model.record_age import LOOSE_END, REQUEST, is_old
from gsd_tui.model.run_summary import QuestionKind
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import counted


def phase_items(project: Project, route: Route, phase: Phase, *, is_passed_over: bool) -> list[InboxItem]:
    found = [
        *(unreadable_item(problem, phase.id) for problem in phase.unreadable),
        *check_items(project, phase, is_closed=phase.claimed or is_passed_over),
        *_claim_items(project, route, phase),
        *_task_items(project, phase),
        *_setup_items(project, route, phase),
    ]
    if is_passed_over and all(item.leftover and item.kind is InboxKind.SETUP for item in found):
        found += _passed_over_items(project, route, phase)
    found += artifact_items(project, phase)
    is_history = phase.shipped or (is_passed_over and _predates_roadmap(project, phase))
    return [item._replace(leftover=True) for item in found] if is_history else found


def _predates_roadmap(project: Project, phase: Phase) -> bool:
    """Or, where the roadmap still lists an older milestone, the part of it that is under way."""
    first = next((other for other in project.phases_of(project.milestone) if other.roadmap_line), project.first_listed)
    return first is not None and phase.roadmap_line is None and order(phase.id) < order(first.id)


def _claim_items(project: Project, route: Route, phase: Phase) -> Iterator[InboxItem]:
    if phase.conflict and not phase.unreadable:
        item = _roadmap_item(project, phase, InboxKind.CONFLICT, f"The roadmap calls it done, but {phase.conflict}")
        is_habit = project.goes_without_summaries and not any(task.summary_path or task.run for task in phase.tasks)
        are_old = is_habit or _are_old(project, phase, phase.open_tasks)
        older = has_old_gaps(project, phase) if phase.has_gaps else are_old
        yield item._replace(leftover=_only_lags_behind(project, phase), older=older)
    elif not phase.claimed and (doubted := [task for task in phase.open_tasks if phase.doubt_about(task)]):
        subject = f"{doubted[0].id} has" if len(doubted) == 1 else f"{len(doubted)} plans have"
        message = f"{subject} no summary, but {phase.doubt_about(doubted[0])}"
        item = InboxItem(InboxKind.CONFLICT, phase.id, doubted[0].path, doubted[0].line, message, doubted[0].id)
        is_followed = project.has_results_beyond(phase) or any(
            other.summary_path and order(other.id) > order(phase.id) for other in project.current_phases
        )
        # A tick is only a claim, where a report or a phase's summary is evidence.
        older = bool(phase.is_verified or phase.summary_path) or _are_old(project, phase, doubted)
        is_next = route.step is not None and (route.step.kind, route.step.phase) == (StepKind.RECORD, phase.id)
        yield item._replace(leftover=is_next or (doubted == phase.open_tasks and is_followed), older=older)


def _are_old(project: Project, phase: Phase, tasks: Iterable[Task]) -> bool:
    """Of plans that are said to be done. One that has commits mostly lacks nothing but its summary."""
    return all(
        not task.run and (task.commits or is_old(project, phase, task.summary_path or task.path, LOOSE_END))
        for task in tasks
    )


def _only_lags_behind(project: Project, phase: Phase) -> bool:
    """Its owner ticked it and went on. It only lacks summaries, or a new report now that its gaps were fixed."""
    if any(task.added_later or task.summary_path or task.run for task in phase.open_tasks):
        return False
    if phase.has_gaps and (phase.open_tasks or phase.needs_fixes):
        return False
    if phase.looks_built:
        return True
    last_ticked = next((other for other in reversed(project.current_phases) if other.claimed), phase)
    return order(last_ticked.id) > order(phase.id) or project.has_results_beyond(phase)


def _task_items(project: Project, phase: Phase) -> Iterator[InboxItem]:
    position = project.position
    stopped_here = position.at_checkpoint and position.stopped_phase == phase.id
    # A verification or a UAT since then has had the person's answer, or asks for it itself.
    was_checked = bool(phase.verification.path or phase.uat) and all(task.paused for task in phase.open_tasks)
    stopped_here = stopped_here and not (phase.shipped or was_checked)
    # The text of a summary is the weakest sign, so it speaks only where no other does.
    has_other_sign = any(task.paused or (stopped_here and position.stopped_task == task.id) for task in phase.tasks)
    ends_at_checkpoint = phase.waits_at_line and not (has_other_sign or project.has_results_beyond(phase))
    for task in phase.tasks:
        if task.run and task.run.needs_owner and task.run.question is not QuestionKind.BY_HAND:
            yield run_item(task.run, phase.id, task.path, task.line)
        elif stopped_here and position.stopped_task == task.id and not (task.run or task.paused):
            message = f"Work stopped at a checkpoint: {position.stopped_at}"
            older = _was_passed(project, phase, task, position.path)
            yield InboxItem(InboxKind.CHECKPOINT, phase.id, task.path, task.line, message, task.id, older=older)
        elif task is phase.tasks[-1] and ends_at_checkpoint:
            message = f"{task.id} has a summary, which says that its checkpoint still waits for you"
            place = task.summary_path or task.path, phase.waits_at_line
            item = InboxItem(InboxKind.CHECKPOINT, phase.id, *place, message, task.id)
            yield item._replace(older=_was_passed(project, phase, task, item.path))
        elif not task.is_open:
            continue
        elif task.paused:
            message = f"{task.id} stopped for a person; its summary says what for"
            item = InboxItem(InboxKind.CHECKPOINT, phase.id, task.summary_path or task.path, 1, message, task.id)
            is_answered = was_checked and (phase.awaits_a_person or (phase.claimed and bool(phase.uat)))
            older = _was_passed(project, phase, task, item.path)
            yield item._replace(leftover=is_answered and not task.closes_gaps, older=older)
        elif task.state is TaskState.BLOCKED and not task.awaits and not phase.claimed:
            message = f"{task.id} is blocked" + (f": {task.reason}" if task.reason else "")
            item = InboxItem(InboxKind.BLOCKER, phase.id, task.summary_path or task.path, task.line, message, task.id)
            if task.halted or task.retryable:
                yield item._replace(older=is_old(project, phase, item.path, REQUEST))
            else:
                # No later work mends a file or a cycle, but a plan that work has overtaken is in nobody's way.
                is_built = not task.summary_path and bool(task.commits or project.has_gone_past(phase))
                yield item._replace(older=is_built and not project.has(Feature.TASK_STATUS))


def _was_passed(project: Project, phase: Phase, task: Task, path: str) -> bool:
    """Of a checkpoint. No executor closes a phase before it has its answer."""
    later = project.work_since(path)
    is_approved = later.is_approved or scope_key(task.id) in later.approved_plans
    return is_approved or later.is_closed or is_old(project, phase, path, REQUEST)


def _setup_items(project: Project, route: Route, phase: Phase) -> Iterator[InboxItem]:
    """One for the phase. Whoever has begun a plan has mostly seen to its setup."""
    needy = [task for task in phase.open_tasks if task.user_setup and not task.unrecorded]
    tasks = [task for task in needy if not task.commits] or needy
    if not tasks or phase.claimed:
        return
    first, steps = tasks[0], dict.fromkeys(step for task in tasks for step in task.user_setup)
    subject = f"{first.id} needs" if len(steps) == len(first.user_setup) else f"{len(tasks)} plans need"
    is_at_hand = not project.has_results_beyond(phase) and (route.step is None or route.step.phase == phase.id)
    message = f"{subject} you to set up {'; '.join(steps)}"
    # A plan may be written long before its turn, and STATE tells whether its owner still follows it.
    older = bool(first.commits) or all(
        is_old(project, phase, path, LOOSE_END) for path in (first.path, project.position.path)
    )
    yield InboxItem(InboxKind.SETUP, phase.id, first.path, first.line, message, first.id, not is_at_hand, older)


def _only_wants_closing(project: Project, phase: Phase) -> bool:
    is_executed = phase.state is PhaseState.EXECUTED
    # Later work outdates the verification of every phase that it leaves behind.
    is_checked = phase.is_verified or bool(phase.uat) or not project.has(Feature.VERIFICATION)
    return phase.is_done or (is_executed and is_checked)


def _passed_over_items(project: Project, route: Route, phase: Phase) -> Iterator[InboxItem]:
    """A tick that lags behind the work needs nobody. Nor does a phase with no plans, until it is time to ship."""
    is_unlisted = phase.roadmap_line is None
    if _only_wants_closing(project, phase):
        item = _roadmap_item(project, phase, InboxKind.CONFLICT, "It is finished, but the roadmap has not closed it")
        yield from () if is_unlisted else [item._replace(can_wait=True, leftover=True)]
    elif phase.state is PhaseState.EXECUTED:
        item = _roadmap_item(project, phase, InboxKind.VERIFICATION, "Its tasks are done; verification is still to do")
        # Whoever has gone on may have checked it without a report. With a later phase built, that is their choice.
        yield item._replace(leftover=is_unlisted or project.has_results_beyond(phase), older=True)
    else:
        left = f"with {counted(len(phase.open_tasks), 'task')} open" if phase.tasks else "before it was started"
        is_owed = bool(phase.open_tasks) or (
            route.would_ship and not is_unlisted and phase.milestone in (project.milestone, None)
        )
        built = ", though git suggests that they were built" if phase.looks_built else ""
        item = _roadmap_item(project, phase, InboxKind.CONFLICT, f"Work moved past it {left}{built}")
        older = (bool(phase.tasks) or project.has_results_beyond(phase)) and not project.has(Feature.TASK_STATUS)
        yield item._replace(can_wait=True, leftover=not is_owed or phase.looks_built, older=older)


def _roadmap_item(project: Project, phase: Phase, kind: InboxKind, message: str) -> InboxItem:
    return InboxItem(kind, phase.id, project.roadmap_path, phase.roadmap_line or 1, message)
