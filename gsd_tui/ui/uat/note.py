"""The box in which an answer gets its words, and its severity or cause."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import TextArea

from gsd_tui.model.text import printable
from gsd_tui.model.uat import BLOCKERS, DEFERRED, SEVERITIES, Answer, Card, Outcome, filled_in
from gsd_tui.ui.modals.prompt import text_field
from gsd_tui.ui.panes.bar import Bar, Chip, flowed, key_chip
from gsd_tui.ui.panes.canvas import Canvas
from gsd_tui.ui.worker import caught_up

_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


class NoteKind(NamedTuple):
    """`prefix` goes before the user's words."""

    outcome: Outcome
    title: str
    question: str
    tags: Sequence[str] = ()
    needs_words: bool = False
    prefix: str = ""


KINDS = {
    "issue": NoteKind(Outcome.ISSUE, "Issue", "What did you see?", SEVERITIES, needs_words=True),
    "skip": NoteKind(Outcome.SKIPPED, "Skip", "Why? With no reason the session stays partial."),
    "block": NoteKind(Outcome.BLOCKED, "Blocked", "What is it waiting for?", BLOCKERS),
    "pass_with_note": NoteKind(Outcome.PASS, "Pass", "What is worth keeping?"),
    "later": NoteKind(Outcome.SKIPPED, "Later", "What is the idea?", needs_words=True, prefix=DEFERRED),
}


class NoteBox(Canvas):
    """It is open while it has a `kind`."""

    def __init__(self) -> None:
        super().__init__(id="note")
        self.kind: NoteKind | None = None
        self._field = text_field()
        self._tags = Bar(id="tags")
        self._start = Answer(Outcome.PENDING)
        self._tag = ""
        self._subject = ""
        self._unsaved: dict[tuple[str, NoteKind], Answer] = {}

    @property
    def answer(self) -> Answer | None:
        """None while it lacks the words that it needs."""
        text = self._text
        if self.kind is None or (self.kind.needs_words and not text.strip()):
            return None
        return Answer(self.kind.outcome, self.kind.prefix + text, self._tag)

    @property
    def _text(self) -> str:
        """The field shows control characters replaced, so a note that was not touched is given back as it was."""
        text = self._field.text
        return self._start.note if text == printable(self._start.note) else text.rstrip()

    def compose(self) -> ComposeResult:
        yield from (self._field, self._tags)

    def open(self, kind: NoteKind, path: str, card: Card) -> None:
        self.kind, self._subject = kind, f"{path}#{card.label}"
        earlier = filled_in(card.answer, kind.outcome, None, None)
        earlier = earlier._replace(note=earlier.note.removeprefix(kind.prefix))
        self._start = self._unsaved.pop((self._subject, kind), earlier)
        self._tag = self._start.tag
        self._field.load_text(printable(self._start.note))
        self._field.placeholder = kind.question
        self._field.cursor_location = self._field.document.end
        self.name_pane(f"{kind.title}: test {card.label}")
        self.set_classes(f"-open -{kind.outcome}")
        self._show_tags()
        self.screen.set_focus(self._field)

    def close(self, *, saved: bool) -> None:
        if self.kind and not saved:
            self._unsaved[self._subject, self.kind] = Answer(self.kind.outcome, self._text, self._tag)
        self.kind = None
        self.screen.set_focus(None)
        self.set_classes("")

    def turn_tag(self, step: int) -> None:
        if self.kind and (tags := self.kind.tags):
            self._tag = tags[(tags.index(self._tag) + step) % len(tags) if self._tag in tags else 0]
            self._show_tags()

    async def caught_up(self) -> None:
        """A paste goes to the field by Textual's own route, and must land before the key that follows it."""
        await caught_up(self._field)

    async def type(self, event: events.Key) -> None:
        """Left to Textual, an editing key would wait in a queue while the letters after it were already typed."""
        field = self._field
        # A click on a tag arrives as a key of that name.
        if self.kind and event.key in self.kind.tags:
            self._tag = event.key
            self._show_tags()
        elif text := "\n" if event.key in ("enter", "ctrl+j") else event.character if event.is_printable else "":
            field.replace(text, *field.selection, maintain_selection_offset=False)
        elif action := _EDITS.get(event.key):
            await field.run_action(action)

    def _show_tags(self) -> None:
        tags = self.kind.tags if self.kind else ()
        chips = [
            Chip([(f" ● {tag} ", "bold cursor")] if tag == self._tag else [(f" ○ {tag} ", "muted")], tag)
            for tag in dict.fromkeys([*tags, self._tag])
        ]
        self._tags.display = bool(tags)
        self._tags.show(partial(flowed, [key_chip("tab", ""), *chips]))
