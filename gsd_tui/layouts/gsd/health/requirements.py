"""REQUIREMENTS.md against the roadmap and the plans, and against itself."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gsd_tui.layouts.gsd.edits.requirements import COMPLETE, says_gaps_found, with_status
from gsd_tui.layouts.gsd.health.evidence import is_proven
from gsd_tui.layouts.gsd.requirements import Requirements, TraceRow
from gsd_tui.layouts.gsd.roadmap_mentions import says_done
from gsd_tui.layouts.trace_format import Requirement
from gsd_tui.model.diagnosis import Disagreement, Likeness
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project

_NOT_MET = re.compile(r"pending|in progress|not started|gaps found", re.IGNORECASE)
_DECIDE = "Decide what is met, and make the box and the row say so."


class RequirementsCheck:
    def __init__(self, path: str, text: str, project: Project) -> None:
        self._path = path
        self._project = project
        self._file = Requirements(text)
        self._rows: dict[str, list[TraceRow]] = defaultdict(list)
        for row in self._file.rows:
            self._rows[row.id].append(row)
        self._owners: dict[str, list[Phase]] = defaultdict(list)
        for phase in project.current_phases:
            for name in phase.requirements:
                self._owners[name].append(phase)

    def disagreements(self) -> Iterator[Disagreement]:
        for requirement in self._file.current:
            yield from self._mapping(requirement)
            yield from self._marks(requirement)
        defined = {requirement.id for requirement in self._file.all}
        for row in self._file.rows if defined else ():
            if row.id not in defined:
                yield self._at(
                    row.line,
                    row.id,
                    "has a row, but is not among the requirements",
                    "have a row, but are not defined",
                    note=True,
                )
        for phase in self._project.current_phases:
            # It may be defined in a way that we do not read, or have been left out on purpose.
            if unknown := [name for name in phase.requirements if not self._is_mentioned(name)]:
                message = f"phase {phase.id} names {', '.join(unknown)}, which REQUIREMENTS.md lacks"
                like = Likeness(
                    "phases name requirements that REQUIREMENTS.md lacks", f"{phase.id} ({', '.join(unknown)})"
                )
                yield Disagreement(
                    self._project.roadmap_path, phase.roadmap_line or 1, message, "Define it, or drop it.", like=like
                )

    def repaired(self) -> str:
        met = [wanted.id for wanted in self._file.current if any(self._marks(wanted)) and self._is_proven(wanted)]
        return with_status(self._file.document.text, met, COMPLETE)

    def _at(self, line: int, name: str, one: str, many: str, advice: str = "", *, note: bool = False) -> Disagreement:
        """`one` is said of this requirement alone, and `many` of several like it."""
        like = Likeness(f"requirements {many}", name)
        return Disagreement(self._path, line + 1, f"{name} {one}", advice, note, like)

    def _is_mentioned(self, name: str) -> bool:
        return name in self._rows or bool(re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", self._file.document.text))

    def _phases(self, name: str) -> list[Phase]:
        mapped = (self._project.find_phase(phase) for row in self._rows.get(name, ()) for phase in row.phases)
        found = {phase.key: phase for phase in (*self._owners[name], *mapped) if phase and phase.counts}
        return list(found.values())

    def _mapping(self, requirement: Requirement) -> Iterator[Disagreement]:
        name = requirement.id
        rows, owners = self._rows.get(name, []), [phase.id for phase in self._owners[name]]
        mapped = [phase for row in rows for phase in row.phases]
        if not mapped and not owners and not requirement.ticked and self._project.current_phases:
            yield self._at(requirement.line, name, "belongs to no phase", "belong to no phase", note=True)
        for row in rows:
            found = list(map(self._project.find_phase, row.phases))
            if row.phases and not any(found):
                where = f"mapped to phase {', '.join(row.phases)}, which the roadmap lacks"
                yield self._at(
                    row.line,
                    name,
                    f"is {where}",
                    "are mapped to a phase that the roadmap lacks",
                    "Map it to a phase that exists.",
                    note=says_done(row.status),
                )
            elif row.phases and owners and set(owners).isdisjoint(mapped) and not any(p and p.shipped for p in found):
                here, there = ", ".join(row.phases), ", ".join(owners)
                one = f"is mapped to phase {here}, but the roadmap gives it to phase {there}"
                yield self._at(
                    row.line,
                    name,
                    one,
                    "are mapped to another phase than the roadmap gives them to",
                    "Make both name the same phase.",
                )

    def _marks(self, requirement: Requirement) -> Iterator[Disagreement]:
        name, rows, phases = requirement.id, self._rows.get(requirement.id, []), self._phases(requirement.id)
        unmet = [row for row in rows if _NOT_MET.fullmatch(row.status)]
        met = [row for row in rows if says_done(row.status)]
        named = f"phase {', '.join(phase.id for phase in phases)}"
        if requirement.ticked and unmet and not met:
            yield self._at(
                unmet[0].line,
                name,
                f'is ticked, but its row says "{unmet[0].status}"',
                "are ticked, but their rows are open",
                _DECIDE,
            )
        elif requirement.ticked is False and met and len(met) == len(rows):
            yield self._at(
                requirement.line,
                name,
                f'is not ticked, but its row says "{met[0].status}"',
                "are not ticked, but their rows are complete",
                _DECIDE,
            )
        elif requirement.ticked or met:
            if phases and not any(_may_have_met(phase, name) for phase in phases):
                yield self._at(
                    requirement.line,
                    name,
                    f"is called met, but no finished plan of {named} covers it",
                    "are called met, but no finished plan covers them",
                    _DECIDE,
                )
        # A row in its owner's own words, such as Deferred, explains the empty box.
        elif (requirement.ticked is False or unmet) and len(unmet) == len(rows) and _are_closed(phases):
            yield self._at(
                requirement.line,
                name,
                f"is still open, but {named} is complete",
                "are still open, but their phases are complete",
                _DECIDE,
            )

    def _is_proven(self, requirement: Requirement) -> bool:
        phases = self._phases(requirement.id)
        is_planned = any(requirement.id in task.requirements for phase in phases for task in phase.completed_tasks)
        has_gaps = any(says_gaps_found(row.status) for row in self._rows.get(requirement.id, ()))
        return is_planned and all(map(is_proven, phases)) and not has_gaps


def _are_closed(phases: list[Phase]) -> bool:
    return bool(phases) and all(phase.claimed and phase.is_done for phase in phases)


def _may_have_met(phase: Phase, name: str) -> bool:
    """GSD ticks a requirement when the plans that name it are done, long before their phase is."""
    return (
        phase.claimed
        or phase.is_done
        or any(name in task.requirements or not task.requirements for task in phase.completed_tasks)
    )
