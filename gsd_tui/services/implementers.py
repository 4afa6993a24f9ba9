"""A coding agent or a shell command that works in a copy of the project, inside the fence."""

import math
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.agent import Agent, AgentOffer, PermissionRequest, SessionState
from gsd_tui.model.errors import GsdError, IoViolation, UsageError
from gsd_tui.model.text import revealed
from gsd_tui.runners.agents import options
from gsd_tui.runners.agents.catalog import DEMO_NAME, agents
from gsd_tui.runners.agents.place import Listener, Place
from gsd_tui.runners.agents.session import AgentSession, CommandSession, Limits, Session, ask_for_offer
from gsd_tui.runners.fence import WORK_IS_KEPT, Fence
from gsd_tui.runners.isolation.agent_config import SWITCH_ENVIRONMENT
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.services.dialog import Dialog, Hint, Option, Progress, Question
from gsd_tui.services.own_files import is_written_during_a_run
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records
from gsd_tui.store.settings import ToolKind, load_preferences, load_settings, save_preferences
from gsd_tui.store.state import state_home

TOOL_KINDS: tuple[str, ...] = get_args(ToolKind)
_NO_SESSION = SessionState()


class StrayWrites(IoViolation):
    """The real project changed during a run that had no bubblewrap around it."""

    def __init__(self, paths: Sequence[str]) -> None:
        hint = (
            "These changed in the real project while the implementer worked, by its hand or by yours. "
            "Nothing was reverted, and nothing from the copy was applied."
        )
        super().__init__(paths, hint)


@dataclass
class Implementer:
    """Either `agent` or `command` is set. `permitted` are the kinds of request that need no question.

    `profile` is GSD's `model_profile`. `patience` is the seconds to wait out a rate limit or a server error.
    """

    agent: Agent | None
    command: str
    permitted: set[str]
    profile: str = ""
    patience: float = 0

    @property
    def name(self) -> str:
        return self.agent.name if self.agent else "a command"

    @property
    def title(self) -> str:
        return self.agent.title if self.agent else "The command"

    @contextmanager
    def session(
        self,
        fence: Fence,
        dialog: Dialog,
        *,
        log: Path,
        task_id: str = "",
        report: Path | None = None,
        state: SessionState = _NO_SESSION,
        on_state: Callable[[SessionState], None] = lambda _: None,
        words: Callable[[], Sequence[str]] = tuple,
        allowance: Callable[[], float] = lambda: math.inf,
        on_permission: Callable[[PermissionRequest], bool] | None = None,
    ) -> Iterator[Session]:
        """Nothing starts before the first turn, and no process outlives the block. `log` gets an agent's stderr.

        A request of a kind that is not permitted goes to `on_permission`, or else to the dialog.
        """
        settings = load_settings()
        environment = {**os.environ, **fence.env, **SWITCH_ENVIRONMENT}
        environment |= {"GSD_TASK_ID": task_id, "GSD_REPORT": str(report or "")} if task_id else {}
        place = Place(fence.cwd, fence.path, environment, log, fence.wrapper, fence.names_real_project)
        ask = on_permission or partial(self._asked, dialog)

        def permits(request: PermissionRequest) -> bool:
            return request.kind in self.permitted or _writes_only(request, report, fence.cwd) or ask(request)

        listener = Listener(dialog.emit, permits, on_state, words, dialog.cancel, allowance)
        if self.agent is None:
            yield CommandSession(self.command, place, listener, settings.test_time_limit)
            return
        agent = self._behind(fence, self.agent)
        limits = Limits(settings.agent_silence_limit, self.patience)
        with closing(AgentSession(agent, place, listener, limits, state, self.profile)) as session:
            yield session
        if session.offer and not state.session_id:
            _remember_offer(agent, session.offer)

    def _behind(self, fence: Fence, agent: Agent) -> Agent:
        """As root, an agent's own bubblewrap does not start inside ours, and none of its commands would run."""
        cannot_nest = sys.platform == "linux" and fence.wrapper and os.getuid() == 0
        if cannot_nest and agent.unsandboxed_mode and {"edit", "execute"} <= self.permitted:
            return replace(agent, mode=agent.unsandboxed_mode)
        return agent

    def work(self, workspace: Workspace, dialog: Dialog, copy: WorkingCopy, prompt: str) -> None:
        """One turn in a session of its own. That it returns is no proof of success."""
        fence = Fence(workspace.root, copy)
        try:
            with fence, fence.watching(), self.session(fence, dialog, log=copy.site.folder / "agent.log") as session:
                dialog.emit(Hint(fence.description))
                dialog.emit(Progress(f"{self.title} is working"))
                if not (outcome := session.turn(prompt)).finished:
                    raise GsdError(outcome.problem, f"{outcome.advice} {WORK_IS_KEPT}".strip())
        except GsdError:
            _stop_at_strays(fence)
            raise
        _stop_at_strays(fence)

    def _asked(self, dialog: Dialog, request: PermissionRequest) -> bool:
        may_permit = request.kind in TOOL_KINDS
        if not dialog.attended:
            remedies = [Remedy("grant such requests", Retry(permit=[request.kind]))] if may_permit else []
            dialog.emit(Hint(f"Refused the agent's request: {request.title}.", remedies))
            return False
        always = [Option("a", f"Allow every {request.kind} in this run")] if may_permit else []
        is_diff = request.kind == "edit" and "\n@@" in request.detail
        body = "\n".join([request.title, *request.paths, "" if is_diff else request.detail]).strip()
        choices = (Option("y", "Allow once"), *always, Option("n", "Refuse"))
        shown = "\n".join(map(revealed, body.split("\n")))
        answer = dialog.choose(Question(f"The agent asks to {request.kind}", shown, choices, request.detail * is_diff))
        if answer == "a":
            self.permitted.add(request.kind)
        return answer in ("y", "a")


