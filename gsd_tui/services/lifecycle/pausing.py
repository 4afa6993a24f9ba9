"""Pausing work: where it stands, written down for whoever goes on with it."""

from dataclasses import replace
from datetime import UTC, datetime

from pydantic import JsonValue

from gsd_tui.layouts.gsd.edits import dates, pausing, state
from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.pause import Pause, read_pause
from gsd_tui.markdown.document import Document
from gsd_tui.model.jobs import Job
from gsd_tui.model.next_step import Route, handoff_is_live, route
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.selection import open_jobs
from gsd_tui.model.task import Task, TaskState
from gsd_tui.runners import git
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line
from gsd_tui.services.lifecycle import wording
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

MAX_UNCOMMITTED = 50
_TASK_STATUS = {TaskState.COMPLETED: "done", TaskState.IN_PROGRESS: "in_progress", TaskState.WAITING: "in_progress"}


def pause(workspace: Workspace, dialog: Dialog, *, note: str | None) -> None:
    root, words = workspace.layout.root, wording.free_text(note, "the note")
    project = workspace.project()
    found = route(replace(project, handoff=None))
    phase = _paused_phase(project, found)
    now = datetime.now(UTC)
    # A note at the top of `.planning/` stops GSD's own next step, so a phase gets its folder now.
    phase = phase and replace(phase, path=phase_folder(workspace.files, root, phase))
    fresh = _snapshot(workspace, project, found, phase, now)
    note_path = f"{phase.path if phase else root}/{pausing.NOTE_NAME}"

    def build(change: Change) -> tuple[str, bool]:
        current = project_after(change, root)
        path = current.handoff.path if current.handoff else f"{root}/HANDOFF.json"
        goes_on = handoff_is_live(current) or (current.handoff is not None and current.handoff.phase == fresh.phase)
        earlier = read_pause(change.read(path) or "", path) if goes_on else Pause()
        notes = "\n\n".join(dict.fromkeys(filter(None, (earlier.notes, words))))
        handoff = earlier.model_copy(update={**fresh.model_dump(exclude_unset=True), "context_notes": notes})
        rewrite(change, note_path, lambda text: pausing.with_pause(text, handoff), start="")
        stopped_at = f"Paused in phase {phase.id}" if phase else "Paused"
        rewrite(
            change, f"{root}/STATE.md", lambda old: state.with_session(Document(old), stopped_at, now, note_path).text
        )
        change.write(path, handoff.model_dump_json(indent=2) + "\n")
        return path, current.handoff is not None and not goes_on

    path, replaced = write_as_told(workspace, dialog, "pause", build)
    dialog.emit(
        Line(f"Paused{f' in phase {phase.id}' if phase else ''}. Wrote {path} and {note_path}", note_path, 1, "good")
    )
    if replaced:
        dialog.emit(Hint("It replaces an old handoff, which `gsd-tui undo` brings back."))
    dialog.emit(Hint("Go on with `gsd-tui resume`."))


def uncommitted(workspace: Workspace) -> list[str]:
    """As `git status --porcelain` spells them, without the files that pausing itself writes."""
    return [line for line in git.uncommitted(workspace.root) if not is_written_by_pause(line)]


def is_written_by_pause(line: str) -> bool:
    return ".planning/" in line and line.endswith(("/HANDOFF.json", f"/{pausing.NOTE_NAME}", "/STATE.md"))


def _paused_phase(project: Project, found: Route) -> Phase | None:
    waiting = next((phase for phase in project.current_phases if phase.open_tasks and not phase.claimed), None)
    return project.find_phase(found.step.phase) if found.step else waiting


def _snapshot(workspace: Workspace, project: Project, found: Route, phase: Phase | None, now: datetime) -> Pause:
    """A handoff's tasks are the phase's plans here."""
    tasks = [task for task in phase.tasks if task.state is not TaskState.SKIPPED] if phase else []
    step = found.step
    number = next((at for at, task in enumerate(tasks, 1) if step and task.id == step.task), None)
    plan = tasks[number - 1].id.rpartition("-")[2] if number else None
    return Pause(
        timestamp=dates.timestamp(now),
        status="paused",
        phase=phase.id if phase else None,
        phase_name=phase.title if phase else None,
        phase_dir=phase.path if phase else None,
        plan=int(plan) if plan and plan.isdecimal() else plan,
        task=number,
        total_tasks=len(tasks),
        completed_tasks=[_task_entry(at, task) for at, task in enumerate(tasks, 1) if not task.is_open],
        remaining_tasks=[_task_entry(at, task) for at, task in enumerate(tasks, 1) if task.is_open],
        async_jobs=[_job_entry(job) for job in open_jobs(project)],
        uncommitted_files=[*uncommitted(workspace)[:MAX_UNCOMMITTED]],
        next_action=f"{step.reason} ({workspace.layout.slash_command(step)})" if step else found.idle_reason,
    )


def _task_entry(number: int, task: Task) -> JsonValue:
    return {"id": number, "name": f"{task.id} {task.title}", "status": _TASK_STATUS.get(task.state, "not_started")}


def _job_entry(job: Job) -> JsonValue:
    return {
        "manifest": job.path,
        "job_id": job.job_id,
        "backend": job.backend,
        "status": job.status,
        "submitted_at": job.submitted_at,
        "expected_artifacts": [*job.expected_artifacts],
        "submit_command": job.submit_command,
        "verification_command": job.verification_command,
        "resume_command": job.resume_command,
    }
