"""Settling a phase whose claim and evidence disagree, or that work has moved past."""

from datetime import date

from gsd_tui.layouts.lifecycle_format import Settlement
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import Settle
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import one_line
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Line
from gsd_tui.services.lifecycle import typed_input
from gsd_tui.services.lifecycle.next_hint import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_OUTCOMES = {
    Settlement.REOPEN: "reopened",
    Settlement.ACCEPT: "accepted as done",
    Settlement.SKIP: "deferred",
    Settlement.DONE: "marked done",
}


def settle(workspace: Workspace, dialog: Dialog, action: Settle) -> None:
    how, reason = Settlement(action.how), one_line(typed_input.free_text(action.note, "the note"))

    def build(change: Change) -> Phase:
        phase = workspace.project().phase(action.phase)
        _require_settleable(phase, how)
        decision = f"{_OUTCOMES[how].capitalize()} by the owner on {date.today()}"
        decision += (f" ({phase.conflict})" if phase.conflict else "") + (f": {reason}" if reason else "")
        workspace.layout.lifecycle.settle(change, phase, how, reason, decision)
        return phase

    settled = write_as_told(workspace, dialog, f"settle phase {action.phase} ({how})", build)
    dialog.emit(Line(f"Phase {settled.id} is {_OUTCOMES[how]}.", tone="good"))
    show_next(workspace, dialog)


def _require_settleable(phase: Phase, how: Settlement) -> None:
    name = f"phase {phase.id}"
    if phase.shipped or phase.backlog:
        why = "has shipped" if phase.shipped else "is in the backlog"
        raise SpecGap(f"{name} {why}", "Only a phase of an open milestone can be settled.")
    if phase.roadmap_line is None:
        raise SpecGap(f"{name} is not in the roadmap", "It has only a folder. List it in the roadmap first.")
    if how is Settlement.REOPEN and not (phase.claimed or phase.dropped):
        raise SpecGap(f"{name} is open already", "The roadmap does not call it done or deferred.")
    if how is Settlement.ACCEPT and phase.claimed and not phase.conflict:
        raise SpecGap(f"{name} has no conflict to accept", "Nothing speaks against its tick.")
    if how is Settlement.ACCEPT and not phase.conflict:
        tick = Remedy("tick it", Settle(phase.id, "done"), "d")
        raise SpecGap(f"{name} has no conflict to accept", "It is not ticked.", tick)
    if how in (Settlement.SKIP, Settlement.DONE) and (phase.claimed or phase.dropped):
        reopen = Remedy("reopen it first", Settle(phase.id, "reopen"), "o")
        raise SpecGap(f"{name} is already marked {'deferred' if phase.dropped else 'done'}", "", reopen)