def _writes_only(request: PermissionRequest, report: Path | None, cwd: Path) -> bool:
    """We asked for the report, so it needs no permission."""
    return request.kind == "edit" and {Path(os.path.normpath(cwd / path)) for path in request.paths} == {report}


def _stop_at_strays(fence: Fence) -> None:
    if strays := [path for path in fence.stray_writes if not is_written_during_a_run(path)]:
        raise StrayWrites(strays)


def choose_implementer(
    agent: str | None,
    command: str | None,
    allowed: Sequence[str] = (),
    *,
    model: str | None = None,
    effort: str | None = None,
    profile: str | None = None,
    patience: float = 0,
) -> Implementer | None:
    """None stands for the user."""
    if agent and command:
        raise UsageError("an agent and a command cannot both do the work", "Name one of them.")
    if unknown := [kind for kind in allowed if kind not in TOOL_KINDS]:
        raise UsageError(f"{unknown[0]} is no kind of request", f"The kinds are: {', '.join(TOOL_KINDS)}.")
    if not agent:
        if model or effort:
            raise UsageError("a model or an effort can be chosen only for an agent")
        return Implementer(None, command, set()) if command else None
    found = installed_agent(agent)
    chosen = replace(found, model=model or found.model, effort=effort or found.effort)
    return Implementer(chosen, "", {*allowed, *load_settings().agent_permissions}, profile or "", patience)


def installed_agent(name: str) -> Agent:
    known = {found.name: found for found in available_agents()}
    if name not in known:
        raise UsageError(f"there is no agent named {name}", f"The agents are: {', '.join(known)}.")
    if not known[name].installed:
        hint = f"`{known[name].command[0]}` is not on your PATH. Install it, or pick another agent."
        raise GsdError(f"{known[name].title} is not installed", hint)
    return known[name]


class _StoredOffer(BaseModel):
    offer: AgentOffer


def remembered_offer(agent: Agent) -> AgentOffer | None:
    """What it offered when it last ran."""
    with suppress(GsdError):
        return stored.offer if (stored := records.load(_offer_file(agent), _StoredOffer)) else None
    return None


def current_offer(agent: Agent) -> AgentOffer:
    """Starts the agent in an empty folder to ask it, which takes some seconds."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        place = Place(folder, folder, {**os.environ, **SWITCH_ENVIRONMENT, "PWD": str(folder)}, folder / "agent.log")
        offer = ask_for_offer(agent, place, Listener(), load_settings().agent_silence_limit)
    _remember_offer(agent, offer)
    return offer


def require_its_model(agent: Agent) -> None:
    """A mistyped name should be found while the owner is still there. The agent is asked only about an unknown one."""
    if agent.model:
        with suppress(UsageError):
            options.picked((remembered_offer(agent) or AgentOffer()).model, agent.model, "model", agent.title)
            return
        options.picked(current_offer(agent).model, agent.model, "model", agent.title)


def default_model_and_effort(agent: Agent, offer: AgentOffer, profile: str) -> tuple[str, str]:
    """From the settings, else as GSD's profile suggests. An empty one is the agent's own."""
    return (
        agent.model or options.suggested_model(offer.model, profile),
        agent.effort or options.suggested_effort(offer.effort, profile),
    )


def _remember_offer(agent: Agent, offer: AgentOffer) -> None:
    with suppress(GsdError):
        records.save(_offer_file(agent), _StoredOffer(offer=offer))


def _offer_file(agent: Agent) -> Path:
    return state_home() / "agents" / f"{agent.name.encode().hex()}.json"


def available_agents() -> list[Agent]:
    return agents(load_settings())


def remembered_agent() -> str | None:
    return load_preferences().agent


def default_agent() -> str | None:
    """The demo's, else the one chosen last, else the first that is installed."""
    installed = [agent.name for agent in available_agents() if agent.installed]
    return next((name for name in (DEMO_NAME, remembered_agent(), *installed) if name in installed), None)


def remember_agent(name: str) -> None:
    if name != DEMO_NAME:
        save_preferences(load_preferences().model_copy(update={"agent": name}))


def profile_names_a_size(profile: str) -> bool:
    return profile in options.PROFILE_MODELS
