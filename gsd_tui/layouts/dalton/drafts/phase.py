"""A draft of phase_<n>.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gsd_tui.layouts.dalton.details import Label
from gsd_tui.layouts.dalton.names import DRAFTS, phase_path
from gsd_tui.layouts.dalton.phase_file import ACTIVE_TASKS, PhaseFile
from gsd_tui.layouts.dalton.spellings import priority_in
from gsd_tui.layouts.dalton.task_edits import empty_phase, next_task_id, with_new_task, with_priority
from gsd_tui.layouts.dalton.task_entry import TaskEntry
from gsd_tui.layouts.dalton.tasks import DaltonTasks
from gsd_tui.layouts.draft_format import (
    MAX_TASKS,
    Fault,
    Subject,
    blank,
    count_faults,
    require_short_list,
    task_faults,
)
from gsd_tui.layouts.outline import Entry, read_guidance, same_words
from gsd_tui.markdown.blocks import with_block
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.phases import RefreshRoadmap
from gsd_tui.model.diagnosis import Advice
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Priority, TaskState
from gsd_tui.model.work import Step
from gsd_tui.store.change import FileEdit
from gsd_tui.store.files import ProjectFiles


class PhaseDraft(Subject):
    def __init__(self, project: Project, phase: Phase) -> None:
        self.name = f"the plan for phase {phase.id}"
        self.draft_path = f"{DRAFTS}/phase_{phase.id}.md"
        self.target = phase.path or phase_path(phase.id)
        self._project = project
        self._phase = replace(phase, path=self.target)
        self._tasks = DaltonTasks(project.roadmap_path)
        self.guard = self._tasks.guard(Step.PLANNER, self._phase)

    def compose(self, files: ProjectFiles, guidance: str) -> str:
        general, entries = read_guidance(guidance)
        require_short_list(entries)
        phase, text = self._phase, files.read_text(self.target) or ""
        if not text.strip():
            title = general.title if phase.roadmap_line is None and general.title else phase.title
            text = _with_scope(empty_phase(phase.id, title), phase.goal)
        text = _with_scope(text, " ".join([*general["goal"], general.prose]))
        if not entries and not any(task.is_open for task in PhaseFile(text).tasks):
            entries = [Entry(blank("what the task does"))]
        for entry in entries:
            known = next((task for task in PhaseFile(text).tasks if same_words(task.title, entry.title)), None)
            if known is None:
                text = self._with_task(text, entry, general)
            elif known.is_open:
                text = self._with_more(text, known, entry)
        return text

    def _with_task(self, text: str, entry: Entry, general: Entry) -> str:
        task_id, paths = next_task_id(text, self._phase.id), _paths(entry) or _paths(general)
        lines = [*(entry["acceptance"] or [blank("what must be true")]), *_passing(entry["tests"] or general["tests"])]
        lines += [f"{Label.MANIFEST}: {', '.join(paths)}"] if paths else []
        text = with_new_task(text, task_id, entry.title, "\n".join(lines), _priority(entry) or Priority.MEDIUM)
        return _with_details(text, task_id, {Label.NOTES: _notes(entry)})

    def _with_more(self, text: str, task: TaskEntry, entry: Entry) -> str:
        if priority := _priority(entry):
            text = with_priority(text, self.target, task.id, priority)
        criteria = [*entry["acceptance"], *_passing(entry["tests"])]
        wanted = {Label.ACCEPTANCE: criteria, Label.MANIFEST: _paths(entry), Label.NOTES: _notes(entry)}
        had = (*task.acceptance, *task.manifest, *task.values(Label.NOTES))
        lacking = {
            label: [new for new in values if not any(same_words(new, old) for old in had)]
            for label, values in wanted.items()
        }
        return _with_details(text, task.id, lacking)

    def faults(self, files: ProjectFiles, draft: str) -> list[Fault]:
        before, after = PhaseFile(files.read_text(self.target) or ""), PhaseFile(draft)
        still_open = [task for task in after.tasks if task.is_open]
        faults = [*_history_faults(before, after)]
        faults += count_faults(self._phase.id, [task.line + 1 for task in still_open])
        faults += [Fault(line + 1, message) for line, message in after.problems]
        others = (task for phase in self._project.live_phases if phase.id != self._phase.id for task in phase.tasks)
        elsewhere = {task.id.lower(): task.path for task in others}
        for task in still_open:
            listed_at = next((found.end for found in task.details if found.label is Label.ACCEPTANCE), task.line + 1)
            faults += task_faults(task.id, task.title, task.line + 1, task.acceptance, listed_at)
            if path := elsewhere.get(task.id.lower()):
                faults.append(Fault(task.line + 1, f"duplicate task id {task.id}, also in {path}"))
        return faults

    def instructions(self, files: ProjectFiles) -> str:
        phase = self._phase
        return (
            f"The draft becomes {self.target}, the plan for phase {phase.id} ({phase.title}) of "
            f"{self._project.roadmap_path}. Read that roadmap and the code first. Fill in Scope, and list at most "
            f"{MAX_TASKS} small tasks under Active Tasks, in the form that the draft uses, with the ids "
            f"p{phase.id}-1, p{phase.id}-2 and so on. Each needs a title, a priority (H, M or L), the status pending, "
            "and acceptance text that someone can check. In a table, end that cell with "
            "`<br>Context Manifest: path, path` to name the files that the task may change, and write a pipe as `\\|`. "
            "Keep every completed task as it is, with its id, and mark no other as completed."
        )

    def advice(self, files: ProjectFiles) -> list[Advice]:
        if self._phase.roadmap_line is None:
            add = Remedy("add it afterwards", RefreshRoadmap())
            return [Advice(f"The roadmap has no phase {self._phase.id} yet.", [add])]
        return []

    def back_up(self, files: ProjectFiles, edits: Sequence[FileEdit]) -> list[str]:
        self._tasks.back_up(files, self._phase)
        return []


def _history_faults(before: PhaseFile, after: PhaseFile) -> Iterator[Fault]:
    done = {task.id.lower(): task for task in before.tasks if task.state is TaskState.COMPLETED}
    for task in after.tasks:
        old = done.pop(task.id.lower(), None)
        if old is None and task.state is TaskState.COMPLETED:
            yield Fault(task.line + 1, f"the draft calls {task.id} completed, which it is not")
        elif old and (task.state is not TaskState.COMPLETED or not same_words(task.title, old.title)):
            yield Fault(task.line + 1, f"the draft changes the completed task {task.id}")
    for task in done.values():
        yield Fault(1, f"the draft drops the completed task {task.id}")


def _passing(tests: list[str]) -> list[str]:
    """The format has no place for a test command, so it becomes a criterion."""
    commands = (command.strip("`") for command in tests if not same_words(command, "manual"))
    return [f"`{command}` passes" for command in commands]


def _paths(entry: Entry) -> list[str]:
    return [*entry["files"], *entry["deletes"]]


def _priority(entry: Entry) -> Priority | None:
    return priority_in(" ".join(entry["priority"]))


def _notes(entry: Entry) -> list[str]:
    said = {"Goal": "goal", "Requirements": "requirements", "After": "depends_on", "Check by hand": "checkpoint"}
    labelled = (f"{name}: {', '.join(entry[label])}" for name, label in said.items() if entry[label])
    return [*labelled, *([entry.prose] if entry.prose.strip() else [])]


def _with_scope(text: str, scope: str) -> str:
    document, line = Document(text), as_text(scope)
    if not line or line in document.lines:
        return text
    if (section := document.section("scope")) is None:
        tasks = document.section(ACTIVE_TASKS)
        return with_block(document, tasks.line if tasks else len(document.lines), ["## Scope", "", line]).text
    return document.inserted(document.content_end(section), ["", line]).text


def _with_details(text: str, task_id: str, details: dict[Label, list[str]]) -> str:
    lines = [
        line
        for label, values in details.items()
        if values
        for line in ("", f"{label}:", *(f"- {as_text(value)}" for value in values))
    ]
    if not lines:
        return text
    document = Document(text)
    section = document.section(ACTIVE_TASKS)
    at = document.content_end(section) if section else len(document.lines)
    return document.inserted(at, ["", f"**Task {task_id}**", *lines]).text
