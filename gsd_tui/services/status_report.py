"""The `status` command: a Status as JSON, or as lines for people."""

from collections.abc import Iterator

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.artifact import Artifact
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.phase import Phase, PhaseState
from gsd_tui.model.project import TOP_LEVEL, Project
from gsd_tui.model.task import Task
from gsd_tui.model.text import counted, shortened
from gsd_tui.model.uat import uat_counts
from gsd_tui.model.words import PHASE_LOOKS, task_look, task_progress
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.status import Next, Status, read_status
from gsd_tui.services.workspace import Workspace

_MOST_OLDER = 5
_MOST_NAMED = 6


def show_status(workspace: Workspace, dialog: Dialog, *, as_json: bool, archived: bool) -> None:
    status = read_status(workspace, archived=archived)
    phases = list(status.project.phases) if archived else status.project.live_phases
    if as_json:
        dialog.emit(Data(_as_json(status, phases, archived)))
    else:
        dialog.emit(Report("Status", [*_position(status, phases, archived), *_needs(status, archived)]))


def _as_json(status: Status, phases: list[Phase], archived: bool) -> dict[str, object]:
    project, upcoming = status.project, status.next
    return {
        "schema": 1,
        "layout": project.layout,
        "project": project.name,
        "milestone": project.milestone,
        "workstream": project.workstream,
        "workstreams": list(project.workstreams),
        "phases": [_phase_json(phase) for phase in phases],
        "next": upcoming and _step_json(upcoming),
        "second": status.second and _step_json(status.second),
        "last_activity": project.position.last_activity or None,
        "stopped_at": project.position.stopped_at or None,
        "artifacts": [_artifact_json(artifact) for artifact in project.artifacts],
        "inbox": [_item_json(item) for item in status.inbox + (status.older + status.leftovers if archived else [])],
        "older": [_item_json(item) for item in status.older],
        "problems": [problem._asdict() for problem in (*status.problems, *status.old_problems)],
    }


def _item_json(item: InboxItem) -> dict[str, object]:
    return {"kind": item.name, "phase": item.phase, "path": item.path, "line": item.line, "message": item.message}


def _step_json(upcoming: Next) -> dict[str, object]:
    step, command = upcoming.step, None if upcoming.needs_own_agent else upcoming.remedy.action
    named = {"action": step.kind, "reason": step.reason, "phase": step.phase, "task": step.task}
    return {**named, "command": command, "slash_command": upcoming.slash_command}


def _phase_json(phase: Phase) -> dict[str, object]:
    return {
        "id": phase.id,
        "title": phase.title,
        "state": phase.state,
        "archived": phase.archived,
        "path": phase.path,
        "verification": phase.verification.verdict,
        "milestone": phase.milestone,
        "tasks": [_task_json(task) for task in phase.tasks],
        "uat": uat_counts(phase.uat_tests)._asdict() if phase.uat else None,
        "artifacts": [_artifact_json(artifact) for artifact in phase.artifacts],
    }


def _task_json(task: Task) -> dict[str, object]:
    named = {"id": task.id, "title": task.title, "state": task.state, "wave": task.wave, "path": task.path}
    return {**named, "commits": [commit.hash for commit in task.commits], "run": task.run and task.run.state}


def _artifact_json(artifact: Artifact) -> dict[str, object]:
    named = {"kind": artifact.kind, "path": artifact.path, "title": artifact.title, "status": artifact.status or None}
    return {**named, "open": [{"text": finding.text, "line": finding.line} for finding in artifact.findings]}


def _position(status: Status, phases: list[Phase], everything: bool) -> Iterator[Line]:
    project = status.project
    current = project.current_phases
    done = f"{sum(phase.is_done for phase in current)}/{len(current)} phases done" if current else ""
    heading = (project.name, project.workstream, project.milestone, "shipped" if project.has_shipped else done)
    yield Line("  ".join(filter(None, heading)), tone="title")
    shown = [phase for phase in phases if everything or phase.state is not PhaseState.BACKLOG]
    width = max((len(phase.id) for phase in shown), default=0)
    for phase in shown:
        look = PHASE_LOOKS[phase.state]
        columns = f"{look.glyph} {phase.id:<{width}}  {look.word:<12} {task_progress(phase):>5}"
        yield Line(f"  {columns}  {shortened(phase.title, 70)}", tone=look.tone)
        for task in phase.open_tasks if phase.counts and not phase.claimed else ():
            state = task_look(task)
            said = task.reason or (counted(len(task.commits), "commit") if task.commits else "")
            why = f" ({said})" if said else ""
            yield Line(f"      {state.glyph} {task.id}  {state.word:<7}  {shortened(task.title, 60)}{why}")
    if backlog := len(phases) - len(shown):
        yield Line(f"  and {backlog} in the backlog")
    yield from _other_workstreams(project, everything)
    yield Line("")
    if status.next is None:
        yield Line(f"Next: {status.idle_reason}", tone="title")
    for lead, upcoming, tone in (("Next", status.next, "title"), ("Or", status.second, "")):
        if upcoming:
            yield Line(f"{lead}: {upcoming.step.reason}", tone=tone, remedies=[upcoming.remedy])


def _other_workstreams(project: Project, everything: bool) -> Iterator[Line]:
    """The phases above are only one roadmap's, and the work may be going on in another."""
    others = [name for name in project.workstreams if name != (project.workstream or TOP_LEVEL)]
    shown = [
        f"{name} (the top)" if name == TOP_LEVEL else name for name in others[: None if everything else _MOST_NAMED]
    ]
    if shown:
        more = f" and {len(others) - len(shown)} more" if len(others) > len(shown) else ""
        yield from (Line(""), Line(f"Not shown, but --workstream opens: {', '.join(shown)}{more}"))


def _needs(status: Status, everything: bool) -> Iterator[Line]:
    yield Line("")
    yield Line(f"Inbox: {len(status.inbox) or ('nothing new' if status.older else 'nothing needs you')}", tone="title")
    yield from map(_item_line, status.inbox)
    older = status.older if everything else status.older[:_MOST_OLDER]
    if older:
        yield from (Line(""), Line(f"Older, and perhaps settled: {len(status.older)}", tone="title"))
        yield from map(_item_line, older)
    if everything and status.leftovers:
        yield from (Line(""), Line(f"Leftovers: {len(status.leftovers)}", tone="title"))
        yield from map(_item_line, status.leftovers)
    more, leftovers = len(status.older) - len(older), 0 if everything else len(status.leftovers)
    if unlisted := [*([f"{more} more"] if more else []), *([counted(leftovers, "leftover")] if leftovers else [])]:
        yield Line(f"  and {', and '.join(unlisted)}", remedies=[Remedy("list them", Retry(archived=True))])
    problems = [*status.problems, *(status.old_problems if everything else ())]
    if problems:
        yield Line("")
        yield Line(f"Problems: {len(problems)}", tone="title")
    for problem in problems:
        yield Line(f"  {problem.path}:{problem.line}: {problem.message}", problem.path, problem.line)


def _item_line(item: InboxItem) -> Line:
    where = f"phase {item.phase}: " if item.phase else ""
    return Line(f"  {item.name:<12} {where}{shortened(item.message, 100)}", item.path, item.line)
