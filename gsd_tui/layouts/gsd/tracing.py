"""From each requirement to the phases and plans that answer for it, in the live milestone or in an archived one."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from gsd_tui.layouts.gsd.plan_head import head_of, listed
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.reading import Reading
from gsd_tui.layouts.trace_format import Reach, Requirement, Source, Thread, TraceFormat
from gsd_tui.markdown.damage import damage
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task, TaskState
from gsd_tui.store.files import ProjectFiles

_ARCHIVED = "-REQUIREMENTS.md"


class GsdTraces(TraceFormat):
    def __init__(self, files: ProjectFiles, root: str) -> None:
        self._files = files
        self._root = root

    def sources(self) -> Iterator[Source]:
        archived = {
            entry.name.removesuffix(_ARCHIVED).lower(): entry.path
            for entry in self._files.entries(f"{self._root}/milestones")
            if entry.name.endswith(_ARCHIVED)
        }
        versions = sorted(archived, key=lambda name: (name.lstrip("v")[:1].isdigit(), order(name)), reverse=True)
        for milestone in (None, *versions):
            path = f"{self._root}/REQUIREMENTS.md" if milestone is None else archived[milestone]
            if file := self._files.parsed(path, Requirements):
                if found := damage(file.document.text):
                    raise UnreadableFile(path, found.located, found.hint)
                mapped = [(row.id, phase) for row in file.rows for phase in row.phases]
                yield Source(path, milestone, _requirements(file), mapped)

    def tracer(self, project: Project, source: Source) -> Callable[[str], list[Thread]]:
        return _Tracer(self._files, self._root, project, source).threads


def _requirements(file: Requirements) -> list[Requirement]:
    """With those that only the traceability table lists."""
    defined = {requirement.id for requirement in file.all}
    rows = {row.id: row for row in reversed(file.rows) if row.id not in defined and row.phases}
    tabled = (Requirement(row.id, "", row.line, None, Reach.CURRENT) for row in rows.values())
    return [*file.all, *sorted(tabled, key=lambda requirement: requirement.line)]


class _Tracer:
    """An id may be used again in a later milestone, so only the phases of the source's own milestone are searched."""

    def __init__(self, files: ProjectFiles, root: str, project: Project, source: Source) -> None:
        self._reading = Reading(files)
        self._project = project
        milestone = source.milestone or (None if project.current_phases else project.milestone)
        own = (
            [phase for phase in project.phases if phase.milestone == milestone] if milestone else project.current_phases
        )
        self._own = {phase.id: phase for phase in own}
        self._is_archived = source.milestone is not None
        self._named: dict[str, set[str]] = defaultdict(set)
        self._plans: dict[str, dict[str, list[Task]]] = {}
        for name, phase_id in source.mapped:
            self._named[name].add(phase_id)
        snapshot = self._reading.parsed(f"{root}/milestones/{milestone}-ROADMAP.md", Roadmap) if milestone else None
        for phase in own:
            entry = snapshot.phase(phase.id) if snapshot else None
            for name in (*phase.requirements, *(entry.requirements if entry else ()), *self._plans_of(phase)):
                self._named[name].add(phase.id)

    def threads(self, requirement: str) -> list[Thread]:
        found = []
        for identifier in sorted(self._named[requirement], key=order):
            phase = self._own.get(identifier) or self._elsewhere(identifier)
            found.append(Thread(identifier, phase, tuple(self._plans_of(phase).get(requirement, ())) if phase else ()))
        return found

    def _elsewhere(self, identifier: str) -> Phase | None:
        if not self._is_archived:
            return self._project.find_phase(identifier)
        return next((phase for phase in self._project.phases if phase.id == identifier and phase.claimed), None)

    def _plans_of(self, phase: Phase) -> dict[str, list[Task]]:
        """By the requirements that a plan names, or that its summary says it completed."""
        if phase.key not in self._plans:
            plans = self._plans[phase.key] = defaultdict(list)
            for task in (task for task in phase.tasks if task.state is not TaskState.SKIPPED):
                completed = self._reading.parsed(task.summary_path, _completed) if task.summary_path else None
                for name in {entry.split()[0].rstrip(":") for entry in (*task.requirements, *(completed or ()))}:
                    plans[name].append(task)
        return self._plans[phase.key]


def _completed(summary: str) -> tuple[str, ...]:
    return listed(head_of(summary)[0], "requirements_completed")
