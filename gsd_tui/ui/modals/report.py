"""Text to read: a command's report, whose lines lead to their places; an error; the help."""

from collections.abc import Callable, Iterator, Sequence

from gsd_tui.model.actions import Action, Remedy
from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Line, Report
from gsd_tui.ui.draw.blocks import Block, Place, gap, paragraph, plain_lines
from gsd_tui.ui.draw.code import JSON, code_blocks
from gsd_tui.ui.modals.popup import Guarded, Popup
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.bar import Chip, key_chip
from gsd_tui.ui.panes.canvas import literal
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.remedy_keys import with_keys


class ReportPopup(Popup[int | Action]):
    """Answers with the number of the line to go to, or a remedy's action.

    Its caller asks the questions that are `held_back` meanwhile.
    """

    def __init__(
        self, report: Report, held_back: list[Callable[[], None]], start: int | None = None, sought: str = ""
    ) -> None:
        self._lines = report.lines
        first = next((at for at, line in enumerate(report.lines) if line.path), None)
        self._list = Chooser()
        blocks = [_block(line) for line in report.lines] or [paragraph(("Nothing to report.", "muted"))]
        super().__init__(report.title, Pager(blocks) if first is None else self._list, classes="-wide")
        if first is not None:
            self._list.show(blocks, start if start is not None else first if first < 5 else 0)
        self._list.sought = sought
        self._copied = False
        self._held_back = held_back
        self._name_place()

    @property
    def _remedies(self) -> list[Remedy]:
        """Those of the line under the cursor, and after them those that are about no one place."""
        here = self._lines[self._list.cursor].remedies if self.pager is self._list else ()
        return with_keys([*here, *(remedy for line in self._lines if not line.path for remedy in line.remedies)])

    def keys(self) -> Iterator[Chip]:
        yield from (key_chip(remedy.key, remedy.label) for remedy in self._remedies)
        is_at_place = self.pager is self._list and self._lines[self._list.cursor].path
        yield from [key_chip("enter", "go to the line")] if is_at_place else []
        yield key_chip("y", "copied" if self._copied else "copy")
        yield key_chip("escape", "go on" if self._held_back else "close")

    def hold_back(self, question: Callable[[], None]) -> None:
        """The answer may depend on the report, so the question does not cover it but comes next."""
        self._held_back.append(question)
        self.show_keys()

    def on_chooser_clicked(self) -> None:
        self._go()

    async def take(self, key: str) -> bool:
        if remedy := next((remedy for remedy in self._remedies if remedy.key == key), None):
            self.dismiss(remedy.action)
        elif key == "enter" and self.pager is self._list:
            self._go()
        elif key in MOTION_BY_KEY and self.pager is self._list:
            self._move(MOTION_BY_KEY[key])
        elif key in ("q", "enter"):
            self.dismiss(None)
        elif key == "y":
            self.app.copy_to_clipboard("\n".join(line.text for line in self._lines))
            self._copied = True
            self.show_keys()
        else:
            return False
        return True

    def _move(self, motion: str) -> None:
        self._list.move(motion)
        if not self._lines[self._list.cursor].text.strip():
            self._list.move("up" if motion.endswith("up") else "down")
        self._name_place()
        self.show_keys()

    def _name_place(self) -> None:
        line = self._lines[self._list.cursor] if self.pager is self._list else None
        self.box.border_subtitle = literal(f"{line.path}:{line.line}") if line and line.path else None

    def _go(self) -> None:
        if self._lines[self._list.cursor].path and self.is_active:
            self.dismiss(self._list.cursor)


def _block(line: Line) -> Block:
    """A line that starts with its own place shows only the file's name, which leaves room for the rest."""
    text = line.text.lstrip(" ")
    indent = [(" " * (len(line.text) - len(text)), "")]
    if not line.path:
        return paragraph((text, line.tone), first=indent)
    where = f"{line.path}:{line.line}:"
    name = [(where.rpartition("/")[2], "active")] if text.startswith(where) else []
    block = paragraph(*name, (text.removeprefix(where), line.tone), first=indent)
    return block.at(Place(line.path, line.line))


class ErrorPopup(Guarded[Action]):
    """Answers with the action of one of `remedies`, each of which has its key."""

    def __init__(self, error: GsdError, remedies: Sequence[Remedy] = ()) -> None:
        hint = [gap(), *plain_lines(error.hint)] if error.hint else []
        super().__init__(error.title, Pager([*plain_lines(error.message, "bold"), *hint]), classes="-bad")
        self._remedies = {remedy.key: remedy for remedy in remedies}

    def keys(self) -> Iterator[Chip]:
        yield from (key_chip(key, remedy.label, enabled=self.is_armed) for key, remedy in self._remedies.items())
        yield key_chip("escape", "close", enabled=self.is_armed)

    async def take(self, key: str) -> bool:
        if key not in ("enter", "q", *self._remedies):
            return False
        self.dismiss(self._remedies[key].action if key in self._remedies else None)
        return True


class JsonPopup(Popup[None]):
    def __init__(self, text: str) -> None:
        super().__init__("JSON", Pager(code_blocks(text, JSON)), classes="-wide")
        self._text = text
        self._copied = False

    def keys(self) -> Iterator[Chip]:
        yield from (key_chip("y", "copied" if self._copied else "copy"), key_chip("escape", "close"))

    async def take(self, key: str) -> bool:
        if key == "y":
            self.app.copy_to_clipboard(self._text)
            self._copied = True
            self.show_keys()
        elif key == "q":
            self.dismiss(None)
        return key in ("y", "q")


class HelpPopup(Popup[None]):
    def __init__(self, blocks: Sequence[Block]) -> None:
        super().__init__("Help", Pager(blocks), classes="-wide")

    def keys(self) -> Iterator[Chip]:
        yield from (key_chip("space", "scroll"), key_chip("escape", "close"))

    async def take(self, key: str) -> bool:
        if key in ("?", "q"):
            self.dismiss(None)
        return key in ("?", "q")
