"""One process of an agent: starting it, opening a session in it, prompting it, and stopping it whatever happens."""

import asyncio
import logging
import math
import subprocess
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar, cast

import acp
from acp import schema
from acp.client import ClientSideConnection
from pydantic import ValidationError

from gsd_tui import __version__
from gsd_tui.model.agent import Agent, AgentOffer, TurnEnding, TurnOutcome
from gsd_tui.model.errors import Cancelled, GsdError
from gsd_tui.model.text import printable
from gsd_tui.runners.agents import endings, options
from gsd_tui.runners.agents.client import Client
from gsd_tui.runners.agents.place import Listener, Place
from gsd_tui.runners.agents.usage import Meter
from gsd_tui.runners.agents.wire import Message, Wire
from gsd_tui.runners.fence import WORK_IS_KEPT
from gsd_tui.runners.isolation.agent_config import SWITCH_CLAUDE_OPTIONS
from gsd_tui.runners.processes import RUN_ID_VARIABLE, end_these, members, run_token, supervised
from gsd_tui.store.state import make_private_folder, writing

T = TypeVar("T")

START_SECONDS = 60
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2.0

# The package logs each message that it does not know, by default over the screen.
logging.getLogger("acp").addHandler(logging.NullHandler())
logging.getLogger("acp").propagate = False


class AgentFailed(Exception):
    def __init__(self, outcome: TurnOutcome, *, was_stopped_by_us: bool = False) -> None:
        self.outcome = outcome
        self.was_stopped_by_us = was_stopped_by_us


def _failed(problem: str, advice: str) -> AgentFailed:
    return AgentFailed(TurnOutcome(TurnEnding.ERROR, "", problem, advice))


def _stopped(problem: str, advice: str) -> AgentFailed:
    return AgentFailed(TurnOutcome(TurnEnding.ERROR, "", problem, advice), was_stopped_by_us=True)


