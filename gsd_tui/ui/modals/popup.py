"""What every popup shares: a titled box, a row of keys, and keys that are handled in the order they were typed."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.widget import Widget

from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.lines import width_of, wrap
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.bar import Bar, Chip, flowed, key_name
from gsd_tui.ui.panes.canvas import literal
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.themes import STYLES
from gsd_tui.ui.worker import call_after

T = TypeVar("T")


def key_clock() -> float:
    """The present, on the clock that Textual dates keys by. Which one that is depends on the system."""
    return events.Event().time


def _height(widget: Widget, width: int, screen: Size) -> int:
    if not widget.display:
        return 0
    styles = widget.styles
    if styles.height and styles.height.cells:
        return styles.height.cells + styles.margin.height
    inner = width - widget.gutter.width - styles.margin.width
    return widget.get_content_height(screen, screen, inner) + widget.gutter.height + styles.margin.height


def whole_title(title: str) -> Block:
    """The title once more, where the border has had to cut it short."""
    spans = [(title, "bold")]
    return Block(lambda width: [*wrap(spans, width), ()] if width_of(spans) > width else [])


class Popup(ModalScreen[T | None]):
    """Escape closes it with no answer."""

    CSS_PATH = STYLES / "popups.tcss"
    SCOPED_CSS = False
    AUTO_FOCUS = ""

    def __init__(self, title: str, *body: Widget, classes: str = "") -> None:
        super().__init__(classes=classes)
        # What Ctrl+C does besides closing it.
        self.interrupt: Callable[[], None] = lambda: None
        # The key that started what led to it. That key never declines it.
        self.opened_by = ""
        self._is_withdrawn = False
        self.key_bar = Bar(id="keys")
        self.box = Widget(*body, self.key_bar, id="box")
        self.box.border_title = literal(title)
        self.pager = next((widget for widget in body if isinstance(widget, Pager)), None)

    def compose(self) -> ComposeResult:
        self.show_keys()
        yield self.box

    def keys(self) -> Iterable[Chip]:
        raise NotImplementedError

    def show_keys(self) -> None:
        chips: Sequence[Chip] = list(self.keys())
        self.key_bar.show(partial(flowed, chips))
        self.fit_box()

    def fit_box(self) -> None:
        """As tall as its contents. CSS cannot say so, since one of them takes whatever room is left."""
        box, screen = self.box, self.app.size
        if box.is_mounted and box.styles.width:
            width = min(int(box.styles.width.value), screen.width) - box.gutter.width
            box.styles.height = box.gutter.height + sum(_height(child, width, screen) for child in box.children)

    def on_mount(self) -> None:
        self.fit_box()

    def on_resize(self) -> None:
        self.fit_box()

    def withdraw(self) -> None:
        """Closes it with no answer: at once, or when what covers it has closed."""
        self._is_withdrawn = True
        if self.app.screen is self:
            self.dismiss(None)

    def on_screen_resume(self) -> None:
        if self._is_withdrawn:
            self.withdraw()

    def declines(self, key: str) -> bool:
        return key == "escape" or (key == "n" and self.opened_by != "n")

    async def press(self, event: events.Key) -> bool:
        """False leaves the key to the focused field."""
        key = key_name(event)
        if await self.take(key):
            return True
        if key == "ctrl+c":
            self.interrupt()
        if key in ("escape", "ctrl+c"):
            self.dismiss(None)
        elif self.focused:
            return False
        elif self.pager and (key in MOTION_BY_KEY or key == "space"):
            self.pager.move(MOTION_BY_KEY.get(key, "page_down"))
        return key != "ctrl+q"

    async def take(self, key: str) -> bool:
        """Whether the key was one of this popup's own."""
        return False


class Guarded(Popup[T]):
    """A popup that opens unasked, and so must not take what was typed for something else as its answer.

    It takes keys only after a moment in which it was on screen and none came.
    """

    QUIET_SECONDS: ClassVar[float] = 0.25
    # None until it has been drawn.
    _armed_at: float | None = None

    @property
    def is_armed(self) -> bool:
        return self._armed_at is not None and key_clock() >= self._armed_at

    def on_screen_resume(self) -> None:
        self._armed_at = None
        self.call_after_refresh(self._wait_for_quiet)

    async def press(self, event: events.Key) -> bool:
        if self._armed_at is None:
            return True
        # The time of the key itself, which may have waited in a queue.
        if event.time < self._armed_at:
            self._wait_for_quiet()
            return True
        return await super().press(event)

    def _wait_for_quiet(self) -> None:
        self._armed_at = key_clock() + self.QUIET_SECONDS
        self.show_keys()
        call_after(self.QUIET_SECONDS + 0.01, self, self.show_keys)
