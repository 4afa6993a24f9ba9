"""Which phases the owner has left behind.

The lowest unfinished phase is where work goes on, unless the files show that its owner has moved past it. Two things
can show that: finished tasks in a later phase, and STATE. STATE is often stale, so it counts only while no later
phase holds a newer record.
"""

from datetime import UTC, datetime

from gsd_tui.model.ids import order
from gsd_tui.model.moments import is_newer
from gsd_tui.model.phase import Phase, PhaseState, Verdict
from gsd_tui.model.project import Feature, Project
from gsd_tui.model.selection import ready_tasks
from gsd_tui.model.task import TaskState


class Focus:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._frontier = project.frontier
        self.stated = self._stated()
        # The keys of the phases whose milestone was put aside, and which later work has shipped beyond.
        self.overtaken = self._overtaken()

    def under_way(self) -> Phase | None:
        """A phase that was being built when work last stopped, and has a task to go on with."""
        project = self._project
        if project.has(Feature.ACTIVE_PHASE):
            return None
        stopped_in, resume_file = self._current(project.position.stopped_phase), project.position.resume_file
        if stopped_in and self._is_outdated(stopped_in):
            stopped_in = None
        if stopped_in and project.position.at_checkpoint and not stopped_in.is_verified:
            return stopped_in
        for phase in project.current_phases if resume_file.endswith("PLAN.md") else ():
            if any(task.path == resume_file for task in ready_tasks([phase])) and not self._is_outdated(phase):
                return phase
        begun = (phase for phase in (stopped_in, self.stated) if phase and phase.completed_tasks)
        return next((phase for phase in begun if ready_tasks([phase]) and not self._went_on_unanswered(phase)), None)

    def gone_back_to(self) -> Phase | None:
        """An earlier phase that was worked on after the later ones, and that STATE says is waiting to be checked."""
        stated, frontier = self.stated, self._frontier
        if stated and frontier and stated.is_built and self._project.position.awaits_verification:
            return stated if is_newer(stated.worked_at, frontier.worked_at) else None
        return None

    def just_ticked(self) -> Phase | None:
        """The phase that was built last, if the roadmap ticks it and its owner has not turned to the next."""
        project = self._project
        stopped_in = self._current(project.position.stopped_phase if project.position.stopped_task else None)
        is_last = stopped_in and stopped_in.has_results and not self._is_outdated(stopped_in)
        if stopped_in and self.stated and self.stated.has_results and order(self.stated.id) > order(stopped_in.id):
            is_last = is_newer(stopped_in.worked_at, self.stated.worked_at)
        phase = stopped_in if is_last else self._frontier
        if phase is None or not phase.claimed or not project.has(Feature.VERIFICATION):
            return None
        following = project.phase_after(phase)
        has_turned = following and (following.has_results or (following.has_begun and not is_last))
        return None if has_turned else phase

    def has_left(self, phase: Phase) -> bool:
        project, position = self._project, self._project.position
        if project.has(Feature.ACTIVE_PHASE):
            return position.phase is not None and order(position.phase) > order(phase.id)
        if self._went_on_unanswered(phase):
            return True
        if self._is_being_built(phase):
            return False
        if phase.looks_built or phase.key in self.overtaken or self._is_left_over(phase):
            return True
        if project.has_results_beyond(phase):
            # STATE lingers on a phase that only wants closing while the next one is being built.
            return phase is not self.stated or (phase.is_built and not phase.needs_fixes)
        if self.stated and order(self.stated.id) > order(phase.id):
            return self._is_skipped_for(phase, self.stated)
        if phase.state is PhaseState.COMPLETE:
            is_said = position.milestone_complete or (position.phase == phase.id and position.phase_complete)
            is_later = position.phase is not None and order(position.phase) > order(phase.id)
            following = project.phase_after(phase)
            return is_said or is_later or bool(phase.open_tasks) or (following is not None and following.has_begun)
        if phase.state is PhaseState.NOT_STARTED:
            return phase is not self.stated and self._is_planned_past(phase)
        return phase.is_built and not phase.needs_fixes and self._has_planned_beyond(phase)

    def _went_on_unanswered(self, phase: Phase) -> bool:
        """Its last plan has a checkpoint. Owners try the work and turn to the next phase, leaving no summary."""
        waiting = phase.open_tasks
        if len(waiting) != 1 or not (phase.has_results and waiting[0].needs_a_person):
            return False
        if waiting[0].run or waiting[0].summary_path or waiting[0].closes_gaps or self._project.position.at_checkpoint:
            return False
        return self.has_planned_next(phase) or (self.stated is not None and order(self.stated.id) > order(phase.id))

    def _is_left_over(self, phase: Phase) -> bool:
        """A folder that the roadmap no longer lists, and whose work is no newer than STATE, which does not name it."""
        position = self._project.position
        is_unlisted = phase.roadmap_line is None and self._project.first_listed is not None
        is_named = phase.id in (position.phase, position.stopped_phase)
        is_undated = phase.is_built and phase.worked_at is None and position.updated_at is not None
        return is_unlisted and not is_named and (is_undated or is_newer(position.updated_at, phase.worked_at))

    def _is_planned_past(self, phase: Phase) -> bool:
        """Plans that wait come before a phase that has none, as in GSD.

        They are the next phase's, unless this one was inserted ahead of them, or those of STATE's last activity.
        """
        following = None if "." in phase.id else self._project.phase_after(phase)
        last_planned = self._current(self._project.position.active_in)
        later = (other for other in (following, last_planned) if other and order(other.id) > order(phase.id))
        return any(other.roadmap_line is not None and ready_tasks([other]) for other in later)

    def has_planned_next(self, built: Phase) -> bool:
        """Owners plan a phase when they turn to it, unless they plan several ahead or STATE waits for this one."""
        project = self._project
        following = project.phase_after(built)
        if following is None or not ready_tasks([following]) or project.position.awaits_verification:
            return False
        beyond = project.phase_after(following)
        return not (beyond and beyond.tasks)

    def _has_planned_beyond(self, phase: Phase) -> bool:
        """Whether the next phase has plans, and either it alone has or STATE, written since, is done with this one."""
        position, following = self._project.position, self._project.phase_after(phase)
        if self.has_planned_next(phase):
            return True
        if following is None or not following.tasks or is_newer(phase.worked_at, position.updated_at):
            return False
        if position.phase_complete:
            return True
        return following.id in (position.stopped_phase, position.active_in) and position.stopped_task is None

    def _is_skipped_for(self, phase: Phase, stated: Phase) -> bool:
        """STATE is ahead of the evidence."""
        if phase.state is PhaseState.COMPLETE:
            return True
        if phase.state is PhaseState.NOT_STARTED:
            # A phase that was inserted after STATE was written has its folder from the start.
            return stated.has_begun or not phase.path
        if phase.state is PhaseState.NEEDS_REVIEW and self._was_approved(phase):
            return True
        wants_checking = phase.state in (PhaseState.EXECUTED, PhaseState.NEEDS_REVIEW)
        return bool(stated.tasks) or (wants_checking and stated.has_begun)

    def _was_approved(self, phase: Phase) -> bool:
        """Its report still asks for a person, but no test waits, and STATE was moved on since."""
        is_asked = phase.verification.verdict is Verdict.HUMAN_NEEDED and not phase.unreadable
        return is_asked and not (phase.has_open_uat or is_newer(phase.worked_at, self._project.position.updated_at))

    def _is_being_built(self, phase: Phase) -> bool:
        """By a run of ours, or by commits that no later phase has outdated."""
        position = self._project.position
        if phase.looks_built and (position.phase_complete or position.milestone_complete):
            return any(task.run for task in phase.open_tasks)
        latest = self._frontier.worked_at if self._frontier else None
        return any(
            task.run or not (task.commits and is_newer(latest, datetime.fromtimestamp(task.commits[-1].at, UTC)))
            for task in phase.open_tasks
            if task.state is TaskState.IN_PROGRESS
        )

    def _stated(self) -> Phase | None:
        phase = self._current(self._project.position.phase)
        return phase if phase and not self._is_outdated(phase) else None

    def _current(self, phase_id: str | None) -> Phase | None:
        phase = self._project.find_phase(phase_id)
        return phase if phase and phase.counts and not phase.shipped else None

    def _is_outdated(self, stated: Phase) -> bool:
        later = (phase for phase in self._project.current_phases if order(phase.id) > order(stated.id))
        return any(is_newer(phase.worked_at, self._project.position.updated_at) for phase in later)

    def _overtaken(self) -> set[str]:
        project = self._project
        last = next((phase for phase in reversed(project.phases) if phase.shipped and phase.counts), None)
        return {
            phase.key
            for phase in project.current_phases
            if last and phase.milestone and phase.milestone != project.milestone and phase.id != project.position.phase
            if order(last.id) > order(phase.id) and order(last.milestone or "") > order(phase.milestone)
        }
