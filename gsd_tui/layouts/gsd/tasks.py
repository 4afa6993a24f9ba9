"""The task loop on `.planning/`, where a task is a plan."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from gsd_tui.layouts.gsd.completion import complete_plan, halt_plan, reopen_plan
from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.config_rules import commit_policy, work_settings
from gsd_tui.layouts.gsd.context import context_path, decisions
from gsd_tui.layouts.gsd.edits import quick, summary
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.pause_note import blocking_patterns
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.layouts.gsd.reader import read_project
from gsd_tui.layouts.gsd.summary_facts import completion_date, provided_to, task_result
from gsd_tui.layouts.reading import Reading
from gsd_tui.layouts.task_format import TaskFormat
from gsd_tui.model.commits import Commit, CommitPolicy
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import in_project, is_glob, is_under, matches
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.surfaces import BUILT_IN_SURFACES
from gsd_tui.model.task import Task
from gsd_tui.model.work import (
    MAX_RESOLVED_FILES,
    AntiPattern,
    Evidence,
    Step,
    TaskContext,
    TaskResult,
    TaskSpec,
    WorkSettings,
)
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard

_RECORD = re.compile(r"(?:^|[-_/])(?:PLAN|SUMMARY|VERIFICATION|UAT)(?:-[^/]*)?\.md$|/async-jobs/", re.IGNORECASE)
_PLANNING = (FOLDER, f"{FOLDER}/**")


class GsdTasks(TaskFormat):
    def __init__(self, root: str) -> None:
        self._root = root

    def guard(self, step: Step, phase: Phase | None) -> Guard:
        folder = (f"{phase.path}/**",) if phase and phase.path else () if phase else (f"{self._root}/quick/**",)
        match step:
            # Which phase is active depends on the evidence in every one of them.
            case Step.RESOLVER:
                return Guard(step, reads=_PLANNING, lists=_PLANNING)
            case Step.LOADER:
                notes = tuple(f"{base}/.continue-here*" for base in (self._root, FOLDER))
                return Guard(step, reads=folder + notes, lists=_PLANNING)
            case Step.PREPARER:
                return Guard(step, lists=("**",))
            case Step.COMPLETE:
                core = tuple(f"{self._root}/{name}.md" for name in ("ROADMAP", "STATE", "REQUIREMENTS"))
                return Guard(step, reads=_PLANNING, writes=core + folder, lists=_PLANNING)
        return Guard(step)

    def repair_roadmap(self, change: Change) -> None:
        """The active phase is derived from the evidence, so there is no pointer to mend."""

    def outline(self, change: Change) -> Project:
        return read_project(Reading(change.files), self._root, {}, archived=False)

    def load_phase(self, files: ProjectFiles, phase: Phase) -> Phase:
        return phase

    def spec(self, files: ProjectFiles, phase: Phase, task: Task) -> TaskSpec:
        plan = files.parsed(task.path, Plan)
        if plan is None:
            raise UnreadableFile(task.path, "is gone")
        path = context_path(files, phase.path) if phase.path else None
        locked = files.parsed(path, decisions) if path else None
        deleted = files.parsed(task.summary_path, _recorded_deletions) if task.summary_path else None
        return replace(
            plan.spec,
            decisions=tuple(locked or ()),
            deletes=(*plan.spec.deletes, *(deleted or ())),
            provided=provided_to(files, phase, task),
        )

    def anti_patterns(self, files: ProjectFiles, phase: Phase) -> list[AntiPattern]:
        return blocking_patterns(files, self._root, phase.path)

    def context(self, files: ProjectFiles, task: Task, spec: TaskSpec, only: str, *, save: bool) -> TaskContext:
        named, admits, problems = [], [], []
        for entry in spec.files:
            path, refusal = in_project(files.root, entry)
            if refusal := refusal or _link_refusal(files, path):
                problems.append(Problem(task.path, 1, f"{entry} {refusal}, so it is left out"))
            elif is_glob(path):
                admits.append(path)
            elif entry.endswith(("/", "\\")) or files.is_folder(path):
                admits.append(f"{path}/**")
            else:
                named.append(path)
        named = BUILT_IN_SURFACES.kept(dict.fromkeys(named), only)
        existing = {path for pattern in admits for path in _existing(files, pattern)}.difference(named)
        matched = BUILT_IN_SURFACES.kept(sorted(existing), only)
        room = max(0, MAX_RESOLVED_FILES - len(named))
        return TaskContext(
            manifest=spec.files,
            source="inline",
            files=(*named, *matched[:room]),
            admits=tuple(BUILT_IN_SURFACES.kept(dict.fromkeys(admits), only)),
            admits_companions=bool(spec.files),
            cut=len(matched[room:]),
            route=BUILT_IN_SURFACES.route([*named, *matched]),
            problems=tuple(problems),
        )

    def back_up(self, files: ProjectFiles, phase: Phase | None) -> None:
        """GSD keeps no `.bak` files; undo covers the write."""

    def mark_started(self, change: Change, phase: Phase, task: Task) -> None:
        """GSD has no such mark."""

    def complete(self, change: Change, phase: Phase, task: Task, evidence: Evidence) -> None:
        complete_plan(change, self._root, phase, task, evidence)

    def is_record(self, path: str) -> bool:
        return is_under(path.lower(), FOLDER) and bool(_RECORD.search(path))

    def settings(self, files: ProjectFiles) -> WorkSettings:
        return work_settings(read_config(files, self._root))

    def commit_policy(
        self, files: ProjectFiles, project: Project, phase: Phase | None, task: Task | None
    ) -> CommitPolicy:
        return commit_policy(read_config(files, self._root), project, phase, task)

    def name_commits(self, change: Change, task: Task, commits: Sequence[Commit]) -> None:
        path = summary.existing_or_new_path(task)
        # A summary that changes makes the verification beside it stale.
        if not any(entry.name.endswith("VERIFICATION.md") for entry in change.files.entries(path.rpartition("/")[0])):
            rewrite(change, path, lambda text: summary.with_commits(text, commits), ours=[summary.NO_COMMIT])
        if quick.is_quick(task):
            quick.name_commit_in_row(change, self._root, task, commits[-1])

    def result(self, files: ProjectFiles, task: Task) -> TaskResult:
        return files.parsed(summary.existing_or_new_path(task), task_result) or TaskResult()

    def completed_on(self, files: ProjectFiles, task: Task) -> date | None:
        return files.parsed(task.summary_path, completion_date) if task.summary_path else None

    def quick(self, files: ProjectFiles, text: str) -> tuple[Task, TaskSpec]:
        task = quick.new_quick_task(files, self._root, text, datetime.now())
        return task, quick.quick_spec(task)

    def complete_quick(self, change: Change, task: Task, evidence: Evidence) -> None:
        quick.complete_quick_task(change, self._root, task, evidence)

    def halt(self, change: Change, phase: Phase, task: Task, reason: str) -> None:
        halt_plan(change, self._root, phase, task, reason)

    def reopen(self, change: Change, phase: Phase | None, task: Task) -> None:
        if phase is None:
            quick.remove_quick_task(change, self._root, task)
        else:
            reopen_plan(change, self._root, phase, task)


def _recorded_deletions(summary: str) -> list[str]:
    return head_of(summary)[0].nested("key_files").texts("deleted")


def _link_refusal(files: ProjectFiles, path: str) -> str:
    try:
        files.locate(path)
    except UnreadableFile as error:
        return error.reason
    return ""


def _existing(files: ProjectFiles, pattern: str) -> list[str]:
    names = pattern.split("/")
    fixed = next(at for at, name in enumerate(names) if is_glob(name))
    folder = "/".join(names[:fixed]) or "."
    below = files.walk(folder) if "**" in names else files.walk(folder, len(names) - fixed)
    return [path for path in below if matches(path, pattern)]
