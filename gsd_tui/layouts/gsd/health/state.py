"""STATE.md against the roadmap and the phase folders, and against itself."""

import re
from collections.abc import Iterator

from gsd_tui.layouts.gsd.edits import state as edits
from gsd_tui.layouts.gsd.edits.state_fields import POSITION, with_existing_field
from gsd_tui.layouts.gsd.health.evidence import done_counts, is_proven
from gsd_tui.layouts.gsd.state import State
from gsd_tui.markdown.frontmatter import quoted, with_key
from gsd_tui.model.diagnosis import Disagreement, Likeness
from gsd_tui.model.ids import PHASE_ID, order, phase_id
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project

_PERCENT = re.compile(r"(?<![\d.])(\d{1,3})(?:\.\d+)? ?%")
_PLAN_OF = re.compile(r"0*(\d{1,9}) of 0*(\d{1,9})\b")
_STOCK_STATUS = re.compile(
    r"ready to (?:plan|execute)|in progress|executing(?: phase \S+)?|phase complete — ready for verification", re.I
)
_CANNOT_COUNT = "A finished phase has no plan files here, so this cannot be checked."
_REWORD = "Correct the position in STATE.md."


class StateCheck:
    def __init__(self, path: str, text: str, project: Project, *, roadmap_agrees: bool = False) -> None:
        self._roadmap_agrees = roadmap_agrees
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
        if any(self._progress()) and self._files_confirm_counts():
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
            said = _PLAN_OF.match(self._state.field("plan"))
            if any(self._plan_total()) and said and int(said[2]) < edits.plan_total([current]):
                plan = edits.plan_position(current)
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
        total = edits.plan_total([current]) if current else 0
        if said and current and total and int(said[2]) not in (total, len(current.tasks)):
            yield self._at("plan", f'the plan is "{said[0]}", but phase {current.id} has {total}', _REWORD)

    def _progress(self) -> Iterator[Disagreement]:
        found, right = edits.counts(self._project), self._right_counts()
        ours = found.by_key
        wrong = {key: said for key, said in self._written_counts().items() if said not in {ours[key], *right[key]}}
        claims = [(key, f"{key} is {said}", str(ours[key])) for key, said in wrong.items()]
        if (shown := self._shown_percent()) not in {None, found.percent, *right["percent"]}:
            claims.append(("progress", f"the progress is {shown}%", f"{found.percent}%"))
        for label, claim, count in claims:
            like = Likeness("counts differ from what the files make them", f"{claim} ({count})")
            advice = _CANNOT_COUNT if found.lacks_plans else "Correct it, unless work is missing from the files."
            finding = self._at(label, f"{claim}, but the files make it {count}", advice)
            yield finding._replace(like=like, note=found.lacks_plans)

    def _written_counts(self) -> dict[str, int]:
        written = self._state.frontmatter.nested("progress")
        return {key: int(written.text(key)[:9]) for key in edits.COUNT_KEYS if written.text(key).isdecimal()}

    def _shown_percent(self) -> int | None:
        shown = _PERCENT.search(self._state.field("progress"))
        return int(shown[1]) if shown else None

    def _files_confirm_counts(self) -> bool:
        """A file shows that work exists, but a missing one shows nothing. So a count rises sooner than it falls."""
        found, written = edits.counts(self._project), self._written_counts()
        if found.lacks_plans or any(self._position()):
            return False
        percents = (written.pop("percent", 0), self._shown_percent() or 0)
        percent, furthest = max(percents), max(self._right_counts()["percent"], default=0)
        rises = percent <= found.percent and all(said <= found.by_key[key] for key, said in written.items())
        # Counted by plans, a project whose phases are not closed is far along, and by phases it has not begun.
        if any(found.percent < said <= furthest for said in percents):
            return False
        return rises or (self._has_all_files() and (percent < 100 or found.completed_plans > 0))

    def _has_all_files(self) -> bool:
        """Whether nothing hints at work without files here: in an archive, or in a phase that STATE has passed."""
        project, current = self._project, self._current
        passed = [phase for phase in self._unfinished if current and order(phase.id) < order(current.id)]
        is_alone = not any(phase.shipped for phase in project.phases) and len(project.milestones) < 2
        has_plans = current is not None and (bool(current.tasks) or not _PLAN_OF.match(self._state.field("plan")))
        return self._roadmap_agrees and is_alone and has_plans and not (passed or project.problems)

    def _right_counts(self) -> dict[str, set[int]]:
        """GSD's releases differ in which phases they count and in when they call one complete. Any of them is right."""
        right: dict[str, set[int]] = {key: set() for key in edits.COUNT_KEYS}
        listed = [phase for phase in self._project.live_phases if not phase.backlog]
        for phases in (self._project.milestone_phases, listed):
            sums = [
                sum(map(is_done, phases)) for is_done in (_is_claimed, edits.is_finished, _is_verified, _is_executed)
            ]
            finished = set(range(min(sums), max(sums) + 1))
            plans, total = done_counts(phases), edits.plan_total(phases)
            right["total_phases"].add(len(phases))
            right["completed_phases"] |= finished
            right["total_plans"].add(total)
            right["completed_plans"] |= plans
            ratios = [*(done / len(phases) for done in finished if phases), *(done / total for done in plans if total)]
            right["percent"] |= {int(100 * ratio + rounding) for ratio in ratios for rounding in (0, 0.5)}
        return right


def _is_claimed(phase: Phase) -> bool:
    return phase.claimed


def _is_verified(phase: Phase) -> bool:
    return phase.verification.verdict is Verdict.PASSED


def _is_executed(phase: Phase) -> bool:
    return bool(phase.tasks) and not phase.open_tasks
