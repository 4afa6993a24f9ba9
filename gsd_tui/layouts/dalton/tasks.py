"""Dalton's side of the task loop."""

from dataclasses import replace
from datetime import date

from gsd_tui.layouts.dalton.access import inside, readable, roadmap_text
from gsd_tui.layouts.dalton.completion import reopened, result_of, with_completion
from gsd_tui.layouts.dalton.details import Label
from gsd_tui.layouts.dalton.names import (
    ARCHIVE,
    CONTEXT,
    DRAFTS,
    FOLDER,
    INDEX,
    MAP_TEMPLATE,
    PHASES,
    WORKSPACE_MAP,
    file_name,
    phase_files,
    phase_path,
)
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.phase_order import PhaseOrder
from gsd_tui.layouts.dalton.reader import project_of, with_file
from gsd_tui.layouts.dalton.roadmap import Roadmap, Role
from gsd_tui.layouts.dalton.roadmap_edits import relinked
from gsd_tui.layouts.dalton.task_edits import with_status
from gsd_tui.layouts.task_format import TaskFormat
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import padded
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Position, Project
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.work import AntiPattern, Evidence, Step, TaskContext, TaskResult, TaskSpec
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard
from gsd_tui.store.outputs import write_output

_PHASE_FILES = (f"{PHASES}/*", f"{ARCHIVE}/*")


class DaltonTasks(TaskFormat):
    def __init__(self, roadmap: str) -> None:
        self._roadmap = roadmap

    def guard(self, step: Step, phase: Phase | None) -> Guard:
        own_file = (phase.path,) if phase and phase.path and is_under(phase.path, PHASES) else ()
        match step:
            case Step.NORMALIZER:
                return Guard(step, writes=(self._roadmap,), lists=(PHASES,))
            case Step.RESOLVER:
                return Guard(step, reads=(self._roadmap,))
            case Step.LOADER:
                return Guard(step, reads=_PHASE_FILES)
            case Step.PREPARER:
                writes = (f"{CONTEXT}/*.manifest.json", WORKSPACE_MAP)
                return Guard(step, reads=(INDEX, MAP_TEMPLATE, *_PHASE_FILES), writes=writes)
            case Step.COMPLETE:
                return Guard(step, writes=own_file)
            case Step.PLANNER:
                return Guard(step, writes=(*own_file, f"{DRAFTS}/*"))
        return Guard(step)

    def repair_roadmap(self, change: Change) -> None:
        """A link that leads out of the phases is left for the loader's guard to refuse: it may be meant."""
        roadmap = self._read_roadmap(change)
        if any(pointer.leads_elsewhere for pointer in roadmap.under(Role.ACTIVE)[:1]):
            return
        live = phase_files(change.files.entries(PHASES))
        phase_order = PhaseOrder(roadmap, live, _archived(change.files, roadmap))
        links = _links(roadmap)
        is_misspelled = any(
            phase_order.is_open(phase) and phase_order.link(phase) != path for phase, path in links.items()
        )
        is_spent = not all(map(phase_order.is_open, links)) or phase_order.active in roadmap.named(Role.NEXT)
        if is_misspelled or is_spent or _first(roadmap, Role.ACTIVE) != phase_order.active:
            change.write(self._roadmap, relinked(phase_order))

    def outline(self, change: Change) -> Project:
        """Only the active and the next phase have a path: the one that the roadmap gives."""
        roadmap = self._read_roadmap(change)
        phase_order, links = PhaseOrder(roadmap, {}, {}), _links(roadmap)
        phases = [replace(phase_order.phase(phase), path=links.get(phase)) for phase in phase_order.ids]
        position = Position(_first(roadmap, Role.ACTIVE), next_phase=_first(roadmap, Role.NEXT))
        return replace(project_of(phase_order, self._roadmap, phases), position=position)

    def load_phase(self, files: ProjectFiles, phase: Phase) -> Phase:
        path = phase.path or phase_path(phase.id)
        return with_file(phase, path, _phase_file(files, phase, path))

    def spec(self, files: ProjectFiles, phase: Phase, task: Task) -> TaskSpec:
        file = _phase_file(files, phase, task.path)
        entry = file.task(task.id, file_name(task.path))
        return TaskSpec(
            acceptance=entry.acceptance,
            objective="\n".join(entry.values(Label.NOTES)),
            files=entry.manifest,
            verification="\n".join(entry.acceptance),
            deletes=entry.values(Label.DELETED),
            decisions=file.points_of("(?:key )?decisions"),
        )

    def anti_patterns(self, files: ProjectFiles, phase: Phase) -> list[AntiPattern]:
        return []

    def context(self, files: ProjectFiles, task: Task, spec: TaskSpec, only: str, *, save: bool) -> TaskContext:
        from gsd_tui.layouts.dalton.context.prepare import prepare

        return prepare(files, task.id, spec.files, only, save=save)

    def back_up(self, files: ProjectFiles, phase: Phase | None) -> None:
        """The loop makes the copies and no step does, so they have a guard of their own."""
        path = phase.path if phase else self._roadmap
        guard = Guard(
            "backup", reads=(self._roadmap, f"{PHASES}/*"), writes=(f"{self._roadmap}.bak", f"{PHASES}/*.bak")
        )
        files = files.guarded(guard)
        if path and (data := files.read_bytes(path)) is not None:
            write_output(files, f"{path}.bak", data)

    def mark_started(self, change: Change, phase: Phase, task: Task) -> None:
        change.write(task.path, with_status(change.read(task.path) or "", task.path, task.id, TaskState.IN_PROGRESS))

    def complete(self, change: Change, phase: Phase, task: Task, evidence: Evidence) -> None:
        text = change.read(task.path) or ""
        change.write(task.path, with_completion(text, task.path, task.id, evidence, date.today()))

    def result(self, files: ProjectFiles, task: Task) -> TaskResult:
        file = files.parsed(task.path, PhaseFile)
        entries = [entry for entry in file.entries if entry.id == task.id] if file else []
        # A finished task may be listed twice, and only one of the two has its date.
        return max(map(result_of, entries), key=lambda result: result.completed or date.min, default=TaskResult())

    def reopen(self, change: Change, phase: Phase | None, task: Task) -> None:
        if is_under(task.path, ARCHIVE):
            raise SpecGap(f"the phase of {task.id} is closed", f"Move {task.path} back to {PHASES}/ first.")
        change.write(task.path, reopened(change.read(task.path) or "", task.path, task.id))

    def is_record(self, path: str) -> bool:
        return is_under(path.lower(), FOLDER)

    def _read_roadmap(self, change: Change) -> Roadmap:
        roadmap = Roadmap(roadmap_text(change, self._roadmap))
        if roadmap.odd_active and not roadmap.named(Role.ACTIVE):
            hint = f"Phases are whole numbers. Renumber it in {self._roadmap} and in its file's name."
            raise SpecGap(f"the active phase, {roadmap.odd_active}, is not a whole number", hint)
        return roadmap


