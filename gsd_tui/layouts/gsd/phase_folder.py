"""One phase folder: its plans paired with their summaries, its verification and its UAT files."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from gsd_tui.layouts.gsd import verification
from gsd_tui.layouts.gsd.dependencies import Resolver, waves
from gsd_tui.layouts.gsd.names import ArtifactName, artifact_name, is_uat, numbered_alone
from gsd_tui.layouts.gsd.plan_files import in_project, listed_files
from gsd_tui.layouts.gsd.plan_head import Fault, PlanHead, encoding_fault, plan_head, summary_head
from gsd_tui.layouts.gsd.uat import uat_tests
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import order, padded, without_project_code
from gsd_tui.model.phase import Verdict, Verification
from gsd_tui.model.project import Problem
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.uat import UatSession, UatTest
from gsd_tui.store.files import ProjectFiles

T = TypeVar("T")


class PhaseFolder:
    """Knows nothing of the roadmap, so it stays valid until one of its own files changes."""

    def __init__(self, files: ProjectFiles, path: str, phase: str, *, skim: bool = False) -> None:
        """With `skim`, a plan that has a summary is not opened."""
        self._skim = skim
        self.path = path
        self.phase = phase
        self.problems: list[Problem] = []
        self._files = files
        names = self._names(path)
        spelled = re.match(
            r"\d[^-]*(?:-\d+)?" if "-" in phase else r"\d[^-_ ]*", without_project_code(path.rpartition("/")[2])
        )
        self.prefix = spelled[0] if spelled and phase[:1].isdigit() else padded(phase)
        nested = [f"plans/{name}" for name in self._names(f"{path}/plans")] if "plans" in names else []
        named = ((name, artifact_name(name.rpartition("/")[2], phase, self.prefix)) for name in names + nested)
        found = numbered_alone({f"{path}/{file}": name for file, name in named if name}, phase)
        self.plans = {file: name for file, name in found.items() if name.is_plan}
        self.summaries = {file: name for file, name in found.items() if not name.is_plan}
        self.discussed = any(name.upper().endswith(("CONTEXT.MD", "RESEARCH.MD")) for name in names)
        self.phase_summary: str | None = None
        self.heads: dict[str, PlanHead | None] = {}
        self.tasks = self._tasks()
        self.uat = tuple(session for name in names if is_uat(name) and (session := self._session(f"{path}/{name}")))
        self.report: verification.Report | None = None
        self.verification = self._verification(verification.choose_report(names, phase))

    def with_freshness(self, files: ProjectFiles) -> Verification:
        """Worked out on request, since it reads source files or asks git."""
        found, path = self.verification, self.verification.path
        if path is None or self.report is None or found.written is Verdict.MISSING:
            return found
        if found.written is Verdict.GAPS_FOUND:
            done = [task for task in self.tasks if task.state is TaskState.COMPLETED]
            fixes = [task.summary_path or "" for task in done if task.closes_gaps]
            return replace(found, fixes_landed=bool(verification.newer_than(files, path, fixes)))
        return replace(found, stale=verification.is_stale(files, path, self.report, [*self.plans], [*self.summaries]))

    def _names(self, folder: str) -> list[str]:
        try:
            return [entry.name for entry in self._files.entries(folder) if not entry.name.startswith(".")]
        except UnreadableFile as error:
            self.problems.append(Problem(folder, 1, error.reason))
            return []

    def _read(self, path: str, parse: Callable[[str], T]) -> T | None:
        try:
            parsed = self._files.parsed(path, parse)
        except UnreadableFile as error:
            self.problems.append(Problem(path, 1, error.reason))
            return None
        if parsed is None:
            self.problems.append(Problem(path, 1, "is gone, or is a link to nothing"))
        return parsed

    def _note(self, path: str, fault: Fault | None) -> None:
        if fault:
            self.problems.append(Problem(path, fault.line, fault.message))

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
        head = self.heads[path] = None if self._skim and summary else self._read(path, plan_head)
        self._note(path, head.fault if head else None)
        state, reason, outcome = self._recorded(head, summary)
        depends_on = []
        for token in head.depends_on if head else ():
            if other := resolver.resolve(token):
                depends_on.append(other)
            elif other is None and state is TaskState.PENDING:
                self.problems.append(Problem(path, 1, f'depends_on "{token}" names no plan, so it is ignored'))
        for named in listed_files(head.file_keys) if head and state is TaskState.PENDING else ():
            if refusal := in_project(self._files.root, named)[1]:
                self.problems.append(Problem(path, 1, f"{named} {refusal}, so a run leaves it out"))
        return Task(
            id=identifier,
            phase=self.phase,
            title=(head.title or head.objective if head else "") or path.rpartition("/")[2],
            path=path,
            number=self.plans[path].number or "1",
            state=state,
            reason=reason,
            depends_on=tuple(depends_on),
            requirements=head.requirements if head else (),
            summary_path=summary,
            closes_gaps=bool(head and head.gap_closure),
            halted=outcome == "halted",
            retryable=outcome == "blocked",
        )

    def _recorded(self, head: PlanHead | None, summary_path: str | None) -> tuple[TaskState, str, str]:
        """The state, the reason for it, and the status of a summary that does not close the plan."""
        if head and head.status == "superseded":
            return TaskState.SKIPPED, "superseded", ""
        readable = head is not None and not (head.fault and head.fault.fatal)
        if summary_path:
            summary = self._read(summary_path, summary_head)
            self._note(summary_path, summary.fault if summary else None)
            if summary is None or (summary.fault and summary.fault.fatal):
                return TaskState.BLOCKED, "its summary cannot be read", ""
            if summary.status not in ("halted", "blocked"):
                return TaskState.COMPLETED, "", ""
            if readable:
                return TaskState.BLOCKED, f"its summary says {summary.status}", summary.status
        if not readable:
            return TaskState.BLOCKED, "its plan cannot be read", ""
        if head and head.status in ("blocked", "halted"):
            return TaskState.BLOCKED, f"its plan says {head.status}", ""
        return TaskState.PENDING, "", ""

    def _session(self, path: str) -> UatSession | None:
        tests, fault = self._read(path, _uat_contents) or ((), None)
        self._note(path, fault)
        return UatSession(path, tests) if tests else None

    def _verification(self, name: str | None) -> Verification:
        if name is None:
            return Verification()
        path = f"{self.path}/{name}"
        self.report = self._read(path, verification.report)
        if self.report is None:
            return Verification(Verdict.UNKNOWN, path=path)
        self._note(path, self.report.fault)
        return replace(self.report.verification, path=path)


def _uat_contents(text: str) -> tuple[tuple[UatTest, ...], Fault | None]:
    return uat_tests(text), encoding_fault(text)
