"""From a key to its action, and from an action to what does it."""

from functools import cached_property
from inspect import isawaitable
from typing import TYPE_CHECKING

from gsd_tui.commands.table import COMMANDS
from gsd_tui.services.remedies import Remedy, remedies
from gsd_tui.ui.actions import BY_KEY, READING, WELCOME, WORK, Action
from gsd_tui.ui.controls.browsing import Browsing
from gsd_tui.ui.controls.general import General
from gsd_tui.ui.controls.working import Working
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.panes.outline import Outline

if TYPE_CHECKING:
    from gsd_tui.ui.running.launcher import Launcher
    from gsd_tui.ui.workbench import Workbench


class Controls:
    def __init__(self, bench: "Workbench") -> None:
        self._bench = bench
        self.browsing = Browsing(bench)
        self._handlers = (self.browsing, Working(bench), General(bench))

    @cached_property
    def launcher(self) -> "Launcher":
        from gsd_tui.ui.running.launcher import Launcher

        return Launcher(self._bench)

    def remedies(self) -> list[Remedy]:
        """Those of the selected inbox item, whose keys come before all others."""
        status, node = self._bench.view.status, self._bench.node
        return remedies(status, node.item) if status and node and node.item else []

    def footer_keys(self) -> list[tuple[str, str]]:
        """The most useful first."""
        now = self._bench.situation
        if now is None:
            return []
        keys = {remedy.key: remedy.label for remedy in self.remedies()}
        work = [action for action in WORK if not keys or action.name == "dismiss"]
        back, *reading = READING
        for action in (back, *work, *reading):
            intent = action.weigh(now)
            if intent.label and not intent.why_not:
                keys.setdefault(action.keys[0], intent.label)
        return list(keys.items())

    async def press(self, key: str) -> None:
        bench = self._bench
        if bench.view.status is None and (start := next((action for action in WELCOME if key in action.keys), None)):
            await self.perform(start)
        elif key in MOTION_BY_KEY:
            bench.grid.active.move(MOTION_BY_KEY[key])
            if isinstance(bench.grid.active, Outline):
                bench.follow_cursor()
        elif remedy := next((remedy for remedy in self.remedies() if remedy.key == key), None):
            with bench.errors_shown():
                await self.launcher.launch(remedy.words)
        elif key in BY_KEY and key.isdecimal():
            self.browsing.go_to_pane(int(key) - 1)
        elif key in BY_KEY:
            await self.perform(BY_KEY[key])

    async def perform(self, action: Action) -> None:
        intent = action.weigh(self._bench.situation)
        if intent.why_not:
            self._bench.tell(intent.why_not, "warn")
            return
        name = f"do_{action.name}"
        handler = next((getattr(group, name) for group in self._handlers if hasattr(group, name)), None)
        with self._bench.errors_shown():
            if action.command:
                await self.launcher.fill_in(COMMANDS[action.command], {})
            elif isawaitable(result := handler() if handler else self.launcher.launch(intent.words)):
                await result
