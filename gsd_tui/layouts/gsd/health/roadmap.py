"""ROADMAP.md against the phase folders, and against itself."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gsd_tui.layouts.gsd.edits.roadmap import PLANS_COLUMN, RoadmapEdit
from gsd_tui.layouts.gsd.edits.roadmap_spans import section_end
from gsd_tui.layouts.gsd.health.evidence import done_counts, is_proven, plan_total
from gsd_tui.layouts.gsd.roadmap import PlanRow, RoadmapPhase
from gsd_tui.layouts.gsd.roadmap_mentions import STATUS_COLUMN, Mention
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.inline import plain
from gsd_tui.model.diagnosis import Disagreement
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
            yield from self._claim(phase)
            yield from self._split_marks(phase, entry)
            yield from self._doubted_plans(phase)
            yield from self._lagging_plans(phase, entry)
        for phase in self._project.current_phases:
            if phase.roadmap_line is None and phase.path:
                advice = "Add it to the roadmap, or move the folder away."
                yield Disagreement(phase.path, 1, f"the roadmap does not list phase {phase.id}", advice)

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

    def _at(self, line: int, message: str, advice: str = "", *, note: bool = False) -> Disagreement:
        return Disagreement(self._path, line + 1, message, advice, note)

    def _claim(self, phase: Phase) -> Iterator[Disagreement]:
        entry = self._roadmap.phase(phase.id)
        line = next((mention.line for mention in entry.mentions if mention.done), entry.line) if entry else 0
        current = self._project.position.phase
        if evidence := phase.conflict:
            advice = f"Run `gsd-tui settle {phase.id} reopen` or `accept`."
            yield self._at(line, f"phase {phase.id} is called complete, but {evidence}", advice)
        elif phase.state is PhaseState.DONE_UNVERIFIED:
            lack = "no passed verification" if phase.path else "no folder"
            yield self._at(line, f"phase {phase.id} is called complete, with {lack}", note=True)
        elif phase.state is PhaseState.COMPLETE and not phase.claimed and current and order(current) > order(phase.id):
            message = f"phase {phase.id} passed verification and STATE has left it, but it is not ticked"
            yield self._at(line, message, f"Run `gsd-tui complete-phase {phase.id}`.")

    def _split_marks(self, phase: Phase, entry: RoadmapPhase) -> Iterator[Disagreement]:
        for mention in entry.mentions if phase.ticked else ():
            advice = f"Verify the phase, or run `gsd-tui settle {phase.id} reopen` or `accept`."
            if mention.item and mention.item.mark == " " and not mention.done:
                yield self._at(
                    mention.line, f"phase {phase.id} is not ticked here, but is called complete elsewhere", advice
                )
            elif _NOT_DONE.match(status := _cell(mention, STATUS_COLUMN)):
                yield self._at(
                    mention.line, f'phase {phase.id} is "{status}" here, but is called complete elsewhere', advice
                )

    def _doubted_plans(self, phase: Phase) -> Iterator[Disagreement]:
        tasks = {task.number: task for task in phase.tasks}
        for number, row in self._rows[phase.id].items():
            task, line = tasks.get(number), row.item.line
            if task and task.is_open and row.item.ticked and not task.summary_path:
                advice = f"Untick it, or run `gsd-tui record-done {task.id}`."
                yield self._at(line, f"plan {task.id} is ticked, but has no summary", advice)
            # A roadmap may sketch plans before any is written.
            elif task is None and (tasks or row.item.ticked) and phase.path and not phase.summary_path:
                name = f"{padded(phase.id)}-{padded(number)}"
                yield self._at(line, f"plan {name} is listed, but has no file", "Write the plan, or remove the row.")

    def _lagging_plans(self, phase: Phase, entry: RoadmapPhase) -> Iterator[Disagreement]:
        rows, done, total = self._rows[phase.id], len(phase.completed_tasks), plan_total([phase])
        by_file = self._roadmap.rows_by_file(entry)
        for task in phase.tasks:
            row = rows.get(task.number) or by_file.get(task.path.rpartition("/")[2])
            if row and task.state is TaskState.COMPLETED and not row.item.ticked:
                yield self._at(row.item.line, f"plan {task.id} has a summary, but is not ticked")
            elif not row and rows and entry.heading and task.state is not TaskState.SKIPPED:
                section = self._roadmap.document.prose[entry.line : section_end(self._roadmap, entry.heading)]
                if not any(task.id in line for line in section):
                    yield self._at(entry.line, f"plan {task.id} is not listed with the other plans of its phase")
        for line, count in self._counts(entry) if total else ():
            said_done, said_total = count[1] or count[3], count[2] or count[4]
            is_done_wrong = said_done and int(said_done) not in done_counts([phase])
            if is_done_wrong or (said_total and int(said_total) not in (total, len(phase.tasks))):
                yield self._at(
                    line, f'phase {phase.id} says "{count[0]}", but its folder has {done} of {total} plans done'
                )
        for mention in entry.mentions if done and not phase.ticked else ():
            if _NOT_BEGUN.fullmatch(status := _cell(mention, STATUS_COLUMN)):
                yield self._at(
                    mention.line, f'phase {phase.id} is "{status}", but {done} of its {total} plans are done'
                )

    def _counts(self, entry: RoadmapPhase) -> Iterator[tuple[int, re.Match[str]]]:
        said = [(mention.line, _cell(mention, PLANS_COLUMN)) for mention in entry.mentions]
        if heading := entry.heading:
            found = field(self._roadmap.document, "plans", heading.line + 1, section_end(self._roadmap, heading))
            said += [(found.line, found.value)] if found else []
        return ((line, count) for line, text in said if (count := _COUNT.match(text)))

    def _needs_judgement(self, phase: Phase, entry: RoadmapPhase) -> bool:
        """Where the roadmap claims work that the folder lacks, either of them may be the one that is wrong."""
        claims_more = any(int(count[1] or 0) > len(phase.completed_tasks) for _, count in self._counts(entry))
        return any(self._doubted_plans(phase)) or (phase.claimed and (claims_more or bool(phase.open_tasks)))


def _cell(mention: Mention, column: str) -> str:
    """Nothing from a row whose cells have slipped."""
    if mention.row is None:
        return ""
    table, row = mention.row
    return plain(row.cell(table.column(column))) if len(row.spans) == len(table.header.spans) else ""
