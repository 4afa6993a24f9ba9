"""The agents that can be chosen: the presets, and those in the user's settings."""

import json
import os
import secrets
from dataclasses import replace

from gsd_tui.model.agent import Agent
from gsd_tui.runners.programs import find_program
from gsd_tui.store.settings import Settings

PROMPT = "{prompt}"
# The demo sets this variable to the argv of its scripted agent, as JSON.
DEMO_AGENT = "GSD_TUI_DEMO_AGENT"
DEMO_NAME = "demo"


def agents(settings: Settings) -> list[Agent]:
    """An entry with a preset's name changes what it names, and keeps the rest of that preset."""
    known = {agent.name: agent for agent in (*_demo(), *_presets())}
    for name, entry in settings.agents.items():
        agent = known.get(name, Agent(name, name, (name,), installed=False))
        environment = {**dict(agent.environment), **entry.env}
        known[name] = replace(
            agent,
            command=entry.command or agent.command,
            environment=tuple(environment.items()),
            mode=entry.mode or agent.mode,
            unsandboxed_mode="" if entry.mode else agent.unsandboxed_mode,
            model=entry.model,
            effort=entry.effort,
        )
    return [replace(agent, installed=program_of(agent) is not None) for agent in known.values()]


def program_of(agent: Agent) -> str | None:
    return find_program(agent.command[0], dict(agent.environment).get("PATH", os.environ.get("PATH")))


def _demo() -> list[Agent]:
    argv = os.environ.get(DEMO_AGENT)
    return (
        [Agent(DEMO_NAME, "Demo agent (a script, no model)", tuple(json.loads(argv)), installed=True)] if argv else []
    )


def _presets() -> list[Agent]:
    opencode = (
        ("OPENCODE_PERMISSION", json.dumps({"edit": "ask", "bash": "ask"})),
        # Beside the protocol it serves HTTP on loopback, by default to anyone.
        ("OPENCODE_SERVER_PASSWORD", secrets.token_urlsafe(24)),
    )
    return [
        Agent(
            "opencode",
            "OpenCode",
            ("opencode", "acp"),
            installed=False,
            environment=opencode,
            interactive=("opencode", "--prompt", PROMPT),
        ),
        Agent(
            "claude", "Claude", ("claude-agent-acp",), installed=False, mode="default", interactive=("claude", PROMPT)
        ),
        # In Codex's `read-only` mode, commands find no temporary folder.
        Agent(
            "codex",
            "Codex",
            ("codex-acp",),
            installed=False,
            mode="workspace-write",
            unsandboxed_mode="agent-full-access",
            interactive=("codex", PROMPT),
            slash="$",
        ),
        # Gemini skips GEMINI.md in a folder that it does not trust, and it has never seen the copy.
        Agent(
            "gemini",
            "Gemini",
            ("gemini", "--acp"),
            installed=False,
            environment=(("GEMINI_CLI_TRUST_WORKSPACE", "true"),),
            mode="default",
            interactive=("gemini", "--prompt-interactive", PROMPT),
        ),
    ]
