"""A choice among a few answers, perhaps about a diff."""

from collections.abc import Iterator

from gsd_tui.services.dialog import NO, Question
from gsd_tui.ui.draw.blocks import gap
from gsd_tui.ui.draw.diff import diff_blocks
from gsd_tui.ui.draw.document import text_blocks
from gsd_tui.ui.modals.popup import Guarded, whole_title
from gsd_tui.ui.modals.reading import READ_ON, Reading
from gsd_tui.ui.panes.bar import Chip, key_chip


class QuestionPopup(Guarded[str]):
    """The body may be an agent's command, so until all of it has been on screen the only answer is no."""

    def __init__(self, question: Question) -> None:
        self._reading = Reading(self.show_keys)
        super().__init__(question.title, self._reading, classes="-wide" if question.diff else "")
        self._options = question.options
        body, diff = text_blocks(question.body, is_markdown=question.is_markdown), diff_blocks(question.diff)
        self._reading.show([whole_title(question.title), *body, *([gap()] if body and diff else []), *diff])
        self._reading.require(body)
        self._reading.display = bool(body or diff)
        self._has_diff = bool(diff)

    def keys(self) -> Iterator[Chip]:
        yield from [] if self._reading.is_read else [READ_ON]
        for option in self._options:
            key = "escape" if option.key == NO.key else option.key
            yield key_chip(key, option.label, enabled=self.is_armed and self._may_answer(option.key))
        if all(option.key != NO.key for option in self._options):
            yield key_chip("escape", "not now", enabled=self.is_armed)
        if self._has_diff and self._reading.is_read:
            yield key_chip("space", "scroll", enabled=self.is_armed)

    async def take(self, key: str) -> bool:
        if key == "space":
            self._reading.read_on()
            return True
        answer = NO.key if self.declines(key) else "" if key == NO.key else key
        is_answer = any(option.key == answer for option in self._options) and self._may_answer(answer)
        if is_answer:
            self.dismiss(answer)
        return is_answer

    def _may_answer(self, key: str) -> bool:
        return self._reading.is_read or key == NO.key
