"""Calling a service from one of these screens, which stays usable meanwhile."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Dialog, Event, Hint, Line
from gsd_tui.ui.base_app import BaseApp
from gsd_tui.ui.dialog import AppDialog
from gsd_tui.ui.faults import as_error

T = TypeVar("T")


class ServiceCalls:
    """A call belongs to the app, so closing the screen does not cut it short. `said` is what the services told us."""

    def __init__(self, app: BaseApp) -> None:
        self._app = app
        self.said: list[Line | Hint] = []

    def start(
        self, service: Callable[[Dialog], T], done: Callable[[T], None], failed: Callable[[GsdError], None]
    ) -> None:
        dialog = AppDialog(self._app, self._keep, lambda is_asking: None)

        async def call() -> None:
            try:
                result = await asyncio.to_thread(service, dialog)
            except Exception as fault:
                dialog.flush()
                failed(as_error(fault))
            else:
                dialog.flush()
                done(result)
            finally:
                # When the app quits, this lets a thread go that waits for an answer.
                dialog.stop()

        self._app.run_worker(call(), exit_on_error=False)

    def _keep(self, events: Sequence[Event]) -> None:
        self.said += (event for event in events if isinstance(event, Line | Hint))
