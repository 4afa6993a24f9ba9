"""`.planning/` behind the LifecycleFormat interface."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import dates, new_phases
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.lifecycle import audit, opening, pausing, resuming, settling, shipping, todos
from gsd_tui.layouts.gsd.lifecycle.backlog import with_idea
from gsd_tui.layouts.lifecycle_format import (
    Charter,
    LifecycleFormat,
    NewMilestone,
    NewPhase,
    Pausing,
    RequirementIds,
    Resumed,
    Settlement,
)
from gsd_tui.model.errors import UsageError
from gsd_tui.model.ids import is_version
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem
from gsd_tui.model.text import one_line, shortened
from gsd_tui.store.change import Change


class GsdLifecycle(LifecycleFormat):
    def __init__(self, root: str) -> None:
        self._root = root

    def version_label(self, typed: str) -> str:
        """It becomes part of file names, so nothing but a version passes."""
        label = typed.strip().lower()
        label = f"v{label}" if label[:1].isdigit() else label
        if not is_version(label):
            hint = "Write it as v1.0, v2 or v1.2.0-rc1."
            raise UsageError(f'"{shortened(one_line(typed), 60)}" is not a version', hint)
        return label

    def require_no_project(self, change: Change) -> None:
        opening.require_no_project(change, self._root)

    def start_project(self, change: Change, charter: Charter, first: NewMilestone, code: str | None) -> str:
        return opening.start_project(change, self._root, charter, first, code)

    def requirement_ids(self, change: Change) -> RequirementIds:
        return opening.requirement_ids(change, self._root)

    def open_milestone(self, change: Change, new: NewMilestone) -> None:
        opening.open_next_milestone(change, self._root, new)

    def add_phase(self, change: Change, new: NewPhase, after: str | None, taken: Collection[str]) -> Phase:
        place = new_phases.place_for(change, self._root, after, taken)
        new_phases.add_phase(change, self._root, new, place)
        return new_phases.record_added(change, self._root, place)

    def capture(self, change: Change, idea: str) -> str:
        path = f"{self._root}/BACKLOG.md"
        rewrite(change, path, lambda old: with_idea(old, idea, dates.day(datetime.now(UTC))), start="")
        return path

    def add_todo(self, change: Change, text: str, area: str, severity: str | None) -> str:
        return todos.add(change, self._root, text, area, severity)

    def finish_todo(self, change: Change, path: str) -> str:
        return todos.finish(change, self._root, path)

    def settle(self, change: Change, phase: Phase, how: Settlement, reason: str, decision: str) -> None:
        settling.settle(change, self._root, phase, how, reason, decision)

    def audit(self, change: Change, version: str) -> list[Problem]:
        return audit.audited(change, self._root, version).findings

    def ship(self, change: Change, version: str, name: str, known_gaps: Collection[str]) -> str:
        return shipping.ship(change, self._root, version, name, known_gaps)

    def to_review(self, change: Change) -> list[Problem]:
        return shipping.to_review(change, self._root)

    def pause(self, change: Change, where: Pausing) -> Sequence[str]:
        return pausing.pause(change, self._root, where)

    def is_written_by_pause(self, path: str) -> bool:
        return pausing.is_written_by_pause(path)

    def resume(self, change: Change) -> Resumed:
        return resuming.resume(change, self._root)

    def discard_handoff(self, change: Change) -> str:
        return resuming.discard(change, self._root)
