"""One Phase from its place in the roadmap and the contents of its folder."""

from dataclasses import replace
from typing import NamedTuple

from gsd_tui.layouts.gsd.artifacts import phase_artifacts
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.phase_index import Slot
from gsd_tui.layouts.gsd.review_fixes import without_fixed
from gsd_tui.layouts.gsd.roadmap import PlanRow, Roadmap
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.damage import damage
from gsd_tui.model.phase import Phase, Problem, Verdict, Verification
from gsd_tui.model.task import Task, TaskState


class Sources(NamedTuple):
    """All that a phase depends on outside its folder."""

    slot: Slot
    roadmap: Roadmap | None
    with_documents: bool
    # STATE says that work stopped in it, unfinished.
    is_at_work: bool


class Known(NamedTuple):
    """A phase folder, and the phase that it made together with `sources`."""

    folder: PhaseFolder
    sources: Sources
    phase: Phase
    problems: tuple[Problem, ...]


def listed_phase(slot: Slot) -> Phase:
    """Without looking into its folder."""
    entry = slot.entry
    return Phase(
        id=slot.id,
        title=slot.title or f"Phase {slot.id}",
        path=slot.path,
        milestone=slot.milestone,
        roadmap_line=entry.line + 1 if entry else None,
        goal=entry.goal if entry else "",
        requirements=entry.requirements if entry else (),
        criteria=entry.criteria if entry else (),
        ticked=bool(entry and entry.ticked),
        shipped=slot.shipped,
        archived=slot.archived,
        backlog=slot.backlog,
        second_folder=slot.second_folder,
        dropped=bool(entry and entry.dropped),
    )


def joined(reading: Reading, sources: Sources, folder: PhaseFolder, earlier: Known | None) -> Known:
    """`earlier` is what the same folder made with other sources."""
    phase = listed_phase(sources.slot)
    phase = replace(
        phase,
        tasks=_tasks(sources, phase, folder),
        verification=_verification(reading, phase, folder),
        uat=folder.uat,
        discussed=folder.discussed,
        summary_path=folder.phase_summary,
        loose_summaries=folder.loose_summaries,
        unreadable=tuple(folder.unreadable),
        uat_fixes_landed=folder.uat_fixes_landed,
        was_attended=folder.was_attended,
        waits_at_line=folder.waits_at_line,
        worked_at=folder.worked_at,
    )
    if earlier and earlier.sources.with_documents == sources.with_documents and earlier.phase.tasks == phase.tasks:
        return Known(folder, sources, replace(phase, artifacts=earlier.phase.artifacts), earlier.problems)
    phase = _with_documents(reading, phase, folder) if sources.with_documents else phase
    return Known(folder, sources, phase, (*folder.problems, *reading.problems))


def _verification(reading: Reading, phase: Phase, folder: PhaseFolder) -> Verification:
    """Later work outdates the report of every closed phase, so there only the fate of its gaps is worth asking git."""
    found = folder.verification
    if not phase.claimed:
        return folder.with_freshness(reading.files)
    is_unsure = found.written is Verdict.GAPS_FOUND and not (found.fixes_landed or phase.shipped)
    return folder.with_freshness(reading.files) if is_unsure else found


def _tasks(sources: Sources, phase: Phase, folder: PhaseFolder) -> tuple[Task, ...]:
    roadmap, entry = sources.roadmap, sources.slot.entry
    rows = [roadmap.plan_row(entry, task) if roadmap and entry else None for task in folder.tasks]
    tasks = [_task(phase, folder, task, row) for task, row in zip(folder.tasks, rows, strict=True)]
    # In a verified phase an unticked row may only lack its summary, unless STATE says that work there goes on.
    trusts_rows = sources.is_at_work or folder.verification.written is not Verdict.PASSED
    last_ticked = max((at for at, task in enumerate(tasks) if task.ticked), default=len(tasks))
    for at in range(last_ticked + 1, len(tasks)):
        if tasks[at].is_open and (tasks[at].closes_gaps or (trusts_rows and rows[at])):
            tasks[at] = replace(tasks[at], added_later=True)
    return tuple(tasks)


def _with_documents(reading: Reading, phase: Phase, folder: PhaseFolder) -> Phase:
    """With what lies beside its plans. A merge can leave its markers in any of those files."""
    known = {*folder.plans, *folder.summaries, *(problem.path for problem in folder.problems)}
    for path in (f"{folder.path}/{name}" for name in folder.names if name.endswith(".md")):
        if path not in known and (found := reading.parsed(path, damage)):
            reading.report(path, found.line, found.message)
    artifacts = tuple(phase_artifacts(reading, folder.path, folder.names, phase.id))
    return without_fixed(reading, replace(phase, artifacts=artifacts), folder.names)


def _task(phase: Phase, folder: PhaseFolder, task: Task, row: PlanRow | None) -> Task:
    if task.is_open and not task.summary_path and phase.claimed and folder.phase_summary:
        task = replace(task, state=TaskState.COMPLETED, reason="", summary_path=folder.phase_summary)
    # A person has had their say since: the summary was only not brought up to date.
    if task.paused and (phase.shipped or folder.verification.written is Verdict.PASSED):
        task = replace(task, state=TaskState.COMPLETED, reason="", paused=False, retryable=False)
    if row is None:
        return task
    head = folder.heads[task.path]
    is_cut_short = row.title.endswith("…") and task.title.startswith(row.title[:-1])
    has_better_title = (head and head.title) or is_cut_short or not row.title or row.title.upper().startswith("TBD")
    return replace(task, ticked=row.item.ticked, title=task.title if has_better_title else row.title)
