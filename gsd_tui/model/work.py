"""What the loop needs to know about one task, and the evidence that it hands back."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.commits import Commit
from gsd_tui.model.must_haves import MustHaves
from gsd_tui.model.project import Problem
from gsd_tui.model.proof import Proof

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
    files: tuple[str, ...] = ()
    # Its acceptance criteria, or else what it says will hold when it is done.
    acceptance: tuple[str, ...] = ()
    # Its tests are written before its code.
    tdd: bool = False
    # What a person must confirm before this piece starts.
    precondition: str = ""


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
    truths: tuple[str, ...] = ()
    must_haves: MustHaves = field(default_factory=MustHaves)
    success_criteria: tuple[str, ...] = ()
    # The plan's own word for its kind of work, such as "execute" or "tdd".
    kind: str = ""
    references: tuple[str, ...] = ()
    interfaces: str = ""
    mitigations: tuple[str, ...] = ()
    # What only the owner can set up, such as an account or a key.
    user_setup: tuple[str, ...] = ()
    # By task id, what each task that this one depends on says that it provides.
    provided: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @property
    def preconditions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.precondition for part in self.parts if part.precondition))

    def remaining_parts(self, answered: int) -> list[Part]:
        """What follows the last of the checkpoints that have been answered."""
        checkpoints = [at for at, part in enumerate(self.parts) if part.checkpoint][:answered]
        return list(self.parts[checkpoints[-1] + 1 if checkpoints else 0 :])


@dataclass(frozen=True, slots=True)
class WorkSettings:
    """What the project's configuration says about running and committing its tasks."""

    test_command: str = ""
    # How long the whole suite may take, where the project says.
    suite_seconds: int | None = None
    # Whether a task must also leave the project's whole suite as it found it.
    runs_suite: bool = False
    # Whether a file list is a forecast, so that an ordinary unlisted file may land unattended.
    lists_loosely: bool = False
    # How many tasks may run at once, where the project sets a limit.
    max_jobs: int | None = None
    model_profile: str = ""
    # Folders that are repositories of their own, and hold part of the work.
    sub_repos: tuple[str, ...] = ()
    response_language: str = ""
    tests_first: bool = False
    # Where the project keeps more instructions for agents, and folders of skills.
    instructions_path: str = ""
    skill_folders: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TaskContext:
    """`files` are concrete and may not exist yet. `admits` are globs under which any file may be changed too."""

    manifest: tuple[str, ...]
    source: str
    files: tuple[str, ...]
    admits: tuple[str, ...] = ()
    # New tests, and the lockfile of a listed package file, need no permission.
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
    """A command that the owner typed is `private`: it may hold a password, so no record quotes it."""

    command: str
    result: str
    private: bool = False


class Coverage(NamedTuple):
    """The tests that somebody named for one truth or deliverable."""

    description: str
    tests: tuple[str, ...] = ()
    requirement: str = ""
    kind: str = ""
    # Why a person must look at it all the same, if the implementer says so.
    needs_judgment: str = ""


@dataclass(frozen=True, slots=True)
class ImplementerReport:
    """What the implementer says of its work. These are claims: no file, command, result or verdict is among them."""

    # Why it could not do the work honestly, if it says so.
    blocked: str = ""
    one_liner: str = ""
    accomplishments: tuple[str, ...] = ()
    provides: tuple[str, ...] = ()
    affects: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    technologies: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    subsystem: str = ""
    deviations: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()
    readiness: tuple[str, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    # The whole report, or the last message where that stands in for one.
    text: str = ""
    is_last_message: bool = False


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
    report: ImplementerReport | None = None
    proof: Proof | None = None
    # The commands that the owner typed. They may hold a password, so no record quotes them.
    private_commands: tuple[str, ...] = ()
    # The files that the owner changed after an agent had worked on the task.
    by_hand: tuple[str, ...] = ()
    # The commits that hold the work already.
    commits: tuple[Commit, ...] = ()
    # The one line that someone who worked by hand may give.
    note: str = ""


class TaskResult(NamedTuple):
    """What a done task's record says. `verdict` is empty unless gsd-tui ran its experiments."""

    one_liner: str = ""
    verdict: str = ""
    reasons: tuple[str, ...] = ()
    completed: date | None = None
    # The hashes that it names as its commits, as written.
    commits: tuple[str, ...] = ()
