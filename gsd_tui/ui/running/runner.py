"""Running a command in a thread of its own, and showing what it says."""

import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gsd_tui.commands.spec import Call
from gsd_tui.model.actions import Remedy
from gsd_tui.model.agent import AgentUpdate
from gsd_tui.model.errors import Cancelled, CheckFailed, GsdError, IoViolation, SpecGap, Waiting
from gsd_tui.model.run_events import RunEvent
from gsd_tui.model.text import one_line, shortened
from gsd_tui.services.dialog import Data, Diff, Event, Hint, Line, Marker, Output, Progress, Report
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.dialog import AppDialog
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.modals.report import JsonPopup
from gsd_tui.ui.remedy_keys import command_line, with_keys
from gsd_tui.ui.running.log_entry import LogEntry
from gsd_tui.ui.running.reports import Reports
from gsd_tui.ui.selection import Selection
from gsd_tui.ui.state import UnderWay
from gsd_tui.ui.worker import SerialWorker

if TYPE_CHECKING:
    from gsd_tui.services.notifying import News

_LONGEST_TITLE = 80
# After so long with no key, the user is taken to be looking elsewhere.
AWAY_SECONDS = 15
# Told how the command ended, and whether the log has made that plain enough already.
Ending = Callable[["Runner", GsdError | None, bool], None]


class Runner:
    """One for each command that is started."""

    def __init__(self, selection: Selection, reports: Reports, call: Call, ending: Ending) -> None:
        self.call = call
        self._state, self._grid = selection.state, selection.grid
        self._reports = reports
        self._ending = ending
        self._app = app_of(self._grid)
        self._worker = SerialWorker(self._app, lambda fault: self._end(as_error(fault)))
        self._dialog = AppDialog(self._app, self._show, self._asks)
        self._progress = Progress(call.command.title)
        self._under_way = UnderWay(call, self._progress)
        self._entry = LogEntry(shortened(one_line(f"{call.command.name} {call.raw}"), _LONGEST_TITLE))
        # A small terminal turns to the log for a command that has much to say, and else tells its first line.
        self._has_spoken = self._has_agent = False
        self._first_words = ""
        self._remedies: list[Remedy] = []

    def start(self, workspace: Workspace) -> None:
        self._grid.begin(self._entry)
        self._state.under_way.append(self._under_way)
        self._state.offers = ()
        self._state.changed()
        self._worker.submit(partial(self.call.run, workspace, self._dialog), self._end)

    def cancel(self) -> None:
        self._dialog.stop()
        self._show_progress(Progress("Cancelling"))

    def close(self) -> None:
        """Returns when the command has ended its child processes."""
        self._dialog.stop()
        self._worker.close()

    def _asks(self, is_asking: bool) -> None:
        self._under_way.is_asking = is_asking
        if is_asking:
            self._call_if_away("waiting", "needs your answer")
            self._show_progress(self._progress._replace(label="Waiting for your answer"))
        else:
            self._show_progress(Progress("Cancelling") if self._dialog.cancel.is_set() else self._progress)

    def _show_progress(self, progress: Progress) -> None:
        self._under_way.progress = progress
        self._state.changed()

    def _show(self, events: Sequence[Event]) -> None:
        grid = self._grid
        for event in events:
            self._entry.record(event)
            self._note(event)
        grid.log_pane.update()
        # A run's transcript is followed in its event file. A draft has none.
        if not self._under_way.task and (updates := [event for event in events if isinstance(event, AgentUpdate)]):
            if not self._has_agent:
                self._has_agent = True
                grid.agent.clear()
            grid.agent.record(updates)
            grid.watch_feeds()
        if not self._has_spoken and any(isinstance(event, Marker | RunEvent | Output | Diff) for event in events):
            self._has_spoken = True
            grid.watch_feeds()

    def _note(self, event: Event) -> None:
        match event:
            case Progress():
                # The steps of one task do not hide how far its phase is.
                self._progress = event if event.total else self._progress._replace(label=event.label)
                self._show_progress(self._progress)
            case Line(text, remedies=remedies) | Hint(text, remedies):
                self._first_words = self._first_words or text
                # The latest advice comes first.
                self._remedies[:0] = remedies
            case RunEvent(task):
                self._under_way.task = task
            case Report():
                self._reports.show(event, self.call)
            case Data(value):
                as_typed = partial(command_line, self._state.workspace)
                self._app.push_screen(JsonPopup(json.dumps(value, indent=2, ensure_ascii=False, default=as_typed)))

    def _end(self, error: GsdError | None) -> None:
        state, dialog = self._state, self._dialog
        dialog.withdraw_questions()
        dialog.flush()
        self._worker.close()
        state.under_way.remove(self._under_way)
        self._reports.forget_questions()
        state.reload(everything=True)
        self._entry.conclude(error)
        # What explains these is in the log, which a popup would cover; and a popup is no answer to a no.
        was_declined = dialog.declined and isinstance(error, SpecGap | IoViolation)
        is_told = error is None or isinstance(error, Waiting | CheckFailed) or was_declined
        if is_told:
            state.offers = with_keys([*(error.remedies if error else ()), *self._remedies], self.call)
            self._entry.parts += state.offers
        self._grid.log_pane.update()
        if error is None and self._first_words and not self._grid.log_pane.display:
            state.tell(self._first_words, "good")
        elif error and is_told and not isinstance(error, Cancelled):
            self._grid.watch_feeds()
        self._grid.lay_out()
        state.changed()
        if error is None:
            self._call_if_away("finished", "is done")
        else:
            self._call_if_away("waiting" if isinstance(error, Waiting) else "failed", f"stopped: {error.message}")
        self._ending(self, error, is_told)

    def _call_if_away(self, news: "News", words: str) -> None:
        if time.monotonic() - self._app.last_key_at > AWAY_SECONDS:
            from gsd_tui.services.notifying import notify

            message, root = f"{self._entry.title} {words}", self._state.workspace.root
            self._app.call_owner(message)
            self._state.write(partial(notify, root, news, message, self._under_way.task))
