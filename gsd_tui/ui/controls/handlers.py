"""What the groups of handlers share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from gsd_tui.ui.intents import Situation

if TYPE_CHECKING:
    from gsd_tui.ui.modals.picker import Choice
    from gsd_tui.ui.workbench import Workbench

T = TypeVar("T")


class Handlers:
    def __init__(self, bench: "Workbench") -> None:
        self.bench = bench
        self.grid = bench.grid

    @property
    def now(self) -> Situation:
        """For an action with an intent, which is refused where there is no project."""
        situation = self.bench.situation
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
                with self.bench.errors_shown():
                    await then(value)

        await self.bench.app.push_screen(Picker(title, choices, start=start, typed=typed), picked)
