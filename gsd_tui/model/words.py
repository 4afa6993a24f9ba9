"""How a state is shown, in the app and in the shell: always a glyph and a word, never a colour alone."""

from typing import NamedTuple

from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.run_summary import RunState, RunSummary
from gsd_tui.model.task import Task, TaskState


class Look(NamedTuple):
    """`tone` is good, warn, bad, active or empty."""

    glyph: str
    word: str
    tone: str = ""


PHASE_LOOKS = {
    PhaseState.BACKLOG: Look("·", "backlog"),
    PhaseState.SKIPPED: Look("–", "skipped"),
    PhaseState.CONFLICT: Look("≠", "conflict", "bad"),
    PhaseState.IN_PROGRESS: Look("◐", "in progress", "active"),
    PhaseState.PLANNED: Look("●", "planned", "active"),
    PhaseState.GAPS: Look("✗", "gaps", "bad"),
    PhaseState.NEEDS_REVIEW: Look("?", "needs review", "warn"),
    PhaseState.COMPLETE: Look("✓", "complete", "good"),
    PhaseState.DONE_UNVERIFIED: Look("≈", "unverified", "good"),
    PhaseState.EXECUTED: Look("◆", "executed", "warn"),
    PhaseState.NOT_STARTED: Look("○", "not started"),
}
TASK_LOOKS = {
    TaskState.SKIPPED: Look("–", "skipped"),
    TaskState.COMPLETED: Look("✓", "done", "good"),
    TaskState.WAITING: Look("◷", "job", "warn"),
    TaskState.BLOCKED: Look("⊘", "blocked", "bad"),
    TaskState.IN_PROGRESS: Look("◐", "in progress", "active"),
    TaskState.PENDING: Look("●", "ready", "active"),
}
RUN_LOOKS = {
    RunState.QUEUED: Look("○", "queued"),
    RunState.WORKING: Look("◐", "working", "active"),
    RunState.TESTING: Look("◑", "testing", "active"),
    RunState.HELD: Look("?", "held", "warn"),
    RunState.FAILED: Look("✗", "failed", "bad"),
    RunState.STOPPED: Look("■", "stopped", "warn"),
    RunState.LANDED: Look("✓", "landed", "good"),
}
# Why a verification does not let a phase count as done, in words that follow the phase's name.
NOT_PASSED = {
    Verdict.MISSING: "has no verification",
    Verdict.UNKNOWN: "has a verification with no verdict",
    Verdict.STALE: "has changed since it was verified",
    Verdict.GAPS_FOUND: "has gaps in its verification",
    Verdict.HUMAN_NEEDED: "has a verification that needs a person",
}


def task_look(task: Task) -> Look:
    if task.unrecorded:
        return Look("?", "no summary", "warn")
    return Look("○", "waits") if task.awaits else TASK_LOOKS[task.state]


def run_look(run: RunSummary) -> Look:
    if run.discarded:
        return Look("–", "discarded")
    return Look("✓", "to review", "warn") if run.wants_review else RUN_LOOKS[run.state]


def task_progress(phase: Phase) -> str:
    counted = [task for task in phase.tasks if task.state is not TaskState.SKIPPED]
    return f"{len(phase.completed_tasks)}/{len(counted)}" if counted else ""
