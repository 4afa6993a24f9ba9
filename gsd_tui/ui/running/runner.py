"""Running one command at a time, and showing what it says."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gsd_tui.commands.spec import Call
from gsd_tui.model.agent import AgentUpdate
from gsd_tui.model.errors import Cancelled, CheckFailed, GsdError, Waiting
from gsd_tui.services.dialog import Data, Event, Line, Marker, Progress, Report
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.lane import Lane
from gsd_tui.ui.running.dialog import AppDialog

if TYPE_CHECKING:
    from gsd_tui.ui.workbench import Workbench

# Told how the command ended, and says whether it has dealt with the error.
Ending = Callable[[GsdError | None], bool]


class Runner:
    def __init__(self, bench: "Workbench") -> None:
        self._bench = bench
        self._lane = Lane(bench, lambda fault: self._end(as_error(fault)))
        self._dialog: AppDialog | None = None
        self._ending: Ending | None = None

    def start(self, call: Call, workspace: Workspace, ending: Ending) -> None:
        bench = self._bench
        self._dialog, self._ending = AppDialog(bench.gsd_app, self._show), ending
        bench.running, bench.progress = call.command.name, Progress(call.command.title)
        bench.just_completed = False
        bench.desk.log_pane.begin(f"{call.command.name} {call.raw}")
        bench.desk.watch_feeds()
        bench.show_keys()
        self._lane.submit(partial(call.run, workspace, self._dialog), self._end)

    def cancel(self) -> None:
        if self._dialog:
            self._dialog.stop()
            self._bench.progress = Progress("Cancelling")
            self._bench.show_keys()

    def close(self) -> None:
        """Returns when the command has ended its child processes."""
        if self._dialog:
            self._dialog.stop()
        self._lane.close()

    def _show(self, events: Sequence[Event]) -> None:
        bench, desk = self._bench, self._bench.desk
        desk.log_pane.record(events)
        if updates := [event for event in events if isinstance(event, AgentUpdate)]:
            desk.agent.record(updates)
            desk.lay_out()
        for event in events:
            if isinstance(event, Progress):
                bench.progress = event
                bench.show_keys()
            elif isinstance(event, Marker) and event.text.startswith("COMPLETE "):
                bench.just_completed = True
            elif isinstance(event, Report):
                bench.controls.browsing.show_report(event)
            elif isinstance(event, Data):
                lines = json.dumps(event.value, indent=2, ensure_ascii=False).split("\n")
                bench.controls.browsing.show_report(Report("JSON", [Line(line) for line in lines]))

    def _end(self, error: GsdError | None) -> None:
        bench, dialog, ending = self._bench, self._dialog, self._ending
        assert dialog and ending
        dialog.withdraw_questions()
        dialog.flush()
        self._dialog, bench.running = None, ""
        bench.desk.agent.finish()
        bench.reload(everything=True)
        if error:
            bench.desk.log_pane.conclude(error)
        bench.show_keys()
        if ending(error) or error is None or isinstance(error, Cancelled):
            return
        if isinstance(error, Waiting | CheckFailed):
            # What explains it is in the log, which a popup would cover.
            bench.desk.watch_feeds()
        if not isinstance(error, Waiting | CheckFailed) or bench.view.status is None:
            bench.show_error(error)
