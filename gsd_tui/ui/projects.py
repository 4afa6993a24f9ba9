"""The list of every project: those found in a folder, and the recent ones."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from gsd_tui.model.text import counted
from gsd_tui.services.projects import ProjectRow, summarise
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.pages.projects import project_block
from gsd_tui.ui.panes.bar import Bar, Chip, key_name
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.chrome import footer_rows
from gsd_tui.ui.worker import SerialWorker


class ProjectsScreen(Screen[Path | None]):
    """Every project is listed at once, and fills in as it is read. It closes with the one to open, if any."""

    AUTO_FOCUS = ""

    def __init__(self, roots: Sequence[Path], current: Path | None) -> None:
        super().__init__()
        self._rows: dict[Path, ProjectRow | None] = dict.fromkeys(roots)
        self._order = list(roots)
        self._current = current
        self._list = Chooser(id="projects")
        self._header, self._footer = Bar(id="header", under="shaded"), Bar(id="footer", under="shaded")
        # A project that cannot be read says so in its row, so only a fault of ours comes this way.
        self._reader = SerialWorker(self, self._failed, skips=False)
        # Until the user moves it, the cursor stays on whichever is the most urgent.
        self._has_moved = False

    @property
    def is_busy(self) -> bool:
        return self._reader.busy

    def compose(self) -> ComposeResult:
        back = ("escape", "back" if self._current else "start a project here")
        self._footer.show(partial(footer_rows, [("enter", "open"), back], [("q", "quit")]))
        self._show()
        yield from (self._header, self._list, self._footer)

    def on_mount(self) -> None:
        self.call_after_refresh(self._read)

    def on_unmount(self) -> None:
        self._reader.close(wait=False)

    def on_chooser_clicked(self, message: Chooser.Clicked) -> None:
        self._has_moved = True
        if message.again:
            self.app.post_message(events.Key("enter", None))

    async def press(self, event: events.Key) -> bool:
        key = key_name(event)
        if key in MOTION_BY_KEY:
            self._has_moved = True
            self._list.move(MOTION_BY_KEY[key])
        elif key == "enter":
            self.dismiss(self._order[self._list.cursor])
        elif key in ("escape", "q"):
            self.dismiss(None)
            if key == "q":
                # The workbench asks first, if a command is running.
                self.app.post_message(events.Key("q", "q"))
        return key != "ctrl+q"

    def _read(self) -> None:
        for skim in (True, False):
            for root in self._rows:
                self._reader.submit(partial(summarise, root, skim=skim), partial(self._fill, root))

    def _fill(self, root: Path, row: ProjectRow) -> None:
        self._rows[root] = row
        self._show()

    def _failed(self, fault: BaseException) -> None:
        self._list.name_pane("Projects", f"{type(fault).__name__}: {fault}")

    def _show(self) -> None:
        read = sorted(((row, root) for root, row in self._rows.items() if row), key=lambda pair: pair[0].urgency)
        self._order = [*(root for _, root in read), *(root for root, row in self._rows.items() if row is None)]
        blocks = [project_block(root, self._rows[root], is_open=root == self._current) for root in self._order]
        (self._list.revise if self._has_moved else self._list.show)(blocks)
        self._list.name_pane("Most urgent first")
        unread = len(self._rows) - len(read)
        words = [
            (f" {counted(len(self._rows), 'project')}", "title"),
            (f"   reading {unread}…" * bool(unread), "muted"),
        ]
        self._header.show(lambda width: [[Chip(words)]])
