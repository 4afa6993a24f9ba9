"""An implementer's turns on one task: a coding agent's, or any shell command's.

A turn takes the brief and perhaps a follow-up, such as a failed test's log or the user's answer. An agent that still
knows the task gets only the follow-up. Nothing of a turn may go on running while its work is tested, so an agent that
can load a session is ended after each turn and started again for the next; a restart of ours is then nothing special.
One that cannot stays alive, and only what it started during the turn is ended.
"""

import os
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from gsd_tui.model.agent import (
    Agent,
    AgentOffer,
    AgentUpdate,
    PermissionRequest,
    SessionState,
    TurnEnding,
    TurnOutcome,
    UpdateKind,
)
from gsd_tui.model.errors import Cancelled, GsdError, UnreadableFile
from gsd_tui.model.text import printable
from gsd_tui.runners import shell
from gsd_tui.runners.agents import endings, options
from gsd_tui.runners.agents.catalog import program_of
from gsd_tui.runners.agents.place import Listener, Place
from gsd_tui.runners.agents.usage import Meter
from gsd_tui.runners.fence import WORK_IS_KEPT
from gsd_tui.runners.isolation import agent_config
from gsd_tui.runners.isolation.copying import everything_in
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.settings import settings_file

if TYPE_CHECKING:
    from gsd_tui.runners.agents.process import AgentProcess

_PAUSES_SECONDS = (2, 5, 15, 30, 60, 120)
_LONGEST_PAUSE_SECONDS = 300
_PAUSE_BEFORE_SECOND_START_SECONDS = 1
_STARTING_AGAIN = threading.Lock()
_MAX_REFUSALS = 3
_MAX_LAST_MESSAGE = 4000
_GO_ON = "Go on with the task. Your work so far is in the files. This is the brief as it stands now:"
_REFUSED = "That request was refused, so do not make it again. Go on without it, or report that you are blocked."
_USER_SAYS = "The user says:"


class Session(Protocol):
    def turn(self, brief: str, follow_up: str = "") -> TurnOutcome:
        """Raises Cancelled if it is cancelled, and a GsdError if the implementer cannot be started as asked.

        If it does not finish, the words that it took from the listener are the caller's to say again.
        """

    def close(self) -> None: ...


@dataclass(frozen=True)
class Limits:
    """In seconds: how long an agent may say nothing, and how long a rate limit or a server error is waited out."""

    silence: float
    patience: float = 0


class AgentSession:
    """`profile` is GSD's, which suggests a model and an effort where `agent` names none."""

    def __init__(
        self, agent: Agent, place: Place, listener: Listener, limits: Limits, state: SessionState, profile: str = ""
    ) -> None:
        self.offer: AgentOffer | None = None
        self._agent = agent
        self._place = place
        self._listener = listener
        self._limits = limits
        self._profile = profile
        self._meter = Meter(state if state.agent == agent.name else SessionState(usage=state.usage), listener.on_state)
        self._process: AgentProcess | None = None
        self._model = ""
        self._unsent: list[str] = []

    def turn(self, brief: str, follow_up: str = "") -> TurnOutcome:
        brief = _with_instructions(brief, self._place.files)
        self._unsent.clear()
        try:
            outcome = self._with_retries(brief, follow_up)
            while outcome.finished and (words := [*self._unsent, *self._listener.words()]):
                self._unsent.clear()
                outcome = self._with_retries(brief, "\n\n".join(words))
        except KeyboardInterrupt:
            raise Cancelled(f"{self._agent.title} was interrupted", WORK_IS_KEPT) from None
        if self._process and self._process.can_load:
            self.close()
        return outcome

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def _with_retries(self, brief: str, follow_up: str) -> TurnOutcome:
        deadline = time.time() + self._limits.patience
        pauses = chain(_PAUSES_SECONDS, repeat(_LONGEST_PAUSE_SECONDS))
        while (outcome := self._once(brief, follow_up)).ending is TurnEnding.UNAVAILABLE:
            again = max(time.time() + next(pauses), outcome.available_at or 0)
            if again > deadline:
                break
            self._listener.on_update(AgentUpdate(UpdateKind.OUTPUT, f"\n{outcome.problem}\n"))
            waiting = f"Waiting for its model until {time.strftime('%H:%M:%S', time.localtime(again))}"
            self._listener.on_update(AgentUpdate(UpdateKind.TOOL, waiting, "waiting", "in_progress"))
            self._listener.cancel.wait(again - time.time())
            self._listener.on_update(AgentUpdate(UpdateKind.TOOL, waiting, "waiting", "completed"))
        return outcome

    def _once(self, brief: str, follow_up: str) -> TurnOutcome:
        if self._listener.cancel.is_set():
            raise Cancelled(f"{self._agent.title} was cancelled", WORK_IS_KEPT)
        if self._process and not self._process.is_alive:
            self.close()
        # The protocol's package takes over a second to load.
        from gsd_tui.runners.agents.process import AgentFailed

        is_set_up = False
        try:
            process = self._process or self._start()
            is_set_up = True
            return self._prompt(process, brief, follow_up)
        except AgentFailed as failure:
            if not (is_set_up and failure.outcome.ending is TurnEnding.UNAVAILABLE):
                self.close()
            return failure.outcome
        except BaseException:
            self.close()
            raise

    def _prompt(self, process: "AgentProcess", brief: str, follow_up: str) -> TurnOutcome:
        if process.knows_task:
            text = follow_up or f"{_GO_ON}\n\n{brief}"
        else:
            text = f"{brief}\n\n{follow_up}" if follow_up else brief
        model = self._model or process.offer.model.current
        self._meter.in_session(self._agent.name, process.session_id, model, is_new=not process.knows_task)
        try:
            with process.ending_what_it_starts():
                outcome, at_refusal = process.prompt(text)
                for _ in range(_MAX_REFUSALS):
                    if at_refusal:
                        outcome, at_refusal = process.prompt(_REFUSED)
        finally:
            self._unsent += process.unsent
            process.unsent.clear()
        return outcome

    def _opened(self, program: str) -> "AgentProcess":
        """Several of one agent that start at once may trip over its own files, as OpenCode's do over its database."""
        from gsd_tui.runners.agents.process import AgentFailed, AgentProcess

        def opened() -> AgentProcess:
            self.close()
            self._process = AgentProcess(self._agent, self._place, self._listener, self._meter, self._limits.silence)
            self._process.start(program, self._meter.state.session_id)
            return self._process

        try:
            return opened()
        except AgentFailed as failure:
            if failure.outcome.ending is not TurnEnding.ERROR or failure.was_stopped_by_us:
                raise
        with _STARTING_AGAIN:
            self._listener.cancel.wait(_PAUSE_BEFORE_SECOND_START_SECONDS)
            return opened()

    def _start(self) -> "AgentProcess":
        agent = self._agent
        program = _program(agent)
        _confirm_configuration(agent, self._place.files, self._listener)
        process = self._opened(program)
        self.offer = self.offer or process.offer
        if agent.mode:
            process.choose("mode", agent.mode)
        self._model = options.suggested_model(process.offer.model, self._profile)
        if agent.model:
            self._model = options.picked(process.offer.model, agent.model, "model", agent.title)
        if self._model:
            process.choose("model", self._model)
        effort = options.suggested_effort(process.offer.effort, self._profile)
        if agent.effort:
            effort = options.picked(process.offer.effort, agent.effort, "effort", agent.title)
        if effort:
            process.choose("effort", effort)
        return process


