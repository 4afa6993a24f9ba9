"""Our side of the protocol. It offers no file or terminal methods: we run outside the fence."""

import asyncio
import os
import threading
import time
from concurrent.futures import Future
from typing import Any

from acp import schema

from gsd_tui.model.agent import AgentUpdate, PermissionRequest, UpdateKind, Usage
from gsd_tui.runners.agents.place import Listener, Place
from gsd_tui.runners.agents.updates import Transcript
from gsd_tui.runners.agents.usage import Meter

_MAX_WAITING_REQUESTS = 32


class Client:
    """`failure` is what one of the caller's own callbacks raised. The protocol package would swallow it.

    Codex reports most errors as chat and a finished turn. `system_error` is None until it marks the turn as failed,
    and then what it says next.
    """

    def __init__(self, place: Place, listener: Listener, meter: Meter) -> None:
        self.failure: BaseException | None = None
        self.system_error: str | None = None
        self.was_refused = False
        self._place = place
        self._listener = listener
        self._meter = meter
        self._transcript = Transcript(place.cwd)
        # Until the first prompt, the updates are the history of a loaded session.
        self._prompted = False
        self._heard_at = time.monotonic()
        self._waiting = 0
        self._one_question = asyncio.Lock()
        self._withdrawn: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def silent_for(self) -> float:
        return 0 if self._waiting else time.monotonic() - self._heard_at

    @property
    def last_message(self) -> str:
        return self._transcript.last_message

    def reset_silence(self) -> None:
        self._heard_at = time.monotonic()

    def begin_prompt(self) -> None:
        self._prompted, self.was_refused, self.system_error = True, False, None
        self._transcript = Transcript(self._place.cwd)
        self._withdrawn = self._withdrawn.get_loop().create_future()

    def withdraw(self) -> None:
        """Answers every open request, and any later one of this prompt, as cancelled."""
        if not self._withdrawn.done():
            self._withdrawn.set_result(None)

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        try:
            if self._prompted:
                self._take(update)
        except Exception as error:  # Raised again in the caller, once the agent has been stopped.
            self.failure = error
        self.reset_silence()

    def _take(self, update: object) -> None:
        match update:
            case schema.UsageUpdate(cost=cost, cumulative_usage=tokens):
                dollars = cost.amount if cost and cost.currency.upper() == "USD" else None
                self._meter.running_totals(Usage(tokens.total_tokens if tokens else None, dollars))
            case schema.SessionInfoUpdate(field_meta={"codex": {"threadStatus": {"type": "systemError"}}}):
                self.system_error = self.system_error or ""
        if shown := self._transcript.shown(update):
            if shown.kind is UpdateKind.MESSAGE and self.system_error is not None:
                self.system_error += shown.text
            self._listener.on_update(shown)

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        self._waiting += 1
        try:
            request = self._transcript.request(tool_call)
            allowed = await self._decided(request)
        finally:
            self._waiting -= 1
            self.reset_silence()
        self.was_refused = not allowed
        # An "always" option would be written into the agent's own settings.
        wanted = "allow_once" if allowed else "reject_once"
        chosen = next((option for option in options if option.kind == wanted), None)
        if chosen is None or self._withdrawn.done():
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
        return schema.RequestPermissionResponse(outcome=outcome)

    async def _decided(self, request: PermissionRequest) -> bool:
        if self._leaves_the_copy(request):
            refusal = f"\nRefused, as it names the real project: {request.title}\n"
            self._listener.on_update(AgentUpdate(UpdateKind.OUTPUT, refusal))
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
        texts += [os.path.realpath(self._place.cwd / path) for path in request.paths if "\0" not in path]
        return any(map(self._place.names_real_project, texts))

    def _asked(self, request: PermissionRequest) -> Future[bool]:
        """A daemon thread, because the question may never be answered and must not keep the program alive."""
        answer: Future[bool] = Future()
        answer.set_running_or_notify_cancel()

        def ask() -> None:
            try:
                answer.set_result(self._listener.on_permission(request))
            except BaseException as error:  # Raised again in the caller, once the agent has been stopped.
                self.failure = error
                answer.set_result(False)

        threading.Thread(target=ask, daemon=True).start()
        return answer
