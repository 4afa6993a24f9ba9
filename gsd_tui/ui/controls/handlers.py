"""What the groups of handlers share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from gsd_tui.ui.base_app import BaseApp, app_of
from gsd_tui.ui.intents import Situation
from gsd_tui.ui.selection import Selection

if TYPE_CHECKING:
    from gsd_tui.ui.modals.picker import Choice
    from gsd_tui.ui.running.launcher import Launcher

T = TypeVar("T")
# What a shortcut does. Each group lists its own by the shortcut's name.
Handler = Callable[[], Awaitable[None] | None]


class Handlers:
    def __init__(self, selection: Selection, launcher: "Callable[[], Launcher]") -> None:
        """The launcher is made when it is first needed, which keeps it off the first frame."""
        self.selection = selection
        self.state, self.grid = selection.state, selection.grid
        self._launcher = launcher

    @property
    def app(self) -> BaseApp:
        return app_of(self.grid)

    @property
    def launcher(self) -> "Launcher":
        return self._launcher()

    @property
    def now(self) -> Situation:
        """For a key with an intent, which is refused where there is no project."""
        situation = self.selection.situation
        assert situation is not None
        return situation

    async def pick(
        self,
        title: str,
        choices: "Sequence[Choice[T]]",
        then: Callable[[T], Awaitable[None]],
        *,
        start: int = 0,
        typed: bool = False,
    ) -> None:
        from gsd_tui.ui.modals.picker import Picker

        async def picked(value: T | None) -> None:
            if value is not None:
                with self.launcher.errors_shown():
                    await then(value)

        await self.app.push_screen(Picker(title, choices, start=start, typed=typed), picked)
