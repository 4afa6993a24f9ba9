"""A command's report, which the user may leave for a file that it names, and come back to."""

from collections.abc import Awaitable, Callable
from functools import partial

from gsd_tui.commands.spec import Call
from gsd_tui.model.actions import Action
from gsd_tui.model.actions.insight import Search
from gsd_tui.services.dialog import Report
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.modals.report import ReportPopup
from gsd_tui.ui.pages.node import Node
from gsd_tui.ui.remedy_keys import with_keys
from gsd_tui.ui.selection import Selection


class Reports:
    def __init__(self, selection: Selection, launch: Callable[[Action], Awaitable[None]]) -> None:
        self._selection = selection
        self._launch = launch
        # A command's questions that wait until its report has been read.
        self._held_back: list[Callable[[], None]] = []
        # The document that was opened from a report, and what brings that report back.
        self._left_for: tuple[Node | None, Callable[[], None]] | None = None

    @property
    def way_back(self) -> Callable[[], None] | None:
        """While a question waits it is there from anywhere, and else only from that document."""
        if self._left_for and (self._held_back or self._left_for[0] is self._selection.opened):
            return self._left_for[1]
        return None

    def show(self, report: Report, call: Call, start: int | None = None) -> None:
        app = self._selection.grid.app

        async def closed(answer: int | Action | None) -> None:
            if isinstance(answer, int):
                self._go(report, call, answer)
                return
            while self._held_back:
                app.call_later(self._held_back.pop(0))
            if answer:
                await self._launch(answer)

        lines = [line._replace(remedies=with_keys(line.remedies, call)) for line in report.lines]
        sought = call.values["text"] if call.command.service.action is Search else ""
        self._left_for = None
        app.push_screen(ReportPopup(Report(report.title, lines), self._held_back, start, sought), closed)

    def forget_questions(self) -> None:
        """Their command has ended."""
        if not any(command.is_asking for command in self._selection.state.under_way):
            self._held_back.clear()

    def _go(self, report: Report, call: Call, number: int) -> None:
        line = report.lines[number]
        self._selection.open(Place(line.path or "", line.line), of_row=False)
        self._left_for = self._selection.opened, partial(self.show, report, call, number)
        if self._held_back:
            self._selection.state.tell("A question waits. Esc goes back to the report.", "warn")
