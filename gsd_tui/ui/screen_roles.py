"""What a screen may offer to the app and the workbench, which know no screen by its class."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from textual import events

from gsd_tui.services.dialog import Hint, Line


@runtime_checkable
class TakesKeys(Protocol):
    async def press(self, event: events.Key) -> bool:
        """It gets every key first. False leaves the key to Textual."""


@runtime_checkable
class FollowsProject(Protocol):
    def project_changed(self) -> None: ...


@runtime_checkable
class HasRecap(Protocol):
    """What was done on the screen, for the log once it closes."""

    recap_title: str

    @property
    def recap(self) -> Sequence[Line | Hint]: ...
