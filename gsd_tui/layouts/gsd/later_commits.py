"""How much work outside the plan has followed each open record. `model/record_age.py` says what that means."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gsd_tui.layouts.gsd.blockers import entries_before
from gsd_tui.layouts.gsd.checkpoint_words import tells_of_approval
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.verification import changed_at
from gsd_tui.model.artifact import Artifact, Attention
from gsd_tui.model.commits import Commit
from gsd_tui.model.paths import in_project
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Blocker, Project
from gsd_tui.model.record_age import LONGEST, REQUEST
from gsd_tui.store.files import ProjectFiles

# Each takes a place on a command line.
_MAX_FILES = 50


class _Work(NamedTuple):
    """Newest first, and no more than a record can outlive."""

    everything: list[Commit]
    # What no plan or quick task stands for.
    unplanned: list[Commit]
    # Each says that a person has passed a whole phase.
    approvals: list[Commit]


def with_later_commits(files: ProjectFiles, project: Project) -> Project:
    in_no_phase = [*_open_artifacts(project.artifacts), *([project.handoff.path] if project.handoff else [])]
    records = list(dict.fromkeys((*in_no_phase, *_open_records(project))))
    if not records and all(blocker.is_note for blocker in project.blockers):
        return project
    found = from_history(files, "later work", "", lambda: _recent_work(files.root))
    if found is None:
        return project
    work = _Work(*([Commit(*fields) for fields in commits] for commits in found))
    later = dict.fromkeys(records, work.unplanned) | dict.fromkeys(in_no_phase, work.everything)
    # Dating a file may read the whole history, so it is done only where the date can decide something.
    reviewed = [phase for phase in project.current_phases if work.unplanned or project.has_results_beyond(phase)]
    sources = _files_of_findings(files, reviewed)
    records = [path for path in records if later[path] or work.approvals or sources]
    times = _written_at(files, [*records, *sources.values()]) if records else {}
    times |= {spelling: times.get(path, 0) for spelling, path in sources.items()}
    phases = (_with_approval(_with_changed_files(phase, times), work.approvals, times) for phase in project.phases)
    return replace(
        project,
        phases=tuple(phases),
        blockers=_with_old_entries(files, project.blockers, work.unplanned),
        commits_since={path: sum(commit.at > times[path] for commit in later[path]) for path in records},
    )


def _open_records(project: Project) -> Iterator[str]:
    """Those of the current phases."""
    if project.position.at_checkpoint or any(_has_loose_ends(project, phase) for phase in project.current_phases):
        yield project.position.path
    for phase in project.current_phases:
        yield from (*_open_artifacts(phase.artifacts), *phase.records_of_gaps, *phase.records_of_checks)
        if phase.ends_at_checkpoint:
            yield phase.tasks[-1].summary_path or ""
        for task in phase.open_tasks:
            if task.summary_path or task.user_setup or phase.claimed or phase.doubt_about(task):
                yield task.summary_path or task.path


def _has_loose_ends(project: Project, phase: Phase) -> bool:
    """Those that no file records, and that are as old as STATE."""
    return not phase.claimed and (project.has_gone_past(phase) or any(task.user_setup for task in phase.open_tasks))


def _open_artifacts(artifacts: tuple[Artifact, ...]) -> Iterator[str]:
    return (artifact.path for artifact in artifacts if artifact.findings and artifact.attention is not Attention.NONE)


def _files_of_findings(files: ProjectFiles, phases: list[Phase]) -> dict[str, str]:
    """By the review's spelling."""
    findings = (finding for phase in phases for one in phase.artifacts for finding in one.findings)
    named = dict.fromkeys(finding.file for finding in findings if finding.file)
    inside = ((spelling, *in_project(files.root, spelling)) for spelling in list(named)[:_MAX_FILES])
    return {spelling: path for spelling, path, refusal in inside if not refusal}


def _recent_work(root: Path) -> _Work:
    from gsd_tui.runners.git_log import log, recent

    # Below the top of a repository, the commits of other folders are no work on this project.
    commits = recent(root) if (root / ".git").exists() else log(root, "--no-merges", "--max-count=1000", "--", ".")
    work = [commit for commit in commits if not commit.subject.lower().startswith(("docs", "wip"))]
    unplanned = [commit for commit in work if not (commit.names_a_plan or commit.names_a_quick_task)]
    of_phases = (commit for commit in commits if commit.phase and not commit.names_a_plan)
    return _Work(work[:LONGEST], unplanned[:LONGEST], [one for one in of_phases if tells_of_approval(one.subject)])


def _written_at(files: ProjectFiles, paths: list[str]) -> dict[str, float]:
    """By each file's own commit: the merge that brought it in is later than all that followed it on its branch."""

    def ask() -> dict[str, float]:
        from gsd_tui.runners.git import recent_history
        from gsd_tui.runners.git_log import last_changes

        wanted = paths if len(paths) <= 2 * _MAX_FILES else [FOLDER]
        return {path: commit.at for path, commit in last_changes(files.root, *recent_history(), "--", *wanted).items()}

    own = from_history(files, "own commits", paths, ask) or {}
    times = changed_at(files, paths)
    return {path: at if at == files.modified_at(path) else own.get(path, at) for path, at in times.items()}


def _with_changed_files(phase: Phase, times: Mapping[str, float]) -> Phase:
    def marked(artifact: Artifact) -> Artifact:
        known = [times[finding.file] for finding in artifact.findings if times.get(finding.file)]
        # One commit of both does not say which came first.
        if not known or times.get(artifact.path, min(known)) == min(known):
            return artifact
        return artifact._replace(files_changed=min(known) > times[artifact.path])

    artifacts = tuple(map(marked, phase.artifacts))
    return phase if artifacts == phase.artifacts else replace(phase, artifacts=artifacts)


def _with_approval(phase: Phase, approvals: list[Commit], times: Mapping[str, float]) -> Phase:
    asked = [times[path] for path in phase.records_of_checks if path in times]
    is_approved = bool(asked) and any(one.phase == phase.id and one.at >= max(asked) for one in approvals)
    return replace(phase, looks_approved=True) if is_approved else phase


def _with_old_entries(files: ProjectFiles, blockers: tuple[Blocker, ...], work: list[Commit]) -> tuple[Blocker, ...]:
    """STATE is rewritten all day, so an entry is dated by whether it was there already."""
    if len(work) < REQUEST.commits or all(blocker.is_note for blocker in blockers):
        return blockers
    path, commit = blockers[0].path, work[REQUEST.commits - 1].hash
    old = set(from_history(files, "earlier blockers", path, lambda: entries_before(files, path, commit)) or ())
    return tuple(blocker._replace(is_old=blocker.text in old) for blocker in blockers)
