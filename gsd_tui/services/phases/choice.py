"""The phase that a command is about."""

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.status import ShowStatus
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.next_step import current_phase
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project


def named_or_current(project: Project, spelling: str | None) -> Phase:
    phase = project.phase(spelling) if spelling else current_phase(project)
    if phase is None:
        raise SpecGap("no phase is active", "Name one by its number.", Remedy("list the phases", ShowStatus()))
    return phase
