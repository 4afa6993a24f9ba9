"""Settling a phase whose claim and evidence disagree, or that work has moved past."""

from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import settling
from gsd_tui.layouts.gsd.edits.closing import record_decision
from gsd_tui.layouts.gsd.edits.dates import day
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import one_line
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Line
from gsd_tui.services.lifecycle import wording
from gsd_tui.services.lifecycle.outcome import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_VERDICTS = {"reopen": "reopened", "accept": "accepted as done", "skip": "deferred", "done": "marked done"}


def settle(workspace: Workspace, dialog: Dialog, *, phase: str, how: str, note: str | None) -> None:
    root, reason = workspace.layout.root, one_line(wording.free_text(note, "the note"))

    def build(change: Change) -> Phase:
        found, now = project_after(change, root).phase(phase), datetime.now(UTC)
        _require_settleable(found, how)
        match how:
            case "reopen":
                settling.reopen(change, root, found, now)
            case "skip":
                settling.skip(change, root, found, now)
            case "accept":
                settling.accept(change, root, found, reason, now)
            case _:
                settling.mark_done(change, root, found, reason, now)
        against = found.conflict
        decision = f"{_VERDICTS[how].capitalize()} by the owner on {day(now)}" + (f" ({against})" if against else "")
        record_decision(change, root, found, decision + (f": {reason}" if reason else ""))
        return found

    settled = write_as_told(workspace, dialog, f"settle phase {phase} ({how})", build)
    dialog.emit(Line(f"Phase {settled.id} is {_VERDICTS[how]}.", tone="good"))
    show_next(workspace, dialog)


def _require_settleable(phase: Phase, how: str) -> None:
    name = f"phase {phase.id}"
    if phase.shipped or phase.backlog:
        why = "has shipped" if phase.shipped else "is in the backlog"
        raise SpecGap(f"{name} {why}", "Only a phase of an open milestone can be settled.")
    if phase.roadmap_line is None:
        raise SpecGap(f"{name} is not in the roadmap", "It has only a folder. List it in the roadmap first.")
    if how == "reopen" and not (phase.claimed or phase.dropped):
        raise SpecGap(f"{name} is open already", "The roadmap does not call it done or deferred.")
    if how == "accept" and not phase.conflict:
        hint = "Nothing speaks against its tick." if phase.claimed else f"To tick it: `gsd-tui settle {phase.id} done`."
        raise SpecGap(f"{name} has no conflict to accept", hint)
    if how in ("skip", "done") and (phase.claimed or phase.dropped):
        hint = f"Take that back first with `gsd-tui settle {phase.id} reopen`."
        raise SpecGap(f"{name} is already marked {'deferred' if phase.dropped else 'done'}", hint)
