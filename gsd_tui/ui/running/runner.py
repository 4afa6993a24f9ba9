"""Running one command at a time, and showing what it says."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gsd_tui.commands.spec import Call
from gsd_tui.model.agent import AgentUpdate
from gsd_tui.model.errors import Cancelled, CheckFailed, GsdError, IoViolation, SpecGap, Waiting
from gsd_tui.model.text import one_line, shortened
from gsd_tui.services.dialog import Data, Diff, Event, Hint, Line, Marker, Output, Progress, Report
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.advice import hint_after, in_app
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.running.dialog import AppDialog
from gsd_tui.ui.worker import SerialWorker

if TYPE_CHECKING:
    from gsd_tui.ui.workbench import Workbench

_LONGEST_TITLE = 80
# Told how the command ended, and says whether it has dealt with the error.
Ending = Callable[[GsdError | None], bool]


class Runner:
    def __init__(self, bench: "Workbench") -> None:
        self._bench = bench
        self._worker = SerialWorker(bench, self._failed)
        self._dialog: AppDialog | None = None
        self._call: Call | None = None
        self._ending: Ending | None = None
        # A small terminal turns to the log for a command that has much to say, and else tells its first line.
        self._has_spoken = False
        self._first_words = ""
        self._progress = Progress("")

    def start(self, call: Call, workspace: Workspace, ending: Ending) -> None:
        bench = self._bench
        self._dialog, self._ending = AppDialog(bench.gsd_app, partial(self._show, call), self._asks), ending
        self._call, self._has_spoken, self._first_words = call, False, ""
        bench.running, self._progress = call.command.name, Progress(call.command.title)
        bench.progress = self._progress
        bench.just_completed = False
        bench.grid.begin(shortened(one_line(f"{call.command.name} {call.raw}"), _LONGEST_TITLE))
        bench.show_keys()
        self._worker.submit(partial(call.run, workspace, self._dialog), self._end)

    def cancel(self) -> None:
        if self._dialog:
            self._dialog.stop()
            self._show_progress(Progress("Cancelling"))

    def wait_for_user(self, label: str) -> None:
        self._show_progress(self._progress._replace(label=label))

    def close(self) -> None:
        """Returns when the command has ended its child processes."""
        if self._dialog:
            self._dialog.stop()
        self._worker.close()

    def _asks(self, is_asking: bool) -> None:
        if is_asking:
            self.wait_for_user("Waiting for your answer")
        elif self._dialog:
            self._show_progress(Progress("Cancelling") if self._dialog.cancel.is_set() else self._progress)

    def _show_progress(self, progress: Progress) -> None:
        self._bench.progress = progress
        self._bench.show_keys()

    def _show(self, call: Call, events: Sequence[Event]) -> None:
        grid = self._bench.grid
        grid.log_pane.record(events)
        if updates := [event for event in events if isinstance(event, AgentUpdate)]:
            is_first = not grid.agent.blocks
            grid.agent.record(updates)
            if is_first:
                grid.watch_feeds()
                # The task is in progress now, which no file that we watch may say.
                self._bench.reload()
        # No marker is printed during an agent's turn.
        if isinstance(next((e for e in reversed(events) if isinstance(e, Marker | AgentUpdate)), None), Marker):
            grid.agent.finish()
        if not self._has_spoken and any(isinstance(event, Marker | Output | Diff) for event in events):
            self._has_spoken = True
            grid.watch_feeds()
        for event in events:
            self._note(call, event)

    def _note(self, call: Call, event: Event) -> None:
        bench = self._bench
        match event:
            case Progress():
                # The steps of one task do not hide how far its phase is.
                self._progress = event if event.total else self._progress._replace(label=event.label)
                self._show_progress(self._progress)
            case Marker(text) if text.startswith("SELECT "):
                bench.grid.agent.turn_to(text.removeprefix("SELECT "))
            case Marker(text) if text.startswith("COMPLETE "):
                bench.just_completed = True
            case Line(text) | Hint(text):
                self._first_words = self._first_words or in_app(text)
            case Report() if call.command.quotes:
                bench.controls.browsing.show_report(event, call.values.get("text", ""))
            case Report(title, lines):
                reworded = [line._replace(text=in_app(line.text)) for line in lines]
                bench.controls.browsing.show_report(Report(title, reworded))
            case Data(value):
                rows = json.dumps(value, indent=2, ensure_ascii=False).split("\n")
                bench.controls.browsing.show_report(Report("JSON", [Line(row) for row in rows]))

    def _failed(self, fault: BaseException) -> None:
        assert self._call and self._dialog
        error = as_error(fault)
        error.hint = hint_after(self._call.command, error.hint, declined=self._dialog.declined)
        self._end(error)

    def _end(self, error: GsdError | None) -> None:
        bench, dialog, ending = self._bench, self._dialog, self._ending
        assert dialog and ending
        dialog.withdraw_questions()
        dialog.flush()
        self._dialog, bench.running = None, ""
        bench.controls.browsing.forget_questions()
        bench.grid.agent.finish()
        bench.reload(everything=True)
        if error:
            bench.grid.log_pane.conclude(error)
        bench.show_keys()
        with bench.errors_shown():
            if not ending(error):
                self._present(error, declined=dialog.declined)

    def _present(self, error: GsdError | None, *, declined: bool) -> None:
        bench = self._bench
        if error is None and self._first_words and not bench.grid.log_pane.display:
            bench.tell(self._first_words, "good")
        elif error is None or isinstance(error, Cancelled):
            return
        elif isinstance(error, Waiting | CheckFailed) or (declined and isinstance(error, SpecGap | IoViolation)):
            # What explains it is in the log, which a popup would cover; and a popup is no answer to a no.
            bench.grid.watch_feeds()
        else:
            bench.show_error(error)
