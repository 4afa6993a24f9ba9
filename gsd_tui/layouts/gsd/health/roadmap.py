"""ROADMAP.md against the phase folders, and against itself."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gsd_tui.layouts.gsd.edits.roadmap import PLANS_COLUMN, RoadmapEdit
from gsd_tui.layouts.gsd.edits.roadmap_spans import section_end
from gsd_tui.layouts.gsd.edits.state import plan_total
from gsd_tui.layouts.gsd.health.evidence import done_counts, is_proven
from gsd_tui.layouts.gsd.roadmap import PlanRow, RoadmapPhase
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN, Mention
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.inline import plain
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import Settle
from gsd_tui.model.actions.loop import RecordDone
from gsd_tui.model.actions.phases import CompletePhase
from gsd_tui.model.diagnosis import Disagreement, Likeness
from gsd_tui.model.ids import order, padded
from gsd_tui.model.phase import Phase, PhaseState
from gsd_tui.model.project import Project
from gsd_tui.model.task import TaskState

_COUNT = re.compile(r"(\d{1,9}) ?/ ?(?:(\d{1,9})|\S{0,3})|()(\d{1,9}) plans?\b")
_NOT_BEGUN = re.compile(r"\W*(?:not started|planned|pending)\W*", re.IGNORECASE)
_NOT_DONE = re.compile(r"\W*(?:not started|planned|planning|pending|ready|in progress|executing)\b", re.IGNORECASE)


class RoadmapCheck:
    def __init__(self, path: str, text: str, project: Project) -> None:
        self._path = path
        self._project = project
        self._edit = RoadmapEdit(text)
        self._roadmap = self._edit.roadmap
        self._rows: dict[str, dict[str, PlanRow]] = defaultdict(dict)
        for (phase, number, shipped), row in self._roadmap.plan_rows.items():
            if not shipped:
                self._rows[phase][number] = row

    def disagreements(self) -> Iterator[Disagreement]:
        for phase, entry in self._listed_phases():
            yield from self._claim(phase, entry)
            yield from self._split_marks(phase, entry)
            yield from self._doubted_plans(phase)
            yield from self._lagging_plans(phase, entry)
        for phase in self._project.current_phases:
            if phase.roadmap_line is None and phase.path:
                advice = "Add it to the roadmap, or move the folder away."
                like = Likeness("phases have a folder, but the roadmap does not list them", phase.id)
                message = f"the roadmap does not list phase {phase.id}, which has the folder {phase.path}"
                yield self._at(0, message, like, advice)

    def repaired(self) -> str:
        for phase, entry in self._listed_phases():
            if any(self._lagging_plans(phase, entry)) and not self._needs_judgement(phase, entry):
                self._edit.show_plans(phase)
            was_reopened = any("reopen" in self._roadmap.document.lines[m.line].lower() for m in entry.mentions)
            if any(self._split_marks(phase, entry)) and is_proven(phase) and not was_reopened:
                self._edit.close(phase, "")
        return self._edit.text

    def _listed_phases(self) -> Iterator[tuple[Phase, RoadmapPhase]]:
        """Not one with two folders: the reader reports that, and until it is settled no count is known."""
        by_id = defaultdict(list)
        for phase in self._project.current_phases:
            by_id[phase.id].append(phase)
        for phase, *twins in by_id.values():
            if not twins and phase.roadmap_line and (entry := self._roadmap.phase(phase.id)):
                yield phase, entry

    def _at(self, line: int, message: str, like: Likeness, advice: str = "", *remedies: Remedy) -> Disagreement:
        return Disagreement(self._path, line + 1, message, advice, like=like, remedies=remedies)

    def _claim(self, phase: Phase, entry: RoadmapPhase) -> Iterator[Disagreement]:
        line = next((mention.line for mention in entry.mentions if mention.done), entry.line)
        current = self._project.position.phase
        if evidence := phase.conflict:
            message = f"phase {phase.id} is called complete, but {evidence}"
            yield Disagreement(self._path, line + 1, message, remedies=ways_to_settle(phase))
        elif phase.state is PhaseState.DONE_UNVERIFIED:
            lack = "no passed verification" if phase.path else "no folder"
            like = Likeness(f"phases are called complete, with {lack}", phase.id)
            yield self._at(line, f"phase {phase.id} is called complete, with {lack}", like)._replace(note=True)
        elif phase.state is PhaseState.COMPLETE and not phase.claimed and current and order(current) > order(phase.id):
            message = f"phase {phase.id} passed verification and STATE has left it, but it is not ticked"
            like = Likeness("phases passed verification and STATE has left them, but they are not ticked", phase.id)
            yield self._at(line, message, like, "", way_to_close(phase))

    def _split_marks(self, phase: Phase, entry: RoadmapPhase) -> Iterator[Disagreement]:
        like = Likeness("phases are called complete in one place, and open in another", phase.id)
        for mention in entry.mentions if phase.ticked else ():
            status = _cell(mention, STATUS_COLUMN)
            is_unticked = mention.item and mention.item.mark == " " and not mention.done
            if is_unticked or _NOT_DONE.match(status):
                here = "not ticked" if is_unticked else f'"{status}"'
                message = f"phase {phase.id} is {here} here, but is called complete elsewhere"
                yield self._at(
                    mention.line,
                    message,
                    like,
                    "Verify it, or correct the place that is wrong.",
                    ways_to_settle(phase)[0],
                )

    def _doubted_plans(self, phase: Phase) -> Iterator[Disagreement]:
        tasks = {task.number: task for task in phase.tasks}
        for number, row in self._rows[phase.id].items():
            task, line = tasks.get(number), row.item.line
            if task and task.is_open and row.item.ticked and not task.summary_path:
                like = Likeness("plans are ticked, but have no summary", task.id)
                record = Remedy(f"record {task.id} as done", RecordDone(task.id), "d")
                yield self._at(
                    line, f"plan {task.id} is ticked, but has no summary", like, "Untick what is not done.", record
                )
            # A roadmap may sketch plans before any is written.
            elif task is None and (tasks or row.item.ticked) and phase.path and not phase.summary_path:
                name = f"{padded(phase.id)}-{padded(number)}"
                like = Likeness("plans are listed, but have no file", name)
                yield self._at(
                    line, f"plan {name} is listed, but has no file", like, "Write the plan, or remove the row."
                )

    def _lagging_plans(self, phase: Phase, entry: RoadmapPhase) -> Iterator[Disagreement]:
        done, total = len(phase.completed_tasks), plan_total([phase])
        for task in phase.tasks:
            row = self._roadmap.plan_row(entry, task)
            if row and task.state is TaskState.COMPLETED and not row.item.ticked:
                like = Likeness("plans have a summary, but are not ticked", task.id)
                yield self._at(row.item.line, f"plan {task.id} has a summary, but is not ticked", like)
            elif not row and self._rows[phase.id] and entry.heading and task.state is not TaskState.SKIPPED:
                section = self._roadmap.document.prose[entry.line : section_end(self._roadmap, entry.heading)]
                if not any(task.id in line for line in section):
                    like = Likeness("plans are not listed with the other plans of their phase", task.id)
                    yield self._at(entry.line, f"plan {task.id} is not listed with the other plans of its phase", like)
        for line, count in self._counts(entry) if total else ():
            said_done, said_total = count[1] or count[3], count[2] or count[4]
            is_done_wrong = said_done and int(said_done) not in done_counts([phase])
            if is_done_wrong or (said_total and int(said_total) not in (total, len(phase.tasks))):
                like = Likeness("phases count their plans otherwise than their folders", f"{phase.id} ({done}/{total})")
                yield self._at(
                    line, f'phase {phase.id} says "{count[0]}", but its folder has {done} of {total} plans done', like
                )
        for mention in entry.mentions if done and not phase.ticked else ():
            if _NOT_BEGUN.fullmatch(status := _cell(mention, STATUS_COLUMN)):
                like = Likeness("phases are called not started, but have finished plans", phase.id)
                yield self._at(
                    mention.line, f'phase {phase.id} is "{status}", but {done} of its {total} plans are done', like
                )

    def _counts(self, entry: RoadmapPhase) -> Iterator[tuple[int, re.Match[str]]]:
        said = [(mention.line, _cell(mention, PLANS_COLUMN)) for mention in entry.mentions]
        if heading := entry.heading:
            found = field(self._roadmap.document, "plans", heading.line + 1, section_end(self._roadmap, heading))
            said += [(found.line, found.value)] if found else []
        return ((line, count) for line, text in said if (count := _COUNT.match(text)))

    def _needs_judgement(self, phase: Phase, entry: RoadmapPhase) -> bool:
        """Where the roadmap claims work that the folder lacks, either of them may be the one that is wrong."""
        counts = [count for _, count in self._counts(entry)]
        more_done = any(int(count[1] or 0) > max(done_counts([phase])) for count in counts)
        more_plans = any(int(count[2] or count[4] or 0) > len(phase.tasks) for count in counts)
        is_disputed = phase.claimed and (more_done or bool(phase.open_tasks))
        return any(self._doubted_plans(phase)) or more_plans or is_disputed


def ways_to_settle(phase: Phase) -> list[Remedy]:
    return [
        Remedy(f"reopen phase {phase.id}", Settle(phase.id, "reopen"), "o"),
        Remedy("accept it as done", Settle(phase.id, "accept"), "a"),
    ]


def way_to_close(phase: Phase) -> Remedy:
    return Remedy(f"complete phase {phase.id}", CompletePhase(phase.id), "c")


def _cell(mention: Mention, column: str) -> str:
    """Nothing from a row whose cells have slipped."""
    if mention.row is None:
        return ""
    table, row = mention.row
    return plain(row.cell(table.column(column))) if len(row.spans) == len(table.header.spans) else ""
