"""The draft of a phase's plans: one section for each, in the same labelled lines that guidance takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from gsd_tui.layouts.draft_format import MAX_TASKS, Fault, blank
from gsd_tui.layouts.gsd.drafts.plan_text import MANUAL, NewPlan
from gsd_tui.layouts.gsd.names import ArtifactName, artifact_name
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.requirement_ids import REQUIREMENT_ID
from gsd_tui.layouts.outline import Entry, as_value, read_sections, same_words
from gsd_tui.model.ids import padded, phase_id
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import one_line

RULES = f"""\
Each "## <id>: <title>" section becomes one PLAN file. A new one may leave the id out. At most {MAX_TASKS} may be open.
  Acceptance:    a list of what must be true when it is done (needed). Each counts as verified once Test passes
  Test:          a shell command, run from the project's root, that fails until all of that holds; or {MANUAL} (needed)
  Files:         the paths that it creates or changes, with commas between. Deletes: takes those that it removes
  Read first:    other files to read before the work, with commas between
  Requirements:  the ids that it delivers. Together the plans must cover all those of the phase
  Depends on:    the ids of the plans that must be done first. Plans that share a file must not run side by side
  Checkpoint:    what only a person can check, such as how it looks; keep that out of Acceptance
  Action:        how to do it, in any number of lines; put it last
