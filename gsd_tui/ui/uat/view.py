"""The panes of the UAT screen, kept in step with a queue."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from gsd_tui.model.uat import Outcome
from gsd_tui.services.uat.progress import UatProgress
from gsd_tui.services.uat.queue import UatQueue
from gsd_tui.ui.panes.bar import Bar
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.chrome import footer_rows
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.uat import pages
from gsd_tui.ui.uat.keys import hints
from gsd_tui.ui.uat.note import NoteBox


class UatView(Widget):
    def __init__(self) -> None:
        super().__init__()
        self.tests, self.card, self.note = Chooser(id="tests"), Pager(id="card"), NoteBox()
        self._header, self._footer = Bar(id="header", under="shaded"), Bar(id="footer", under="shaded")
        # For each entry of the queue, its row in the list.
        self._places: list[int] = []
        self._shown: object = None

    @property
    def clicked_entry(self) -> int:
        """A click on a phase's title means its first test."""
        return next(at for at, place in enumerate(self._places) if place >= self.tests.cursor)

    def compose(self) -> ComposeResult:
        yield self._header
        yield Widget(self.tests, Widget(self.card, self.note, id="sheet"), id="panes")
        yield self._footer

    def show(self, queue: UatQueue, steps: Sequence[UatProgress], notice: str) -> None:
        self.set_class(self.note.kind is not None, "-writing")
        title = "All phases" + ", archived too" * queue.with_archived
        title = title if queue.spans_phases else f"Phase {queue.phases[0].id}: {queue.phases[0].title}"
        self._header.show(partial(pages.header_rows, title, [entry.card for entry in queue.entries]))
        self._show_list(queue)
        self._show_card(queue, steps, notice)
        self._show_keys(queue, steps)

    def _show_list(self, queue: UatQueue) -> None:
        blocks, self._places = pages.listing(queue.sheets, with_titles=queue.spans_phases or len(queue.sheets) > 1)
        self.tests.revise(blocks)
        self.tests.choose(self._places[queue.at])
        self.tests.name_pane(queue.sheets[0].name if len(queue.sheets) == 1 and not queue.spans_phases else "Tests")

    def _show_card(self, queue: UatQueue, steps: Sequence[UatProgress], notice: str) -> None:
        """It keeps its scroll position for as long as it shows the same test."""
        here = queue.here
        if here is None:
            title, blocks = "Wrap-up", pages.wrap_up_page(queue, steps)
        else:
            place = f"{here.sheet.cards.index(here.card) + 1} of {len(here.sheet.cards)}"
            title = f"Phase {here.sheet.phase.id} · test {place}" if queue.spans_phases else f"Test {place}"
            blocks = pages.card_page(here.card, has_changed=queue.has_changed)
        subject = here and (here.sheet.path, here.card.test.name, here.card.label)
        (self.card.revise if subject == self._shown else self.card.show)(blocks)
        self._shown = subject
        self.card.name_pane(title, notice)

    def _show_keys(self, queue: UatQueue, steps: Sequence[UatProgress]) -> None:
        always = hints("help", "close")
        if self.note.kind:
            keys, always = [*hints("save"), ("enter", "new line")], hints("cancel")
        elif queue.here is None:
            keys = [(key, step.label) for key, step in pages.offers(steps).items()][:1] + hints("undo", "up")
        else:
            reset = [] if queue.here.card.test.outcome is Outcome.PENDING else ["reset"]
            scope = "archived" if queue.spans_phases else "all_phases"
            keys = hints("pass", "issue", "skip", "block", "undo", "up", *reset, "next_open", "wrap_up", scope, "edit")
        self._footer.show(partial(footer_rows, keys, always))
