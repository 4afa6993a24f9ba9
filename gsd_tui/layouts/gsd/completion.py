"""Recording that a phase has new plans, or that one of them has ended."""

from dataclasses import replace
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import requirements, state, summary
from gsd_tui.layouts.gsd.edits.pending import project_after, same_phase
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap import edit_roadmap
from gsd_tui.layouts.gsd.edits.state_fields import with_metric, with_note
from gsd_tui.layouts.gsd.edits.summary_keys import duration
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.gsd.plan_head import listed
from gsd_tui.layouts.gsd.summary_facts import provided_to
from gsd_tui.layouts.gsd.uat_session.gaps import resolve_gaps
from gsd_tui.markdown.blocks import file_text
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import as_cell, as_text
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.work import Evidence
from gsd_tui.store.change import Change


def complete_plan(change: Change, root: str, phase: Phase, task: Task, evidence: Evidence) -> None:
    now = datetime.now(UTC)
    phase, task = _still_open(change, root, phase, task)
    plan, name = Plan(change.read(task.path) or ""), task.path.rpartition("/")[2]
    spec = replace(plan.spec, provided=provided_to(change.files, phase, task))
    if phase.path:
        resolve_gaps(change, phase.path, listed(plan.frontmatter, "gap_ids"), name)
    path = summary.existing_or_new_path(task)
    text = file_text(summary.completed_summary(phase, task, spec, evidence, now, change.read(path) or ""))
    change.write(path, text)
    phase = record_plans(change, root, phase, f"Completed {name}")
    requirements.tick_for_plan(change, root, phase, task)
    cells = [
        as_cell(f"Phase {phase.id} P{task.id.rpartition('-')[2]}"),
        duration(evidence, now),
        f"{len(spec.parts)} tasks",
        f"{len(evidence.created) + len(evidence.modified) + len(evidence.deleted)} files",
    ]

    def noted(old: str) -> str:
        document = with_metric(Document(old), "Per-Plan Metrics", ("Plan", "Duration", "Tasks", "Files"), cells)
        for decision in evidence.report.decisions if evidence.report else ():
            document = with_note(document, "Decisions", as_text(f"[Phase {phase.id}]: {decision}"))
        return document.text

    rewrite(change, f"{root}/STATE.md", noted)
    # Written again so that it lands last: it is the file that means "done".
    change.write(path, text)


def halt_plan(change: Change, root: str, phase: Phase, task: Task, reason: str) -> None:
    """A deliberate stop: neither the plan nor anything that depends on it runs."""
    phase, task = _still_open(change, root, phase, task)
    path = summary.existing_or_new_path(task)
    text = file_text(summary.halted_summary(phase, task, reason, datetime.now(UTC), change.read(path) or ""))
    change.write(path, text)
    record_plans(change, root, phase, f"Halted {task.path.rpartition('/')[2]}")
    change.write(path, text)


def reopen_plan(change: Change, root: str, phase: Phase, task: Task) -> None:
    """For a plan whose work has been taken back. Its own summary goes, and what it ticked is open again."""
    is_shared = task.summary_path == phase.summary_path and len(phase.tasks) > 1
    if task.summary_path and not is_shared:
        change.delete(task.summary_path)
    left = same_phase(project_after(change, root), phase).tasks
    if any(other.key == task.key and other.state is TaskState.COMPLETED for other in left):
        # The summary of the whole phase would close it, unless the plan has one that says otherwise.
        change.write(summary.summary_path(task), file_text(summary.reverted_summary(phase, task)))
    edit_roadmap(change, root, lambda edit: edit.untick_plan(phase, task))
    record_plans(change, root, phase, f"Reverted {task.path.rpartition('/')[2]}")
    rewrite(
        change,
        f"{root}/REQUIREMENTS.md",
        lambda old: requirements.with_status(old, set(task.requirements), requirements.PENDING),
    )


def record_plans(change: Change, root: str, phase: Phase, activity: str) -> Phase:
    """Brings ROADMAP and STATE into line with the phase's files, those in `change` included, and gives the phase."""
    now = datetime.now(UTC)
    project = project_after(change, root)
    phase = same_phase(project, phase)

    def positioned(text: str) -> str:
        document = Document(text)
        if state.follows_work_on(project, phase):
            document = state.at_phase(document, phase)
        if project.current_phases:
            document = state.with_progress(document, state.counts(project))
        return state.with_session(state.with_activity(document, activity, now), activity, now).text

    edit_roadmap(change, root, lambda edit: edit.show_plans(phase))
    rewrite(change, f"{root}/STATE.md", positioned)
    return phase


def _still_open(change: Change, root: str, phase: Phase, task: Task) -> tuple[Phase, Task]:
    phase = same_phase(project_after(change, root), phase)
    found = next((other for other in phase.tasks if other.path == task.path), None)
    if found is None:
        raise SpecGap(f"task {task.id} not found in {phase.path}", "Its plan has been moved or deleted.")
    if found.state is TaskState.COMPLETED:
        raise SpecGap(f"task {task.id} already completed", f"{found.summary_path} says so, and was left as it is.")
    if found.state is TaskState.SKIPPED:
        raise SpecGap(f"task {task.id} is superseded", "Its plan says so. Nothing was written.")
    return phase, replace(found, title=task.title)
