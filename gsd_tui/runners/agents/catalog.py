"""The agents that can be chosen: the presets, and those in the user's settings."""

import json
import os
import secrets
from dataclasses import replace
from typing import TYPE_CHECKING

from gsd_tui.model.agent import Agent
from gsd_tui.runners.programs import find_program

if TYPE_CHECKING:
    from gsd_tui.store.settings import Settings


def agents(settings: "Settings") -> list[Agent]:
    """An entry with a preset's name changes that preset's command or environment, and keeps its permission prompts."""
    known = {agent.name: agent for agent in _presets()}
    for name, entry in settings.agents.items():
        agent = known.get(name, Agent(name, name, (name,), installed=False))
        environment = {**dict(agent.environment), **entry.env}
        known[name] = replace(agent, command=entry.command or agent.command, environment=tuple(environment.items()))
    return [replace(agent, installed=program_of(agent) is not None) for agent in known.values()]


def program_of(agent: Agent) -> str | None:
    return find_program(agent.command[0], dict(agent.environment).get("PATH", os.environ.get("PATH")))


def _presets() -> list[Agent]:
    opencode = (
        ("OPENCODE_PERMISSION", json.dumps({"edit": "ask", "bash": "ask"})),
        # Beside the protocol it serves HTTP on loopback, by default to anyone.
        ("OPENCODE_SERVER_PASSWORD", secrets.token_urlsafe(24)),
    )
    return [
        Agent("opencode", "OpenCode", ("opencode", "acp"), installed=False, environment=opencode),
        Agent("claude", "Claude", ("claude-agent-acp",), installed=False, mode="default"),
        Agent("codex", "Codex", ("codex-acp",), installed=False, mode="read-only"),
        Agent("gemini", "Gemini", ("gemini", "--acp"), installed=False, mode="default"),
    ]
