"""What needs the owner, most urgent first. An item that needs nobody makes the others less worth reading."""

from collections.abc import Iterable, Iterator

from gsd_tui.model.artifact_items import artifact_items
from gsd_tui.model.ids import order
from gsd_tui.model.inbox_item import InboxItem, InboxKind, run_item, unreadable_item
from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.next_step import Route
from gsd_tui.model.pauses import why_old
from gsd_tui.model.phase import PhaseState
from gsd_tui.model.phase_items import phase_items
from gsd_tui.model.project import Blocker, Project
from gsd_tui.model.record_age import NOTE, is_old
from gsd_tui.model.run_summary import RunSummary
from gsd_tui.model.selection import open_jobs

MAX_BLOCKERS = 5


def inbox(project: Project, route: Route, runs: Iterable[RunSummary] = ()) -> list[InboxItem]:
    items = [
        *(unreadable_item(problem, None) for problem in project.unreadable),
        *_handoff_items(project),
        *(_job_item(project, job) for job in open_jobs(project)),
        *(run_item(run, None, project.roadmap_path, 1) for run in runs if run.phase is None and _is_quick(run)),
        *_blocker_items(project, route),
        *artifact_items(project, None),
    ]
    passed_over = {phase.key for phase in route.passed_over}
    for phase in project.phases:
        if phase.adds_to_progress:
            items += phase_items(project, route, phase, is_passed_over=phase.key in passed_over)
    kinds = list(InboxKind)
    # Of what can wait, the lists of small things come after the loose ends of the plan.
    return sorted(
        items,
        key=lambda item: (
            item.can_wait,
            item.can_wait and item.artifact is not None,
            kinds.index(item.kind),
            order(item.phase or ""),
        ),
    )


def older_items(items: Iterable[InboxItem]) -> list[InboxItem]:
    """The latest phase first, as its items are the likeliest to be open still."""
    older = (item for item in items if item.older and not item.leftover)
    return sorted(older, key=lambda item: order(item.phase or ""), reverse=True)


def _is_quick(run: RunSummary) -> bool:
    """A run stored in the older format has no phase either. Only a quick task's has a title."""
    return run.needs_owner and bool(run.title)


def _handoff_items(project: Project) -> Iterator[InboxItem]:
    handoff = project.handoff
    if handoff is None:
        return
    phase = project.find_phase(handoff.phase)
    item = InboxItem(InboxKind.HANDOFF, phase.id if phase else None, handoff.path, 1, "")
    if why := why_old(project, handoff):
        leftover = project.has_shipped or bool(phase and phase.shipped)
        item = item._replace(message=f"An old handoff can be discarded: {why}", leftover=leftover, can_wait=True)
        yield item._replace(older=not handoff.unreadable)
    else:
        where = f"Paused in phase {phase.id}" if phase else "Paused"
        item = item._replace(message=where + (f": {handoff.next_action}" if handoff.next_action else ""))
        yield item._replace(older=is_old(project, None, handoff.path, NOTE))


def _job_item(project: Project, job: Job) -> InboxItem:
    found = project.find_task(job.plan_id)
    if job.plan_id is None:
        message = f"A job manifest stops every task: {job.fault}"
    elif job.fault:
        message = f"The job manifest for {job.plan_id} cannot be used: {job.fault}"
    elif job.status is JobStatus.FINISHED:
        message = f"Job {job.plan_id} has finished, and its output is not checked yet"
    else:
        message = f"Job {job.plan_id} is {job.status}" if job.is_under_way else f"Job {job.plan_id} ended: {job.status}"
    return InboxItem(
        InboxKind.JOB, found[0].id if found else None, job.path, 1, message, job.plan_id, can_wait=job.is_under_way
    )


def _blocker_items(project: Project, route: Route) -> list[InboxItem]:
    """Agents add to the list and seldom take from it, so of a long one only the last entries count."""
    items = [_blocker_item(project, route, blocker) for blocker in project.blockers]
    first = {item.line for item in [item for item in items if not item.leftover][:-MAX_BLOCKERS]}
    return [item._replace(older=True) if item.line in first else item for item in items]


def _blocker_item(project: Project, route: Route, blocker: Blocker) -> InboxItem:
    """One that names phases counts from when work reaches the first of them, until the last is finished."""
    named = [phase for spelling in blocker.phases if (phase := project.find_phase(spelling))]
    unfinished = [phase for phase in named if not phase.claimed and phase.state is not PhaseState.COMPLETE]
    if named:
        at_hand = project.find_phase(route.step.phase if route.step else None)
        horizon = (project.phase_after(at_hand) or at_hand) if at_hand and at_hand.has_results else at_hand
        leftover = not any(horizon is None or order(phase.id) <= order(horizon.id) for phase in unfinished)
    else:
        leftover = project.has_shipped or bool(blocker.milestones and project.shipped_versions >= {*blocker.milestones})
    phase_id = (unfinished or named)[0].id if named else None
    is_planned_for = blocker.is_for_planning and bool(named) and all(phase.tasks for phase in unfinished)
    leftover = leftover or blocker.is_note or is_planned_for
    item = InboxItem(InboxKind.BLOCKER, phase_id, blocker.path, blocker.line, blocker.text)
    # Work can go around a wait for other people, but a release cannot.
    return item._replace(leftover=leftover, older=blocker.is_old and not (blocker.awaits_others and route.would_ship))
