"""Refreshing Dalton's roadmap, editing a phase's tasks, and closing a phase by moving it to the archive."""

from datetime import date

from gsd_tui.layouts.dalton import task_edits
from gsd_tui.layouts.dalton.access import readable, roadmap_text
from gsd_tui.layouts.dalton.completion import with_closing_note
from gsd_tui.layouts.dalton.names import ARCHIVE, PHASES, file_name, phase_files, phase_path
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.phase_order import PhaseOrder
from gsd_tui.layouts.dalton.roadmap import Roadmap
from gsd_tui.layouts.dalton.roadmap_edits import known_titles, relinked, with_plain_headings
from gsd_tui.layouts.dalton.spellings import is_blank
from gsd_tui.layouts.phase_format import PhaseFormat
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.model.actions.phases import CompletePhase
from gsd_tui.model.diagnosis import Advice
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Priority, Task, TaskState
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


class DaltonPhases(PhaseFormat):
    shows_refresh = False
    requires_proof = False

    def __init__(self, roadmap: str) -> None:
        self._roadmap = roadmap

    def require_roadmap(self, files: ProjectFiles) -> None:
        roadmap_text(Change(files), self._roadmap)

    def refresh_roadmap(self, change: Change, project: Project) -> list[Advice]:
        phase_order = self._phase_order(change)
        change.write(self._roadmap, with_plain_headings(relinked(phase_order, known_titles(project))))
        roadmap = phase_order.roadmap
        notes = [
            f"The link to {old.path} now leads to {phase_order.link(old.phase)}."
            for old in roadmap.pointers
            if old.leads_elsewhere
        ]
        notes += [f"{self._roadmap}: {message}." for _, message in roadmap.problems]
        unarchived = (phase.id for phase in project.live_phases if phase.ticked and phase.path)
        return [Advice(note) for note in notes] + [
            Advice(
                f"Phase {phase} is called completed, but is not archived.",
                [Remedy("close it", CompletePhase(phase), "c")],
            )
            for phase in unarchived
        ]

    def check_closable(self, phase: Phase) -> None:
        if phase.archived:
            raise SpecGap(f"phase {phase.id} already completed", f"It is in {phase.path}.")
        if phase.path is None:
            raise SpecGap(f"phase {phase.id} has no file", "", Remedy("plan it", PlanPhase(phase.id), "p"))

    def complete_phase(self, change: Change, project: Project, phase: Phase, attestation: str) -> None:
        source, target = phase.path or phase_path(phase.id), phase_path(phase.id, ARCHIVE)
        text = change.read(source) or ""
        _require_closed(PhaseFile(text), source)
        before = self._phase_order(change)
        live = {other: path for other, path in before.live.items() if other != phase.id}
        after = PhaseOrder(before.roadmap, live, {**before.archived, phase.id: target})
        change.write(self._roadmap, relinked(after, known_titles(project)))
        if change.read_bytes(target) is not None:
            raise SpecGap(f"{target} already exists", "Nothing was changed. Move or merge it, then run this again.")
        if attestation:
            change.write(source, with_closing_note(text, attestation, date.today()))
        change.move(source, target)

    def set_task(self, change: Change, task: Task, state: TaskState | None, priority: Priority | None) -> None:
        text = change.read(task.path) or ""
        text = text if priority is None else task_edits.with_priority(text, task.path, task.id, priority)
        change.write(task.path, text if state is None else task_edits.with_status(text, task.path, task.id, state))

    def add_task(self, change: Change, phase: Phase, title: str, acceptance: str, priority: Priority) -> Task:
        if not title.strip() or is_blank(acceptance):
            raise UsageError("a task needs a title and acceptance text", "Say what must hold when it is done.")
        path = phase.path or phase_path(phase.id)
        text = readable(change.read(path), path) or task_edits.empty_phase(phase.id, phase.title)
        task_id = task_edits.next_task_id(text, phase.id)
        text = task_edits.with_new_task(text, task_id, title, acceptance, priority)
        change.write(path, text)
        return Task(task_id, phase.id, title, path, PhaseFile(text).task(task_id, path).line + 1, priority=priority)

    def _phase_order(self, change: Change) -> PhaseOrder:
        text = roadmap_text(change, self._roadmap)
        live, archived = (phase_files(change.files.entries(folder)) for folder in (PHASES, ARCHIVE))
        return PhaseOrder(Roadmap(text), live, archived)


def _require_closed(file: PhaseFile, path: str) -> None:
    """From the bytes that are moved: the checks take a while, and a row that we cannot read may be an open task."""
    for entry in file.tasks:
        if file.task(entry.id, file_name(path)).is_open:
            raise SpecGap(f"task {entry.id} is still open", "It was opened while the phase was being reviewed.")
    for line, message in file.problems:
        raise SpecGap(f"{path}:{line + 1}: {message}", "It may be an open task. Mend or remove it.")