class CommandSession:
    """The user's own command, with the brief on its stdin. It remembers nothing, so each turn gets the whole brief."""

    def __init__(self, command: str, place: Place, listener: Listener, time_limit: float) -> None:
        self._command = command
        self._place = place
        self._listener = listener
        self._time_limit = time_limit

    def turn(self, brief: str, follow_up: str = "") -> TurnOutcome:
        parts = [brief, follow_up] if follow_up else [brief]
        outcome = self._run("\n\n".join(parts))
        while outcome.finished and (words := self._listener.words()):
            parts += [_USER_SAYS, *words]
            outcome = self._run("\n\n".join(parts))
        return outcome

    def close(self) -> None:
        """Nothing outlives a turn."""

    def _run(self, prompt: str) -> TurnOutcome:
        try:
            result = shell.run(
                self._command,
                cwd=self._place.cwd,
                on_output=lambda text: self._listener.on_update(AgentUpdate(UpdateKind.OUTPUT, text)),
                cancel=self._listener.cancel,
                time_limit=self._time_limit,
                stdin=prompt.encode(errors="replace"),
                env=self._place.environment,
                wrapper=self._place.wrapper,
            )
        except KeyboardInterrupt:
            raise Cancelled("the command was interrupted", WORK_IS_KEPT) from None
        if result.ending is shell.Ending.CANCELLED:
            raise Cancelled("the command was cancelled", WORK_IS_KEPT)
        said = printable(result.tail[-_MAX_LAST_MESSAGE:]).strip()
        if not result.passed:
            return TurnOutcome(TurnEnding.ERROR, said, f"the command failed: {result.summary}")
        return endings.after_stop("the command", "end_turn", said)


def ask_for_offer(agent: Agent, place: Place, listener: Listener, silence_limit: float) -> AgentOffer:
    """Opens a session only to hear what the agent offers. No prompt is sent, so it costs nothing."""
    from gsd_tui.runners.agents.process import AgentFailed, AgentProcess

    meter = Meter(SessionState(), listener.on_state)
    with closing(AgentProcess(agent, place, listener, meter, silence_limit)) as process:
        try:
            process.start(_program(agent), "")
        except AgentFailed as failure:
            raise GsdError(failure.outcome.problem, failure.outcome.advice) from None
        return process.offer


def _program(agent: Agent) -> str:
    if program := program_of(agent):
        return program
    raise GsdError(
        f"{agent.title} is not installed: {agent.command[0]} was not found",
        f"Install it and put it on PATH, or give its whole path in {settings_file()}.",
    )


def _with_instructions(brief: str, files: Path) -> str:
    present = [name for name in agent_config.INSTRUCTION_FILES if (files / name).is_file()]
    return f"{brief}\n\nThe project's conventions are in: {', '.join(present)}." if present else brief


def _confirm_configuration(agent: Agent, work: Path, listener: Listener) -> None:
    """The copy holds agent configuration only if the task names it, or an earlier turn wrote it."""
    tops = [name for name in os.listdir(work) if agent_config.is_agent_config(name)]
    paths = sorted(path for top in tops for path, _ in everything_in(work, top) if agent_config.is_agent_config(path))
    if not paths:
        return
    detail = "\n".join(f"==> {path}\n{_contents(work, path)}" for path in paths)
    title = f"Start {agent.title} beside this configuration, which can run commands"
    # Not one of the protocol's kinds, so no setting can allow it beforehand.
    if not listener.on_permission(PermissionRequest(title, "configuration", detail, tuple(paths))):
        raise GsdError(
            f"{agent.title} was not started: {', '.join(paths)} could run commands when it starts",
            "Run the task on a terminal and allow it, or make this change yourself.",
        )


def _contents(work: Path, path: str) -> str:
    try:
        return ProjectFiles(work).read_text(path) or ""
    except UnreadableFile as error:
        return f"({error.reason})"
