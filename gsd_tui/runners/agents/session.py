"""One turn of an implementer inside a fence: a coding agent, or any shell command."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from gsd_tui.model.agent import Agent, AgentUpdate, PermissionRequest, UpdateKind
from gsd_tui.model.errors import Cancelled, GsdError, UnreadableFile
from gsd_tui.runners import shell
from gsd_tui.runners.agents.catalog import program_of
from gsd_tui.runners.fence import WORK_IS_KEPT, Fence
from gsd_tui.runners.isolation import agent_config
from gsd_tui.runners.isolation.copying import everything_in
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.settings import settings_file


def run_agent(
    agent: Agent,
    prompt: str,
    *,
    fence: Fence,
    on_update: Callable[[AgentUpdate], None],
    on_permission: Callable[[PermissionRequest], bool],
    cancel: threading.Event,
    silence_limit: float,
    log: Path,
) -> None:
    """Returns when the turn has ended and none of its processes is left. That is no proof of success.

    `on_update` is called in the caller's thread. `on_permission` is called in another one, for one request at a time;
    if the turn ends while it is waiting for the user, its answer is dropped. `log` gets the agent's stderr.
    """
    program = program_of(agent)
    if program is None:
        raise GsdError(
            f"{agent.title} is not installed: {agent.command[0]} was not found",
            f"Install it and put it on PATH, or give its whole path in {settings_file()}.",
        )
    argv = [*fence.wrapper, program, *agent.command[1:]]
    try:
        _confirm_configuration(agent, fence.scratch.work, on_permission)
        # The protocol's package takes over a second to load.
        from gsd_tui.runners.agents.turn import Turn

        turn = Turn(agent, fence, on_update, on_permission, cancel, silence_limit)
        turn.run(argv, _environment(fence) | dict(agent.environment), _with_instructions(prompt, fence), log)
    except KeyboardInterrupt:
        raise Cancelled(f"{agent.title} was interrupted", WORK_IS_KEPT) from None


def run_command(
    command: str,
    prompt: str,
    *,
    fence: Fence,
    on_update: Callable[[AgentUpdate], None],
    cancel: threading.Event,
    time_limit: float,
) -> None:
    """Runs the user's own command with the brief on its stdin."""
    try:
        outcome = shell.run(
            command,
            cwd=fence.cwd,
            on_output=lambda text: on_update(AgentUpdate(UpdateKind.OUTPUT, text)),
            cancel=cancel,
            time_limit=time_limit,
            stdin=prompt.encode(errors="replace"),
            env=_environment(fence),
            wrapper=fence.wrapper,
        )
    except KeyboardInterrupt:
        raise Cancelled("the command was interrupted", WORK_IS_KEPT) from None
    if outcome.ending is shell.Ending.CANCELLED:
        raise Cancelled("the command was cancelled", WORK_IS_KEPT)
    if not outcome.passed:
        raise GsdError(f"the command failed: {outcome.summary}", f"Nothing was applied. {WORK_IS_KEPT}")


def _environment(fence: Fence) -> dict[str, str]:
    return {**os.environ, **fence.env, **agent_config.SWITCH_ENVIRONMENT}


def _with_instructions(prompt: str, fence: Fence) -> str:
    present = [name for name in agent_config.INSTRUCTION_FILES if (fence.scratch.work / name).is_file()]
    return f"{prompt}\n\nThe project's conventions are in: {', '.join(present)}." if present else prompt


def _confirm_configuration(agent: Agent, work: Path, ask: Callable[[PermissionRequest], bool]) -> None:
    """The copy holds agent configuration only if the task names it, or an earlier turn wrote it."""
    tops = [name for name in os.listdir(work) if agent_config.is_agent_config(name)]
    paths = sorted(path for top in tops for path, _ in everything_in(work, top) if agent_config.is_agent_config(path))
    if not paths:
        return
    detail = "\n".join(f"==> {path}\n{_contents(work, path)}" for path in paths)
    title = f"Start {agent.title} beside this configuration, which can run commands"
    # Not one of the protocol's kinds, so no setting can allow it beforehand.
    if not ask(PermissionRequest(title, "configuration", detail, tuple(paths))):
        raise GsdError(
            f"{agent.title} was not started: {', '.join(paths)} could run commands when it starts",
            "Run the task on a terminal and allow it, or make this change yourself.",
        )


def _contents(work: Path, path: str) -> str:
    try:
        return ProjectFiles(work).read_text(path) or ""
    except UnreadableFile as error:
        return f"({error.reason})"
