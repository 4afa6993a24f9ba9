"""`planning/` as a Project."""

from collections.abc import Iterable
from dataclasses import replace

from gsd_tui.layouts.dalton.names import (
    ARCHIVE,
    PHASES,
    is_placeholder,
    not_whole,
    odd_number,
    phase_files,
    phase_of_file,
    roadmap_path,
)
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.phase_order import PhaseOrder
from gsd_tui.layouts.dalton.roadmap import Roadmap, Role
from gsd_tui.layouts.dalton.task_entry import TaskEntry
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.damage import damage
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Feature, Position, Project
from gsd_tui.model.task import Task, TaskState


def read_project(reading: Reading) -> Project:
    path = roadmap_path(reading.files)
    roadmap = reading.parsed(path, Roadmap) or Roadmap("")
    phase_order = PhaseOrder(roadmap, _listed(reading, PHASES), _listed(reading, ARCHIVE))
    _report_roadmap(reading, path, phase_order)
    phases = [_phase(reading, phase_order.phase(phase)) for phase in phase_order.ids]
    _report_shared_ids(reading, phases)
    _report_placeholders(reading, path, phases)
    if lacks_roadmap := bool(phases) and not reading.files.exists(path):
        reading.report(path, 1, "is missing, and no task runs without it")
    project = project_of(phase_order, path, phases)
    name = project.name or reading.files.root.name
    return replace(project, name=name, problems=tuple(reading.problems), lacks_roadmap=lacks_roadmap)


def project_of(phase_order: PhaseOrder, path: str, phases: Iterable[Phase]) -> Project:
    return Project(
        layout="dalton",
        name=phase_order.roadmap.title,
        roadmap_path=path,
        phases=tuple(phases),
        features=frozenset({Feature.TASK_STATUS, Feature.ACTIVE_PHASE}),
        position=Position(phase_order.active, next_phase=next(iter(phase_order.wanted(Role.NEXT)), None)),
    )


def with_file(phase: Phase, path: str, file: PhaseFile) -> Phase:
    tasks = sorted((_task(phase, path, entry) for entry in file.tasks), key=lambda task: order(task.id))
    return replace(
        phase,
        title=(file.title or phase.title) if phase.title == f"Phase {phase.id}" else phase.title,
        goal=phase.goal or " ".join(file.points_of("scope")),
        criteria=file.points_of("definition of done"),
        tasks=tuple(tasks),
    )


def _task(phase: Phase, path: str, entry: TaskEntry) -> Task:
    state, reason = entry.state, ""
    if state is TaskState.BLOCKED:
        reason = f'its status is "{entry.status_text}"' if entry.status_text else "it is marked so"
    return Task(
        id=entry.id,
        phase=phase.id,
        title=entry.title or entry.id,
        path=path,
        line=entry.line + 1,
        number=entry.id.rpartition("-")[2].lstrip("0"),
        state=state,
        reason=reason,
        priority=entry.priority,
        lacks_acceptance=state is not TaskState.COMPLETED and not entry.acceptance,
        summary_path=path if state is TaskState.COMPLETED and entry.has_evidence else None,
    )


def _listed(reading: Reading, folder: str) -> dict[str, str]:
    entries = reading.entries(folder)
    found = phase_files(entries)
    for entry in entries:
        phase = phase_of_file(entry.path)
        if phase in found and found[phase] != entry.path:
            reading.report(entry.path, 1, f"is not read, since phase {phase} is in {found[phase]}")
        elif phase is None and entry.name.lower().endswith(".md") and (odd := odd_number(entry.name)):
            reading.report(entry.path, 1, not_whole(odd))
    return found


def _phase(reading: Reading, phase: Phase) -> Phase:
    if phase.path is None or (file := reading.parsed(phase.path, PhaseFile)) is None:
        return phase
    for line, message in sorted(file.problems):
        reading.report(phase.path, line + 1, message)
    if not phase.archived:
        _report_placeholder(reading, phase.path, 1, file.title)
    return with_file(phase, phase.path, file)


def _report_roadmap(reading: Reading, path: str, phase_order: PhaseOrder) -> None:
    roadmap = phase_order.roadmap
    if found := damage(roadmap.document.text):
        reading.report(path, found.line, found.message)
    for line, message in roadmap.problems:
        reading.report(path, line + 1, message)
    mend = "refreshing the roadmap relinks it"
    for pointer in roadmap.pointers:
        if pointer.leads_elsewhere:
            reading.report(path, pointer.line + 1, f"{pointer.path} is not in {PHASES}/; {mend}")
        elif pointer.role is Role.ACTIVE and pointer.phase not in phase_order.wanted(Role.ACTIVE):
            why = "does not exist" if phase_order.is_open(pointer.phase) else "is closed"
            reading.report(path, pointer.line + 1, f"the active phase, {pointer.phase}, {why}; {mend}")


def _report_placeholders(reading: Reading, path: str, phases: Iterable[Phase]) -> None:
    for phase in (phase for phase in phases if not phase.archived):
        titles = [(task.path, task.line, task.title) for task in phase.open_tasks]
        for where, line, title in [(path, phase.roadmap_line, phase.title), *titles]:
            if line:
                _report_placeholder(reading, where, line, title)


def _report_placeholder(reading: Reading, path: str, line: int, title: str) -> None:
    if is_placeholder(title):
        reading.report(path, line, f"the title {title} is still the template's placeholder")


def _report_shared_ids(reading: Reading, phases: Iterable[Phase]) -> None:
    """Manifests and caches are named by the id alone."""
    first: dict[str, Task] = {}
    for task in (task for phase in phases if not phase.archived for task in phase.tasks):
        if (other := first.setdefault(task.id.lower(), task)) is not task:
            reading.report(task.path, task.line, f"duplicate task id {task.id}, also in {other.path}")
