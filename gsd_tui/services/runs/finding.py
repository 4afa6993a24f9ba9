"""Finding runs by the ids that people type."""

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.loop import ListRuns
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import known_id, order
from gsd_tui.model.run import RunState, RunSummary
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.workspace import Workspace


def latest_runs(workspace: Workspace) -> list[RunSummary]:
    """One for each id, which another workstream or milestone may use too: this project's task comes first."""
    index = read_run_index(workspace.root)
    if not index.runs:
        return []
    tasks = {task.key: task for phase in workspace.project(runs=index).live_phases for task in phase.tasks}

    def is_current(run: RunSummary) -> bool:
        if run.state is not RunState.LANDED:
            return run.key not in tasks or tasks[run.key].is_open or run.state.is_active
        # An undo, or another branch, may have taken the landing back.
        return not tasks[run.key].is_open if run.key in tasks else workspace.files.exists(run.key.rpartition("#")[0])

    ranked = sorted(filter(is_current, index.runs.values()), key=lambda run: (run.key in tasks, run.updated_at))
    named = (run._replace(title=tasks[run.key].short_title) if run.key in tasks else run for run in ranked)
    return sorted({run.task: run for run in named}.values(), key=lambda run: (run.phase is None, order(run.task)))


def find_run(workspace: Workspace, task: str) -> RunSummary:
    runs = {run.task: run for run in latest_runs(workspace)}
    if found := runs.get(known_id(task, runs)):
        return found
    raise SpecGap(f"{task} has no run", "", Remedy("list the runs", ListRuns()))
