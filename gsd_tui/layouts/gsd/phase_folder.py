"""One phase folder: its plans paired with their summaries, its verification and its UAT files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from enum import IntEnum
from typing import TypeVar

from gsd_tui.layouts.gsd import verification
from gsd_tui.layouts.gsd.checkpoint_words import has_more_than_decisions, line_of_a_wait, tells_of_auto_approval
from gsd_tui.layouts.gsd.dependencies import Resolver, waves
from gsd_tui.layouts.gsd.names import (
    ArtifactName,
    artifact_name,
    is_pause_note,
    is_uat,
    name_in_own_folder,
    numbered_after,
    numbered_alone,
)
from gsd_tui.layouts.gsd.plan_files import listed_files
from gsd_tui.layouts.gsd.plan_head import (
    Fault,
    PlanHead,
    head_of,
    lacks_acceptance,
    plan_head,
    summary_head,
    sums_up_planning,
    whole_file_fault,
)
from gsd_tui.layouts.gsd.uat import uat_tests
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import order, padded, without_project_code
from gsd_tui.model.moments import CHECKOUT_SECONDS, is_newer, moment_in, newest
from gsd_tui.model.paths import in_project
from gsd_tui.model.phase import Verdict, Verification
from gsd_tui.model.project import Problem
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.uat import UatSession, UatTest
from gsd_tui.store.files import Entry, ProjectFiles

T = TypeVar("T")


class Depth(IntEnum):
    """How much of a folder is opened. Only the app's first moments use less than all."""

    # The verification and the open plans. A summary counts by being there.
    VERDICT = 1
    # All but the plans that have a summary.
    RESULTS = 2
    ALL = 3


