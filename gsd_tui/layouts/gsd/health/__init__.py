"""Holding ROADMAP, REQUIREMENTS and STATE against each other and against the phase folders."""

from collections.abc import Callable

from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.health.requirements import RequirementsCheck
from gsd_tui.layouts.gsd.health.roadmap import RoadmapCheck
from gsd_tui.layouts.gsd.health.state import StateCheck
from gsd_tui.markdown.damage import damage
from gsd_tui.model.diagnosis import Disagreement
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.store.change import Change

_CHECKS: dict[str, type[RoadmapCheck | RequirementsCheck | StateCheck]] = {
    "ROADMAP.md": RoadmapCheck,
    "REQUIREMENTS.md": RequirementsCheck,
    "STATE.md": StateCheck,
}


def disagreements(change: Change, root: str) -> list[Disagreement]:
    project = project_after(change, root)
    found: list[Disagreement] = []
    for name, check in _CHECKS.items():
        path = f"{root}/{name}"
        if (text := _text(change, path)) is not None:
            found += check(path, text, project).disagreements()
        elif change.files.exists(path):
            is_reported = any(problem.path == path for problem in project.problems)
            found += [] if is_reported else [Disagreement(path, 1, "is not UTF-8 text, or is in a merge conflict")]
        elif project.current_phases:
            found.append(Disagreement(path, 1, "is missing", note=name == "REQUIREMENTS.md"))
    return found


def repair(change: Change, root: str) -> None:
    """No repair changes the state of a phase, so one reading serves them all."""
    project = project_after(change, root)
    if _text(change, project.roadmap_path) is None or project.unreadable:
        return
    roadmap, requirements, state = (f"{root}/{name}" for name in _CHECKS)

    def mend(path: str, edit: Callable[[str], str]) -> None:
        if _text(change, path) is not None:
            rewrite(change, path, edit)

    mend(roadmap, lambda text: RoadmapCheck(roadmap, text, project).repaired())
    mend(requirements, lambda text: RequirementsCheck(requirements, text, project).repaired())
    agrees = all(left.note for left in RoadmapCheck(roadmap, change.read(roadmap) or "", project).disagreements())
    mend(state, lambda text: StateCheck(state, text, project, roadmap_agrees=agrees).repaired())


def _text(change: Change, path: str) -> str | None:
    try:
        text = change.read(path)
    except UnreadableFile:
        return None
    return None if text is None or damage(text) else text
