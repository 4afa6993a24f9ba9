"""A coding agent or a shell command that works in a scratch copy, inside the fence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from gsd_tui.model.agent import Agent, PermissionRequest
from gsd_tui.model.errors import GsdError, IoViolation, UsageError
from gsd_tui.model.text import revealed
from gsd_tui.runners.agents.catalog import agents
from gsd_tui.runners.agents.session import run_agent, run_command
from gsd_tui.runners.fence import Fence
from gsd_tui.runners.scratch import Scratch
from gsd_tui.services.dialog import Dialog, Hint, Option, Progress, Question
from gsd_tui.services.own_files import is_written_during_a_run
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.settings import ToolKind, load_preferences, load_settings, save_preferences


class StrayWrites(IoViolation):
    """The real project changed during a run that had no bubblewrap around it."""

    def __init__(self, paths: Sequence[str], *, turn_finished: bool = False) -> None:
        hint = (
            "These changed in the real project while the implementer worked, by its hand or by yours. "
            "Nothing was reverted, and nothing from the scratch copy was applied."
        )
        super().__init__(paths, hint)
        self.turn_finished = turn_finished


@dataclass
class Implementer:
    """Either `agent` or `command` is set. `permitted` are the kinds of request that need no question."""

    agent: Agent | None
    command: str
    permitted: set[str]

    @property
    def name(self) -> str:
        return self.agent.name if self.agent else "a command (--exec)"

    @property
    def identity(self) -> str:
        return self.command or self.name

    def work(self, workspace: Workspace, dialog: Dialog, scratch: Scratch, prompt: str) -> None:
        """One turn. That it returns is no proof of success."""
        fence = Fence(workspace.root, scratch)
        try:
            with fence:
                dialog.emit(Hint(fence.description))
                dialog.emit(Progress(f"{self.agent.title if self.agent else 'The command'} is working"))
                self._turn(dialog, fence, prompt)
        except GsdError:
            _stop_at_strays(fence, turn_finished=False)
            raise
        _stop_at_strays(fence, turn_finished=True)

    def _turn(self, dialog: Dialog, fence: Fence, prompt: str) -> None:
        settings = load_settings()
        if self.agent is None:
            limit = settings.test_time_limit
            run_command(
                self.command, prompt, fence=fence, on_update=dialog.emit, cancel=dialog.cancel, time_limit=limit
            )
            return
        run_agent(
            self.agent,
            prompt,
            fence=fence,
            on_update=dialog.emit,
            on_permission=partial(self._permits, dialog),
            cancel=dialog.cancel,
            silence_limit=settings.agent_silence_limit,
            log=fence.scratch.folder / "agent.log",
        )

    def _permits(self, dialog: Dialog, request: PermissionRequest) -> bool:
        if request.kind in self.permitted:
            return True
        may_permit = request.kind in get_args(ToolKind)
        if not dialog.attended:
            advice = f" To grant such requests, add --permit {request.kind}." if may_permit else ""
            dialog.emit(Hint(f"Refused the agent's request: {request.title}.{advice}"))
            return False
        always = [Option("a", f"Allow every {request.kind} in this run")] if may_permit else []
        is_diff = request.kind == "edit" and "\n@@" in request.detail
        body = "\n".join([request.title, *request.paths, "" if is_diff else request.detail]).strip()
        options = (Option("y", "Allow once"), *always, Option("n", "Refuse"))
        shown = "\n".join(map(revealed, body.split("\n")))
        answer = dialog.choose(Question(f"The agent asks to {request.kind}", shown, options, request.detail * is_diff))
        if answer == "a":
            self.permitted.add(request.kind)
        return answer in ("y", "a")


def _stop_at_strays(fence: Fence, *, turn_finished: bool) -> None:
    if strays := [path for path in fence.stray_writes if not is_written_during_a_run(path)]:
        raise StrayWrites(strays, turn_finished=turn_finished)


def choose_implementer(agent: str | None, command: str | None, allowed: Sequence[str] = ()) -> Implementer | None:
    """None stands for the user."""
    if agent and command:
        raise UsageError("--agent and --exec cannot be used together")
    if unknown := [kind for kind in allowed if kind not in get_args(ToolKind)]:
        raise UsageError(f"--permit does not know {unknown[0]}", f"The kinds are: {', '.join(get_args(ToolKind))}.")
    if not agent:
        return Implementer(None, command, set()) if command else None
    known = {found.name: found for found in available_agents()}
    if agent not in known:
        raise UsageError(f"there is no agent named {agent}", f"The agents are: {', '.join(known)}.")
    if not known[agent].installed:
        hint = f"`{known[agent].command[0]}` is not on your PATH. Install it, or pick another agent."
        raise GsdError(f"{known[agent].title} is not installed", hint)
    return Implementer(known[agent], "", {*allowed, *load_settings().agent_permissions})


def available_agents() -> list[Agent]:
    return agents(load_settings())


def remembered_agent() -> str | None:
    return load_preferences().agent


def remember_agent(name: str) -> None:
    save_preferences(load_preferences().model_copy(update={"agent": name}))