class PhaseFolder:
    """Knows nothing of the roadmap, so it stays valid until one of its own files changes."""

    def __init__(self, files: ProjectFiles, path: str, phase: str, *, depth: Depth = Depth.ALL) -> None:
        self.path = path
        self.phase = phase
        self.problems: list[Problem] = []
        # Those of the problems that may hide a reason not to close the phase.
        self.unreadable: list[Problem] = []
        self._files = files
        # The dates that its summaries and its verification give themselves, and those of its UAT files.
        self._dates: dict[str, datetime | None] = {}
        self._tested_at: dict[str, datetime | None] = {}
        entries = self._entries(path)
        self.pause_notes = [entry.path for entry in entries if is_pause_note(entry.name)]
        self.names = names = [entry.name for entry in entries if not entry.name.startswith(".")]
        spelled = re.match(
            r"\d[^-]*(?:-\d+)?" if "-" in phase else r"\d[^-_ ]*", without_project_code(path.rpartition("/")[2])
        )
        self.prefix = spelled[0] if spelled and phase[:1].isdigit() else padded(phase)
        found = numbered_alone(dict(self._artifacts(entries)), phase)
        self.summaries = {file: name for file, name in found.items() if self._is_summary(file, name)}
        self.plans = {file: name for file, name in found.items() if name.is_plan and self._is_plan(file, name)}
        self.discussed = any(name.upper().endswith(("CONTEXT.MD", "RESEARCH.MD")) for name in names)
        self.phase_summary: str | None = None
        self.loose_summaries: tuple[str, ...] = ()
        self.heads: dict[str, PlanHead | None] = {}
        uat_files = [f"{path}/{name}" for name in names if is_uat(name)] if depth > Depth.VERDICT else []
        self.uat = tuple(filter(None, map(self._session, uat_files)))
        with_issues = [found for found in self.uat if any(test.is_unresolved_issue for test in found.tests)]
        self.depth = Depth.ALL if with_issues else depth
        self.tasks = self._tasks()
        self.uat_fixes_landed = bool(with_issues) and all(map(self._is_fixed, with_issues))
        self.report: verification.Report | None = None
        self.verification = self._verification(verification.choose_report(names, phase))
        self.worked_at = newest(self._dates.values())
        is_unchecked = bool(self.tasks) and not (self.verification.path or self.uat)
        self.waits_at_line = (self._tells(self.tasks[-1], line_of_a_wait) or 0) if is_unchecked else 0
        answered = self.tasks[:-1] if self.waits_at_line else self.tasks
        self.was_attended = any(map(self._was_attended, answered))

    def with_freshness(self, files: ProjectFiles) -> Verification:
        """Worked out on request, since it reads source files or asks git."""
        found, path = self.verification, self.verification.path
        if path is None or self.report is None or found.written is Verdict.MISSING:
            return found
        if found.written is Verdict.GAPS_FOUND:
            done = [task for task in self.tasks if task.state is TaskState.COMPLETED]
            fixes = [task.summary_path or "" for task in done if task.closes_gaps]
            return found._replace(fixes_landed=bool(verification.newer_than(files, path, fixes)))
        return found._replace(stale=verification.is_stale(files, path, self.report, [*self.plans], [*self.summaries]))

    def _is_fixed(self, session: UatSession) -> bool:
        """Whether every gap-closure plan is done, and the last came after the UAT file was written."""
        fixes = [task for task in self.tasks if task.closes_gaps and task.state is not TaskState.SKIPPED]
        if not fixes or any(task.is_open for task in fixes):
            return False
        summaries = [task.summary_path or "" for task in fixes]
        times = verification.changed_at(self._files, [session.path, *summaries])
        lead = max(times[summary] for summary in summaries) - times[session.path]
        if abs(lead) > CHECKOUT_SECONDS:
            return lead > 0
        # A copy or a squashed commit gives all files one time. Diagnosis is the step before the fixes are planned.
        fixed_at = newest(map(self._dates.get, summaries))
        return session.status == "diagnosed" or is_newer(fixed_at, self._tested_at[session.path])

    def _entries(self, folder: str) -> list[Entry]:
        try:
            return self._files.entries(folder)
        except UnreadableFile as error:
            self.problems.append(Problem(folder, 1, error.reason))
            return []

    def _artifacts(self, entries: list[Entry]) -> Iterator[tuple[str, ArtifactName]]:
        """The plans and summaries, also in `plans/` or each in a folder of its own."""
        for entry in entries:
            named = [(entry.path, entry.name)]
            if entry.is_folder and name_in_own_folder(entry.name, "PLAN.md", self.prefix):
                inner = self._entries(entry.path)
                named = [(file.path, name_in_own_folder(entry.name, file.name, self.prefix)) for file in inner]
            for path, name in named:
                if not name.startswith(".") and (found := artifact_name(name, self.phase, self.prefix)):
                    yield path, numbered_after(found, self.path.rpartition("/")[2])

    def _is_plan(self, path: str, name: ArtifactName) -> bool:
        """With a word in place of a number, as in `ROLLOUT-PLAN.md`, its contents or a summary must show it."""
        if not (name.number or "0").replace("-", "").isalpha():
            return True
        if any(other.stem == name.stem for other in self.summaries.values()):
            return True
        try:
            head = self._files.parsed(path, plan_head)
        except UnreadableFile:
            return True
        return head is None or head.is_executable or bool(head.fault and head.fault.fatal)

    def _is_summary(self, path: str, name: ArtifactName) -> bool:
        """A planner may sum up a phase's plans under the name that their results would have."""
        if name.is_plan or name.number is not None:
            return not name.is_plan
        try:
            return not self._files.parsed(path, sums_up_planning)
        except UnreadableFile:
            return True

    def _read(self, path: str, parse: Callable[[str], T]) -> T | None:
        try:
            parsed = self._files.parsed(path, parse)
        except UnreadableFile as error:
            self._note(path, Fault(1, error.reason, fatal=True))
            return None
        if parsed is None:
            self._note(path, Fault(1, "is gone, or is a link to nothing", fatal=True))
        return parsed

    def _note(self, path: str, fault: Fault | None) -> None:
        if fault:
            self.problems.append(Problem(path, fault.line, fault.message))
            # A plan or a summary that cannot be read blocks its own task.
            if fault.fatal and path not in self.plans and path not in self.summaries:
                self.unreadable.append(self.problems[-1])

    def _pairs(self) -> dict[str, str]:
        """Each plan's summary: the one of the same name first, then one with the same number."""
        free = dict(self.summaries)
        pairs: dict[str, str] = {}
        numbers = {name.number for name in self.plans.values()}
        keys: list[Callable[[ArtifactName], object]] = [
            lambda name: name.stem.lower(),
            lambda name: name.number,
            lambda name: name.number or (None if "1" in numbers else "1"),
        ]
        for key in keys:
            by_key = {key(name): file for file, name in reversed(list(free.items()))}
            for plan, name in self.plans.items():
                if plan not in pairs and (summary := by_key.pop(key(name), None)):
                    if free[summary].number is None and name.number is not None:
                        continue
                    pairs[plan] = summary
                    del free[summary]
        self.phase_summary = next((file for file, name in free.items() if name.number is None), None)
        if self.phase_summary and len(self.plans) == 1 and not pairs:
            pairs = dict.fromkeys(self.plans, self.phase_summary)
        numbered = (file for file, name in free.items() if (name.number or "0")[0].isdigit())
        self.loose_summaries = () if self.plans else tuple(numbered)
        return pairs

    def _tasks(self) -> tuple[Task, ...]:
        pairs = self._pairs()
        uses = Counter(name.id for name in self.plans.values())
        ids = {file: name.id if uses[name.id] == 1 else name.stem or name.id for file, name in self.plans.items()}
        resolver = Resolver(self.phase, {ids[file]: name for file, name in self.plans.items()})
        tasks = [self._task(ids[file], file, pairs.get(file), resolver) for file in self.plans]
        live = {task.id: task.depends_on for task in tasks if task.state is not TaskState.SKIPPED}
        first = 0 if any(head and head.wave == "0" for head in self.heads.values()) else 1
        wave_of, cycle = waves(live, first)
        if cycle:
            path = next(task.path for task in tasks if task.id == cycle[0])
            self.problems.append(Problem(path, 1, "its dependencies form a cycle: " + " -> ".join(reversed(cycle))))
        for at, task in enumerate(tasks):
            if task.id in cycle and task.is_open:
                task = replace(task, state=TaskState.BLOCKED, reason="its dependencies form a cycle", retryable=False)
            wave = wave_of.get(task.id, first)
            tasks[at] = task if wave == task.wave else replace(task, wave=wave)
        return tuple(sorted(tasks, key=lambda task: order(task.id)))

    def _task(self, identifier: str, path: str, summary: str | None, resolver: Resolver) -> Task:
        head = self.heads[path] = None if self.depth < Depth.ALL and summary else self._read(path, plan_head)
        self._note(path, head.fault if head else None)
        state, reason, outcome = self._recorded(head, summary)
        depends_on = []
        for token in head.depends_on if head else ():
            # `01-backend` in the first plan of a later phase is a phase's folder, and not that very plan.
            if (other := resolver.resolve(token)) and other != identifier:
                depends_on.append(other)
            elif other != "" and state is TaskState.PENDING:
                which = "other plan" if other else "plan"
                self.problems.append(Problem(path, 1, f'depends_on "{token}" names no {which}, so it is ignored'))
        for named in listed_files(head.file_keys) if head and state is TaskState.PENDING else ():
            if refusal := in_project(self._files.root, named)[1]:
                self.problems.append(Problem(path, 1, f"{named} {refusal}, so a run leaves it out"))
        return Task(
            id=identifier,
            phase=self.phase,
            title=(head.title or head.objective if head else "") or path.rpartition("/")[2],
            path=path,
            title_is_borrowed=not (head and head.title),
            number=self.plans[path].number or "1",
            state=state,
            reason=reason,
            depends_on=tuple(depends_on),
            requirements=head.requirements if head else (),
            summary_path=summary,
            closes_gaps=bool(head and head.gap_closure),
            needs_a_person=bool(head and head.has_checkpoint),
            halted=outcome == "halted",
            retryable=outcome in ("blocked", "paused"),
            paused=outcome == "paused",
            lacks_acceptance=(state is TaskState.PENDING or bool(outcome)) and bool(self._read(path, lacks_acceptance)),
            user_setup=head.user_setup if head else (),
        )

    def _recorded(self, head: PlanHead | None, summary_path: str | None) -> tuple[TaskState, str, str]:
        """The state, the reason for it, and the status of a summary that does not close the plan."""
        if head and head.status == "superseded":
            return TaskState.SKIPPED, "superseded", ""
        readable = head is not None and not (head.fault and head.fault.fatal)
        if summary_path and self.depth is Depth.VERDICT:
            return TaskState.COMPLETED, "", ""
        if summary_path:
            summary = self._read(summary_path, summary_head)
            self._note(summary_path, summary.fault if summary else None)
            if summary is None or (summary.fault and summary.fault.fatal):
                return TaskState.BLOCKED, "its summary cannot be read", ""
            self._dates[summary_path] = summary.completed_at
            if summary.status not in ("halted", "blocked", "paused"):
                return TaskState.COMPLETED, "", ""
            if readable and summary.status == "paused":
                return TaskState.BLOCKED, "its summary says that it waits for a person", summary.status
            if readable:
                return TaskState.BLOCKED, f"its summary says {summary.status}", summary.status
        if not readable:
            return TaskState.BLOCKED, "its plan cannot be read", ""
        if head and head.status in ("blocked", "halted"):
            return TaskState.BLOCKED, f"its plan says {head.status}", ""
        return TaskState.PENDING, "", ""

    def _session(self, path: str) -> UatSession | None:
        tests, status, self._tested_at[path], fault = self._read(path, _uat_contents) or ((), "", None, None)
        self._note(path, fault)
        return UatSession(path, tests, status) if tests else None

    def _verification(self, name: str | None) -> Verification:
        if name is None:
            return Verification()
        path = f"{self.path}/{name}"
        self.report = self._read(path, verification.report)
        if self.report is None:
            return Verification(Verdict.UNKNOWN, path=path)
        self._note(path, self.report.fault)
        self._dates[path] = self.report.verified_at
        found = self.report.verification._replace(path=path)
        return found._replace(fixes_landed=found.written is Verdict.GAPS_FOUND and self._has_fixes_since(self.report))

    def _tells(self, task: Task, says: Callable[[str], T]) -> T | None:
        """What the summary of a finished plan says of its checkpoint."""
        is_told = task.needs_a_person and task.state is TaskState.COMPLETED
        return self._read(task.summary_path, says) if is_told and task.summary_path else None

    def _was_attended(self, task: Task) -> bool:
        is_answered = self._tells(task, tells_of_auto_approval) is False
        return is_answered and bool(self._read(task.path, has_more_than_decisions))

    def _has_fixes_since(self, report: verification.Report) -> bool:
        """By what the files say. `with_freshness` knows better, from their times."""
        fixes = [task.summary_path or "" for task in self.tasks if task.closes_gaps and not task.is_open]
        fixed_at = newest(map(self._dates.get, fixes))
        if report.is_repeated:
            return is_newer(fixed_at, report.verified_at)
        return bool(fixes) and not is_newer(report.verified_at, fixed_at)


def _uat_contents(text: str) -> tuple[tuple[UatTest, ...], str, datetime | None, Fault | None]:
    keys = head_of(text)[0]
    return uat_tests(text), keys.text("status").lower(), moment_in(keys.text("updated")), whole_file_fault(text)
