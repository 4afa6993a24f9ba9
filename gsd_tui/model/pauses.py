"""Whether work is still paused where a handoff or a pause note says. Owners often go on without resuming."""

from gsd_tui.model.ids import order
from gsd_tui.model.moments import is_newer, newest
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Handoff, Project


def handoff_is_live(project: Project) -> bool:
    return project.handoff is not None and not why_old(project, project.handoff)


def why_old(project: Project, handoff: Handoff) -> str:
    """Nothing for a live one. The evidence of its own phase decides; where that is silent, the newest record wins."""
    phase = project.find_phase(handoff.phase)
    if handoff.unreadable:
        return "it cannot be read"
    if phase and phase.shipped:
        return f"phase {phase.id} has shipped"
    if phase and _has_gone_on(phase, handoff):
        return f"work on phase {phase.id} has gone on since"
    if phase and _is_the_work_at_hand(project, phase, handoff):
        return ""
    if _is_the_newest_record(project, phase, handoff):
        return ""
    return f"work has moved past phase {phase.id}" if phase else "work has gone on since"


def _has_gone_on(phase: Phase, handoff: Handoff) -> bool:
    if handoff.before_building and phase.is_built and not is_newer(handoff.written_at, phase.worked_at):
        return True
    return is_newer(phase.worked_at, handoff.written_at) or phase.id in handoff.committed_since


def _is_the_work_at_hand(project: Project, phase: Phase, handoff: Handoff) -> bool:
    position = project.position
    has_turned = order(position.stopped_phase or "") > order(phase.id) and phase.is_built
    if project.has_results_beyond(phase) or (has_turned and is_newer(position.updated_at, handoff.written_at)):
        return False
    if handoff.is_note:
        # A note stays on disk after its pause, so it needs the unfinished work that it speaks of.
        is_unfinished = bool(phase.open_tasks) or not phase.is_built
        return is_unfinished and not (phase.claimed or is_newer(position.updated_at, handoff.written_at))
    return not phase.claimed


def _is_the_newest_record(project: Project, phase: Phase | None, handoff: Handoff) -> bool:
    position = project.position
    latest = newest([position.updated_at, *(other.worked_at for other in project.phases)])
    if is_newer(latest, handoff.written_at) or handoff.committed_since:
        return False
    if phase and project.has_results_beyond(phase) and not is_newer(handoff.written_at, latest):
        return position.resume_file == handoff.path
    if phase and phase.awaits_a_person:
        return True
    has_moved_on = phase is not None and order(position.phase or "") > order(phase.id)
    if has_moved_on and not is_newer(handoff.written_at, position.updated_at):
        return False
    if handoff.is_note and phase:
        return position.resume_file == handoff.path
    # One that names a phase which is nowhere has outlived its milestone.
    is_lost = phase is None and (handoff.phase or "")[:1].isdigit()
    return not is_lost and (handoff.written_at is not None or (phase is None and not project.has_shipped))
