"""Picking one of a list: the palette, an agent, a theme, a thing to copy."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual.widgets import Input

from gsd_tui.ui.draw.blocks import Block, paragraph
from gsd_tui.ui.draw.lines import Spans, fit, padded, spread, width_of
from gsd_tui.ui.modals.popup import Popup
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.bar import Chip, key_chip, key_label
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.fields import line_field
from gsd_tui.ui.worker import caught_up

T = TypeVar("T")


class Choice(NamedTuple, Generic[T]):
    """In a picker that is not typed into, `key` picks it."""

    value: T
    title: str
    note: str = ""
    key: str = ""
    why_not: str = ""


class Picker(Popup[T]):
    def __init__(self, title: str, choices: Sequence[Choice[T]], *, start: int = 0, typed: bool = False) -> None:
        self._list = Chooser()
        self._field = line_field(placeholder="Type to narrow the list") if typed else None
        super().__init__(title, *([self._field] if self._field else []), self._list, classes="-top -wide" * typed)
        self._choices = self._shown = choices
        self._title_width = max((len(choice.title) for choice in choices if choice.note), default=0)
        self._key_width = 3 * any(choice.key for choice in choices)
        self._typed = ""
        self._refusal = ""
        self._list.show(self._blocks(), start)

    def on_mount(self) -> None:
        self.set_focus(self._field)

    def keys(self) -> Iterator[Chip]:
        if self._refusal:
            yield Chip([(f" {self._refusal}", "warn")])
        else:
            yield from (key_chip("enter", "pick"), key_chip("escape", "close"))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow()

    def on_chooser_clicked(self) -> None:
        self._pick(self._list.cursor)

    async def take(self, key: str) -> bool:
        if self._refusal:
            self._refusal = ""
            self.show_keys()
        by_key = (at for at, choice in enumerate(self._shown) if choice.key == key and not self._field)
        if (index := next(by_key, None)) is not None:
            self._pick(index)
        elif key in ("enter", "up", "down", "pageup", "pagedown"):
            await caught_up(self._field)
            self._narrow()
            if key == "enter":
                self._pick(self._list.cursor)
            else:
                self._list.move(MOTION_BY_KEY[key])
        else:
            return False
        return True

    def _pick(self, index: int) -> None:
        if self._shown and self.is_active:
            self._refusal = self._shown[index].why_not
            self.show_keys()
            if not self._refusal:
                self.dismiss(self._shown[index].value)

    def _narrow(self) -> None:
        if self._field and self._field.value != self._typed:
            self._typed = self._field.value
            typed = self._typed.strip().removeprefix("/").casefold()
            ranked = [(rank, at) for at, choice in enumerate(self._choices) if (rank := _rank(choice, typed))]
            self._shown = [self._choices[at] for _, at in sorted(ranked)]
            self._list.show(self._blocks())
            self.fit_box()

    def _blocks(self) -> list[Block]:
        return [self._block(choice) for choice in self._shown] or [paragraph(("Nothing matches.", "muted"))]

    def _block(self, choice: Choice[T]) -> Block:
        key = [(key_label(choice.key), "muted" if choice.why_not else "key")] if choice.key else []
        title, note = (choice.title, "muted" if choice.why_not else ""), choice.why_not or choice.note

        def draw(width: int) -> list[Spans]:
            column = max(min(self._title_width, width // 2), width_of([title]))
            text = [*padded([title], column + 2), (note, "muted")] if note else [title]
            return [spread(text, key, width) if self._field else fit([*padded(key, self._key_width), *text], width)]

        return Block(draw, choice.title)


def _rank(choice: Choice[T], typed: str) -> int:
    """Lower is better, and 0 is no match. What cannot be done now comes last."""
    title, note = choice.title.casefold(), choice.note.casefold()
    tests = (
        typed in (title, note.partition(":")[0]),
        title.startswith(typed) or note.startswith(typed),
        all(word in title for word in typed.split()),
        all(word in f"{title} {note}" for word in typed.split()),
    )
    return next((rank + len(tests) * bool(choice.why_not) for rank, holds in enumerate(tests, 1) if holds), 0)