def _first(roadmap: Roadmap, role: Role) -> str | None:
    return next(iter(roadmap.named(role)), None)


def _links(roadmap: Roadmap) -> dict[str, str]:
    """The path that the roadmap gives for the active and for the next phase."""
    links: dict[str, str] = {}
    for role in (Role.ACTIVE, Role.NEXT):
        if phase := _first(roadmap, role):
            linked = next((pointer.path for pointer in roadmap.under(role)), None)
            links.setdefault(phase, linked or phase_path(phase))
    return links


def _archived(files: ProjectFiles, roadmap: Roadmap) -> dict[str, str]:
    """The archive is not the normalizer's to list, so it asks only whether a phase's usual names are there."""
    names = [(pointer.phase, pointer.path) for pointer in roadmap.pointers]
    for phase in {*roadmap.sections, *(pointer.phase for pointer in roadmap.pointers)}:
        names += [(phase, phase_path(number, ARCHIVE)) for number in (padded(phase), phase)]
    return {phase: path for phase, path in names if path and is_under(path, ARCHIVE) and files.exists(path)}


def _phase_file(files: ProjectFiles, phase: Phase, path: str) -> PhaseFile:
    file = files.parsed(inside(files, path), PhaseFile)
    if file is None:
        plan = Remedy("plan the phase", PlanPhase(phase.id), "p")
        raise SpecGap(f"{Step.LOADER} PHASE_FILE", f"{path} does not exist.", plan)
    readable(file.document.text, path)
    return file
