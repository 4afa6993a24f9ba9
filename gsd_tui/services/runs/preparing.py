"""`context_preparer`: resolving a task's files, and finding a stored run's task again."""

from collections.abc import Callable
from dataclasses import replace

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskContext, TaskSpec
from gsd_tui.services.dialog import Hint
from gsd_tui.services.gates import require_acceptance
from gsd_tui.services.own_files import cache_path
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.runs.assignment import Assignment, step_files
from gsd_tui.services.runs.cache import cache_for, freshness, write_cache
from gsd_tui.services.runs.folder import load_record
from gsd_tui.services.runs.record import RunRecord
from gsd_tui.services.runs.released import released_files
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.spelling import Spelling


def prepare(
    workspace: Workspace, say: Callable[[Hint], None], phase: Phase | None, task: Task, spec: TaskSpec, only: str
) -> Assignment:
    """It writes the task's cache."""
    files = step_files(workspace, Step.PREPARER, phase)
    context = workspace.layout.tasks.context(files, task, spec, only, save=True)
    # On a disk that ignores letter case, a plan's `readme.md` is the project's `README.md`.
    context = replace(context, files=tuple(dict.fromkeys(map(Spelling(workspace.root).of, context.files))))
    context = _as_at_start(workspace, task, context, only)
    if only != "none" and not (context.files or context.admits):
        raise SpecGap(f"no {only} files for {task.id}", f"None of the task's files is on the {only} surface.")
    for problem in context.problems:
        say(Hint(f"{problem.path}: {problem.message}"))
    if context.cut:
        say(Hint(f"{context.cut} more files match, and were cut from the list."))
    cache = cache_for(task, spec, context, only)
    if reason := freshness(files, cache)[1]:
        say(Hint(f"{cache_path(task.id)} was stale ({reason}), and is written afresh."))
    write_cache(files, cache)
    return Assignment(phase, task, spec, context)


def _as_at_start(workspace: Workspace, task: Task, context: TaskContext, only: str) -> TaskContext:
    """What the work adds or deletes must not change what the same manifest resolves to."""
    folder = run_folder(workspace.root, task.key)
    record = load_record(folder)
    if record and record.scope and record.beginning and not record.is_over:
        manifest, was_only, files = record.scope.context.manifest, record.scope.only, record.scope.context.files
    else:
        manifest, was_only, files = released_files(folder)
    return replace(context, files=files) if manifest and (manifest, was_only) == (context.manifest, only) else context


def find_task(workspace: Workspace, key: str) -> tuple[Phase, Task] | None:
    found = ((phase, task) for phase in workspace.project().phases for task in phase.tasks if task.key == key)
    return next(found, None)


def stored_assignment(workspace: Workspace, record: RunRecord) -> Assignment:
    """As the run last knew it. It serves for a look at the run, and for what follows its landing."""
    found = find_task(workspace, record.task.key) if record.phase else None
    context = record.scope.context if record.scope else TaskContext((), "", ())
    return Assignment(found[0] if found else None, record.task, record.quick_spec or TaskSpec(()), context)


def current_assignment(workspace: Workspace, record: RunRecord) -> Assignment:
    """As the project has it now."""
    layout, only = workspace.layout.tasks, record.policy.only
    if record.quick_spec:
        return prepare(workspace, lambda _: None, None, record.task, record.quick_spec, only)
    if (found := find_task(workspace, record.task.key)) is None:
        hint = "It may be on another branch, or in another workstream. The run's work is kept."
        raise SpecGap(f"task {record.task.id} is not in the project", hint)
    phase, task = found
    spec = layout.spec(step_files(workspace, Step.LOADER, phase), phase, task)
    require_acceptance(task, spec)
    return prepare(workspace, lambda _: None, phase, task, spec, only)


def is_closed(workspace: Workspace, record: RunRecord) -> bool:
    if record.quick_spec:
        return workspace.files.exists(record.task.path)
    found = find_task(workspace, record.task.key)
    return found is not None and not found[1].is_open
