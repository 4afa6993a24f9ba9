"""Our side of the protocol. It offers no file or terminal methods: we run outside the fence."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from acp import schema

from gsd_tui.model.agent import AgentUpdate, PermissionRequest, UpdateKind
from gsd_tui.runners.agents.updates import Transcript
from gsd_tui.runners.fence import Fence

_MAX_WAITING_REQUESTS = 32


class Client:
    """`failure` is what one of the caller's own callbacks raised. The protocol package would swallow it."""

    def __init__(
        self, fence: Fence, on_update: Callable[[AgentUpdate], None], on_permission: Callable[[PermissionRequest], bool]
    ) -> None:
        self.failure: BaseException | None = None
        self._fence = fence
        self._on_update = on_update
        self._on_permission = on_permission
        self._transcript = Transcript(fence.cwd)
        self._heard_at = time.monotonic()
        self._waiting = 0
        self._one_question = asyncio.Lock()
        self._withdrawn: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def silent_for(self) -> float:
        return 0 if self._waiting else time.monotonic() - self._heard_at

    def withdraw(self) -> None:
        """Answers every open request, and any later one, as cancelled."""
        if not self._withdrawn.done():
            self._withdrawn.set_result(None)

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if shown := self._transcript.shown(update):
            self._show(shown)
        self._heard_at = time.monotonic()

    def _show(self, update: AgentUpdate) -> None:
        try:
            self._on_update(update)
        except Exception as error:  # Raised again in the caller, once the agent has been stopped.
            self.failure = error

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        self._waiting += 1
        try:
            allowed = await self._decided(self._transcript.request(tool_call))
        finally:
            self._waiting -= 1
            self._heard_at = time.monotonic()
        # An "always" option would be written into the agent's own settings.
        wanted = "allow_once" if allowed else "reject_once"
        chosen = next((option for option in options if option.kind == wanted), None)
        if chosen is None or self._withdrawn.done():
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
        return schema.RequestPermissionResponse(outcome=outcome)

    async def _decided(self, request: PermissionRequest) -> bool:
        if self._leaves_the_copy(request):
            self._show(AgentUpdate(UpdateKind.OUTPUT, f"\nRefused, as it names the real project: {request.title}\n"))
            return False
        if self._waiting > _MAX_WAITING_REQUESTS:
            return False
        async with self._one_question:
            if self._withdrawn.done():
                return False
            answer = asyncio.wrap_future(self._asked(request))
            awaited: list[asyncio.Future[Any]] = [answer, self._withdrawn]
            await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
            return answer.done() and answer.result()

    def _leaves_the_copy(self, request: PermissionRequest) -> bool:
        # An edit may mention the path in its text, and is judged by where it writes.
        texts = [] if request.kind == "edit" and request.paths else [request.detail]
        texts += [os.path.realpath(self._fence.cwd / path) for path in request.paths if "\0" not in path]
        return any(map(self._fence.names_real_project, texts))

    def _asked(self, request: PermissionRequest) -> Future[bool]:
        """A daemon thread, because the question may never be answered and must not keep the program alive."""
        answer: Future[bool] = Future()
        answer.set_running_or_notify_cancel()

        def ask() -> None:
            try:
                answer.set_result(self._on_permission(request))
            except BaseException as error:  # Raised again in the caller, once the agent has been stopped.
                self.failure = error
                answer.set_result(False)

        threading.Thread(target=ask, daemon=True).start()
        return answer
