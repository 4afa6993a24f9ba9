"""What git shows of the work that has followed each open record. `model/record_age.py` says what that means."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from gsd_tui.layouts.gsd.blockers import entries_before
from gsd_tui.layouts.gsd.checkpoint_words import closes_a_phase, tells_of_approval
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.recent_work import RecentWork, recent_work
from gsd_tui.layouts.gsd.verification import changed_at
from gsd_tui.model.artifact import Artifact, Attention
from gsd_tui.model.commits import Commit, scope_key
from gsd_tui.model.moments import ONE_SITTING
from gsd_tui.model.paths import in_project
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Blocker, LaterWork, Project
from gsd_tui.model.record_age import BLOCKER_COMMITS
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.store.files import ProjectFiles

# Each takes a place on a command line.
_MAX_FILES = 50


def with_later_commits(files: ProjectFiles, project: Project) -> Project:
    homes: dict[str, Phase | None] = dict.fromkeys(_open_artifacts(project.artifacts))
    if any(task.user_setup for phase in project.current_phases for task in phase.open_tasks):
        homes[project.position.path] = None
    homes |= {path: phase for phase in project.current_phases for path in _open_records(project, phase)}
    homes |= {project.handoff.path: None} if project.handoff else {}
    if not homes and all(blocker.is_note for blocker in project.blockers):
        return project
    recent = recent_work(files)
    if recent is None:
        return project
    sources = _files_of_findings(files, project.current_phases)
    times = _written_at(files, [*homes, *sources.values()]) if homes else {}
    times |= {spelling: times.get(path, 0) for spelling, path in sources.items()}
    if project.handoff:
        times[project.handoff.path] += ONE_SITTING.total_seconds()
    releases = _releases(files, project, {phase.milestone for phase in homes.values() if phase and phase.milestone})
    return replace(
        project,
        phases=tuple(_with_changed_files(phase, times) for phase in project.phases),
        blockers=_with_old_entries(files, project.blockers, recent.steps),
        later_work={path: _since(times[path], phase, recent, releases) for path, phase in homes.items()},
    )


def _since(written_at: float, phase: Phase | None, recent: RecentWork, releases: Mapping[str, float]) -> LaterWork:
    answers = [one for one in recent.answers if phase and one.phase == phase.id and one.at >= written_at]
    approvals = [one for one in answers if tells_of_approval(one.subject)]
    return LaterWork(
        commits=sum(commit.at > written_at for commit in recent.work),
        unplanned=sum(commit.at > written_at for commit in recent.unplanned),
        is_approved=any(not one.names_a_plan for one in approvals),
        approved_plans=frozenset(scope_key(one.scope) for one in approvals if one.names_a_plan),
        # GSD's closing commit holds the report, whatever that says.
        is_closed=any(closes_a_phase(one.subject) and one.at > written_at for one in answers),
        is_released=phase is not None and releases.get(phase.milestone or "", -1) >= written_at,
    )


def _open_records(project: Project, phase: Phase) -> Iterator[str]:
    yield from (*_open_artifacts(phase.artifacts), *phase.records_of_gaps, *phase.records_of_checks)
    position = project.position
    is_stopped = position.at_checkpoint and position.stopped_phase == phase.id
    if is_stopped:
        yield position.path
    if phase.waits_at_line:
        yield phase.tasks[-1].summary_path or ""
    for task in phase.open_tasks:
        if task.summary_path or task.user_setup or phase.claimed or phase.doubt_about(task):
            yield task.summary_path or task.path


def _open_artifacts(artifacts: tuple[Artifact, ...]) -> Iterator[str]:
    return (artifact.path for artifact in artifacts if artifact.findings and artifact.attention is not Attention.NONE)


def _files_of_findings(files: ProjectFiles, phases: list[Phase]) -> dict[str, str]:
    """By the review's spelling."""
    findings = (finding for phase in phases for one in phase.artifacts for finding in one.findings)
    named = dict.fromkeys(finding.file for finding in findings if finding.file)
    inside = ((spelling, *in_project(files.root, spelling)) for spelling in list(named)[:_MAX_FILES])
    return {spelling: path for spelling, path, refusal in inside if not refusal}


def _releases(files: ProjectFiles, project: Project, milestones: set[str]) -> dict[str, float]:
    """When each was tagged. Owners often release a milestone and never archive it."""
    built = sorted(name for name in milestones if all(one.claimed or one.is_built for one in project.phases_of(name)))

    def ask() -> dict[str, float]:
        from gsd_tui.runners.git_log import AS_AUTHORED, log

        found: dict[str, float] = {}
        for name in built:
            number = name.removeprefix("v")
            tags = (f"refs/tags/{lead}{number}{patch}" for lead in ("v", "") for patch in ("", ".0"))
            tagged = log(files.root, AS_AUTHORED, "--no-walk", "--ignore-missing", *tags, "--")
            found |= {name: tagged[0].at} if tagged else {}
        return found

    repository = git_folder(files.root)
    return (built and repository and from_history(files, "releases", (built, repository.tags_stamp), ask)) or {}


def _written_at(files: ProjectFiles, paths: list[str]) -> dict[str, float]:
    """By each file's own commit: the merge that brought it in is later than all that followed it on its branch."""

    def ask() -> dict[str, float]:
        from gsd_tui.runners.git import recent_history
        from gsd_tui.runners.git_log import AS_AUTHORED, last_changes

        wanted = paths if len(paths) <= 2 * _MAX_FILES else [FOLDER]
        changes = last_changes(files.root, AS_AUTHORED, *recent_history(), "--", *wanted)
        return {path: commit.at for path, commit in changes.items()}

    own = from_history(files, "own commits as authored", paths, ask) or {}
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


def _with_old_entries(files: ProjectFiles, blockers: tuple[Blocker, ...], latest: list[Commit]) -> tuple[Blocker, ...]:
    """STATE is rewritten all day, so an entry is dated by whether it was there already."""
    if len(latest) < BLOCKER_COMMITS or all(blocker.is_note for blocker in blockers):
        return blockers
    path, commit = blockers[0].path, latest[-1].hash
    old = set(from_history(files, "standing blockers", path, lambda: entries_before(files, path, commit)) or ())
    return tuple(blocker._replace(is_old=blocker.text in old) for blocker in blockers)
