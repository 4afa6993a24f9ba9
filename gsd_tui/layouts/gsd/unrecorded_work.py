"""Git as evidence of work that was done without its record, in phases that their owner has gone past.

Squashed merges and work without GSD's executor leave code and no summary. Later phases change shared files too, so it
takes most of the files that the plans name, and one of them must be new since the plans were written. Likewise a small
gap gets a commit and no plan, and nobody updates the report. Neither closes a task or a phase.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.plan_files import listed_files
from gsd_tui.layouts.gsd.plan_head import plan_head
from gsd_tui.layouts.gsd.verification import changed_at
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.commits import Commit
from gsd_tui.model.ids import order
from gsd_tui.model.paths import is_planning, is_under, normalised
from gsd_tui.model.patterns import deferred
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles

_SAYS_FIXED = deferred(r"(?<!not )\b(?:fixed|resolved)\b")
_MOST = 2 / 3
# Each phase costs a process or two after every commit, and each path a place on a command line.
_MAX_PHASES, _MAX_PATHS = 12, 100


def with_unrecorded_work(files: ProjectFiles, project: Project) -> Project:
    unfinished = (phase for phase in project.current_phases if phase.open_tasks or phase.has_gaps)
    behind = [phase for phase in unfinished if _is_behind(project, phase)][-_MAX_PHASES:]
    built = _with_files_written(files, behind)
    fixed = {phase.key for phase in behind if phase.has_gaps and _has_fix_commit(files, phase)}

    def marked(phase: Phase) -> Phase:
        is_built, is_fixed = phase.key in built, phase.key in fixed
        return replace(phase, looks_built=is_built, looks_fixed=is_fixed) if is_built or is_fixed else phase

    return replace(project, phases=tuple(map(marked, project.phases))) if built or fixed else project


def _is_behind(project: Project, phase: Phase) -> bool:
    position = project.position
    if phase.id == position.phase and not phase.claimed:
        # "Completed" may speak of one plan, where its owner keeps summaries at all.
        return (position.phase_complete or position.milestone_complete) and not phase.has_results
    is_before_state = position.phase is not None and order(position.phase) > order(phase.id)
    return phase.claimed or project.has_results_beyond(phase) or is_before_state


def _has_fix_commit(files: ProjectFiles, phase: Phase) -> bool:
    """One such as `fix(03): sort by name`, since the last change of each record that has its gaps."""
    found = from_history(files, "fix commits", "", lambda: _fix_commits(files.root)) or ()
    times = [commit.at for commit in (Commit(*fields) for fields in found) if commit.phase == phase.id]
    records = [session.path for session in phase.uat if any(test.is_unresolved_issue for test in session.tests)]
    if phase.verification.path and phase.verification.written is Verdict.GAPS_FOUND:
        records.append(phase.verification.path)
    return bool(times) and max(times) >= max(changed_at(files, records).values())


def _fix_commits(root: Path) -> list[Commit]:
    from gsd_tui.runners.git_log import recent

    return [one for one in recent(root) if one.phase and (one.kind == "fix" or _SAYS_FIXED.search(one.subject))]


def _with_files_written(files: ProjectFiles, phases: Sequence[Phase]) -> set[str]:
    """The keys of those whose open plans look built."""
    asked = {phase.open_tasks[0].path: paths for phase in phases if (paths := _named_paths(files, phase))}
    built = from_history(files, "written files", asked, lambda: _built(files.root, asked)) if asked else None
    return {phase.key for phase in phases if any(task.path in (built or ()) for task in phase.open_tasks)}


def _named_paths(files: ProjectFiles, phase: Phase) -> list[str]:
    # A summary that stopped short speaks for itself, and a fix changes files that its phase has changed already.
    if any(task.summary_path or task.closes_gaps for task in phase.open_tasks):
        return []
    heads = filter(None, (Reading(files).parsed(task.path, plan_head) for task in phase.open_tasks))
    paths = filter(None, (normalised(name) for head in heads for name in listed_files(head.file_keys)))
    return [path for path in dict.fromkeys(paths) if not is_planning(path)][:_MAX_PATHS]


def _built(root: Path, paths_by_plan: dict[str, list[str]]) -> list[str]:
    from gsd_tui.runners.git_log import additions

    planned_in = additions(root, "--", *paths_by_plan)
    return [plan for plan, commit in planned_in.items() if _were_written(root, paths_by_plan[plan], commit.hash)]


def _were_written(root: Path, paths: Sequence[str], since: str) -> bool:
    """In that commit or later. A repository's first commit shows nothing, as it adds all that there was."""
    from gsd_tui.runners.git_log import additions, last_changes

    commits = (f"{since}^..HEAD", "--", *paths)
    changed = last_changes(root, *commits)
    written = sum(any(is_under(name, path) for name in changed) for path in paths)
    return written >= _MOST * len(paths) and bool(additions(root, *commits))
