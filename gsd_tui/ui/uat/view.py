"""The panes of the UAT screen, kept in step with a walk."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from gsd_tui.model.uat import Outcome
from gsd_tui.services.uat.onward import Onward
from gsd_tui.services.uat.walk import Walk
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
        # For each stop of the walk, its row in the list.
        self._places: list[int] = []
        self._shown: object = None

    @property
    def clicked_stop(self) -> int:
        """A click on a phase's title means its first test."""
        return next(at for at, place in enumerate(self._places) if place >= self.tests.cursor)

    def compose(self) -> ComposeResult:
        yield self._header
        yield Widget(self.tests, Widget(self.card, self.note, id="sheet"), id="panes")
        yield self._footer

    def show(self, walk: Walk, steps: Sequence[Onward], notice: str) -> None:
        self.set_class(self.note.kind is not None, "-writing")
        title = "All phases" + ", archived too" * walk.with_archived
        title = title if walk.is_queue else f"Phase {walk.phases[0].id}: {walk.phases[0].title}"
        self._header.show(partial(pages.header_rows, title, [stop.card for stop in walk.stops]))
        self._show_list(walk)
        self._show_card(walk, steps, notice)
        self._show_keys(walk, steps)

    def _show_list(self, walk: Walk) -> None:
        blocks, self._places = pages.listing(walk.sheets, with_titles=walk.is_queue or len(walk.sheets) > 1)
        self.tests.revise(blocks)
        self.tests.choose(self._places[walk.at])
        self.tests.name_pane(walk.sheets[0].name if len(walk.sheets) == 1 and not walk.is_queue else "Tests")

    def _show_card(self, walk: Walk, steps: Sequence[Onward], notice: str) -> None:
        """It keeps its scroll position for as long as it shows the same test."""
        here = walk.here
        if here is None:
            title, blocks = "Wrap-up", pages.wrap_up_page(walk, steps)
        else:
            place = f"{here.sheet.cards.index(here.card) + 1} of {len(here.sheet.cards)}"
            title = f"Phase {here.sheet.phase.id} · test {place}" if walk.is_queue else f"Test {place}"
            blocks = pages.card_page(here.card, has_changed=walk.has_changed)
        subject = here and (here.sheet.path, here.card.test.name, here.card.label)
        (self.card.revise if subject == self._shown else self.card.show)(blocks)
        self._shown = subject
        self.card.name_pane(title, notice)

    def _show_keys(self, walk: Walk, steps: Sequence[Onward]) -> None:
        always = hints("help", "close")
        if self.note.kind:
            keys, always = [*hints("save"), ("enter", "new line")], hints("cancel")
        elif walk.here is None:
            keys = [(key, step.label) for key, step in pages.offers(steps).items()][:1] + hints("undo", "up")
        else:
            reset = [] if walk.here.card.test.outcome is Outcome.PENDING else ["reset"]
            scope = "archived" if walk.is_queue else "all_phases"
            keys = hints("pass", "issue", "skip", "block", "undo", "up", *reset, "next_open", "wrap_up", scope, "edit")
        self._footer.show(partial(footer_rows, keys, always))
