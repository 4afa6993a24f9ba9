"""Starting an agent, prompting it once, and stopping it whatever happens."""

import asyncio
import logging
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import acp
from acp import schema
from acp.client import ClientSideConnection
from pydantic import ValidationError

from gsd_tui.model.agent import Agent, AgentUpdate, PermissionRequest
from gsd_tui.model.errors import Cancelled, GsdError
from gsd_tui.model.text import one_line, printable, shortened
from gsd_tui.runners.agents.client import Client
from gsd_tui.runners.agents.wire import Wire
from gsd_tui.runners.fence import WORK_IS_KEPT, Fence
from gsd_tui.runners.isolation.agent_config import SWITCH_SESSION_OPTIONS
from gsd_tui.runners.processes import RUN_ID_VARIABLE, run_token, supervised
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import make_private_folder, writing

START_SECONDS = 60
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2.0
_LOGIN_REQUIRED = -32000
_UNFINISHED = {
    "refusal": "refused the task",
    "max_tokens": "stopped at its limit of tokens",
    "max_turn_requests": "stopped at its limit of requests",
}

# The package logs each message that it does not know, by default over the screen.
logging.getLogger("acp").addHandler(logging.NullHandler())
logging.getLogger("acp").propagate = False


class _Ended(Exception):
    """The process went away before the turn was over."""


class Turn:
    def __init__(
        self,
        agent: Agent,
        fence: Fence,
        on_update: Callable[[AgentUpdate], None],
        on_permission: Callable[[PermissionRequest], bool],
        cancel: threading.Event,
        silence_limit: float,
    ) -> None:
        self._agent = agent
        self._fence = fence
        self._callbacks = (on_update, on_permission)
        self._cancel = cancel
        self._silence_limit = silence_limit
        self._session: str | None = None

    def run(self, argv: list[str], environment: dict[str, str], prompt: str, log: Path) -> None:
        self._stop_if_cancelled()
        with writing(log):
            make_private_folder(log.parent)
            remove_file(log)
            file = log.open("xb", buffering=0)
        with file:
            asyncio.run(self._run(argv, environment, prompt, file))

    async def _run(self, argv: list[str], environment: dict[str, str], prompt: str, log: IO[bytes]) -> None:
        token = run_token()
        process = self._start(argv, {**environment, RUN_ID_VARIABLE: token})
        wire = Wire(process, log)
        try:
            with supervised(process.pid, token):
                await self._hold(process, wire, prompt)
        except _Ended:
            status = "" if process.returncode is None else f" with status {process.returncode}"
            said = printable(wire.last_words())
            hint = f"Its last words:\n{said}\nThe rest is in {log.name}." if said else "It gave no reason."
            raise GsdError(f"{self._agent.title} stopped unexpectedly{status}", f"{hint} {WORK_IS_KEPT}") from None
        finally:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)

    def _start(self, argv: list[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                argv, cwd=self._fence.cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise GsdError(f"{self._agent.title} could not be started: {error}", "Check its installation.") from error

    async def _hold(self, process: subprocess.Popen[bytes], wire: Wire, prompt: str) -> None:
        client = Client(self._fence, *self._callbacks)
        connection = acp.connect_to_agent(cast(acp.Client, client), wire)
        talk = asyncio.create_task(self._talk(connection, prompt))
        try:
            while not talk.done():
                await asyncio.wait([talk], timeout=_POLL_SECONDS)
                # A child of the agent can keep the pipe open, so its end does not always show there.
                if process.poll() is not None and not (await asyncio.wait([talk], timeout=_GRACE_SECONDS))[0]:
                    raise _Ended
                self._check(client, wire, talking=not talk.done())
            talk.result()
        finally:
            client.withdraw()
            if self._session and not talk.done() and process.returncode is None:
                with suppress(ConnectionError):
                    await connection.cancel(session_id=self._session)
                await asyncio.wait([talk], timeout=_GRACE_SECONDS)
            talk.cancel()
            await connection.close()
            await asyncio.gather(talk, return_exceptions=True)
            # With its stdin closed, an agent saves its session and leaves.
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS / 4)

    def _check(self, client: Client, wire: Wire, *, talking: bool) -> None:
        title = self._agent.title
        if client.failure:
            raise client.failure
        self._stop_if_cancelled()
        if wire.fault:
            raise GsdError(f"{title} {wire.fault}", f"It was stopped. {WORK_IS_KEPT}")
        if talking and self._session is None and client.silent_for > (limit := min(START_SECONDS, self._silence_limit)):
            hint = f"Check that `{' '.join(self._agent.command)}` speaks the Agent Client Protocol."
            raise GsdError(f"{title} did not start within {limit:g} s", hint)
        if talking and client.silent_for > self._silence_limit:
            hint = f"It was stopped. Check its login and its connection, or raise agent_silence_limit. {WORK_IS_KEPT}"
            raise GsdError(f"{title} was silent for {self._silence_limit:g} s", hint)

    def _stop_if_cancelled(self) -> None:
        if self._cancel.is_set():
            raise Cancelled(f"{self._agent.title} was cancelled", WORK_IS_KEPT)

    async def _talk(self, connection: ClientSideConnection, prompt: str) -> None:
        title = self._agent.title
        try:
            self._session = await self._open(connection)
            text = schema.TextContentBlock(text=prompt.encode(errors="replace").decode())
            reason = (await connection.prompt(session_id=self._session, prompt=[text])).stop_reason
        except ConnectionError:
            raise _Ended from None
        except acp.RequestError as error:
            said = shortened(one_line(f"{error} {error.data or ''}"), 500)
            if error.code == _LOGIN_REQUIRED:
                raise GsdError(f"{title} is not logged in", f"Log in with its own command. It said: {said}") from None
            raise GsdError(
                f"{title} failed: {said}", f"Check its login, its model and its settings. {WORK_IS_KEPT}"
            ) from None
        except ValidationError:
            raise GsdError(f"{title} gave an answer that is not in the protocol", "Try another release.") from None
        if reason == "cancelled":
            raise Cancelled(f"{title} cancelled its turn", WORK_IS_KEPT)
        if reason in _UNFINISHED:
            raise GsdError(f"{title} {_UNFINISHED[reason]}", WORK_IS_KEPT)

    async def _open(self, connection: ClientSideConnection) -> str:
        await connection.initialize(protocol_version=acp.PROTOCOL_VERSION)
        session = await connection.new_session(cwd=str(self._fence.cwd), mcp_servers=[], **SWITCH_SESSION_OPTIONS)
        if self._agent.mode and not (session.modes and session.modes.current_mode_id == self._agent.mode):
            await connection.set_session_mode(session_id=session.session_id, mode_id=self._agent.mode)
        return session.session_id
