"""What the loop needs to know about one task, and the evidence that it hands back."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.project import Problem

MAX_RESOLVED_FILES = 40


class Step(StrEnum):
    """The steps that the markers name. Each reaches files only through its own guard."""

    NORMALIZER = "roadmap_normalizer"
    RESOLVER = "roadmap_resolver"
    LOADER = "phase_loader"
    SELECTOR = "task_selector"
    PREPARER = "context_preparer"
    IMPLEMENT = "impl_surface"
    TEST = "test_surface"
    COMPLETE = "complete_task"
    PLANNER = "phase_planner"


class Part(NamedTuple):
    """One piece of a task. `commands` are as written; `check` is prose; a `checkpoint` is put to the user."""

    name: str
    instructions: str
    commands: tuple[str, ...] = ()
    check: str = ""
    checkpoint: str = ""


@dataclass(frozen=True, slots=True)
class TaskSpec:
    """`files` are as the task names them: paths, folders and globs. `deletes` are those that it removes."""

    acceptance: tuple[str, ...]
    objective: str = ""
    files: tuple[str, ...] = ()
    deletes: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    verification: str = ""
    decisions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TaskContext:
    """`files` are concrete and may not exist yet. `admits` are globs under which any file may be changed too."""

    manifest: tuple[str, ...]
    source: str
    files: tuple[str, ...]
    admits: tuple[str, ...] = ()
    # New tests, and the lockfile of a listed package file, need no leave.
    admits_companions: bool = False
    cut: int = 0
    route: str | None = None
    problems: tuple[Problem, ...] = ()


class AntiPattern(NamedTuple):
    path: str
    name: str
    description: str
    prevention: str


class CheckResult(NamedTuple):
    command: str
    result: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why a task counts as done. An `attestation` is the user's word, in place of a test or beside one."""

    implementer: str
    started_at: datetime | None = None
    created: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    attestation: str = ""
    checkpoints: tuple[tuple[str, str], ...] = ()
    deviations: tuple[str, ...] = ()
    changed_tests: tuple[str, ...] = ()