class AgentProcess:
    """Every method blocks, and the event loop runs only inside one. After an exception, only `close` is of use."""

    def __init__(self, agent: Agent, place: Place, listener: Listener, meter: Meter, silence_limit: float) -> None:
        self.session_id = ""
        self.can_load = False
        self.knows_task = False
        # Words that the agent would not take in the middle of its turn.
        self.unsent: list[str] = []
        self._token = run_token()
        self._agent = agent
        self._place = place
        self._listener = listener
        self._meter = meter
        self._silence_limit = silence_limit
        self._takes_words = False
        self._prompting = False
        self._session: Message = {}
        self._cleanup = ExitStack()
        self._loop = self._cleanup.enter_context(asyncio.Runner())

    @property
    def offer(self) -> AgentOffer:
        return options.offer_in(self._session)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def start(self, program: str, session_id: str) -> None:
        """Loads that session if the agent can, and else opens a new one."""
        log = self._place.log
        with writing(log):
            make_private_folder(log.parent)
            log_file = self._cleanup.enter_context(log.open("wb", buffering=0))
        argv = [*self._place.wrapper, program, *self._agent.command[1:]]
        self._process, _ = self._cleanup.enter_context(supervised(lambda: self._spawn(argv), self._token))

        async def connect() -> ClientSideConnection:
            self._wire = Wire(self._process, log_file)
            self._client = Client(self._place, self._listener, self._meter)
            return acp.connect_to_agent(cast(acp.Client, self._client), self._wire)

        self._connection = self._loop.run(connect())
        self._cleanup.callback(self._disconnect)
        self._call(self._open(session_id))

    def choose(self, field: str, value: str) -> None:
        """`field` is one of an `AgentOffer`."""
        if getattr(self.offer, field).current != value:
            self._call(self._choose(field, value))

    def prompt(self, text: str) -> tuple[TurnOutcome, bool]:
        """Also whether the turn ended just because a request was refused, as Codex's and OpenCode's do."""
        client, title = self._client, self._agent.title
        client.begin_prompt()
        self._prompting = self.knows_task = True
        answer = self._call(self._connection.prompt(session_id=self.session_id, prompt=[_text_block(text)]))
        self._prompting = False
        client.withdraw()
        self._meter.prompt_answered(self._wire.results["session/prompt"])
        if client.system_error is not None:
            return endings.after_error(title, client.system_error or client.last_message), False
        at_refusal = client.was_refused and (answer.stop_reason == "cancelled" or not client.last_message)
        return endings.after_stop(title, answer.stop_reason, client.last_message), at_refusal

    @contextmanager
    def ending_what_it_starts(self) -> Iterator[None]:
        """One that can load its session is about to be closed, which ends everything."""
        if self.can_load:
            yield
            return
        before = members(self._process.pid, self._token)
        try:
            yield
        finally:
            end_these(members(self._process.pid, self._token) - before)

    def close(self) -> None:
        """Returns when none of its processes is left."""
        self._cleanup.close()

    def _spawn(self, argv: list[str]) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        environment = {**self._place.environment, **dict(self._agent.environment), RUN_ID_VARIABLE: self._token}
        try:
            return subprocess.Popen(
                argv, cwd=self._place.cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise GsdError(f"{self._agent.title} could not be started: {error}", "Check its installation.") from error

    def _disconnect(self) -> None:
        self._loop.run(self._connection.close())
        # With its stdin closed, an agent saves its session and leaves.
        self._wait_for_exit(_GRACE_SECONDS if self.can_load else _GRACE_SECONDS / 4)

    def _wait_for_exit(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    async def _open(self, earlier: str) -> None:
        us = schema.Implementation(name="gsd-tui", version=__version__)
        greeting = await self._connection.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=us)
        self.can_load = bool(greeting.agent_capabilities and greeting.agent_capabilities.load_session)
        self._takes_words = (greeting.field_meta or {}).get("steering") == {"supported": True}
        where: Message = {"cwd": str(self._place.cwd), "mcp_servers": [], **_session_options(self._listener)}
        if earlier and self.can_load:
            # It may have forgotten the session. A login error will come again at once.
            with suppress(acp.RequestError):
                await self._connection.load_session(session_id=earlier, **where)
                self.session_id, self._session = earlier, self._wire.results["session/load"]
                self.knows_task = True
                return
        session = await self._connection.new_session(**where)
        self.session_id, self._session = session.session_id, self._wire.results["session/new"]

    async def _choose(self, field: str, value: str) -> None:
        if option := options.config_option(self._session, field):
            params = {"sessionId": self.session_id, "configId": option.get("id"), "value": value}
            # The answer lists every option anew: the efforts depend on the model.
            self._session |= await self._wire.request("session/set_config_option", params)
        else:
            await self._wire.request(f"session/set_{field}", {"sessionId": self.session_id, f"{field}Id": value})

    def _call(self, request: Coroutine[Any, Any, T]) -> T:
        title = self._agent.title
        try:
            return self._loop.run(self._watched(request))
        except ConnectionError:
            self._wait_for_exit(_GRACE_SECONDS)
            status = "" if self._process.returncode is None else f" with status {self._process.returncode}"
            said = printable(self._wire.last_words())
            advice = f"Its last words:\n{said}\nThe rest is in {self._place.log}." if said else "It gave no reason."
            raise _failed(f"{title} stopped unexpectedly{status}", advice) from None
        except acp.RequestError as error:
            raise AgentFailed(endings.after_error(title, str(error), error.code, error.data)) from None
        except ValidationError:
            raise _failed(f"{title} gave an answer that is not in the protocol", "Try another release.") from None

    async def _watched(self, request: Coroutine[Any, Any, T]) -> T:
        self._client.reset_silence()
        answer = asyncio.create_task(request)
        steering: set[asyncio.Task[None]] = set()
        try:
            while not answer.done():
                await asyncio.wait([answer], timeout=_POLL_SECONDS)
                # A child of the agent can keep the pipe open, so its end does not always show there.
                if not self.is_alive and not (await asyncio.wait([answer], timeout=_GRACE_SECONDS))[0]:
                    raise ConnectionError
                self._check(waiting=not answer.done())
                if self._prompting and self._takes_words and not answer.done():
                    steering |= {asyncio.create_task(self._steer(words)) for words in self._listener.words()}
            if steering:
                await asyncio.wait(steering, timeout=_GRACE_SECONDS)
            return answer.result()
        finally:
            if self._prompting and not answer.done():
                await self._interrupt(answer.done)
            for task in (answer, *steering):
                task.cancel()
            await asyncio.gather(answer, *steering, return_exceptions=True)

    async def _steer(self, words: str) -> None:
        self.unsent.append(words)
        params = {
            "sessionId": self.session_id,
            "prompt": [{"type": "text", "text": words}],
            "_meta": {"steering": {"idleBehavior": "promptRequired"}},
        }
        if (await self._wire.request("_session/steering", params)).get("outcome") == "injected":
            self.unsent.remove(words)

    async def _interrupt(self, has_answered: Callable[[], bool]) -> None:
        self._client.withdraw()
        with suppress(ConnectionError):
            await self._connection.cancel(session_id=self.session_id)
        for _ in range(int(_GRACE_SECONDS / _POLL_SECONDS)):
            if self.is_alive and not has_answered():
                await asyncio.sleep(_POLL_SECONDS)

    def _check(self, *, waiting: bool) -> None:
        title, client = self._agent.title, self._client
        if client.failure:
            raise client.failure
        if self._listener.cancel.is_set():
            raise Cancelled(f"{title} was cancelled", WORK_IS_KEPT)
        if self._wire.fault:
            raise _stopped(f"{title} {self._wire.fault}", "It was stopped.")
        if waiting and not self._prompting and client.silent_for > (limit := min(START_SECONDS, self._silence_limit)):
            advice = f"Check that `{' '.join(self._agent.command)}` speaks the Agent Client Protocol."
            raise _stopped(f"{title} did not start within {limit:g} s", advice)
        if waiting and client.silent_for > self._silence_limit:
            advice = "It was stopped. Check its login and its connection, or raise agent_silence_limit."
            raise _stopped(f"{title} was silent for {self._silence_limit:g} s", advice)


def _session_options(listener: Listener) -> Message:
    """Claude reports its cost only when a turn ends, so it is told where to stop. Other agents ignore this."""
    dollars = listener.allowance()
    budget = {"maxBudgetUsd": dollars} if 0 < dollars < math.inf else {}
    return {"claudeCode": {"options": {**SWITCH_CLAUDE_OPTIONS, **budget}}}


def _text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(text=text.encode(errors="replace").decode())
