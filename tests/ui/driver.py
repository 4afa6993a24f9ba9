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
        await self.pilot.pause(0)
        await self.until(self._is_idle)

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while True:
            await self._drain()
            if condition():
                return
            assert time.monotonic() < deadline, f"it never came to that:\n{self.text()}"
            await asyncio.sleep(0.005)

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

    async def _drain(self):
        taken = asyncio.Event()
        if self.app.call_later(taken.set) and self.app.return_code is None:
            await asyncio.wait_for(taken.wait(), 30)
            await self.pilot.pause(0)

    def _is_idle(self):
        screen = self.app.screen if self.app.return_code is None else None
        if screen is None:
            return True
        if isinstance(screen, Guarded):
            return screen.is_armed
        if isinstance(screen, ReportPopup) and "Esc go on" in self.text():
            return True
        if getattr(screen, "is_busy", False) or self.app.workers:
            return False
        state = self.bench.state
        return not (state.under_way or state.is_loading or self.bench.selection.is_behind or self.bench.runs.busy)
