"""What the task loop asks of a layout."""

from collections.abc import Sequence
from datetime import date
from typing import Protocol

from gsd_tui.model.commits import Commit, CommitPolicy
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.model.work import AntiPattern, Evidence, Step, TaskContext, TaskResult, TaskSpec, WorkSettings
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard


class TaskFormat(Protocol):
    """Each method reaches files only through what it is handed, which holds the guard of the step that calls it."""

    def guard(self, step: Step, phase: Phase | None) -> Guard:
        """The planning files that the step may touch. The loop adds the cache, the logs and the task's own files."""

    def repair_roadmap(self, change: Change) -> None:
        """`roadmap_normalizer`: mends what would keep the active phase from being found. Usually nothing."""

    def outline(self, change: Change) -> Project:
        """`roadmap_resolver`: the phases, perhaps without their tasks. A dry run's repair is only in `change`."""

    def load_phase(self, files: ProjectFiles, phase: Phase) -> Phase:
        """`phase_loader`: the outline's phase with its tasks."""

    def spec(self, files: ProjectFiles, phase: Phase, task: Task) -> TaskSpec:
        """`phase_loader`: what the task asks for."""

    def anti_patterns(self, files: ProjectFiles, phase: Phase) -> list[AntiPattern]:
        """`phase_loader`: the blocking ones, which the user must acknowledge before work on the phase starts."""

    def context(self, files: ProjectFiles, task: Task, spec: TaskSpec, only: str, *, save: bool) -> TaskContext:
        """`context_preparer`: the task's files. Unless `save` is set, nothing is written."""

    def back_up(self, files: ProjectFiles, phase: Phase | None) -> None:
        """Keeps the roadmap (for None) or the phase's file as it is before a run, if the layout has such copies."""

    def mark_started(self, change: Change, phase: Phase, task: Task) -> None:
        """Records that the task is in progress, if the layout has such a mark."""

    def complete(self, change: Change, phase: Phase, task: Task, evidence: Evidence) -> None:
        """`complete_task`. Raises SpecGap if the files now say that the task is completed."""

    def is_record(self, path: str) -> bool:
        """Whether the file says what is planned or done, so that no implementer's copy of it may come back."""

    def settings(self, files: ProjectFiles) -> WorkSettings:
        """What the project's configuration says about running its tasks."""
        return WorkSettings()

    def commit_policy(
        self, files: ProjectFiles, project: Project, phase: Phase | None, task: Task | None
    ) -> CommitPolicy:
        """A quick task has no phase. Without a task, it is for a planning write."""
        return CommitPolicy(task.id if task else "")

    def name_commits(self, change: Change, task: Task, commits: Sequence[Commit]) -> None:
        """Adds the commits of a completed task's work to its record, if the record has a place for them."""
        return

    def result(self, files: ProjectFiles, task: Task) -> TaskResult:
        """What the record of a completed task says."""
        return TaskResult()

    def completed_on(self, files: ProjectFiles, task: Task) -> date | None:
        """The day that the record of a completed task gives. It is asked of every task, so it must be quick."""
        return self.result(files, task).completed

    def quick(self, files: ProjectFiles, text: str) -> tuple[Task, TaskSpec]:
        """A small task outside the roadmap. Nothing is written until it is complete."""
        raise SpecGap("this layout has no quick tasks", "Add the task to a phase.")

    def complete_quick(self, change: Change, task: Task, evidence: Evidence) -> None:
        """Records a task that `quick` gave."""
        raise SpecGap("this layout has no quick tasks")

    def reopen(self, change: Change, phase: Phase | None, task: Task) -> None:
        """Takes back the record of a completed task. A quick task has no phase."""
        raise SpecGap(f"task {task.id} cannot be opened again", "Move it back to the open tasks by hand.")

    def halt(self, change: Change, phase: Phase, task: Task, reason: str) -> None:
        """Records a deliberate stop: neither the task nor anything that depends on it runs."""
        raise SpecGap(f"task {task.id} cannot be halted in this layout")
