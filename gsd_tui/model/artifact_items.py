"""The inbox items of reviews, audits and the other artifacts."""

from collections.abc import Iterator

from gsd_tui.model.artifact import Artifact, Attention
from gsd_tui.model.inbox_item import InboxItem, InboxKind
from gsd_tui.model.moments import is_newer
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.record_age import CHECKLIST, FAULT, NOTE, REQUEST, STANDING, is_old

_LIFETIMES = {"review": FAULT, "security": CHECKLIST, "setup": REQUEST}


def artifact_items(project: Project, phase: Phase | None) -> Iterator[InboxItem]:
    """Those in a phase's folder, or those in none."""
    for artifact in (phase or project).artifacts:
        if artifact.findings and artifact.attention is not Attention.NONE:
            place = (artifact.phase, artifact.path, artifact.findings[0].line)
            yield InboxItem(
                InboxKind.ARTIFACT,
                *place,
                artifact.message,
                leftover=_is_early(phase, artifact) if phase else _is_outlived(project, artifact),
                older=_is_old_artifact(project, phase, artifact),
                can_wait=artifact.attention is Attention.QUIET,
                artifact=artifact,
            )


def _is_old_artifact(project: Project, phase: Phase | None, artifact: Artifact) -> bool:
    if artifact.files_changed is not None:
        return artifact.files_changed or is_old(project, phase, artifact.path, STANDING)
    if any(is_newer(other.worked_at, artifact.written_at) for other in project.current_phases):
        return True
    lifetime = _LIFETIMES.get(artifact.kind, NOTE)
    homes = (phase or project.find_phase(finding.phase) for finding in artifact.findings)
    return all((home and home.shipped) or is_old(project, home, artifact.path, lifetime) for home in homes)


def _is_early(phase: Phase, artifact: Artifact) -> bool:
    """What one plan puts off, the next often deals with. The rest can wait for the phase's end."""
    return artifact.kind == "deferred" and phase.has_results and bool(phase.open_tasks)


def _is_outlived(project: Project, artifact: Artifact) -> bool:
    """Of an artifact in no phase's folder: its milestone has shipped, or it is an audit that work has answered."""
    written_at = artifact.written_at
    # MILESTONES.md need not give a date, and shipping rewrites STATE.
    shipped_at = project.shipped_at or (project.position.updated_at if project.has_shipped else None)
    if is_newer(shipped_at, written_at):
        return True
    name = artifact.path.rpartition("/")[2].lower()
    is_anothers = (
        name[1:2].isdigit() and project.milestone is not None and not name.startswith(f"{project.milestone}-".lower())
    )
    is_answered = any(is_newer(phase.worked_at, written_at) for phase in project.current_phases)
    is_early = _lists_work_to_come(project, artifact)
    return artifact.kind == "audit" and (project.is_between_milestones or is_anothers or is_answered or is_early)


def _lists_work_to_come(project: Project, audit: Artifact) -> bool:
    """Made halfway, an audit finds the requirements of the phases that are not built yet."""
    unbuilt = (phase for phase in project.current_phases if not (phase.is_built or phase.claimed))
    owed = {requirement for phase in unbuilt for requirement in phase.requirements}
    return 2 * sum(finding.text.partition(":")[0] in owed for finding in audit.findings) >= len(audit.findings)
