"""STATE.md against the roadmap and the phase folders, and against itself."""

import re
from collections.abc import Iterator

from gsd_tui.layouts.gsd.edits import state as edits
from gsd_tui.layouts.gsd.edits.state_fields import POSITION, with_existing_field
from gsd_tui.layouts.gsd.health.evidence import done_counts, is_proven, plan_total
from gsd_tui.layouts.gsd.state import State
from gsd_tui.markdown.frontmatter import quoted, with_key
from gsd_tui.model.diagnosis import Disagreement
from gsd_tui.model.ids import PHASE_ID, phase_id
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project

_PERCENT = re.compile(r"(?<![\d.])(\d{1,3})(?:\.\d+)? ?%")
_PLAN_OF = re.compile(r"0*(\d{1,9}) of 0*(\d{1,9})\b")
_STOCK_STATUS = re.compile(
    r"ready to (?:plan|execute)|in progress|executing(?: phase \S+)?|phase complete — ready for verification", re.I
)
_REWORD = "Correct the position in STATE.md."


class StateCheck:
    def __init__(self, path: str, text: str, project: Project) -> None:
        self._path = path
        self._project = project
        self._state = State(text)
        self._current = project.find_phase(project.position.phase)
        self._unfinished = [phase for phase in project.milestone_phases if not edits.is_finished(phase)]

    def disagreements(self) -> Iterator[Disagreement]:
        # Between milestones, STATE speaks of work that has been archived.
        if self._project.current_phases:
            for check in (self._position, self._left_behind, self._two_positions, self._plan_total, self._progress):
                yield from check()

    def repaired(self) -> str:
        document, current = self._state.document, self._current
        if not self._project.current_phases or self._state.frontmatter.error:
            return document.text
        if any(self._progress()):
            document = edits.with_progress(document, edits.counts(self._project))
        if current and any(self._left_behind()):
            if is_proven(current) and len(self._begun()) < 2 and _STOCK_STATUS.fullmatch(self._state.field("status")):
                document = edits.at_phase(document, (self._begun() or self._unfinished)[0])
        elif current in self._unfinished and current:
            # GSD derives the frontmatter from the body, so the body is the one that counts.
            if any(self._two_positions()):
                document = with_key(document, "current_phase", quoted(current.id))
                if "current_phase_name" in self._state.frontmatter.data:
                    document = with_key(document, "current_phase_name", quoted(current.title))
            if any(self._plan_total()):
                total = plan_total([current])
                plan = f"{min(len(current.completed_tasks) + 1, total)} of {total}"
                document = with_existing_field(document, POSITION, "plan", lambda old: _PLAN_OF.sub(plan, old, 1))
        return document.text

    def _begun(self) -> list[Phase]:
        return [phase for phase in self._unfinished if phase.tasks]

    def _at(self, label: str, message: str, advice: str = "") -> Disagreement:
        """At the body's field of that name, else at the frontmatter's key."""
        document = self._state.document
        field = self._state.located(label)
        named = (at for at, line in enumerate(document.lines) if re.match(rf"\W*(?:{label})\W*[:|]", line, re.I))
        return Disagreement(self._path, (field.line if field else next(named, 0)) + 1, message, advice)

    def _position(self) -> Iterator[Disagreement]:
        position, current = self._project.position, self._current
        if position.milestone_complete:
            if self._unfinished:
                left = ", ".join(phase.id for phase in self._unfinished)
                yield self._at("status", f"the milestone is called complete, but phase {left} is not", _REWORD)
        elif current is None and position.phase not in (None, "0"):
            yield self._at(
                "(?:current[ _])?phase", f"the current phase is {position.phase}, which the roadmap lacks", _REWORD
            )
        elif current and position.phase_complete and current.open_tasks and not current.claimed:
            left = ", ".join(task.id for task in current.open_tasks)
            yield self._at("status", f"phase {current.id} is called complete, but has open plans: {left}", _REWORD)

    def _left_behind(self) -> Iterator[Disagreement]:
        position, current = self._project.position, self._current
        is_closed = current and current.claimed and current.is_done
        if current and is_closed and self._unfinished and not (position.phase_complete or position.milestone_complete):
            message = (
                f"the current phase is {current.id}, which is complete, while phase {self._unfinished[0].id} is not"
            )
            yield self._at("(?:current[ _])?phase", message, _REWORD)

    def _two_positions(self) -> Iterator[Disagreement]:
        named, body = re.match(PHASE_ID, self._state.frontmatter.text("current_phase")), self._project.position.phase
        if named and body and phase_id(named[0]) != body:
            yield self._at("current_phase", f"current_phase is {named[0]}, but the body says phase {body}", _REWORD)

    def _plan_total(self) -> Iterator[Disagreement]:
        said, current = _PLAN_OF.match(self._state.field("plan")), self._current
        total = plan_total([current]) if current else 0
        if said and current and total and int(said[2]) not in (total, len(current.tasks)):
            yield self._at("plan", f'the plan is "{said[0]}", but phase {current.id} has {total}', _REWORD)

    def _progress(self) -> Iterator[Disagreement]:
        found, written = edits.counts(self._project), self._state.frontmatter.nested("progress")
        right = self._right_counts()
        for key, ours in {**found._asdict(), "percent": found.percent}.items():
            said = written.text(key)
            if said.isdecimal() and int(said[:9]) not in {ours, *right[key]}:
                yield self._at(key, f"{key} is {said}, but the files make it {ours}")
        shown = _PERCENT.search(self._state.field("progress"))
        if shown and int(shown[1]) not in {found.percent, *right["percent"]}:
            yield self._at("progress", f"the progress is {shown[0]}, but the files make it {found.percent}%")

    def _right_counts(self) -> dict[str, set[int]]:
        """GSD's releases differ in which phases they count and in when they call one complete. Any of them is right."""
        right: dict[str, set[int]] = {key: set() for key in (*edits.Counts._fields, "percent")}
        listed = [phase for phase in self._project.live_phases if not phase.backlog]
        for phases in (self._project.milestone_phases, listed):
            sums = [
                sum(map(is_done, phases)) for is_done in (_is_ticked, edits.is_finished, _is_verified, _is_executed)
            ]
            finished = set(range(min(sums), max(sums) + 1))
            plans, total = done_counts(phases), plan_total(phases)
            right["total_phases"].add(len(phases))
            right["completed_phases"] |= finished
            right["total_plans"].add(total)
            right["completed_plans"] |= plans
            ratios = [*(done / len(phases) for done in finished if phases), *(done / total for done in plans if total)]
            right["percent"] |= {int(100 * ratio + rounding) for ratio in ratios for rounding in (0, 0.5)}
        return right


def _is_ticked(phase: Phase) -> bool:
    return phase.claimed


def _is_verified(phase: Phase) -> bool:
    return phase.verification.verdict is Verdict.PASSED


def _is_executed(phase: Phase) -> bool:
    return bool(phase.tasks) and not phase.open_tasks
