"""One task on its way through the loop: what every step after the selection works with."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import GsdError
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Part, Step, TaskContext, TaskSpec
from gsd_tui.runners.contents import FileState
from gsd_tui.runners.isolation.copying import remove_holder
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.implementers import Implementer
from gsd_tui.services.loop.record import RunRecord
from gsd_tui.services.loop.request import Request
from gsd_tui.services.own_files import CACHE_FOLDER, LOG_FOLDER
from gsd_tui.services.run_index import RUN_FILE, run_folder, runs_folder
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard

DEAD_RUN_DAYS = 30
SCRATCH = "scratch"


@dataclass
class Invocation:
    """What holds for every task of one command. `approved` maps an offer's digest to what the user approved for it."""

    workspace: Workspace
    dialog: Dialog
    request: Request
    only: str
    implementer: Implementer | None
    approved: dict[str, ProjectCommand | None] = field(default_factory=dict)
    acknowledged: set[str] = field(default_factory=set)
    roadmap_backed_up: bool = False


@dataclass
class Run:
    invocation: Invocation
    phase: Phase
    task: Task
    spec: TaskSpec
    context: TaskContext
    record: RunRecord

    def __post_init__(self) -> None:
        self.workspace = self.invocation.workspace
        self.dialog = self.invocation.dialog
        self.request = self.invocation.request
        self.folder = run_folder(self.workspace.root, self.task.key)
        # The baseline and the last snapshot, once this command has had them.
        self.before: Mapping[str, FileState] | None = None
        self.latest: Mapping[str, FileState] | None = None
        # One --attest answers one checkpoint. It vouches for the task too, unless it was about something else.
        self.answer = self.attestation = self.request.attest

    def save(self) -> None:
        records.save(self.folder / RUN_FILE, self.record)

    @property
    def stage(self) -> int:
        return len(self.record.answers)

    @property
    def remaining(self) -> list[Part]:
        return remaining_parts(self.spec, self.stage)


def remaining_parts(spec: TaskSpec, answered: int) -> list[Part]:
    checkpoints = [at for at, part in enumerate(spec.parts) if part.checkpoint][:answered]
    return list(spec.parts[checkpoints[-1] + 1 if checkpoints else 0 :])


def load_record(root: Path, task: Task) -> RunRecord | None:
    return records.load(run_folder(root, task.key) / RUN_FILE, RunRecord)


def new_record(task: Task) -> RunRecord:
    return RunRecord(task_key=task.key, started_at=datetime.now(UTC))


def forget_run(folder: Path) -> None:
    # The record goes first: without its baseline it would describe a run that cannot go on.
    (folder / RUN_FILE).unlink(missing_ok=True)
    remove_holder(folder)


def forget_dead_runs(workspace: Workspace) -> None:
    """A run whose task is closed or gone may belong to another branch, so it is kept for a while."""
    oldest = time.time() - DEAD_RUN_DAYS * 86400
    old = [folder for folder in runs_folder(workspace.root).glob("[!.]*") if folder.stat().st_mtime < oldest]
    tasks = {task.key: task for phase in workspace.project().phases for task in phase.tasks} if old else {}
    for folder in old:
        with suppress(GsdError):
            key = record.task_key if (record := records.load(folder / RUN_FILE, RunRecord)) else ""
            is_open = tasks[key].is_open if key in tasks else key and workspace.files.exists(key.rpartition("#")[0])
            if not is_open:
                forget_run(folder)


def step_guard(workspace: Workspace, step: Step, phase: Phase | None, task_files: tuple[str, ...] = ()) -> Guard:
    """The layout's part of a step's list, with the loop's own."""
    guard = workspace.layout.tasks.guard(step, phase)
    cache, logs = (f"{CACHE_FOLDER}/**",), (f"{LOG_FOLDER}/**",)
    reads, writes = {
        Step.PREPARER: ((), cache),
        Step.IMPLEMENT: (cache, logs + task_files),
        Step.TEST: (cache, logs),
        Step.COMPLETE: (cache, ()),
    }.get(step, ((), ()))
    return replace(guard, reads=guard.reads + reads, writes=guard.writes + writes)


def step_files(workspace: Workspace, step: Step, phase: Phase | None = None) -> ProjectFiles:
    return workspace.files.guarded(step_guard(workspace, step, phase))
