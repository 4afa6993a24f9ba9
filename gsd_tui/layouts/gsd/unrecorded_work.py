"""Git as evidence that open plans were built all the same: their owner went on, and their files are there.

Squashed merges and work without GSD's executor leave code and no summary. Later phases change shared files too, so it
takes most of the files that the plans name, and one of them must be new since the plans were written.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.layouts.gsd.plan_files import listed_files
from gsd_tui.layouts.gsd.plan_head import plan_head
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.paths import is_planning, is_under, normalised
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles

_MOST = 2 / 3
# Each phase costs a process or two after every commit, and each path a place on a command line.
_MAX_PHASES, _MAX_PATHS = 12, 100


def with_unrecorded_work(files: ProjectFiles, project: Project) -> Project:
    asked = {
        phase.open_tasks[0].path: paths
        for phase in _gone_past(project)[-_MAX_PHASES:]
        if (paths := _named_paths(files, phase))
    }
    built = from_history(files, "unrecorded work", asked, lambda: _built(files.root, asked)) if asked else None
    if not built:
        return project

    def marked(phase: Phase) -> Phase:
        return replace(phase, looks_built=True) if phase.open_tasks and phase.open_tasks[0].path in built else phase

    return replace(project, phases=tuple(map(marked, project.phases)))


def _gone_past(project: Project) -> list[Phase]:
    """A summary that stopped short speaks for itself, and a fix changes files that its phase has changed already."""
    phases = (phase for phase in project.current_phases if phase.claimed or project.has_results_beyond(phase))
    return [
        phase
        for phase in phases
        if phase.open_tasks and not any(task.summary_path or task.closes_gaps for task in phase.open_tasks)
    ]


def _named_paths(files: ProjectFiles, phase: Phase) -> list[str]:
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
