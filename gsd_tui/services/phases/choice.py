"""The phase that a command is about."""

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.next_step import route
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project


def named_or_current(project: Project, spelling: str | None) -> Phase:
    if spelling:
        return project.phase(spelling)
    step = None if project.position.binding else route(project).step
    phase = project.find_phase(step.phase if step else None) or project.find_phase(project.position.phase)
    if phase is None:
        raise SpecGap("no phase is active", "Name one by its number. `gsd-tui status` lists them.")
    return phase
