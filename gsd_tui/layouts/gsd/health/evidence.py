"""How sure the files make us that a phase is done."""

from gsd_tui.model.phase import Phase, PhaseState


def is_proven(phase: Phase) -> bool:
    """Claimed and verified, with nothing left open. Only then does a tick follow without a judgement."""
    is_open = phase.open_tasks or phase.has_open_uat or phase.has_gaps
    return phase.claimed and phase.state is PhaseState.COMPLETE and not is_open


def done_counts(phases: list[Phase]) -> set[int]:
    """The numbers of finished plans that are right. GSD counts one that was halted, and we do not."""
    done = sum(len(phase.completed_tasks) for phase in phases)
    return {done, done + sum(task.halted for phase in phases for task in phase.tasks)}
