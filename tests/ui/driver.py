"""Using the app as a person does: press keys, read the screen, and wait until it shows something."""

import asyncio
import functools
import re
import time
from contextlib import asynccontextmanager

from textual import events
from textual.geometry import Region
from textual.keys import _character_to_key

from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.app import GsdApp
from gsd_tui.ui.modals.popup import Guarded
from gsd_tui.ui.modals.report import ReportPopup


def story(test):
    """Lets pytest run an async test."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


@asynccontextmanager
async def drive(root, *, size=(120, 40), watch=False, **options):
    """With `watch`, changes on disk show by themselves. `options` are those of a Workspace."""
    app = GsdApp(Workspace(root, **options), watch=watch)
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.settle()
        yield user


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.bench = pilot.app.bench
        # What the app sends to the terminal beside its frames.
        self.sent = []
        self.app._driver.write = self.sent.append

    async def press(self, *keys):
        """Waits after each key until the app is idle, or a command is waiting for an answer."""
        for key in keys:
            self.hit(key)
            await self.settle()

    async def type(self, text):
        self.hit(*text)
        await self.settle()

    async def command(self, line):
        """Through the command bar."""
        self.hit(":", *line, "enter")
        await self.settle()

    def hit(self, *keys):
        """All at once and without waiting, as a quick typist or a paste does."""
        for key in keys:
            key = "enter" if key == "\n" else key
            event = events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None)
            self.app.post_message(events.Key("space", " ") if key == "space" else event)

    async def pick(self, title):
        """From the palette."""
        await self.press("ctrl+p")
        await self.type(f"{title}\n")

    async def click(self, text):
        await self.pilot.click(offset=self.place_of(text))
        await self.settle()

    def place_of(self, text):
        """The first where the screen shows the text."""
        return next((line.index(text), y) for y, line in enumerate(self.text().split("\n")) if text in line)

    async def settle(self):
        await self.until(self._is_idle)

    async def until(self, condition, seconds=60):
        """The condition is asked only when the screen shows all that the app knows."""
        deadline = time.monotonic() + seconds
        while not (self._has_caught_up() and condition()):
            assert time.monotonic() < deadline, f"it never came to that:\n{self.text()}"
            await asyncio.sleep(0.003)

    async def see(self, text):
        """Waits until the screen shows the text."""
        await self.until(lambda: text in self.text())

    def text(self, pane=None):
        """The screen, or one pane of it by its id: roadmap, detail, inbox, log, agent, header or footer."""
        region = self.bench.query_one(f"#{pane}").region if pane else Region(0, 0, *self.app.size)
        strips = self.app.screen._compositor.render_strips()[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text.rstrip() for strip in strips)

    def selected(self):
        """The row under the cursor."""
        return next(line for line in self.text().split("\n") if "▌" in line).partition("▌")[2].partition("┃")[0].strip()

    def logged(self):
        """Every line of the log, folded or not."""
        entries = self.bench.grid.log_pane.entries
        return [text for entry in entries for text in (entry.title, *(block.text for block in entry.blocks()))]

    def notifications(self):
        return re.findall(r"\x1b\](?:9;gsd-tui: |777;notify;gsd-tui;)(.*?)\x07", "".join(self.sent))

    def window_title(self):
        return re.findall(r"\x1b\]2;(.*?)\x07", "".join(self.sent))[-1]

    def _has_caught_up(self):
        """Whether no message is on its way or being handled, and no frame is due. One that is due is drawn now.

        Textual's pilot waits only for the messages that were there when it began, and not for those that they cause.
        """
        if self.app.return_code is not None:
            return True
        screens = self.app.screen_stack
        pumps = [self.app, *(widget for screen in screens for widget in screen.walk_children(with_self=True))]
        # The lowest Textual that we allow resizes at once, and has no such timer.
        if getattr(self.app, "_resize_timer", None) or not all(map(_waits_for_a_message, pumps)):
            return False
        due = [screen for screen in screens if screen._update_timer._active.is_set()]
        for screen in due:
            screen._on_timer_update()
        return not due

    def _is_idle(self):
        if self.app.return_code is not None:
            return True
        screen, bench = self.app.screen, self.bench
        if bench.state.is_loading or bench.selection.is_behind or bench.runs.busy or getattr(screen, "is_busy", False):
            return False
        if isinstance(screen, Guarded):
            return screen.is_armed
        if isinstance(screen, ReportPopup) and "Esc go on" in self.text():
            return True
        return not (bench.state.under_way or self.app.workers)


def _waits_for_a_message(pump):
    queue = pump._message_queue
    return queue.empty() and bool(queue.ready_event._waiters)