A section with only its heading keeps that plan as it is. An open plan with no section is marked superseded."""
_NOTHING = ("none", "nothing", "-")


class DraftedPlans(NamedTuple):
    """`kept` are the plans that stay as they are, each open one with the line of its section or else 1."""

    background: str
    plans: list[NewPlan]
    kept: dict[Task, int]
    dropped: list[Task]
    faults: list[Fault]


class ExistingPlans:
    """The plans that a phase has, and the names that are free for new ones."""

    def __init__(self, folder: PhaseFolder, project: Project, phase: Phase) -> None:
        self.folder = folder
        titles = {task.path: task.title for task in phase.tasks}
        self.tasks = [replace(task, title=titles.get(task.path, task.title)) for task in folder.tasks]
        jobs = {job.plan_id or "" for job in project.jobs}
        begun = {task.path for task in phase.tasks if task.state in (TaskState.IN_PROGRESS, TaskState.COMPLETED)}
        self.fixed = [t for t in self.tasks if not t.is_open or t.summary_path or t.id in jobs or t.path in begun]
        named = [self.name_of(job) for job in jobs if job.startswith(f"{folder.prefix}-")]
        # A new plan must not take the number of a stray summary or of a job, which would speak for it.
        self._taken = {name.number for name in (*folder.plans.values(), *folder.summaries.values(), *named) if name}

    def name_of(self, task_id: str) -> ArtifactName | None:
        return artifact_name(f"{task_id}-PLAN.md", self.folder.phase, self.folder.prefix)

    def find(self, task_id: str) -> Task | None:
        number = phase_id(task_id.rpartition("-")[2])
        alike = (task for task in self.tasks if self.folder.plans[task.path].number == number)
        return next((task for task in self.tasks if task.id == task_id), None) or next(alike, None)

    def is_free(self, number: str) -> bool:
        return phase_id(number) not in self._taken

    def free_numbers(self, used: Sequence[str] = ()) -> Iterator[str]:
        whole = (re.match(r"\d+", number or "") for number in (*self._taken, *used))
        last = max((int(number[0]) for number in whole if number), default=int(bool(self.tasks)))
        return (padded(str(number)) for number in count(last + 1))

    def new_plan(self, number: str, entry: Entry) -> NewPlan:
        task_id = f"{self.folder.prefix}-{padded(number)}"
        return NewPlan(task_id, padded(number), f"{self.folder.path}/{task_id}-PLAN.md", entry)

    def rewritten(self, task: Task, entry: Entry) -> NewPlan:
        return NewPlan(task.id, padded(self.folder.plans[task.path].number or "1"), task.path, entry)


def section(plan: NewPlan) -> list[str]:
    entry = plan.entry
    criteria = [f"- {as_value(criterion)}" for criterion in entry["acceptance"] or [blank("what must be true")]]
    # Acceptance text is all that a task needs, so only one that lacks that too is asked for its test.
    tests = entry["tests"] or [MANUAL if entry["acceptance"] else blank(f"a command that tests {plan.id}, or {MANUAL}")]
    optional = {"Read first": "read_first", "Deletes": "deletes", "Gaps": "gaps", "Goal": "goal"}
    return [
        f"## {plan.id}: {entry.title}",
        "",
        f"Files: {', '.join(entry['files'])}".rstrip(),
        *(f"{name}: {', '.join(entry[label])}" for name, label in optional.items() if entry[label]),
        f"Requirements: {', '.join(entry['requirements'])}".rstrip(),
        f"Depends on: {', '.join(plan.depends_on) or 'none'}",
        *(f"Test: {command}" for command in tests),
        *(f"Checkpoint: {check}" for check in entry["checkpoint"]),
        "Acceptance:",
        *criteria,
        "",
        "Action:",
        *([entry.prose] if entry.prose else []),
        "",
    ]


def kept_section(task: Task) -> list[str]:
    return [f"## {task.id}: {one_line(task.title)}", ""]


def read_plans(existing: ExistingPlans, draft: str) -> DraftedPlans:
    general, entries = read_sections(draft)
    drafted = DraftedPlans(general.prose, [], dict.fromkeys(existing.fixed, 1), [], [])
    named = [(_take_id(existing, entry), entry) for entry in entries]
    numbers = existing.free_numbers([task_id.rpartition("-")[2] for task_id, _ in named])
    seen: set[str] = set()
    for task_id, entry in named:
        task = existing.find(task_id) if task_id else None
        number = task_id.rpartition("-")[2] or next(numbers)
        plan = existing.rewritten(task, entry) if task else existing.new_plan(number, entry)
        if plan.path in seen:
            drafted.faults.append(Fault(entry.line, f"duplicate task id {plan.id}"))
        elif task and not (entry.details or entry.prose):
            drafted.kept[task] = entry.line
        elif task in existing.fixed or not (task or existing.is_free(number)):
            drafted.faults.append(Fault(entry.line, f"{plan.id} is done, begun or closed, so new work needs a new id"))
        else:
            entry.details["requirements"] = requirement_ids(entry)
            drafted.plans.append(plan)
        seen.add(plan.path)
    drafted.dropped.extend(task for task in existing.tasks if task.path not in seen and task not in existing.fixed)
    drafted.plans[:] = [with_dependencies(plan, drafted.plans, list(drafted.kept)) for plan in drafted.plans]
    return drafted


def _take_id(existing: ExistingPlans, entry: Entry) -> str:
    """Takes the id off the front of the title."""
    head, _, title = entry.title.partition(": ")
    if any(task.id == head for task in existing.tasks):
        entry.title = title
        return head
    match = re.match(r"(?:plan )?(\d[\w.-]{0,30})-(\d{1,4})(?::|$| [—–-]| ) *", entry.title, re.IGNORECASE)
    if match is None or phase_id(match[1]) != existing.folder.phase:
        return ""
    entry.title = entry.title[match.end() :]
    return f"{existing.folder.prefix}-{match[2]}"


def requirement_ids(entry: Entry) -> list[str]:
    words = [word.strip("[]") for value in entry["requirements"] for word in value.split()]
    spelled = (word if REQUIREMENT_ID.fullmatch(word) else word.upper() for word in words)
    return list(dict.fromkeys(word for word in spelled if REQUIREMENT_ID.fullmatch(word)))


def with_dependencies(plan: NewPlan, plans: Sequence[NewPlan], tasks: Sequence[Task]) -> NewPlan:
    """A plan may be named by its id, its number or its title. A word that names none stays, for the checks to find."""
    titles = {other.id: other.entry.title for other in plans} | {task.id: task.title for task in tasks}

    def resolved(word: str) -> str:
        wanted = phase_id(word)
        spelled = (known for known in titles if wanted in (phase_id(known), phase_id(known.rpartition("-")[2])))
        return next(spelled, None) or next((known for known in titles if same_words(titles[known], word)), word)

    words = (word for word in plan.entry["depends_on"] if word.lower().rstrip(".") not in _NOTHING)
    return plan._replace(depends_on=tuple(dict.fromkeys(map(resolved, words))))
